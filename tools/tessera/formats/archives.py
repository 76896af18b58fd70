"""Unpacks members of a zip archive into a temporary folder, within limits."""

import errno
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from zipfile import ZipFile, is_zipfile

from tessera.support.errors import TesseraError

_MOST_MEMBERS = 50_000
# Beyond so many MiB, the members may be at most so many times as large as their archive.
_FREE_MIB, _MOST_GROWTH = 256, 200


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    """Open an archive, whatever its suffix."""
    with path.open("rb") as stream:
        if not is_zipfile(stream):
            raise TesseraError(f"it is not a {path.suffix.lower()} file, or it was cut short")
        archive = ZipFile(stream)
        if len(archive.infolist()) > _MOST_MEMBERS:
            raise TesseraError(f"it has more than the limit of {_MOST_MEMBERS:,} members")
        yield archive


@contextmanager
def unpacked(
    path: Path, archive: ZipFile, names: Iterable[str]
) -> Iterator[tuple[Path, list[Path]]]:
    """Give a folder, and the named members as files in it.

    zipfile drops `..` and a leading slash from a name, makes no links, and stops at the size that
    a member declares.
    """
    members = [archive.getinfo(name) for name in names]
    size = sum(member.file_size for member in members)
    if size > max(_FREE_MIB * 2**20, _MOST_GROWTH * path.stat().st_size):
        raise TesseraError(
            f"it unpacks to {size:,} bytes, beyond the limit of {_MOST_GROWTH} times its own size"
        )
    no_space = TesseraError(f"no space to unpack it in {gettempdir()}; set TMPDIR")
    with TemporaryDirectory() as scratch:
        if size > shutil.disk_usage(scratch).free:
            raise no_space
        try:
            files = [Path(archive.extract(member, scratch)) for member in members]
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise no_space from error
            raise TesseraError(f"it cannot be unpacked ({error.strerror or error})") from error
        yield Path(scratch), files
