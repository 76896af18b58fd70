"""Reads users' files whole, up to a limit, so that a wrong one cannot fill the memory."""

import re
from pathlib import Path

import webencodings

from tessera.support.errors import TesseraError

MOST_MIB = 64


def refuse_stream(path: Path) -> None:
    """Refuse what may never end, or cannot be read a second time."""
    if path.is_fifo() or path.is_char_device():
        raise TesseraError(f"{path} is a pipe or a device; save the text in a file")


def read_bytes(path: Path) -> bytes:
    """Read a file or a pipe to its end."""
    with path.open("rb") as file:
        content = file.read(MOST_MIB * 2**20 + 1)
    if len(content) > MOST_MIB * 2**20:
        raise TesseraError(f"{path} is larger than the limit of {MOST_MIB} MiB")
    return content


def read_text(path: Path) -> str:
    """Read UTF-8, or UTF-16 with a byte-order mark. Every line ending becomes a newline.

    What these files mean is all in ASCII, so a comment in another encoding does no harm.
    """
    refuse_stream(path)
    text, _ = webencodings.decode(read_bytes(path), "utf-8")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TesseraError(f"{path}:{line}: a zero byte is not text; save the file as UTF-8")
    return re.sub(r"\r*\n|\r", "\n", text)
