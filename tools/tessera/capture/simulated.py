"""Simulated power: in each cycle, the toggles of all nets and RAM cells together."""

import pickle
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.capture.rows import labelled
from tessera.capture.settings import CaptureSettings
from tessera.firmware.implementation import Implementation
from tessera.formats.trace_files import Writer
from tessera.formats.traces import Traces
from tessera.gates import engine, jobs
from tessera.lab import acquisition, probes
from tessera.lab.experiment import Experiment
from tessera.lab.stages import Stage
from tessera.lab.stimuli import Fill, Plain
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint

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
        self._experiment = Experiment(board, implementation, operation, masks=settings.masks)
        self._window = window = self._choose_window()
        size = min(BATCH_TRACES, max(_BATCH_SAMPLES // len(window), 2))
        self._sizes = [min(size, settings.traces - n) for n in range(0, settings.traces, size)]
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
        """Write the traces, or as many as there are when it is interrupted.

        Batches wait on disk, so that the same command resumes.
        """
        experiment, settings = self._experiment, self._settings
        key = fingerprint(
            *(experiment.session.checkpoint_key(experiment.operation), self._job().recipe.key),
            *(self._sizes, str(settings.campaign)),
        )
        spool = experiment.board.build / "checkpoints" / key

        def keep(count: int | None, batch: Traces) -> int:
            with files.replacing(spool / f"{count or 0}.pickle") as partial:
                partial.write_bytes(pickle.dumps(batch))
            return (count or 0) + 1

        try:
            experiment.following(
                lambda: self._workers.reduce(experiment.name, key, self._sizes, self._batches, keep)
            )
        finally:
            for batch in self._noisy(_spooled(spool)):
                writer.append(batch)
        self._workers.forget()
        shutil.rmtree(spool, ignore_errors=True)
        if writer.count != settings.traces:
            raise TesseraError("some batches of an interrupted capture were deleted: run it again")

    def _job(self) -> jobs.Recording:
        experiment, soc = self._experiment, self._experiment.soc
        tables = probes.observer(soc, engine.TOGGLES, groups=[probes.all_toggles(soc)], every=True)
        recipe = experiment.recipe(tables, self._window, 1, to_the_end=True)
        return jobs.Recording(recipe, 0, None, experiment.visible_words)

    def _draw(self, index: int) -> tuple[Plain, Array, jobs.Piece]:
        """Both of the engine's classes are filled alike, and a coin marks the fixed traces."""
        stimuli, half = self._experiment.stimuli, -(-self._sizes[index] // 2)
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
            (plain, fixed, piece), size = sent.popleft(), self._sizes[index]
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

    def _noisy(self, batches: Iterable[Traces]) -> Iterator[Traces]:
        rng, noise = self._experiment.stimuli.generator("noise"), self._settings.noise
        for batch in batches:
            if noise:
                for row in batch.samples:
                    row += rng.normal(0, noise, len(row))
            yield replace(batch, notes=self.notes)


def _spooled(folder: Path) -> Iterator[Traces]:
    for path in sorted(folder.glob("[0-9]*.pickle"), key=lambda path: int(path.stem)):
        yield pickle.loads(path.read_bytes())
