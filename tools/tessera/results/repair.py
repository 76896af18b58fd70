"""The result of repairing a variant."""

from pydantic import Field

from tessera.results.leakage import Leak, LeakageResult
from tessera.results.result import Count, Model, Result


class RepairedOperation(Model):
    """The cycles of an operation before and after, and the `leakage` result of the new code."""

    op: str
    cycles_before: Count
    cycles: Count
    leftovers: list[str] | None
    leakage: LeakageResult


class RepairResult(Result):
    """What became of the variant `name`. It is not stored, but the new variant's results are.

    `written` is the new variant's folder, or None if there are `flaws`: leaks that no order or
    register can mend. `leaks` counts the causes that the models reported on the way, in so many
    `rounds`, and `changes` the uses of each remedy. `untested` names the functions that no
    operation was seen to run.
    """

    written: str | None = None
    leaks: Count
    rounds: Count
    changes: dict[str, int] = Field(default_factory=dict)
    operations: list[RepairedOperation] = Field(default_factory=list)
    flaws: list[Leak] = Field(default_factory=list)
    untested: list[str] = Field(default_factory=list)

    @property
    def complaint(self) -> str | None:
        if self.flaws:
            return f"{self.name} has a flaw in its masking, at {self.flaws[0].source}"
        return next(filter(None, (each.leakage.complaint for each in self.operations)), None)
