"""Simulated power: in each cycle, the toggles of all probes together."""

import functools
import pickle
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.capture.rows import labelled
from tessera.capture.settings import KEY, CaptureSettings
from tessera.firmware.implementation import Implementation
from tessera.formats.trace_files import Writer
from tessera.formats.traces import Traces
from tessera.lab.acquisition import Acquisition
from tessera.lab.experiment import CLASSES, FIXED, RANDOM, Batch, Experiment
from tessera.lab.plan import MisjudgedError, Plan, pilot
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError


class _Interleaved(Experiment):
    """An experiment in which a coin chooses the class of each trace whose key is held."""

    def draw(self, classes: Array, rng: np.random.Generator, held: Sequence[str] = ()) -> Batch:
        """Choose the classes, and then the inputs."""
        return super().draw(
            rng.choice([RANDOM, FIXED], len(classes)) if held else classes, rng, held
        )


class Simulation:
    """A capture on the probed SoC. Every output is checked against the model."""

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        settings: CaptureSettings,
        workers: Runner,
    ) -> None:
        self._settings, self._workers = settings, workers
        operation = implementation.cipher.operation(settings.operation)
        settings.varied(operation)
        kind = _Interleaved if settings.interleaved else Experiment
        self._experiment = kind(board, implementation, operation, masks=settings.masks)
        self._window = window = self._choose_window()
        self._name = f"{implementation.name} {operation.name}"
        self.notes = (
            f"{self._name}, cycles {window.start}:{window.stop}, "
            f"masks {'on' if settings.masks else 'off'}, noise {settings.noise:g}, "
            f"seed {board.seed}, configuration {board.config or implementation.config}"
        ) + (f", {settings.campaign}" if settings.interleaved else "")

    def _choose_window(self) -> range:
        experiment, samples = self._experiment, self._settings.samples
        if not samples:
            return experiment.window(self._settings.window)
        rest = self._settings.cycles(experiment.cycles)
        if samples > len(rest):
            raise TesseraError(
                f"SAMPLES={samples} is too many: the simulator takes one a cycle, "
                f"and the operation ends after {len(rest):,}"
            )
        return rest[:samples]

    def stream(self, writer: Writer) -> None:
        """Write the traces, or as many as there are when it is interrupted.

        Batches wait on disk, since a later one may show that the sum must have more probes.
        """
        spools: list[Path] = []

        def attempt(plan: Plan) -> None:
            whole = self._acquisition(plan)
            key = whole.key(str(self._settings.campaign))
            spools.append(spool := self._experiment.board.build / "checkpoints" / key)

            def keep(count: int | None, batch: Traces) -> int:
                with files.replacing(spool / f"{count or 0}.pickle") as partial:
                    partial.write_bytes(pickle.dumps(batch))
                return (count or 0) + 1

            try:
                batches = functools.partial(self._batches, whole)
                self._workers.reduce(self._name, key, whole.sizes, batches, keep)
            except MisjudgedError:
                shutil.rmtree(spools.pop(), ignore_errors=True)
                raise

        try:
            pilot(self._experiment, self._window, "all").follow(attempt)
        finally:
            for batch in self._noisy(_spooled(spools)):
                writer.append(batch)
        self._workers.forget()
        shutil.rmtree(spools[0], ignore_errors=True)
        if writer.count != self._settings.traces:
            raise TesseraError("some batches of an interrupted capture were deleted: run it again")

    def _acquisition(self, plan: Plan) -> Acquisition:
        roles, count = [RANDOM] * len(CLASSES), self._settings.traces
        return Acquisition(self._experiment, plan, self._window, count, "power", 0, roles, [KEY])

    def _batches(self, whole: Acquisition, indices: range) -> Iterator[Traces]:
        for batch, result in whole.record(self._workers, indices):
            yield labelled(
                self._experiment.operation,
                result["samples"].astype(np.float32),
                batch.inputs,
                [result["outputs"][trace] for trace in range(len(batch.classes))],
                batch.classes == FIXED if self._settings.interleaved else None,
            )

    def _noisy(self, batches: Iterable[Traces]) -> Iterator[Traces]:
        rng, noise = self._experiment.generator("noise"), self._settings.noise
        for batch in batches:
            if noise:
                for row in batch.samples:
                    row += rng.normal(0, noise, len(row))
            yield replace(batch, notes=self.notes)


def _spooled(folders: Iterable[Path]) -> Iterator[Traces]:
    for folder in folders:
        for path in sorted(folder.glob("[0-9]*.pickle"), key=lambda path: int(path.stem)):
            yield pickle.loads(path.read_bytes())
