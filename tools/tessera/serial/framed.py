"""The host's side of rtl/system/framed_uart.sv, which lets a program take input at its own pace."""

import re
from dataclasses import dataclass

from tessera.serial import loader
from tessera.serial.records import Record, Scanner
from tessera.support.errors import LinkError

QUEUE_BYTES = 511
# A ChipWhisperer holds 128 received bytes, and is not read during a write.
_BURST_BYTES = 16
_RECEIPT, _LITERAL = 0xF6, 0xF7
_RESERVED = b"\xf5\xf6\xf7"
_PIECE = re.compile(rb"[\xf6\xf7].|\xf5.{23}|[^\xf5-\xf7]+", re.DOTALL)


@dataclass(frozen=True)
class Receipt:
    """The program has read this byte."""

    byte: int


class Splitter:
    """Splits what a framed UART sends into output, receipts and the ROM's records."""

    def __init__(self) -> None:
        self._held = b""

    def feed(self, data: bytes) -> list[bytes | Receipt | Record]:
        """Return them in order. One that is not whole yet is held back."""
        data = self._held + data
        items: list[bytes | Receipt | Record] = []
        done = 0
        while found := _PIECE.match(data, done):
            items.append(_decode(found[0]))
            done = found.end()
        self._held = data[done:]
        return items


def _decode(piece: bytes) -> bytes | Receipt | Record:
    if piece[0] not in _RESERVED:
        return piece
    if piece[0] == _RECEIPT:
        return Receipt(piece[1])
    if piece[0] == _LITERAL:
        return piece[1:]
    match Scanner().feed(piece):
        case [record] if not isinstance(record, bytes):
            return record
    raise LinkError(
        "noise on the serial line: a record was damaged. Check the cable and its ground"
    )


def line_bytes(output: bytes) -> int:
    """Return how many bytes the line carried for some output."""
    return len(output) + sum(map(output.count, _RESERVED))


class Input:
    """Bytes for a program, of which `taken` are known to have reached it unchanged."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._sent = self.taken = 0

    @property
    def can_send(self) -> bool:
        """Whether there is more to send, and room for it on the board."""
        return self._sent < self._limit

    @property
    def _limit(self) -> int:
        return min(len(self._data), self.taken + QUEUE_BYTES)

    def send(self, port: loader.Port) -> None:
        """Send some of what there is room for."""
        end = min(self._sent + _BURST_BYTES, self._limit)
        port.write(loader.with_fillers(self._data[self._sent : end]))
        self._sent = end

    def check(self, receipt: Receipt) -> None:
        """Count a byte that the program has read, if it is the next that was sent."""
        if self.taken == self._sent or receipt.byte != self._data[self.taken]:
            raise LinkError(
                f"noise on the serial line: the input was lost or damaged after {self.taken:,} "
                "bytes. Check the cable and its ground"
            )
        self.taken += 1
