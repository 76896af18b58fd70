"""A ChipWhisperer Lite, Pro or Husky: its clock, its pins, and the UART that passes through it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from tessera.boards import Board
from tessera.serial.loader import OpenPort
from tessera.support.errors import LinkError, TesseraError

SAMPLES_PER_CLOCK = 4
_SAFE_HZ = 7_370_000
# For a board with its own clock: the samples in a cycle, wanted and fewest, and a Lite's top rate
_UNSYNCED_SAMPLES, _FEWEST_SAMPLES, _MOST_RATE = 2.5, 2, 105_000_000
_LOCK_TRIES, _LOCK_SECONDS = 10, 0.05
_REPLUG = "Unplug the scope, and plug it in again without a hub"
# The scope buffers 128 received bytes, which last 5 ms.
_POLL_SECONDS = 0.0005


@contextmanager
def explaining(doing: str) -> Iterator[None]:
    """Name what failed. The package raises anything from Warning to libusb's own errors."""
    try:
        yield
    except TesseraError:
        raise
    except Exception as error:
        raise TesseraError(f"the ChipWhisperer failed while {doing}: {error}") from error


class Uart(OpenPort):
    """The scope's UART, as a port for the loader."""

    patience = 1.0

    def __init__(self, connection: "Connection", baud: int) -> None:
        self._connection, self._usart = connection, connection.scope._get_usart()
        self.baud = baud

    def close(self) -> None:
        """Let go of the scope."""
        self._connection.close()

    @property
    def baud(self) -> int:
        """Bits a second."""
        return self._baud

    @baud.setter
    def baud(self, baud: int) -> None:
        with explaining("setting the baud rate"):
            self._usart.init(baud=baud)
        self._baud = baud

    def write(self, data: bytes) -> None:
        """Send bytes, and wait until the scope has passed them on."""
        with explaining("sending"):
            self._usart.write(bytearray(data))
            while self._usart.in_waiting_tx():
                time.sleep(_POLL_SECONDS)

    def read(self, size: int, timeout: float) -> bytes:
        """Return what has come, as soon as anything has."""
        deadline = time.monotonic() + timeout
        with explaining("receiving"):
            while not (waiting := self._usart.inWaiting()):
                if time.monotonic() >= deadline:
                    return b""
                time.sleep(_POLL_SECONDS)
            return bytes(self._usart.read(min(size, waiting)))


class ClockError(LinkError):
    """The scope cannot make the clock that a board needs."""


class Connection:
    """An open scope. Closing it leaves the clock running.

    `clock_hz` is what its generator really makes, which is not quite what was asked of it.
    """

    def __init__(self, scope: Any, board: Board) -> None:
        self.scope = scope
        self._open = True
        self.clocks_the_soc = board.settings["LINK"] == "chipwhisperer"
        try:
            self.clock_hz = self._set_up(board)
            self.port = Uart(self, board.baud_rate)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wanted_hz(self, board: Board) -> float:
        if self.clocks_the_soc:
            return board.clock_hz
        if _FEWEST_SAMPLES * board.clock_hz > _MOST_RATE:
            raise ClockError(f"the scope cannot sample {board.clock_hz:,} Hz twice a cycle")
        return min(_UNSYNCED_SAMPLES * board.clock_hz, _MOST_RATE) / SAMPLES_PER_CLOCK

    def _set_up(self, board: Board) -> float:
        scope, wanted = self.scope, self._wanted_hz(board)
        if not hasattr(scope, "clock"):
            raise TesseraError("this scope has no clock generator: use a Lite, a Pro or a Husky")
        with explaining("setting up its clock and pins"):
            # default_setup turns on HS2 before it sets the frequency, which is 96 MHz or more on a
            # Lite or a Pro that was just opened.
            scope.clock.clkgen_freq = _SAFE_HZ
            # The clock on HS2, four samples a cycle, the UART on TIO1 and 2, the trigger on TIO4
            scope.default_setup(verbose=False)
            if not self.clocks_the_soc:
                scope.io.hs2 = None
            scope.clock.clkgen_freq = wanted
            if not scope.try_wait_clkgen_locked(_LOCK_TRIES, _LOCK_SECONDS):
                raise ClockError(f"the scope's clock does not lock at {wanted:,.0f} Hz. {_REPLUG}")
            # The ADC's clock comes from the generator, so it can only lock after that has.
            for _ in range(_LOCK_TRIES):
                if not scope._is_husky:
                    scope.clock.reset_adc()
                time.sleep(_LOCK_SECONDS)
                if scope.clock.adc_locked:
                    return float(scope.clock.clkgen_freq)
            raise ClockError(f"the clock of the scope's ADC does not lock. {_REPLUG}")

    def close(self) -> None:
        """Release the USB device."""
        if self._open:
            self._open = False
            with explaining("disconnecting"):
                self.scope.dis()


def package(board: Board) -> Any:
    """Import NewAE's package, which is optional."""
    try:
        import chipwhisperer
    except ImportError as error:
        raise TesseraError(
            f"the board {board.name} needs the chipwhisperer package for this: "
            "run `make setup`, or install tessera[chipwhisperer]"
        ) from error
    return chipwhisperer


def connect(board: Board) -> Connection:
    """Open the scope, and start the clock without which a target cannot answer."""
    chipwhisperer = package(board)
    try:
        scope = chipwhisperer.scope()
    except Exception as error:
        raise TesseraError(
            f"cannot open a ChipWhisperer scope ({error}). Plug in exactly one, close other "
            "programs that use it, and run `make udev` if it is not yours to use"
        ) from error
    return Connection(scope, board)
