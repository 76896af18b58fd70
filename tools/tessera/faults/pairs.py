"""Two faults in a run: one that was harmless or detected alone, and one before that run ended."""

import numpy as np

from tessera.campaign.runner import Runner
from tessera.faults.campaign import FaultCampaign, choose_window, model_of
from tessera.faults.model import Fault, Model
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.gates.faults import Runs
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# The most first faults that are tried alone, and the size of a sample of pairs
_MOST_FIRSTS, _SAMPLE = 200_000, 200_000
_SAMPLE_WORK = 4e9


class Pairs(Model):
    """Each of the `chosen` runs of a campaign with each second fault before its `ends`."""

    def __init__(self, first: FaultCampaign, chosen: Array, ends: Array, stop: int) -> None:
        super().__init__(first.reference)
        self._first, self._chosen = first, chosen
        self.second, self._lowest, limits = first.model.followers(first.places[chosen], ends, stop)
        self._starts = np.cumsum(np.append(0, np.maximum(limits - self._lowest, 0)))
        self.count, self.exact = int(self._starts[-1]), first.exhaustive

    def parts(self, places: Array) -> tuple[Array, Array]:
        """Return the run of the first fault, and the place of the second."""
        which = self._starts.searchsorted(places, side="right") - 1
        return self._chosen[which], self._lowest[which] + places - self._starts[which]

    def instructions(self, places: Array) -> Array:
        return self._first.model.instructions(self._first.places[self.parts(places)[0]])

    def halves(self, place: int, number: int) -> tuple[Fault, Fault]:
        """Return the two faults at a place."""
        (run,), (second,) = self.parts(np.array([place]))
        return self._first.fault(int(run)), self.second.fault(int(second), number)

    def fault(self, place: int, number: int) -> Fault:
        one, other = self.halves(place, number)
        return Fault(one.instruction, f"{one.what}, then {other.what}", one.pokes + other.pokes)

    def runs(self, places: Array, numbers: Array) -> Runs:
        runs, seconds = self.parts(places)
        one = self._first.model.runs(self._first.places[runs], runs)
        return Runs(
            np.concatenate([one.pokes, self.second.runs(seconds, numbers).pokes]), one.spans
        )


class PairCampaign(FaultCampaign):
    """It is exhaustive if the first faults are, and their pairs are few enough."""

    faults = 2


def plan(
    reference: Reference, name: str, injections: int | None, span: str | None, workers: Runner
) -> FaultCampaign:
    """Try the first faults alone, and return the campaign of their pairs."""
    instructions, window = choose_window(reference, span)
    model = model_of(name, reference, instructions)
    sample = int(min(_SAMPLE, _SAMPLE_WORK / reference.cycles))
    firsts = min(_MOST_FIRSTS, sample) if model.exact else sample // 100
    first = FaultCampaign(model, name, window, firsts, dead_ends=False)
    runs = first.run(workers).runs
    chosen = np.flatnonzero(runs["outcome"] < FaultOutcome.CRASHED)
    end = patterns.window(span or ":", reference.cycles).stop
    pairs = Pairs(
        first, chosen, runs["end"][chosen], reference.limit if end >= reference.cycles else end
    )
    if not pairs.count:
        raise TesseraError(f"no {name} in this window is harmless or detected, and so has a second")
    whole = pairs.exact and pairs.count <= 10 * sample
    return PairCampaign(pairs, name, window, injections or (pairs.count if whole else sample))
