"""The boot ROM's records, and how to find them among a program's output."""

import struct
import zlib
from dataclasses import dataclass

_MAGIC = bytes.fromhex("f5b007fe")
_LAYOUT = struct.Struct("<4sBBBxIIII")
_CAUSES = ("power-on", "its reset button", "a debugger")
_REFUSALS = (
    "it did not begin like a load request",
    "its header was damaged on the way",
    "it is empty or larger than RAM",
    "it was cut off, or bytes were lost on the way",
    "its checksum was wrong, so it was damaged on the way",
)
_WAS_RESET, _WIPES = 0x4, 0x8
_ENTROPY_GOOD = 1


@dataclass(frozen=True)
class Hello:
    """The answer to the attention sequence, which was followed by `tag`.

    `extensions` is CSR 0xfc0. `was_reset` tells of power-on, the button or a debugger's reset since
    the last load, even if the image started again quietly. `wipes` is false for a bitstream of
    release 0.1.0, in which a new image can read the one before.
    """

    clock_hz: int
    ram_bytes: int
    extensions: int
    entropy_ok: bool
    was_reset: bool = False
    tag: int = 0
    wipes: bool = True


@dataclass(frozen=True)
class Started:
    """The image arrived whole, and runs now."""


@dataclass(frozen=True)
class Refused:
    """What the loader received was not a good image. It waits for another."""

    reason: str


@dataclass(frozen=True)
class Exited:
    """The program wrote the exit register."""

    status: int


@dataclass(frozen=True)
class Reset:
    """The board was reset by `cause`. If `restarted`, the image now runs from its beginning."""

    cause: str
    restarted: bool


Record = Hello | Started | Refused | Exited | Reset


class Scanner:
    """Splits what a board sends into the program's output and the ROM's records."""

    def __init__(self) -> None:
        self._held = b""

    @property
    def wanted(self) -> int:
        """The most bytes that can be read without going past the end of a record."""
        return _LAYOUT.size - len(self._held)

    def feed(self, data: bytes) -> list[bytes | Record]:
        """Return output and records in order. What may be the start of a record is held back."""
        data = self._held + data
        items: list[bytes | Record] = []
        done = 0
        start = data.find(_MAGIC[0])
        while start >= 0:
            candidate = data[start : start + _LAYOUT.size]
            if _MAGIC.startswith(candidate[: len(_MAGIC)]):
                if len(candidate) < _LAYOUT.size:
                    break
                if record := _decode(candidate):
                    items += [data[done:start], record]
                    done = start + _LAYOUT.size
            start = data.find(_MAGIC[0], max(done, start + 1))
        end = start if start >= 0 else len(data)
        self._held = data[end:]
        return [item for item in (*items, data[done:end]) if item]

    def flush(self) -> bytes:
        """Give up what is held back, when no more will come."""
        held, self._held = self._held, b""
        return held


def _decode(raw: bytes) -> Record | None:
    _, kind, detail, state, extensions, clock_hz, ram_bytes, crc = _LAYOUT.unpack(raw)
    if crc != zlib.crc32(raw[:-4]):
        return None
    match kind:
        case 0:
            entropy_ok, was_reset = state >> 4 == _ENTROPY_GOOD, bool(state & _WAS_RESET)
            wipes = bool(state & _WIPES)
            return Hello(clock_hz, ram_bytes, extensions, entropy_ok, was_reset, detail, wipes)
        case 1:
            return Started()
        case 2 if detail < len(_REFUSALS):
            return Refused(_REFUSALS[detail])
        case 3:
            return Exited(detail)
        case 4 | 5 if detail < len(_CAUSES):
            return Reset(_CAUSES[detail], restarted=kind == 5)
    return None
