"""Captures on an FPGA board: sets up the scope, starts the firmware, and records in batches."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import numpy as np

from tessera.boards import Board
from tessera.capture import image as firmware
from tessera.capture.digitiser import Digitiser
from tessera.capture.queue import Queue
from tessera.capture.rows import labelled, trace_bytes
from tessera.capture.settings import CaptureSettings, Protocol
from tessera.capture.target import Target
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import USUAL_ARENA
from tessera.formats.trace_files import Writer
from tessera.fpga import flash
from tessera.serial import extensions, loader, scope
from tessera.serial.port import open_port
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import LinkError, TesseraError
from tessera.support.progress import log

_USUAL_BATCH = 100
_EXTENSION_MASKS_OFF = 0x4


class Setup:
    """A board that runs the capture firmware. `connection` is the scope, if it records traces."""

    def __init__(
        self,
        stack: ExitStack,
        board: Board,
        implementation: Implementation,
        settings: CaptureSettings,
        arena: int = USUAL_ARENA,
    ) -> None:
        self.board, self.implementation, self.settings = board, implementation, settings
        self.protocol = Protocol(settings.protocol or Protocol.V2_1)
        self.image = firmware.build(board.build, implementation, self.protocol, board.target, arena)
        self.connection: scope.Connection | None = None
        self._stack = stack
        self.board = board = extensions.as_flashed(board, self._wake(), implementation.config)
        loader.load(self.port, self.image, quiet=True)
        self.seconds = board.cycle_limit / board.clock_hz
        self.target = Target(self.port, self.image, self.protocol, self.seconds)

    def _open(self) -> loader.Hello:
        """The scope comes first: it may be the board's clock."""
        board = self.board
        if self.settings.traces:
            self.connection = self._stack.enter_context(scope.connect(board))
        self.port: loader.Port
        if self.connection and self.connection.clocks_the_soc and not board.port:
            self.port = self.connection.port
        else:
            self.port = self._stack.enter_context(open_port(board))
        return loader.attention(self.port)

    def _wake(self) -> loader.Hello:
        evaluation = not self.settings.masks
        try:
            hello = self._open()
            if not evaluation or hello.extensions & _EXTENSION_MASKS_OFF:
                return hello
            problem = "MASKS=off needs a bitstream built with EVAL=1"
        except (loader.SilenceError, loader.NoiseError):
            problem = f"{self.board.name} does not answer"
        if getattr(self.port, "emulated", False):
            raise TesseraError(f"{problem}, and {self.board.port} is no FPGA that could be flashed")
        log.info(f"{problem}: flashing it")
        # Flashing opens the same USB devices.
        self._stack.close()
        wanted = replace(self.board, config=self.board.config or self.implementation.config)
        try:
            flash.flash(wanted, evaluation=evaluation, part=self.settings.part)
        except TesseraError as error:
            raise TesseraError(f"{problem}, and flashing failed: {error}") from error
        hello = self._open()
        if evaluation and not hello.extensions & _EXTENSION_MASKS_OFF:
            raise TesseraError(f"{problem}, and the board that answers has none. Check PORT=")
        return hello

    @contextmanager
    def noticing_resets(self) -> Iterator[None]:
        """The firmware restarts without a word, so after a failure the boot ROM is asked."""
        try:
            yield
        except TesseraError as error:
            was_reset = False
            if not isinstance(error, MissedTriggerError):
                with suppress(TesseraError):
                    self.port.baud = self.board.baud_rate
                    was_reset = loader.attention(self.port).was_reset
            if was_reset:
                raise LinkError("the board was reset during the capture") from error
            raise


class MissedTriggerError(TesseraError):
    """The firmware answered, and the scope did not see it run."""


class Measurement:
    """An operation whose answer has been checked once, and a scope that is ready for it."""

    def __init__(self, setup: Setup, queue: Queue) -> None:
        assert setup.connection
        self._setup, self._queue = setup, queue
        board, settings = setup.board, setup.settings
        self._batch = settings.batch or min(_USUAL_BATCH, queue.capacity)
        with setup.noticing_resets():
            queue.install(setup.target)
            cycles = queue.rehearse(setup.target)
        self.digitiser = adc = Digitiser(setup.connection, board, settings, cycles)
        self.size = settings.traces * trace_bytes(queue.operation, adc.samples)
        self._name = f"{setup.implementation.name} {queue.operation.name}"
        self.notes = (
            f"{self._name}, cycles {adc.window.start}:{adc.window.stop}, "
            f"masks {'on' if settings.masks else 'off'}, seed {board.seed}, "
            f"configuration {board.config}, board {board.name} at {adc.clock_hz} Hz, "
            f"{adc.rate} samples a second, gain {adc.gain:.1f} dB, {settings.campaign}"
        )

    def stream(self, writer: Writer) -> None:
        """Write each batch once its outputs are verified."""
        total = self._setup.settings.traces
        with self._setup.noticing_resets(), progress.counting(self._name, total) as advance:
            while writer.count < total:
                before = writer.count
                self._record(writer, min(self._batch, total - before))
                advance(writer.count - before)
        if clipped := self.digitiser.clipped:
            log.warning(f"{clipped:,} of {total:,} traces are clipped")

    def _record(self, writer: Writer, count: int) -> None:
        queue, target, adc = self._queue, self._setup.target, self.digitiser
        batch = queue.fill(target, count)
        recorded: list[Array] = []
        for first in range(0, count, adc.segments):
            traces = range(first, min(first + adc.segments, count))
            adc.arm(len(traces))
            target.line.seconds = len(traces) * self._setup.seconds
            target.command(*queue.start_request(traces, adc.quiet_cycles))
            if (samples := adc.collect(len(traces))) is None:
                break
            recorded += list(samples)
        if done := len(recorded):
            outputs = queue.verify(target, batch, done)
            inputs = {name: rows[:done] for name, rows in batch.inputs.items()}
            fixed = batch.fixed[:done] if self._setup.settings.interleaved else None
            writer.append(labelled(queue.operation, np.array(recorded), inputs, outputs, fixed))
        if done < count:
            raise MissedTriggerError(
                f"the scope missed a trigger after {writer.count:,} traces, though the firmware "
                "ran. Check that the board's trigger pin reaches TIO4"
            )


@contextmanager
def measurement(
    board: Board, implementation: Implementation, settings: CaptureSettings
) -> Iterator[Measurement]:
    """Get everything ready to record. The firmware goes on running afterwards, with masks."""
    operation = implementation.cipher.operation(settings.operation)
    queue = Queue(implementation, operation, settings, board.seed)
    if (settings.batch or 1) > queue.capacity:
        raise TesseraError(
            f"BATCH={settings.batch} is too many: the target has room for {queue.capacity} "
            f"traces of {implementation.name} {operation.name}"
        )
    with ExitStack() as stack:
        ready = Measurement(Setup(stack, board, implementation, settings, queue.arena_bytes), queue)
        stack.callback(ready.digitiser.release)
        yield ready


def load(board: Board, implementation: Implementation, settings: CaptureSettings) -> str:
    """Start the firmware for a user's own script, and say how to talk to it."""
    with ExitStack() as stack:
        setup = Setup(stack, board, implementation, settings)
        setup.target.set_masks(on=settings.masks)
        line = f"SimpleSerial {setup.protocol} at {setup.port.baud} baud"
    if not firmware.block_api(implementation):
        log.warning("it does not encrypt single blocks, so it lacks `k` and `p`")
    masks = "" if settings.masks else ". Its masks are off until the next reset or capture"
    return f"{implementation.name} is running on {board.name}, with {line}{masks}"
