"""Writing files so that a full disk, a kill or a second writer never leaves half of one."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tessera.support.errors import TesseraError

# A write that fails for these reasons does not say to which file.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing(path: Path, stand_in: Path) -> Iterator[None]:
    """Turn a failure to write `stand_in` into an error that names `path`."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or error.filename == str(stand_in):
            raise TesseraError(f"cannot write {path}: {error.strerror}") from error
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty file, which takes the place of `path` if the block succeeds.

    Writers of one path take turns, and each clears away what a killed one has left.
    """
    if path.exists() and not path.is_file():
        raise TesseraError(f"cannot write {path}: it exists and is not a regular file")
    target = path.resolve()
    partial = target.with_name(f".partial.{target.name}")
    with writing(path, partial), exclusive(partial):
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(target)


def write_text(path: Path, text: str) -> None:
    """Replace a text file atomically."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def require_room(path: Path, size: int, what: str) -> None:
    """Refuse what cannot fit on the disk of `path`, whose folder exists."""
    if size > (free := shutil.disk_usage(path.resolve().parent).free):
        raise TesseraError(
            f"cannot write {path}: {what} need {size / 1e6:,.1f} MB, "
            f"and the disk has {free / 1e6:,.1f} MB free"
        )


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Wait until no other process holds a scratch file. It is empty at first, and then deleted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        with os.fdopen(descriptor, "wb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            # Whoever held it before has deleted or renamed it, unless they were killed.
            if not _is_at(descriptor, path):
                continue
            try:
                held.truncate(0)
                yield
            finally:
                if _is_at(descriptor, path):
                    path.unlink()
            return


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Create a directory if need be, and keep other Tessera processes out of it."""
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
