"""Frames of SimpleSerial 2.1 and lines of 1.1, as the host sends and receives them."""

import re

from cobs import cobs

from tessera.support.errors import TesseraError

MAX_DATA = 249
_TEXT = re.compile(rb"[\t\n\r\x1b -~\x80-\xf4]+")
VERSION_REPLY = bytes.fromhex("05 72 01 03 4e 00 03 65 01 02 eb 00")
STATUS = {
    1: "bad command",
    2: "bad CRC",
    3: "timeout",
    4: "bad length",
    5: "stray zero",
    16: "bad address",
    17: "not supported by this SoC",
}


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = (crc << 1 ^ 0x4D * (crc >> 7)) & 0xFF
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc8(data: bytes) -> int:
    """Return the CRC with polynomial 0x4D."""
    crc = 0
    for byte in data:
        crc = _CRC_TABLE[crc ^ byte]
    return crc


def encode_request(command: str, subcommand: int = 0, data: bytes = b"") -> bytes:
    """Build a frame, with its final zero."""
    if len(data) > MAX_DATA:
        raise TesseraError(f"a SimpleSerial frame carries {MAX_DATA} bytes, not {len(data)}")
    body = bytes([ord(command), subcommand, len(data)]) + data
    return bytes(cobs.encode(body + bytes([crc8(body)]))) + b"\0"


class PrintedError(TesseraError):
    """The code in the harness wrote to the serial line."""

    @classmethod
    def of(cls, text: bytes) -> "PrintedError":
        """Quote the start of what it wrote."""
        return cls(
            f"it printed {text[:80].decode(errors='replace')!r}. The harness needs the serial "
            "line, and printing would count as its cycles: remove that, or try it with `make run`"
        )


def _body(frame: bytes) -> bytes | None:
    try:
        body: bytes = cobs.decode(frame.removesuffix(b"\0"))
    except cobs.DecodeError:
        return None
    whole = len(body) >= 3 and body[1] == len(body) - 3 and crc8(body[:-1]) == body[-1]
    return body if whole else None


def decode_reply(frame: bytes) -> tuple[str, bytes]:
    """Return the command letter and the data of a frame."""
    if body := _body(frame):
        return chr(body[0]), body[2:-1]
    for start in range(max(1, len(frame) - MAX_DATA - 6), len(frame)):
        if _body(frame[start:]) and _TEXT.fullmatch(frame[:start]):
            raise PrintedError.of(frame[:start])
    # A line at the wrong rate can give endless letters too, but no words.
    if _TEXT.fullmatch(frame) and len(frame) > MAX_DATA + 6 and len(frame.split()) > 1:
        raise PrintedError.of(frame)
    raise TesseraError(f"the target sent something that is not a valid frame: {frame[:60]!r}")


def encode_line(command: str, data: bytes = b"") -> bytes:
    """Build a request of version 1.1."""
    return f"{command}{data.hex()}\n".encode()
