"""Simulated power: in each cycle, the toggles of all nets and RAM cells together."""

import pickle
import shutil
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.capture.rows import labelled, trace_bytes
from tessera.capture.settings import CaptureSettings
from tessera.firmware.implementation import Implementation
from tessera.formats.trace_files import Writer
from tessera.formats.traces import Traces
from tessera.gates import engine, jobs
from tessera.lab import acquisition, probes
from tessera.lab.experiment import Experiment
from tessera.lab.stages import Stage
from tessera.lab.stimuli import Fill, Plain
from tessera.support import files, progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.progress import log

# A batch has at most so many traces, and so many samples.
BATCH_TRACES, _BATCH_SAMPLES = 2 * engine.HALF, 30_000_000


class Simulation:
    """A capture on the gates of the SoC. Every output is checked against the model."""

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        settings: CaptureSettings,
        workers: Runner,
    ) -> None:
        self._settings, self._workers = settings, workers
        operation = implementation.cipher.operation(settings.operation)
        self._varied = settings.varied(operation)
        self._experiment = Experiment(
            board, implementation, operation, masks=settings.masks, whole=True
        )
        self._window = window = self._choose_window()
        self._batch = min(BATCH_TRACES, max(_BATCH_SAMPLES // len(window), 2))
        self._starts = range(0, settings.traces, self._batch)
        self._noise = self._experiment.stimuli.generator("noise")
        self.size = settings.traces * trace_bytes(operation, len(window))
        self.notes = (
            f"{self._experiment.name}, cycles {window.start}:{window.stop}, "
            f"masks {'on' if settings.masks else 'off'}, noise {settings.noise:g}, "
            f"seed {board.seed}, configuration {board.config or implementation.config}"
        ) + (f", {settings.campaign}" if settings.interleaved else "")

    def _choose_window(self) -> range:
        experiment, samples = self._experiment, self._settings.samples
        if not samples and not self._settings.window:
            # A sliced variant is recorded until the instructions of a round have left the pipeline.
            symbol = f"{experiment.operation.call.function}_round_end"
            end = experiment.timeline().first_at(experiment.image.symbols.get(symbol))
            return range(experiment.cycles)[: end and end + max(Stage)]
        rest = experiment.window(self._settings.window)
        if samples and samples > len(rest):
            raise TesseraError(
                f"SAMPLES={samples} is too many: the simulator takes one a cycle, "
                f"and the operation ends after {len(rest):,}"
            )
        return rest[:samples]

    def stream(self, writer: Writer) -> None:
        """Write each batch as it comes. A copy waits on disk, so that the same command resumes."""
        experiment, settings = self._experiment, self._settings
        key = fingerprint(
            *(experiment.session.checkpoint_key(experiment.operation), self._job().recipe.key),
            *(self._starts, self.notes),
        )
        spool = experiment.board.build / "checkpoints" / key
        with files.exclusive(spool.with_suffix(".lock")):
            files.require_room(spool, self.size, f"the batches of {settings.traces:,} traces")
            while (saved := spool / f"{writer.count}.pickle").exists():
                writer.append(self._noisy(pickle.loads(saved.read_bytes())))
            if writer.count:
                log.info(f"{experiment.name}: resuming after {writer.count:,} traces")
            experiment.following(lambda: self._record(spool, writer))
            shutil.rmtree(spool)

    def _record(self, spool: Path, writer: Writer) -> None:
        experiment, total = self._experiment, self._settings.traces
        rest = range(-(-writer.count // self._batch), len(self._starts))
        with progress.counting(experiment.name, total, writer.count) as advance:
            for batch in self._batches(rest):
                saved, noiseless = spool / f"{writer.count}.pickle", pickle.dumps(batch)
                writer.append(self._noisy(batch))
                try:
                    with files.replacing(saved) as partial:
                        partial.write_bytes(noiseless)
                except TesseraError as error:
                    raise TesseraError(f"cannot record {writer.path}: {error}") from error
                advance(len(batch))

    def _size(self, index: int) -> int:
        return min(self._batch, self._settings.traces - self._starts[index])

    def _job(self) -> jobs.Recording:
        experiment, soc = self._experiment, self._experiment.soc
        tables = probes.observer(soc, engine.TOGGLES, groups=[probes.all_toggles(soc)], every=True)
        recipe = experiment.recipe(tables, self._window, 1, to_the_end=True)
        return jobs.Recording(recipe, 0, None, experiment.visible_words)

    def _draw(self, index: int) -> tuple[Plain, Array, jobs.Piece]:
        """Both of the engine's classes are filled alike, and a coin marks the fixed traces."""
        stimuli, half = self._experiment.stimuli, -(-self._size(index) // 2)
        rng, plain = stimuli.generator("power", index), stimuli.inputs.all_fixed(2 * half)
        fixed = rng.integers(0, 2, 2 * half).astype(bool) & self._settings.interleaved
        for each in self._varied:
            plain[each.name][~fixed] = stimuli.fill(each, Fill.RANDOM, int((~fixed).sum()), rng)
        stimuli.inputs.prepare(plain, 2 * half)
        return plain, fixed, jobs.Piece(0, stimuli.shared(plain, half, rng))

    def _batches(self, indices: range) -> Iterator[Traces]:
        experiment = self._experiment
        sent: deque[tuple[Plain, Array, jobs.Piece]] = deque()

        def pieces() -> Iterator[list[jobs.Piece]]:
            for index in indices:
                sent.append(self._draw(index))
                yield [sent[-1][-1]]

        outcomes = acquisition.run(experiment, self._workers, self._job(), pieces(), len(indices))
        for index, outcome in zip(indices, outcomes, strict=True):
            (plain, fixed, piece), size = sent.popleft(), self._size(index)
            assert outcome.memory is not None
            shares, memory = np.concatenate(piece.stimulus.inputs), np.concatenate(outcome.memory)
            # The window may outlast the slowest trace of a batch.
            taken = np.concatenate(outcome.tallies[0]).reshape(-1, len(fixed)).T[:size]
            samples = np.zeros((size, len(self._window)), np.float32)
            samples[:, : taken.shape[1]] = taken
            yield labelled(
                experiment.operation,
                samples,
                {name: rows[:size] for name, rows in plain.items()},
                [experiment.verify(plain, n, shares[n], memory[n]) for n in range(size)],
                fixed[:size] if self._settings.interleaved else None,
            )

    def _noisy(self, batch: Traces) -> Traces:
        if noise := self._settings.noise:
            for row in batch.samples:
                row += self._noise.normal(0, noise, len(row))
        return batch
