"""A ChipWhisperer Lite, Pro or Husky: its clock, its pins, and the UART that passes through it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from tessera.boards import Board
from tessera.serial.loader import OpenPort
from tessera.support.errors import TesseraError

SAMPLES_PER_CLOCK = 4
_USUAL_HZ = 7_370_000
_LOCK_TRIES, _LOCK_SECONDS = 10, 0.05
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


class Connection:
    """An open scope. Closing it leaves the clock running."""

    def __init__(self, scope: Any, board: Board) -> None:
        self.scope = scope
        self._open = True
        self.clocks_the_soc = board.settings["LINK"] == "chipwhisperer"
        self.clock_hz = board.clock_hz if self.clocks_the_soc else _USUAL_HZ
        try:
            self._set_up()
            self.port = Uart(self, board.baud_rate)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _set_up(self) -> None:
        scope = self.scope
        if not hasattr(scope, "clock"):
            raise TesseraError("this scope has no clock generator: use a Lite, a Pro or a Husky")
        with explaining("setting up its clock and pins"):
            # The clock on HS2, four samples a cycle, the UART on TIO1 and 2, the trigger on TIO4
            scope.default_setup(verbose=False)
            scope.clock.clkgen_freq = self.clock_hz
            if not scope._is_husky:
                scope.clock.reset_dcms()
            if not scope.try_wait_clkgen_locked(_LOCK_TRIES, _LOCK_SECONDS):
                raise TesseraError(f"the scope's clock does not lock at {self.clock_hz:,} Hz")

    def close(self) -> None:
        """Release the USB device."""
        if self._open:
            self._open = False
            with explaining("disconnecting"):
                self.scope.dis()


def connect(board: Board) -> Connection:
    """Open the scope, and start the clock without which a target cannot answer."""
    try:
        import chipwhisperer
    except ImportError as error:
        raise TesseraError(
            f"the board {board.name} needs the chipwhisperer package for this: "
            "run `make setup`, or install tessera[chipwhisperer]"
        ) from error
    try:
        scope = chipwhisperer.scope()
    except Exception as error:
        raise TesseraError(
            f"cannot open a ChipWhisperer scope ({error}). Plug in exactly one, close other "
            "programs that use it, and check that its udev rules are installed"
        ) from error
    return Connection(scope, board)
