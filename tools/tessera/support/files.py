"""Reading users' text, and writing files so that nothing ever leaves half of one."""

import fcntl
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from tessera.support.errors import TesseraError


def read_text(path: Path) -> str:
    """Read UTF-8, or UTF-16 with a byte-order mark. Every line ending becomes a newline.

    What these files mean is all in ASCII, so a comment in another encoding does no harm.
    """
    text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TesseraError(f"{path}:{line}: a zero byte is not text; save the file as UTF-8")
    return re.sub(r"\r*\n|\r", "\n", text)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        raise TesseraError(f"cannot write {path}: it exists and is not a regular file")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{threading.get_native_id()}.partial.{path.name}")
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
