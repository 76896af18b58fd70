"""The result of a fault campaign."""

import math
from typing import Self

from pydantic import Field, model_validator

from tessera.results.result import Count, Model, Positive, Result


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """Return the 95% confidence interval of a proportion."""
    z = 1.959964
    centre = hits + z * z / 2
    half = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return max(0, (centre - half) / (trials + z * z)), min(1, (centre + half) / (trials + z * z))


class Struck(Model):
    """An instruction, and a `fault` at it."""

    pc: str
    instruction: str
    function: str
    source: str
    fault: str


class Undetected(Struck):
    """So many runs (`count`) had one `outcome` there, of which `runs` numbers the first 100.

    `fault` is the first's, and `second` the instruction that its second fault struck.
    """

    runs: list[int]
    count: Count | None = None
    outcome: str = "undetected wrong"
    second: str | None = None


class Dependence(Struck):
    """How often it had `no_effect` in each group of inputs differs by `t`, from `first_run` on."""

    first_run: int
    t: float
    no_effect: dict[str, float]


class Replay(Model):
    """One run of a campaign: its fault, the instruction that it struck, and what came of it.

    `expected` and `actual` have the outputs in hexadecimal, and the return value as "result".
    """

    run: int
    cycle: int
    fault: str
    pc: str
    instruction: str
    place: str
    outcome: str
    second: str | None = None
    expected: dict[str, str] = Field(default_factory=dict)
    actual: dict[str, str] = Field(default_factory=dict)


class FaultResult(Result):
    """The outcomes of one fault model against one operation, which add up to `injections`.

    `interval` bounds the rate of `undetected_wrong`, and is a point if the campaign is exhaustive.
    An operation that must reject divides those into `accepted`, where it returned success, and
    `released`, where it left text. `stray_writes` counts the runs, of any outcome, that wrote
    outside their outputs and their stack. `faults` is 2 for pairs. The model `ineffective` lists
    the `dependent` faults, whose t is above the `threshold`.
    """

    FILE = "faults.json"
    KEY = ("name", "op", "model", "config", "window", "faults")

    op: str = ""
    model: str
    faults: Positive | None = None
    window: str = "not recorded"
    injections: Positive
    exhaustive: bool = False
    no_effect: Count
    detected: Count
    detected_unchanged: Count | None = None
    crashed: Count
    undetected_wrong: Count
    accepted: Count | None = None
    released: Count | None = None
    stray_writes: Count | None = None
    max_t: float | None = None
    threshold: float | None = None
    dependent: list[Dependence] | None = None
    interval: list[float] = Field(default_factory=list)
    cycles: Count | None = None
    simulated_cycles: Count | None = None
    undetected: list[Undetected] = Field(default_factory=list)
    replay: Replay | None = None

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        total = self.no_effect + self.detected + self.crashed + self.undetected_wrong
        if total != self.injections:
            raise ValueError(f"its outcomes add up to {total}, not to {self.injections} injections")
        return self

    @property
    def finding(self) -> bool:
        return self.undetected_wrong > 0 or bool(self.dependent)

    @property
    def size(self) -> tuple[int, ...]:
        """An exhaustive campaign is longer than any sample, and as long as any other."""
        return (True, 0) if self.exhaustive else (False, self.injections)

    @property
    def complaint(self) -> str | None:
        if self.accepted or self.released:
            return f"{self.name} {'accepted a forgery' if self.accepted else 'released text'}"
        if self.dependent:
            return f"whether a fault has an effect depends on a secret in {self.name}"
        return f"wrong outputs went undetected in {self.name}" if self.finding else None

    @property
    def label(self) -> str:
        """Its model, and the faults in a run."""
        return self.model + " twice" * bool(self.faults)
