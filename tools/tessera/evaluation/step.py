"""A step of the evaluation: its commands, its size, and what it has to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from tessera.results.faults import FaultResult
from tessera.results.leakage import AttackResult, LeakageResult
from tessera.results.result import Result

_FEWEST = {"traces": 300, "injections": 20}


class Failure(NamedTuple):
    """Why a step did not pass: through an `error`, or else through what it found."""

    why: str
    error: bool = False


@dataclass(frozen=True)
class Size:
    """How many traces or injections. An exhaustive one has its default size unless shortened."""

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
        top = max((each.order for each in found if isinstance(each, LeakageResult)), default=0)
        for result in (each for each in found if fnmatchcase(each.name, self.names)):
            if isinstance(result, FaultResult) and not result.finding:
                return f"no {result.model} fault went unnoticed in the control {result.name}"
            if isinstance(result, LeakageResult):
                due = "leaks" if result.order == top else "clean"
                if result.verdict != due:
                    return (
                        f"the control {result.name} has the verdict '{result.verdict}' "
                        f"at order {result.order}, not '{due}'"
                    )
        return None


@dataclass(frozen=True)
class Step:
    """Arguments of `tessera`, and those of a command that `then` uses what the first has left.

    `name` is group/step, and `minutes` a rough figure of processor time. `recovers` says whether
    an attack must find the key.
    """

    name: str
    minutes: float
    arguments: str
    size: Size | None = None
    control: Control | None = None
    then: str | None = None
    recovers: bool = False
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
        if self.seeded:
            first.append(f"--seed={seed}")
        return [first, self.then.split()] if self.then else [first]

    def failure(self, status: int, found: Sequence[Result]) -> Failure | None:
        """Judge its results, and an exit status, which is 1 for a bad verdict."""
        if status not in (0, 1) or not found:
            return Failure(f"it stopped with an error (status {status})", error=True)
        if self.control:
            objection = self.control.objection(found)
            return Failure(objection) if objection else None
        for result in found:
            if result.complaint:
                return Failure(result.complaint)
            if isinstance(result, AttackResult) and bool(result.recovered_from) != self.recovers:
                return Failure(f"the key was {'not ' if self.recovers else ''}recovered")
        return Failure("it ended with a bad verdict") if status else None
