"""Cuts a number of traces into seeded batches, has them recorded, and checks what comes back."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tessera.campaign.runner import Runner
from tessera.campaign.workers import Job
from tessera.lab.experiment import CLASSES, Batch, Experiment
from tessera.lab.plan import MisjudgedError, Plan
from tessera.lab.recorder import Sampling
from tessera.support.arrays import Array
from tessera.support.fingerprint import fingerprint

# A batch is a few seconds of work, and large enough to be worth sending its sums back.
_BATCH_CYCLES, _BATCH_TRACES = 3_000_000, range(250, 10_000)
_SETUP_CYCLES = 150
_VERIFIED = 2


@dataclass(frozen=True)
class Acquisition:
    """Traces of one window. Those with another `purpose` are fresh ones.

    `roles[c]` is the class whose inputs the traces labelled c really get.
    """

    experiment: Experiment
    plan: Plan
    window: range
    traces: int
    purpose: str
    powers: int
    roles: Sequence[int] = CLASSES
    held: Sequence[str] = ()

    @property
    def sizes(self) -> list[int]:
        """The traces in each batch, which do not depend on the workers."""
        calls = len(self.experiment.operation.before) + 1
        size = _BATCH_CYCLES // (calls * (self.experiment.cycles + _SETUP_CYCLES))
        size = min(max(size, _BATCH_TRACES.start), _BATCH_TRACES.stop)
        count = -(-self.traces // size)
        return [len(range(index, self.traces, count)) for index in range(count)]

    def key(self, *more: object) -> str:
        """Name its checkpoint."""
        experiment = self.experiment
        return fingerprint(
            experiment.workload.library,
            experiment.session.checkpoint_key(experiment.operation),
            experiment.weights,
            experiment.workload.requests,
            (self.plan.same_as.tobytes(), self.plan.sums),
            (self.window, self.traces, self.purpose, self.powers, self.roles, self.held),
            *more,
        )

    def record(self, workers: Runner, indices: range) -> Iterator[tuple[Batch, dict[str, Any]]]:
        """Yield each batch with what `Sampling` returned for it."""
        experiment, sizes = self.experiment, self.sizes
        job: Job[Any, dict[str, Any]] = Sampling(
            experiment.workload,
            self.plan.columns,
            self.plan.same_as,
            experiment.reference,
            self.window,
            timed=self.window.stop == experiment.cycles,
            powers=self.powers,
            weights=experiment.weights,
            classes=len(CLASSES),
            verified=_VERIFIED if self.powers else max(sizes),
        )
        sent: deque[Batch] = deque()

        def inputs() -> Iterator[tuple[Any, Array]]:
            for index in indices:
                rng = experiment.generator(self.purpose, index)
                labels = rng.permutation(np.arange(sizes[index]) % len(CLASSES))
                sent.append(experiment.draw(np.array(self.roles)[labels], rng, self.held))
                yield sent[-1].stimulus, labels

        for result in workers.map(job, inputs(), len(indices)):
            batch = sent.popleft()
            if len(result["misjudged"]):
                raise MisjudgedError(result["misjudged"])
            result["outputs"] = {
                trace: experiment.verify(batch, trace, arena)
                for trace, arena in result.pop("arenas").items()
            }
            yield batch, result
