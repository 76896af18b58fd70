"""One fault model against one operation: which faults to inject, and what came of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tessera.campaign.runner import Runner
from tessera.faults import models
from tessera.faults.injector import Injection
from tessera.faults.models import Fault
from tessera.faults.reference import FaultOutcome, Reference
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint

# Without a number from the user: every skip up to this many, and a sample of any other model.
MOST_SKIPS, SAMPLE = 200_000, 2_000
_BATCH = 500
_OUTPUTS_KEPT = 1_000


@dataclass
class Tally:
    """Each run's instruction and outcome, and the first wrong outputs with their runs' numbers."""

    instructions: list[int] = field(default_factory=list)
    outcomes: list[int] = field(default_factory=list)
    wrong_outputs: dict[int, bytes] = field(default_factory=dict)
    simulated_cycles: int = 0

    def count(self, *outcomes: FaultOutcome) -> int:
        """Count the runs that ended in some ways."""
        return sum(map(self.outcomes.count, outcomes))


class FaultCampaign:
    """`span` is FIRST:END in cycles. Run number n is the same whatever the workers."""

    def __init__(
        self, reference: Reference, name: str, injections: int | None, span: str | None
    ) -> None:
        self.reference, self.name = reference, name
        retired = reference.history.retired
        if span:
            window = patterns.window(span, reference.injector.cycles)
            chosen = (retired >= window.start) & (retired < window.stop)
            self.window = f"{window.start}:{window.stop}"
        else:
            chosen = _three_rounds(reference) if name == "skip" else np.ones(len(retired), bool)
            self.window = "all" if chosen.all() else "rounds"
        model = models.model(name, reference, np.flatnonzero(chosen)) if chosen.any() else None
        if not model or not model.count:
            raise TesseraError(f"the {name} model finds nothing to strike in this window")
        self._model, places = model, model.count

        count = injections or (places if name == "skip" and places <= MOST_SKIPS else SAMPLE)
        self.exhaustive = self._model.exact and count >= places
        rng = np.random.default_rng([reference.board.seed, *name.encode()])
        self._places = np.arange(places) if self.exhaustive else rng.integers(places, size=count)

    def __len__(self) -> int:
        return len(self._places)

    def fault(self, number: int) -> Fault:
        """Return the fault of a run."""
        seed = [self.reference.board.seed, *self.name.encode(), number]
        return self._model.fault(int(self._places[number]), seed)

    def run(self, workers: Runner) -> Tally:
        """Inject every fault."""
        reference, job = self.reference, self.reference.job
        batches = [range(len(self))[start:][:_BATCH] for start in range(0, len(self), _BATCH)]
        workload = job.workload
        key = fingerprint(
            *(workload.library, job.arena, job.seed, self._places.tobytes()),
            (workload.request, self.name, self.window),
            reference.session.checkpoint_key(reference.operation),
        )
        what = f"{reference.implementation.name} {reference.operation.name}, {self.name}"
        tally: Tally = workers.reduce(
            what,
            key,
            list(map(len, batches)),
            lambda indices: self._inject(workers, job, [batches[index] for index in indices]),
            self._merge,
        )
        return tally

    def _inject(
        self, workers: Runner, job: Injection, batches: list[range]
    ) -> Iterator[list[tuple[int, Any]]]:
        instructions: dict[int, int] = {}

        def pokes(batch: range) -> list[Any]:
            faults = {number: self.fault(number) for number in batch}
            instructions.update({number: fault.instruction for number, fault in faults.items()})
            return [fault.pokes for fault in faults.values()]

        results = workers.map(job, map(pokes, batches), len(batches))
        for batch, runs in zip(batches, results, strict=True):
            yield [(instructions.pop(number), run) for number, run in zip(batch, runs, strict=True)]

    def _merge(self, tally: Tally | None, runs: list[tuple[int, Any]]) -> Tally:
        tally = tally or Tally()
        for instruction, (ending, result, cycles, stored) in runs:
            outcome = self.reference.judge(ending, result, stored)
            if (
                outcome is FaultOutcome.UNDETECTED_WRONG
                and len(tally.wrong_outputs) < _OUTPUTS_KEPT
            ):
                tally.wrong_outputs[len(tally.outcomes)] = stored
            tally.instructions.append(instruction)
            tally.outcomes.append(int(outcome))
            tally.simulated_cycles += cycles
        return tally


def _three_rounds(reference: Reference) -> Array:
    """Choose all instructions but the compiler's ordinary rounds other than the first and a middle
    one. The last round is not ordinary, since it writes the outputs."""
    function = re.escape(re.sub("_(bytes|shares)$", "", reference.operation.call.function))
    symbols, pc = reference.image.symbols, reference.history.pc
    rounds = sorted(
        (s for s in symbols if re.fullmatch(rf"{function}\.round\d+", s)), key=symbols.__getitem__
    )
    chosen = np.ones(len(pc), bool)
    for name in rounds[1 : len(rounds) // 2] + rounds[len(rounds) // 2 + 1 :]:
        first, end = (int(np.argmax(pc == symbols[label])) for label in (name, f"{name}.end"))
        chosen[first:end] = False
    return chosen
