"""Reads and writes trace files, in the format that their suffix names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from tessera.formats import cwp, exported, hdf5, loose, npy, npz, trs
from tessera.formats.stored import StoredTraces, reading
from tessera.formats.traces import Traces
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.progress import log


@dataclass(frozen=True)
class Format:
    """`write` replaces a file whole or not at all. `ready` fails if writing lacks a library."""

    opened: Callable[[Path], AbstractContextManager[list[Traces]]]
    write: Callable[[Path, Traces], None]
    ready: Callable[[], object] = lambda: None


FORMATS = {
    ".h5": Format(hdf5.opened, hdf5.write),
    ".hdf5": Format(hdf5.opened, hdf5.write),
    ".trs": Format(trs.opened, trs.write),
    ".npy": Format(loose.opened, npy.write),
    ".npz": Format(npz.opened, npz.write),
    ".cwp": Format(cwp.opened, cwp.write, cwp.new_segment),
}
# The last two are only read.
_OPENERS = {suffix: each.opened for suffix, each in FORMATS.items()}
_OPENERS |= {".ets": hdf5.opened, ".zip": exported.opened}
_Entry = TypeVar("_Entry")


def _by_suffix(path: Path, table: Mapping[str, _Entry]) -> _Entry:
    if path.suffix.lower() not in table:
        *others, last = table
        raise TesseraError(f"{path}: a trace file's name ends in {', '.join(others)} or {last}")
    return table[path.suffix.lower()]


def companions(path: Path) -> list[Path]:
    """Return the loose arrays that are read with a file."""
    is_loose = path.is_file() and loose.names_traces(path)
    return list(loose.beside(path).values()) if is_loose else []


def check_writable(path: Path) -> None:
    """Fail now, and not after the traces were recorded."""
    _by_suffix(path, FORMATS).ready()
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a regular file"
        raise TesseraError(f"cannot write {path}: it is {kind}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise TesseraError(f"cannot write {path}: {error.strerror}") from error


class Writer:
    """Takes batches of traces. `count` is how many it has, and `path` where they end up.

    Until then they are in a journal, x.partial.npy, which is a valid trace file whatever happens.
    """

    def __init__(self, path: Path, notes: str, *, overwrite: bool) -> None:
        self.path, self.count = path, 0
        self._notes, self._layout = notes, ""
        self._replaceable = _version(path) if overwrite else None
        self.journal = _new_journal(path)

    def append(self, traces: Traces) -> None:
        """Write a batch, which must have the types and lengths of the first."""
        if not len(traces):
            return
        arrays = traces.arrays()
        if any(len(rows) != len(traces) for rows in arrays.values()):
            raise TesseraError(f"cannot write {self.path}: not every trace has its data")
        layout = ", ".join(f"{n} {rows.dtype}{list(rows.shape[1:])}" for n, rows in arrays.items())
        self._layout = self._layout or layout
        if layout != self._layout:
            raise TesseraError(f"cannot write {self.path}: {layout} follows {self._layout}")
        with files.writing(self.path, self.journal):
            npy.append(self.journal, self.count, replace(traces, notes=self._notes))
        self.count += len(traces)

    def finish(self, *, complete: bool) -> None:
        """Make the file. Only complete traces replace one, and only the one that they found."""
        wanted = self.path
        turn = wanted.parent / ".tessera.lock"
        with files.writing(wanted, turn), files.exclusive(turn):
            if _version(wanted) not in (None, self._replaceable if complete else None):
                others = _numbered(wanted, "" if complete else ".partial")
                self.path = next(name for name in others if not name.exists())
            traces = npy.from_table(npy.mapped(self.journal))[: self.count]
            _by_suffix(wanted, FORMATS).write(self.path, replace(traces, notes=self._notes))
        self.journal.unlink()


@contextmanager
def writer(path: Path, notes: str = "", *, overwrite: bool = True) -> Iterator[Writer]:
    """Stream traces to a file, which appears when the block ends: as x-2.npz if x.npz must stay.

    If the block fails, the traces so far are kept: as x.partial.npz, say, if x.npz exists.
    """
    check_writable(path)
    stream, complete = Writer(path, notes, overwrite=overwrite), False
    try:
        try:
            yield stream
        except BaseException:
            if stream.count:
                with suppress(TesseraError, OSError):  # the journal will do
                    stream.finish(complete=False)
            raise
        if not stream.count:
            raise TesseraError(f"cannot write {path}: there are no traces")
        stream.finish(complete=True)
        complete = True
    finally:
        if not stream.count:
            stream.journal.unlink()
        elif not complete:
            kept = stream.journal if stream.journal.exists() else stream.path
            log.warning(f"kept the {stream.count:,} traces so far in {kept}")
    if overwrite and stream.path != path:
        log.warning(f"{path} was written meanwhile and stays: these traces are in {stream.path}")


def _new_journal(path: Path) -> Path:
    names = _numbered(path.with_suffix(".npy"), ".partial")
    while True:
        journal = next(names)
        with files.writing(path, journal), suppress(FileExistsError):
            journal.touch(exist_ok=False)
            return journal


def _numbered(path: Path, tag: str) -> Iterator[Path]:
    """Name x.partial.npz, x.partial-2.npz and so on."""
    numbers = chain([""], (f"-{number}" for number in count(2)))
    return (path.with_stem(path.stem + tag + number) for number in numbers)


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


@contextmanager
def opened(path: Path) -> Iterator[StoredTraces]:
    """Open traces without loading their samples, or say what is wrong with the file."""
    opener = _by_suffix(path, _OPENERS)
    with ExitStack() as stack:
        with reading(path):
            if not path.is_file():
                raise TesseraError("it is not a file" if path.exists() else "there is no such file")
            with path.open("rb") as stream:
                if not stream.read(1):
                    raise TesseraError("it is empty: perhaps it was cut short")
            traces = StoredTraces(path, stack.enter_context(opener(path)))
        yield traces
