"""Cuts comparisons into seeded batches, has them run, and checks what comes back."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tessera.campaign.runner import Runner
from tessera.gates import jobs
from tessera.gates.engine import HALF
from tessera.gates.jobs import Job, Outcome, Piece
from tessera.lab.experiment import Experiment
from tessera.lab.pilot import WrongGuessError
from tessera.lab.probes import Pairs, Probes
from tessera.support.fingerprint import fingerprint

# A batch has at most so many traces, and so many bytes of their state and inputs.
BATCH_TRACES, _BATCH_BYTES = 2**17, 600_000_000


class TooManyTalliesError(Exception):
    """The window must be tested in parts."""


class Part(NamedTuple):
    """The piece `number` of the comparison `tag`, with so many traces of each class."""

    tag: int
    number: int
    traces: int


def most_traces(experiment: Experiment) -> int:
    """Return how many traces of each class a batch has room for."""
    size = experiment.rows // 7 + 3 * len(experiment.stimuli.layout.input_bytes) + 1
    return max(min(BATCH_TRACES, _BATCH_BYTES // size) // (2 * HALF), 1) * HALF


def run(
    experiment: Experiment,
    workers: Runner,
    job: Job,
    batches: Iterable[Sequence[Piece]],
    count: int,
) -> Iterator[Outcome]:
    """Yield the outcome of each batch, if its traces bore out what the folding had guessed."""
    sent: deque[Sequence[Piece]] = deque()

    def sending() -> Iterator[Sequence[Piece]]:
        for pieces in batches:
            sent.append(pieces)
            yield pieces

    with closing(workers.map(job, sending(), count)) as outcomes:
        for outcome in outcomes:
            if outcome.overflowed:
                raise TooManyTalliesError
            pilot = experiment.pilot
            broken = zip(sent.popleft(), outcome.broken, strict=True)
            worst, traces = max(broken, key=lambda each: int(each[1].sum()))
            if traces.any():
                raise WrongGuessError(pilot.joined_by(worst.stimulus, traces))
            yield outcome


@dataclass(frozen=True)
class Acquisition:
    """The traces of the comparisons `tags`. Those with another `purpose` are fresh ones."""

    probes: Probes
    tags: Collection[int]
    purpose: str

    @cached_property
    def batches(self) -> list[list[Part]]:
        """They do not depend on the workers. Even a short campaign has two, for two cores."""
        sizes = {tag: self.probes.comparisons[tag].traces for tag in self.tags}
        most = most_traces(self.probes.experiment)
        if isinstance(self.probes, Pairs):
            return [[Part(tag, 0, size)] for tag, size in sizes.items()]
        room = min(most, max(self.probes.traces // 4 + 2 * HALF, 4 * HALF))
        batches: list[list[Part]] = []
        for tag, size in sizes.items():
            count = -(-size // most)
            for number in range(count):
                part = Part(tag, number, len(range(number, size, count)))
                full = not batches or sum(each.traces for each in [*batches[-1], part]) > room
                if full and not self.probes.comparisons[tag].control:
                    batches.append([])
                batches[-1].append(part)
        return batches

    @property
    def sizes(self) -> list[int]:
        """The traces of each batch, less the control's."""
        counted = [not each.control for each in self.probes.comparisons]
        return [sum(2 * p.traces * counted[p.tag] for p in parts) for parts in self.batches]

    def key(self, job: Job) -> str:
        """Name its checkpoint."""
        experiment = self.probes.experiment
        return fingerprint(
            *(job.recipe.key, experiment.session.checkpoint_key(experiment.operation)),
            *(self.probes.comparisons, self.probes.orders, self.batches, self.purpose),
            None if job.wanted is None else job.wanted.tobytes(),
        )

    def outcomes(self, workers: Runner, job: Job, indices: range) -> Iterator[Outcome]:
        """Run some of the batches."""
        batches = ([self._piece(part, job) for part in self.batches[index]] for index in indices)
        return run(self.probes.experiment, workers, job, batches, len(indices))

    def _piece(self, part: Part, job: Job) -> Piece:
        stimuli, comparison = self.probes.experiment.stimuli, self.probes.comparisons[part.tag]
        rng = stimuli.generator(self.purpose, part.tag, part.number)
        stimulus = stimuli.draw(comparison, part.tag, part.traces, rng)
        whole = part.traces == comparison.traces and not isinstance(job, jobs.Summing)
        return Piece(jobs.CONTROL if comparison.control else part.tag, stimulus, whole)
