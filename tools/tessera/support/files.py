"""Reading users' text, and writing files so that nothing ever leaves half of one."""

import codecs
import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tessera.support.errors import TesseraError


def read_lines(path: Path) -> list[str]:
    """Read a text whose meaning is all in ASCII, so that other encodings do no harm."""
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8", errors="replace")
    # Files that were joined keep their byte-order marks, and DOS editors end with Ctrl-Z.
    return re.split(r"\r*\n|\r", text.replace("\ufeff", "").replace("\x1a", ""))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        raise TesseraError(f"cannot write {path}: it exists and is not a regular file")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace a text file atomically."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Create a directory if need be, and keep other Tessera processes out of it."""
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
