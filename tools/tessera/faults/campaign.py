"""One fault model against one operation: which faults to inject, and what came of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tessera.campaign.runner import Runner
from tessera.faults import flips
from tessera.faults.damage import DAMAGE, Data
from tessera.faults.model import Fault, Model
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.faults.skips import Burst, Skip
from tessera.gates.faults import Runs
from tessera.spec import Values
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.progress import log

NAMES = ("skip", "burst", *flips.NAMES, *DAMAGE)
# Without a number from the user, a campaign is exhaustive unless its runs times their cycles, or
# its runs, are more than this.
MOST_WORK, MOST_RUNS, SAMPLE = 2e11, 10**8, 2_000
# A batch ends with its longest run, so it must fill the lanes many times.
_BATCHES, _BATCH = 4, range(4_096, 131_072)
_OUTPUTS_KEPT = 1_000


@dataclass
class Tally:
    """By run: its outcome, its last cycle, and whether it wrote where it should not.

    `wrong_outputs` are those that went unnoticed, by their runs' numbers: the first, unless it
    `keeps_all`.
    """

    keeps_all: bool = False
    parts: list[Array] = field(default_factory=list)
    wrong_outputs: dict[int, Array] = field(default_factory=dict)
    simulated_cycles: int = 0

    RUN = np.dtype([("outcome", "u1"), ("strayed", "?"), ("end", "i4")])

    @cached_property
    def runs(self) -> Array:
        """All of them, once they are over."""
        return np.concatenate(self.parts)

    def count(self, *outcomes: FaultOutcome) -> int:
        """Count the runs that ended in some ways."""
        return int(np.isin(self.runs["outcome"], outcomes).sum())

    def add(self, ends: Array, outcomes: Array, stored: Array, lead: int) -> None:
        """Take the next runs."""
        part, first = np.zeros(len(ends), self.RUN), sum(map(len, self.parts))
        part["outcome"], part["strayed"] = outcomes, ends["strayed"]
        part["end"] = ends["cycle"].astype(int) - lead
        wrong = np.flatnonzero(outcomes >= FaultOutcome.UNDETECTED_WRONG).tolist()
        for run in wrong[: None if self.keeps_all else _OUTPUTS_KEPT - len(self.wrong_outputs)]:
            self.wrong_outputs[first + run] = stored[run].copy()
        self.parts.append(part)
        self.simulated_cycles += int(ends["simulated"].sum(dtype=np.uint64))


def choose_window(reference: Reference, span: str | None) -> tuple[Array, str]:
    """Return the instructions that retire in FIRST:END, and the name of that window."""
    retired = reference.history.retired
    window = patterns.window(span or ":", reference.cycles)
    chosen = (retired >= window.start) & (retired < window.stop)
    return np.flatnonzero(chosen), "all" if chosen.all() else f"{window.start}:{window.stop}"


def model_of(name: str, reference: Reference, instructions: Array) -> Model:
    """Return a model by its name, for some instructions of the reference run."""
    nothing = TesseraError(f"the {name} model finds nothing to strike in this window")
    if not len(instructions):
        raise nothing
    model: Model
    if name in DAMAGE:
        model = Data(reference, instructions, DAMAGE[name])
    elif name in flips.NAMES:
        model = flips.Flip(reference, instructions, flips.targets(name, reference.soc))
    else:
        model = (Skip if name == "skip" else Burst)(reference, instructions)
    if not model.count:
        raise nothing
    return model


class FaultCampaign:
    """Run number n is the same whatever the workers. Without `dead_ends`, a run that a second
    fault could revive goes on."""

    faults, keeps_all = 1, False

    def __init__(
        self,
        model: Model,
        name: str,
        window: str,
        injections: int | None,
        *,
        dead_ends: bool = True,
    ) -> None:
        self.model, self.name, self.window, self._dead_ends = model, name, window, dead_ends
        self.reference = reference = model.reference
        affordable = model.count <= min(MOST_WORK / reference.cycles, MOST_RUNS)
        count = injections or (model.count if model.exact and affordable else SAMPLE)
        self.exhaustive = model.exact and count >= model.count
        if model.exact and not (self.exhaustive or injections):
            log.info(f"{self.title}: all {model.count:,} would take hours, so this is a sample")
        rng = np.random.default_rng([reference.board.seed, *name.encode()])
        self.places = (
            np.arange(model.count) if self.exhaustive else rng.integers(model.count, size=count)
        )

    @classmethod
    def of(
        cls, reference: Reference, name: str, injections: int | None = None, span: str | None = None
    ) -> "FaultCampaign":
        """Plan single faults."""
        instructions, window = choose_window(reference, span)
        return cls(model_of(name, reference, instructions), name, window, injections)

    @property
    def title(self) -> str:
        """What messages and plots call it."""
        return f"{self.reference.name}, {self.name}" + " twice" * (self.faults > 1)

    def __len__(self) -> int:
        return len(self.places)

    def fault(self, number: int) -> Fault:
        """Return the fault of a run."""
        return self.model.fault(int(self.places[number]), number)

    def inputs(self, number: int) -> tuple[Values, Values]:
        """Return the inputs of a run, and its right outputs."""
        return self.reference.inputs, self.reference.expected

    def runs(self, numbers: range) -> Runs:
        """Return some runs."""
        return self.model.runs(self.places[numbers.start : numbers.stop], np.array(numbers))

    def judge(self, numbers: range, found: dict[str, Array], stored: Array) -> Array:
        """Return the outcomes of some runs."""
        reference, which = self.reference, np.zeros(len(numbers), int)
        return reference.judge.classify(found["outcomes"], stored, [reference.expected], which)

    def run(self, workers: Runner) -> Tally:
        """Inject every fault."""
        reference, job = self.reference, self.reference.job(dead_ends=self._dead_ends)
        size = min(max(-(-len(self) // _BATCHES), _BATCH.start), _BATCH.stop)
        batches = [range(len(self))[start:][:size] for start in range(0, len(self), size)]
        key = fingerprint(
            *(job.library, reference.arena.tobytes(), reference.seed, self.places.tobytes()),
            (self.title, self.window, self._dead_ends, self.model.count, size),
            reference.session.checkpoint_key(reference.operation),
        )

        def inject(indices: range) -> Iterator[tuple[range, dict[str, Array]]]:
            chosen = [batches[index] for index in indices]
            runs = (reference.timed(self.runs(each)) for each in chosen)
            yield from zip(chosen, workers.map(job, runs, len(chosen)), strict=True)

        def merge(tally: Tally | None, batch: tuple[range, dict[str, Array]]) -> Tally:
            tally, (numbers, found), stored = (
                tally or Tally(self.keeps_all),
                batch,
                reference.outputs(batch[1]),
            )
            tally.add(found["outcomes"], self.judge(numbers, found, stored), stored, reference.lead)
            return tally

        tally: Tally = workers.reduce(self.title, key, list(map(len, batches)), inject, merge)
        return tally
