"""Records power traces on any board, and streams them to a file."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Annotated, Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.capture import hardware
from tessera.capture.settings import CaptureSettings
from tessera.capture.simulated import Simulation
from tessera.firmware import catalog
from tessera.formats import trace_files
from tessera.formats.traces import Traces
from tessera.support import files
from tessera.support import options as o
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError


class Recording:
    """The `count` traces in the file `path`. The arrays have a row for each, and load when used."""

    def __init__(self, path: Path | None, count: int, notes: str) -> None:
        self.path, self.count, self.notes = path, count, notes
        self._file = (path.absolute(), path.stat().st_mtime_ns) if path else None

    def __len__(self) -> int:
        return self.count

    @property
    def traces(self) -> Array:
        """The samples."""
        return self._loaded.samples

    @property
    def textin(self) -> Array:
        """The bytes of the inputs other than the key."""
        return self._loaded.textin

    @property
    def textout(self) -> Array:
        """The bytes of the outputs."""
        return self._loaded.textout

    @property
    def key(self) -> Array:
        """The bytes of the key."""
        return self._loaded.key

    @property
    def fixed(self) -> Array | None:
        """Which traces are of the fixed class, in a fixed-vs-random campaign."""
        return self._loaded.fixed

    @cached_property
    def _loaded(self) -> Traces:
        if self._file is None:
            raise TesseraError("TRACES=0 only loads the firmware, so there are no traces")
        path, written = self._file
        if path.stat().st_mtime_ns != written:
            raise TesseraError(f"{self.path} has changed since these traces were recorded")
        with trace_files.opened(path) as t:
            return Traces(t.samples[:, :], t.textin, t.textout, t.key, fixed=t.fixed)


def record_traces(
    only: Annotated[str | None, "The implementation; aes/plain by default."] = None,
    *,
    out: Annotated[o.File | None, "A .npz, .cwp, .h5 or .trs file; else a new one."] = None,
    op: Annotated[str, "The operation."] = "encrypt",
    traces: Annotated[int, "How many; 0 only loads the firmware."] = 1_000,
    noise: Annotated[float, "Simulated noise: its deviation in toggles."] = 0,
    masks: o.Masks = "on",
    window: o.Window = None,
    campaign: Annotated[str, "The inputs: random, or fixed-vs-random."] = "random",
    samples: Annotated[int | None, "The length of a trace."] = None,
    gain: Annotated[float | None, "The scope's gain in dB."] = None,
    batch: Annotated[int | None, "Traces that the target queues."] = None,
    protocol: Annotated[str | None, "SimpleSerial 2.1, the default, or 1.1."] = None,
    part: o.Part = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> Recording:
    """Record power traces of one implementation with a fixed key, as `make capture` does.

    If that fails or is interrupted, the traces so far are kept in a file.
    """
    board, masked = Board.chosen(**options), o.masks_are_on(masks)
    board.require_own_core("a capture")
    chosen = catalog.select(board.build, only or (None if folder else "aes/plain"), folder)
    if len(chosen) != 1:
        names = ", ".join(each.name for each in chosen)
        raise TesseraError(f"a capture is of one implementation; choose from: {names}")
    settings = CaptureSettings(
        traces, op, noise, masked, window, campaign, samples, gain, batch, protocol, part
    )
    settings.check(board)
    o.require_workers(scheduler, workers)
    if not board.simulated:
        o.refuse("a board is not simulated", WORKERS=workers, SCHEDULER=scheduler)
    if not traces:
        o.refuse("TRACES=0 only loads the firmware", OUT=out)
        return Recording(None, 0, hardware.load(board, chosen[0], settings))
    with ExitStack() as stack:
        path = Path(out or board.build / "traces.npz")
        trace_files.check_writable(path)
        source: Simulation | hardware.Measurement
        if board.simulated:
            runner = stack.enter_context(Runner(board.build / "checkpoints", scheduler, workers))
            source = Simulation(board, chosen[0], settings, runner)
        else:
            source = stack.enter_context(hardware.measurement(board, chosen[0], settings))
        # The traces are on disk twice while their journal is turned into the file.
        files.require_room(path, 2 * source.size, f"{traces:,} traces")
        with trace_files.writer(path, source.notes, overwrite=bool(out)) as writer:
            source.stream(writer)
        return Recording(writer.path, writer.count, source.notes)
