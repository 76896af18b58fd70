"""What all fault models have: places at which they can strike, in the order of their cycles."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from tessera.faults.reference import Reference
from tessera.faults.soc import Poke, runs_of
from tessera.gates.faults import Runs
from tessera.support.arrays import Array


@dataclass(frozen=True)
class Fault:
    """One fault. `instruction` is its number in the history of the reference run.

    With a `span`, its pokes last for so many instructions.
    """

    instruction: int
    what: str
    pokes: list[Poke]
    span: int = 0


class Model(ABC):
    """`count` places. If they are not `exact`, each has many faults, and a run's number chooses."""

    count: int
    exact = True

    def __init__(self, reference: Reference) -> None:
        self.reference = reference

    @abstractmethod
    def fault(self, place: int, number: int) -> Fault:
        """Return the fault at a place."""

    @abstractmethod
    def instructions(self, places: Array) -> Array:
        """Return the instruction that each place is blamed on."""

    def runs(self, places: Array, numbers: Array) -> Runs:
        """Return a run for each of some places."""
        faults = list(map(self.fault, places.tolist(), numbers.tolist()))
        return runs_of([each.pokes for each in faults], [each.span for each in faults])

    def followers(self, places: Array, ends: Array, stop: int) -> tuple["Model", Array, Array]:
        """Return the model of a second fault before the cycle `stop`, and for each first fault the
        range of its places until that one's run ends."""
        cycles = self.reference.history.retired[self.instructions(np.arange(self.count))]
        return self, places + 1, cycles.searchsorted(np.minimum(ends, stop))
