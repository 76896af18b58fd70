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


class Undetected(Model):
    """An instruction at which faults went unnoticed: in which `runs`, and the first's `fault`."""

    pc: str
    instruction: str
    function: str
    source: str
    fault: str
    runs: list[int]


class Replay(Model):
    """One run of a campaign: its fault, the instruction that it struck, and what came of it."""

    run: int
    cycle: int
    fault: str
    pc: str
    instruction: str
    place: str
    outcome: str


class FaultResult(Result):
    """The outcomes of one fault model against one operation, which add up to `injections`.

    `interval` bounds the rate of `undetected_wrong`, and is a point if the campaign is exhaustive.
    """

    FILE = "faults.json"
    KEY = ("name", "op", "model", "config", "window")

    op: str = ""
    model: str
    window: str = "not recorded"
    injections: Positive
    exhaustive: bool = False
    no_effect: Count
    detected: Count
    detected_unchanged: Count | None = None
    crashed: Count
    undetected_wrong: Count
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
        return self.undetected_wrong > 0

    @property
    def size(self) -> tuple[int, ...]:
        """An exhaustive campaign is longer than any sample, and as long as any other."""
        return (True, 0) if self.exhaustive else (False, self.injections)

    @property
    def complaint(self) -> str | None:
        return f"wrong outputs went undetected in {self.name}" if self.finding else None
