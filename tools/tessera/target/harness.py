"""The host's side of the on-target harness, bench/harness.c."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tessera.elf import Image
from tessera.serial import simpleserial
from tessera.simulator.link import SimulatorLink
from tessera.spec import REGISTER_WORDS
from tessera.support.errors import TesseraError

_CALL = struct.Struct("<9I")
_MEASUREMENT = struct.Struct("<i5I")
_CHUNK = simpleserial.MAX_DATA - 2


class Link(Protocol):
    """A serial connection to a board that runs an image."""

    @property
    def image(self) -> Image:
        """The firmware at the other end."""

    def send(self, data: bytes) -> None:
        """Send bytes."""

    def receive_frame(self) -> bytes:
        """Return the bytes up to the next zero, or explain why none came."""


@dataclass(frozen=True)
class Measurement:
    """What the target counted during one call. `clobbered` has a bit for each register."""

    result: int
    cycles: int
    instructions: int
    random_words: int
    clobbered: int
    stack_bytes: int


def pack_calls(calls: Sequence[Sequence[int]]) -> bytes:
    """Encode calls, each a function's address and then its arguments."""
    records = []
    for function, *words in calls:
        stacked = words[REGISTER_WORDS:]
        records.append([function | bool(stacked), *words[:REGISTER_WORDS]])
        records += [[0, *stacked]] if stacked else []
    return b"".join(_CALL.pack(*each, *[0] * (1 + REGISTER_WORDS - len(each))) for each in records)


class Harness:
    """Commands to the harness."""

    def __init__(self, link: Link) -> None:
        self.link = link

    def command(self, letter: str, subcommand: int = 0, data: bytes = b"") -> bytes:
        """Make one exchange, and return the data of the reply."""
        self._send(letter, subcommand, data)
        kind, payload = self._receive()
        reply = b""
        if kind == "r":
            reply, (kind, payload) = payload, self._receive()
        if kind != "e" or len(payload) != 1:
            raise TesseraError(f"the target did not acknowledge command {letter!r}")
        if payload[0]:
            reason = simpleserial.STATUS.get(payload[0], f"code {payload[0]}")
            raise TesseraError(f"the target refused command {letter!r}: {reason}")
        return reply

    def _send(self, letter: str, subcommand: int, data: bytes) -> None:
        self.link.send(simpleserial.encode_request(letter, subcommand, data))

    def _receive(self) -> tuple[str, bytes]:
        return simpleserial.decode_reply(self.link.receive_frame())

    def write(self, offset: int, data: bytes) -> None:
        """Write to the arena."""
        for start in range(0, len(data), _CHUNK):
            *low, high = (offset + start).to_bytes(3, "little")
            self.command("W", high, bytes(low) + data[start : start + _CHUNK])

    def read(self, offset: int, size: int) -> bytes:
        """Read from the arena."""
        return b"".join(
            self.command("R", min(_CHUNK, size - start), (offset + start).to_bytes(3, "little"))
            for start in range(0, size, _CHUNK)
        )

    def call(self, calls: Sequence[Sequence[int]]) -> list[Measurement]:
        """Run calls one after the other."""
        link = self.link
        if isinstance(link, SimulatorLink):
            link.simulator.poke(link.image.address("harness_script"), pack_calls([*calls, [0]]))
            self.command("S")
            size = len(calls) * _MEASUREMENT.size
            reply = link.simulator.peek(link.image.address("harness_measurements"), size)
        else:
            reply = self.command("C", 0, pack_calls(calls))
        return [Measurement(*fields) for fields in _MEASUREMENT.iter_unpack(reply)]

    def heap_bytes(self) -> int:
        """Ask how far the heap has grown."""
        return int.from_bytes(self.command("H"), "little")

    def set_masks(self, *, on: bool) -> None:
        """Work the masks-off switch of an evaluation build."""
        self.command("M", on)
