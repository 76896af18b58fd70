"""Commands to the capture firmware on a board, in either version of SimpleSerial."""

import re
from contextlib import suppress

from tessera.capture.settings import Protocol
from tessera.elf import Image
from tessera.serial import loader, simpleserial
from tessera.support.errors import LinkError, TesseraError
from tessera.target.harness import Harness

SLOW_DIVISOR = 6
# With its frame and the acknowledgement, a reply must fit in a scope's buffer of 128 bytes.
_REPLY_BYTES = {Protocol.V2_1: 112, Protocol.V1_1: 56}
_LONGEST_FRAME = 2 * simpleserial.MAX_DATA + 2
_LATENCY_SECONDS, _GREETING_SECONDS, _GREETINGS = 1.0, 0.1, 5
_HEX_LINE = re.compile(rb"([rz])((?:[0-9A-F]{2})*)\n")


class PortLink:
    """A port as a `harness.Link`. `seconds` is how long the firmware may work before it answers."""

    def __init__(self, port: loader.Port, image: Image, end: bytes, seconds: float) -> None:
        self.port, self.image, self.seconds = port, image, seconds
        self._end = end
        self._scanner, self._received = loader.Scanner(), b""

    def send(self, data: bytes) -> None:
        self.port.write(data)

    def receive_frame(self) -> bytes:
        while self._end not in self._received:
            if len(self._received) > _LONGEST_FRAME:
                raise LinkError(f"the board sends noise: {self._received[:20]!r}")
            if not self.listen(_LATENCY_SECONDS + self.seconds):
                raise LinkError(
                    "the firmware does not answer. If it needs more time, raise CYCLES="
                )
        frame, end, self._received = self._received.partition(self._end)
        return frame + end

    def listen(self, seconds: float) -> bool:
        """Wait for more bytes, and say whether any came. Fail if the firmware has ended."""
        data = self.port.read(_LONGEST_FRAME, seconds * self.port.patience)
        for item in self._scanner.feed(data):
            if isinstance(item, bytes):
                self._received += item
            elif isinstance(item, loader.Exited):
                said = self._received.decode("ascii", "replace").strip()
                raise TesseraError(f"the firmware exited with status {item.status}: {said}")
            else:
                raise LinkError("the board was reset")
        return bool(data)

    def drain(self) -> bytes:
        """Take all that comes until the line is quiet."""
        while self.listen(_GREETING_SECONDS) and len(self._received) <= _LONGEST_FRAME:
            pass
        rest, self._received = self._received, b""
        return rest


class Target(Harness):
    """The firmware, just loaded."""

    def __init__(self, port: loader.Port, image: Image, protocol: Protocol, seconds: float) -> None:
        self._hex, self._chunk = protocol == Protocol.V1_1, _REPLY_BYTES[protocol]
        self.line = PortLink(port, image, b"\n" if self._hex else b"\0", seconds)
        super().__init__(self.line)
        if self._hex:
            port.baud //= SLOW_DIVISOR
        self._greet()

    def _greet(self) -> None:
        """Ask for the version until start-up, during which the UART loses bytes, is over."""
        request = b"\nv\n" if self._hex else b"\0" + simpleserial.encode_request("v")
        answer = b"z01\n" if self._hex else simpleserial.VERSION_REPLY
        for _ in range(_GREETINGS):
            self.line.send(request)
            if self.line.drain().endswith(answer):
                return
        raise LinkError("the firmware was loaded, but it does not answer")

    def _send(self, letter: str, subcommand: int, data: bytes) -> None:
        if not self._hex:
            return super()._send(letter, subcommand, data)
        self.line.send(simpleserial.encode_line(letter, bytes([1 + len(data), subcommand]) + data))

    def _receive(self) -> tuple[str, bytes]:
        if not self._hex:
            return super()._receive()
        line = self.line.receive_frame()
        if match := _HEX_LINE.fullmatch(line):
            return "r" if match[1] == b"r" else "e", bytes.fromhex(match[2].decode())
        with suppress(LinkError):
            line += self.line.drain()
        raise LinkError(f"the target sent something that is not a valid reply: {line[:120]!r}")

    def write(self, offset: int, data: bytes) -> None:
        # In version 1.1 the subcommand takes one of a request's bytes.
        chunk = simpleserial.MAX_DATA - 3
        for start in range(0, len(data), chunk):
            super().write(offset + start, data[start : start + chunk])

    def read(self, offset: int, size: int) -> bytes:
        data = b""
        for start in range(0, size, self._chunk):
            data += super().read(offset + start, min(self._chunk, size - start))
        if len(data) != size:
            raise LinkError(f"the target sent {len(data)} bytes of {size}: the line loses some")
        return data
