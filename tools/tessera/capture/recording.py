"""Records power traces on any board, and streams them to a file."""

from itertools import count
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.capture import hardware
from tessera.capture.settings import CaptureSettings
from tessera.capture.simulated import Simulation
from tessera.cli import console
from tessera.firmware.implementation import Implementation
from tessera.formats import trace_files
from tessera.formats.traces import Traces

__all__ = ["CaptureSettings", "capture", "default_file", "record"]


def default_file(board: Board) -> Path:
    """Return the first of traces.npz, traces-2.npz and so on that the board does not have yet."""
    paths = (board.build / f"traces{f'-{n}' * (n > 1)}.npz" for n in count(1))
    return next(path for path in paths if not path.exists())


def capture(
    board: Board,
    implementation: Implementation,
    settings: CaptureSettings,
    workers: Runner,
    out: Path,
) -> None:
    """Record traces and save them. If that fails or is interrupted, those so far are kept."""
    settings.check(board)
    trace_files.check_writable(out)
    if board.simulated:
        simulation = Simulation(board, implementation, settings, workers)
        with trace_files.writer(out, notes := simulation.notes) as writer:
            simulation.stream(writer)
    else:
        with (
            hardware.measurement(board, implementation, settings) as measurement,
            trace_files.writer(out, notes := measurement.notes) as writer,
        ):
            measurement.stream(writer)
    console.out.print(f"Saved {writer.count:,} traces in {out}: {notes}")


def record(
    board: Board, implementation: Implementation, settings: CaptureSettings, workers: Runner
) -> Traces:
    """Return simulated traces with one key. Every output was checked against the model."""
    settings.check(board)
    batches = Simulation(board, implementation, settings, workers).gather()
    columns = [each.arrays() for each in batches]
    joined = {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
    return Traces(joined.pop("traces"), **joined, notes=batches[0].notes)
