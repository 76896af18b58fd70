"""Finds and opens a board's serial port."""

import errno
import os
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import serial  # type: ignore[import-untyped]
from serial.tools import list_ports  # type: ignore[import-untyped]

from tessera.boards import Board
from tessera.serial import clock, scope
from tessera.serial.loader import OpenPort, Port
from tessera.support.errors import LinkError, TesseraError

# An emulated board may be this many times slower than the real one before it counts as stuck.
_EMULATED_PATIENCE = 1000.0
_POLL_SECONDS = 0.005
_RETURN_SECONDS = 5
REBIND = "Reload its driver: sudo modprobe -r ftdi_sio && sudo modprobe ftdi_sio"


class SerialPort(OpenPort):
    """A port of the operating system."""

    def __init__(self, name: str, baud: int) -> None:
        self.name = name
        try:
            self._serial = serial.Serial(name, baud, timeout=0, exclusive=True)
        except (OSError, termios.error) as error:
            raise LinkError(_explain_open(name, error)) from error
        except (ValueError, OverflowError) as error:
            raise LinkError(f"{name} cannot run at {baud:,} baud: {error}") from error
        self.emulated = clock.is_pseudo_terminal(self._serial.fileno())
        shows_time = clock.emulated_time(self._serial.fileno()) is not None
        self.patience = _EMULATED_PATIENCE if shows_time else 1.0
        self._sent_by = self.now()

    @property
    def baud(self) -> int:
        """The host's baud rate. A change waits until all that was written has left."""
        return int(self._serial.baudrate)

    @baud.setter
    def baud(self, rate: int) -> None:
        if rate == self.baud:
            return
        with self._connected():
            self._serial.flush()
            # Adapters report too early that they have drained. An emulator has surely taken the
            # bytes when its time has moved twice.
            self._wait(self._sent_by - self.now())
            self._wait(1e-6)
            try:
                self._serial.baudrate = rate
            except (ValueError, OverflowError) as error:
                raise LinkError(f"{self.name} cannot run at {rate:,} baud: {error}") from error

    def write(self, data: bytes) -> None:
        with self._connected():
            seconds = 10 * len(data) / self.baud
            self._sent_by = max(self._sent_by, self.now()) + seconds
            if (timeout := (2 * seconds // 1 + 5) * self.patience) != self._serial.write_timeout:
                self._serial.write_timeout = timeout
            self._serial.write(data)

    def read(self, size: int, timeout: float) -> bytes:
        """Return what has come. Callers multiply `timeout` by `patience`, and it also ends when
        the board has had the time that they meant."""
        with self._connected():
            self._wait(timeout / self.patience, until_readable=True)
            return bytes(self._serial.read(size))

    def close(self) -> None:
        self._serial.close()

    def now(self) -> float:
        """Return the board's time in seconds, from an arbitrary start."""
        emulated = clock.emulated_time(self._serial.fileno())
        return time.monotonic() if emulated is None else emulated

    def _wait(self, seconds: float, *, until_readable: bool = False) -> None:
        seconds = max(seconds, 1e-6)
        end, latest = self.now() + seconds, time.monotonic() + max(seconds * self.patience, 1)
        watched = [self._serial] if until_readable else []
        while (left := end - self.now()) > 0 and time.monotonic() < latest:
            if select.select(watched, [], [], min(left * self.patience, _POLL_SECONDS))[0]:
                return

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException as error:
            raise LinkError(f"{self.name} does not take what is sent to it") from error
        except (OSError, termios.error) as error:
            raise LinkError(f"lost {self.name}: was the board unplugged or turned off?") from error


def board_time(port: Port) -> float:
    """Return the seconds that the board has run, from an arbitrary start."""
    return port.now() if isinstance(port, SerialPort) else time.monotonic() / port.patience


def is_emulated(port: Port) -> bool:
    """Say whether a program, and not hardware, is behind a port."""
    return port.emulated if isinstance(port, SerialPort) else port.patience != 1


def open_port(board: Board) -> OpenPort:
    """Open the port that the user named, or else the one that the board is known to be on."""
    if board.port or board.settings["LINK"] == "serial":
        return SerialPort(board.port or find_port(board), board.baud_rate)
    try:
        return scope.connect(board).port
    except LinkError:
        raise
    except TesseraError as error:
        raise LinkError(str(error)) from error


def await_adapter(board: Board) -> bool:
    """Say whether the board's port becomes usable soon.

    A loader takes the adapter from its driver. The port then comes back, and udev opens it later.
    """
    deadline, wanted = time.monotonic() + _RETURN_SECONDS, board.settings["USB_ID"].lower()
    while time.monotonic() < deadline:
        found = [p.device for p in list_ports.comports() if _identity(p) == wanted]
        if found and all(os.access(name, os.R_OK | os.W_OK) for name in found):
            return True
        time.sleep(20 * _POLL_SECONDS)
    return False


def _identity(port: Any) -> str | None:
    return None if port.vid is None else f"{port.vid:04x}:{port.pid:04x}"


def find_port(board: Board) -> str:
    """Return the one port whose adapter has the board's USB identity."""
    usb = {p.device: p for p in list_ports.comports() if p.vid is not None}
    identities = {name: _identity(p) for name, p in sorted(usb.items())}
    wanted = board.settings.get("USB_ID", "").lower()
    found = [name for name, identity in identities.items() if identity == wanted]
    if len(found) == 2 and len({(usb[name].location or name).split(":")[0] for name in found}) == 1:
        # The two channels of one FT2232: the first is JTAG.
        return str(max(found, key=lambda name: str(usb[name].location)))
    if len(found) == 1:
        return str(found[0])
    if found:
        problem = f"{len(found)} serial ports could be {board.name}"
    elif wanted:
        problem = f"found no serial port for {board.name}, whose adapter is {wanted}"
    else:
        problem = f"{board.name} has no serial adapter of its own to look for"
    seen = ", ".join(f"{name} ({identity})" for name, identity in identities.items()) or "none"
    raise LinkError(f"{problem}. Name the port with PORT= or --port. USB serial ports: {seen}")


def _explain_open(name: str, error: Exception) -> str:
    match getattr(error, "errno", None):
        case errno.ENOENT | errno.ENODEV | errno.ENXIO:
            return f"there is no serial port {name}: is the board plugged in?"
        case errno.EACCES | errno.EPERM:
            return f"no permission to open {name}: run `make udev`, or join the group dialout"
        case errno.EBUSY | errno.EAGAIN:
            return f"{name} is busy: close the program that has it open"
    return f"{name} is not a usable serial port: {error}"
