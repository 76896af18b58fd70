"""A step of the evaluation: its commands, its size, and what it has to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tessera.results.store import Result

_FEWEST = {"traces": 300, "injections": 20}


@dataclass(frozen=True)
class Size:
    """How many traces or injections. An exhaustive campaign is sampled only when shortened."""

    unit: str
    count: int
    exhaustive: bool = False
    parallel: bool = True
    fewest: int | None = None

    def options(self, factor: float) -> list[str]:
        """Return the option that sets the size, if one is needed."""
        if self.exhaustive and factor >= 1:
            return []
        return [
            f"--{self.unit}={max(self.fewest or _FEWEST[self.unit], round(self.count * factor))}"
        ]


@dataclass(frozen=True)
class Control:
    """A campaign that gives so many `results`, and has to break the implementations in `names`."""

    results: int
    names: str = "*"

    def objection(self, found: Sequence[Result]) -> str | None:
        """Say how the results differ from those expected. A leak is due at the top order only."""
        if len(found) != self.results:
            return f"the control gave {len(found)} results, not {self.results}"
        top = max(result.get("order", 0) for result in found)
        for result in (each for each in found if fnmatchcase(each["name"], self.names)):
            if "model" in result and not result["undetected_wrong"]:
                return f"no {result['model']} fault went unnoticed in the control {result['name']}"
            due = "leaks" if result.get("order") == top else "clean"
            if result.get("verdict", due) != due:
                return (
                    f"the control {result['name']} has the verdict '{result['verdict']}' "
                    f"at order {result['order']}, not '{due}'"
                )
        return None


@dataclass(frozen=True)
class Step:
    """Arguments of `tessera`, and those of a command that `then` uses what the first has left.

    `name` is group/step, and `minutes` a rough figure of processor time. `prints` is a text that
    the output must have.
    """

    name: str
    minutes: float
    arguments: str
    size: Size | None = None
    control: Control | None = None
    then: str | None = None
    prints: str = ""
    seeded: bool = True

    @property
    def group(self) -> str:
        """The name that `ONLY` takes."""
        return self.name.partition("/")[0]

    @property
    def parallel(self) -> bool:
        """Whether it can use several cores, or a cluster."""
        return self.size is not None and self.size.parallel

    def cost(self, factor: float) -> float:
        """Estimate its processor minutes."""
        if not self.size:
            return self.minutes
        return self.minutes * (min(factor, 1) if self.size.exhaustive else factor)

    def commands(self, factor: float, seed: int) -> list[list[str]]:
        """Return its command lines, without the options that cannot change a result."""
        first = self.arguments.split() + (self.size.options(factor) if self.size else [])
        first += [f"--seed={seed}"] * self.seeded
        return [first, self.then.split()] if self.then else [first]

    def objection(self, status: int, found: Sequence[Result], output: str) -> str | None:
        """Say why it failed, if it did. A control exits with 1, but so does any error."""
        wrong_status = status != (1 if self.control else 0)
        if wrong_status or (self.control and not found):
            errors = [line for line in output.splitlines() if line.startswith("error: ")]
            if errors:
                return errors[0].removeprefix("error: ")
        if self.control and (objection := self.control.objection(found)):
            return objection
        if wrong_status:
            return f"it ended with status {status}"
        return None if self.prints in output else f"it did not print '{self.prints}'"
