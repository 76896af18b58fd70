"""Chooses the format of a trace file by its suffix."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from tokenize import TokenError
from zipfile import BadZipFile

from tessera.errors import TesseraError
from tessera.power import cwp, npz
from tessera.power.traces import Traces

# What NumPy and zipfile raise for damaged files
_DAMAGE = (ValueError, EOFError, BadZipFile, NotImplementedError, TokenError, zlib.error)


@dataclass(frozen=True)
class Format:
    """`ready` fails if `write` lacks a library."""

    read: Callable[[Path], Traces]
    write: Callable[[Path, Traces], None]
    ready: Callable[[], object] = lambda: None


FORMATS = {
    ".npz": Format(npz.read, npz.write),
    ".cwp": Format(cwp.read, cwp.write, cwp.new_segment),
}


def _format(path: Path) -> Format:
    if path.suffix not in FORMATS:
        raise TesseraError(f"{path}: the name of a trace file ends in {' or '.join(FORMATS)}")
    return FORMATS[path.suffix]


def check_writable(path: Path) -> None:
    """Fail now, and not after the traces were recorded."""
    _format(path).ready()
    if path.is_dir():
        raise TesseraError(f"cannot write {path}: it is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()


def write(path: Path, traces: Traces) -> None:
    """Save traces. If that fails, what was there stays."""
    _format(path).write(path, traces)


def read(path: Path) -> Traces:
    """Load traces, or say what is wrong with the file."""
    reader = _format(path).read
    try:
        return reader(path)
    except TesseraError as error:
        raise TesseraError(f"cannot read {path}: {error}") from error
    except _DAMAGE as error:
        raise TesseraError(
            f"cannot read {path}: it is damaged or not plain numbers ({error})"
        ) from error
