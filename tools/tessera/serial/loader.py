"""The host's side of the boot ROM's protocol, which docs/hardware/boot.md describes.

After `load`, pass all that the board sends through a `Scanner`: it gives the program's output as
bytes, and `Exited`, `Reset` or (if the host's data held the attention sequence) `Hello` records.
"""

import itertools
import os
import struct
import time
import zlib
from collections.abc import Iterator
from typing import Protocol, Self

from tessera.elf import RAM_BASE, Image
from tessera.serial.records import Exited, Hello, Record, Refused, Reset, Scanner, Started
from tessera.support.errors import LinkError, TesseraError

__all__ = ["Exited", "Hello", "Port", "Record", "Reset", "Scanner", "attention", "load"]

ATTENTION = b"\xa7\0T\0e\0s\0s\0e\0r\0a\0"

_USUAL_BAUD = 230_400
_SLOW_BAUD = _USUAL_BAUD // 6
_OTHER_BAUDS = (_USUAL_BAUD, 115_200, 460_800, 921_600, 57_600, 38_400, 9_600)
_ROUNDS = 2
_ANSWER_SECONDS = 0.25
_CALL_BITS = 600  # the call, the reset and the answer
_SILENCE_BITS = 163_840  # after which the ROM takes a request to be over

_DATA_COPY = range(0x1_2020, 0x1_3000)  # where the ROM can keep the initialised data
_QUIET, _FRAMED = 0x2, 0x8

# The answer repeats the tag, so a late answer to an earlier call is not taken for this one's.
_tags = itertools.count(os.getpid())


class Port(Protocol):
    """A serial line to a board. Time-outs are multiplied by `patience`, which is 1 on hardware."""

    baud: int
    patience: float

    def write(self, data: bytes) -> None:
        """Send all of the data."""

    def read(self, size: int, timeout: float) -> bytes:
        """Return up to `size` bytes as soon as any have come, or none after `timeout` seconds."""


class OpenPort(Port, Protocol):
    """A port that is held until it is closed."""

    def close(self) -> None:
        """Let go of the port."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class SilenceError(LinkError):
    """Nothing came from the board."""


class WrongBaudError(LinkError):
    """The board answers at another rate."""


class NoiseError(LinkError):
    """Bytes came, but not the boot ROM's answer."""


class LoadError(TesseraError):
    """The image did not start. The load can be repeated."""


def attention(port: Port) -> Hello:
    """Reset the board into its loader, whatever it was doing.

    A port that was left at the rate of `uart_slow` goes back to the full rate.
    """
    asked = port.baud
    heard = bytearray()
    for baud in (asked, _USUAL_BAUD if asked == _SLOW_BAUD else asked) * _ROUNDS:
        if hello := _call(port, baud, heard):
            return hello
    try:
        found = next((b for b in _OTHER_BAUDS if b != asked and _call(port, b, heard)), None)
    finally:
        port.baud = asked
    if found:
        raise WrongBaudError(
            f"wrong baud rate: the board answers at {found} baud, not at {asked}; give BAUD={found}"
        )
    if heard:
        raise NoiseError(
            f"the board sent noise ({heard[:12].hex(' ')}) and no greeting at {asked} baud: check "
            "the baud rate, the wiring and the clock, and that it holds Tessera's bitstream"
        )
    raise SilenceError(
        f"the board is silent: no answer at {asked} baud or any usual rate. Check the port, the "
        "power and the clock, and that `make flash` has loaded the bitstream"
    )


def load(port: Port, image: Image, *, quiet: bool = False, framed: bool = False) -> None:
    """Reset the board, load an image, verify it and start it. Its output is left unread.

    When the button starts the image again, the ROM sends a `Reset` record first, unless `quiet`.
    Load firmware for ChipWhisperer scripts quietly: they take any byte for a part of a reply.
    If `framed`, the UART queues input and sends receipts, so a `Scanner` cannot read it.
    """
    ram_bytes = attention(port).ram_bytes
    if len(image.memory) > ram_bytes:
        raise LoadError(
            f"{image.path} does not fit: it has {len(image.memory):,} bytes, and the board's RAM "
            f"has {ram_bytes:,}"
        )
    data = request(image, quiet=quiet, framed=framed)
    port.write(data)
    heard = bytearray()
    # Writing may have only queued the bytes, and the ROM then reads the image once more.
    for record in _records(port, 12 * len(data) + 2 * _SILENCE_BITS, heard):
        match record:
            case Started():
                return
            case Refused(reason):
                raise LoadError(f"the board refused {image.path}: {reason}. Try again")
            case Reset(cause):
                raise LoadError(f"the board was reset by {cause} while it loaded {image.path}")
    if heard:
        raise NoiseError(f"the board answered the load of {image.path} with noise. Try again")
    raise SilenceError(f"the board fell silent while it loaded {image.path}")


def request(image: Image, *, quiet: bool = False, framed: bool = False) -> bytes:
    """Return the bytes that make the loader take an image."""
    memory = image.memory
    flags = (_QUIET if quiet else 0) | (_FRAMED if framed else 0)
    header = struct.pack("<6I", len(memory), zlib.crc32(memory), *_data_copy(image), flags)
    return b"L" + with_fillers(header + struct.pack("<I", zlib.crc32(header)) + memory)


def with_fillers(data: bytes) -> bytes:
    """Keep the attention sequence out of any data."""
    return data.replace(ATTENTION[:1], ATTENTION[:1] + b"\xff")


def _data_copy(image: Image) -> tuple[int, int, int]:
    """Return the address and size of the initialised data, and where the ROM is to copy it."""
    start = image.writable.start & ~3
    size = (image.writable.stop - start + 3) & ~3
    if size <= len(_DATA_COPY):
        return RAM_BASE + start, size, _DATA_COPY.start
    # Halfway between heap and stack, the copy is the last thing that either reaches. If one does,
    # or there is no copy and the data has changed, the checksum prevents a restart.
    low, high = (image.symbols.get(name, 0) for name in ("__heap_start", "__heap_end"))
    place = (low + high - size) // 2 & ~3
    if place < max(low, RAM_BASE + len(image.memory)):
        return 0, 0, 0
    return RAM_BASE + start, size, place


def _call(port: Port, baud: int, heard: bytearray) -> Hello | None:
    if port.baud != baud:
        port.baud = baud
    tag = next(_tags) % 256
    # A receiver that has lost count of the bits finds the start bits again in the leading ones.
    port.write(b"\xff\xff" + ATTENTION + bytes([tag]))
    answers = _records(port, _CALL_BITS, heard)
    return next((each for each in answers if isinstance(each, Hello) and each.tag == tag), None)


def _records(port: Port, bits: int, heard: bytearray) -> Iterator[Record]:
    """Yield the records that come in the time of so many bits, and add other bytes to `heard`."""
    deadline = time.monotonic() + (_ANSWER_SECONDS + bits / port.baud) * port.patience
    scanner = Scanner()
    while (left := deadline - time.monotonic()) > 0 and (data := port.read(scanner.wanted, left)):
        for item in scanner.feed(data):
            if isinstance(item, bytes):
                heard += item
            else:
                yield item
    heard += scanner.flush()
