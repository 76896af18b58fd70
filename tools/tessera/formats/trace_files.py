"""Reads and writes trace files, in the format that their suffix names."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from tessera.formats import cwp, hdf5, npz, trs
from tessera.formats.stored import StoredTraces, reading
from tessera.formats.traces import FormatWriter, Traces
from tessera.support.errors import TesseraError
from tessera.support.progress import log


@dataclass(frozen=True)
class Format:
    """`writer` takes a scratch folder and the notes. `ready` fails if writing lacks a library."""

    opened: Callable[[Path], AbstractContextManager[list[Traces]]]
    writer: Callable[[Path, str], FormatWriter]
    ready: Callable[[], object] = lambda: None


FORMATS = {
    ".h5": Format(hdf5.opened, hdf5.Hdf5Writer),
    ".hdf5": Format(hdf5.opened, hdf5.Hdf5Writer),
    ".trs": Format(trs.opened, trs.TrsWriter),
    ".npz": Format(npz.opened, npz.NpzWriter),
    ".cwp": Format(cwp.opened, cwp.CwpWriter, cwp.new_segment),
}


def _format(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        *others, last = FORMATS
        raise TesseraError(f"{path}: a trace file's name ends in {', '.join(others)} or {last}")
    return FORMATS[path.suffix.lower()]


def check_writable(path: Path) -> None:
    """Fail now, and not after the traces were recorded."""
    _format(path).ready()
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a regular file"
        raise TesseraError(f"cannot write {path}: it is {kind}")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()


class Writer:
    """Takes batches of traces. `count` is how many it has, and `path` where they end up."""

    def __init__(self, path: Path, notes: str, scratch: Path) -> None:
        self.path, self.count, self.finished = path, 0, False
        self._file, self._layout = _format(path).writer(scratch, notes), ""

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
        self._file.append(traces)
        self.count += len(traces)

    def finish(self) -> None:
        """Put the file in its place."""
        if not self.count:
            raise TesseraError(f"cannot write {self.path}: there are no traces")
        self._file.finish(self.path, self.count)
        self.finished = True


@contextmanager
def writer(path: Path, notes: str = "") -> Iterator[Writer]:
    """Stream traces to a file, which appears when the block ends.

    If the block fails, the traces so far are kept: as x.partial.npz, say, if x.npz exists.
    """
    check_writable(path)
    scratch = Path(mkdtemp(prefix=".partial.", dir=path.resolve().parent))
    stream = Writer(path, notes, scratch)
    try:
        yield stream
    except BaseException:
        if stream.count:
            stream.path = _unused(path)
            stream.finish()
            log.info(f"Kept the {stream.count:,} traces so far in {stream.path}")
        raise
    else:
        stream.finish()
    finally:
        # A recording may be hard to repeat, so what cannot be put in place is not deleted.
        if stream.count and not stream.finished:
            log.warning(f"could not finish {stream.path}; what was recorded is in {scratch}")
        else:
            shutil.rmtree(scratch)


def _unused(path: Path) -> Path:
    tags = chain(["", ".partial"], (f".partial{n}" for n in count(2)))
    names = (path.with_stem(path.stem + tag) for tag in tags)
    return next(name for name in names if not name.exists())


@contextmanager
def opened(path: Path) -> Iterator[StoredTraces]:
    """Open traces without loading their samples, or say what is wrong with the file."""
    opener = _format(path).opened
    with ExitStack() as stack:
        with reading(path):
            if not path.is_file():
                raise TesseraError("it is not a file" if path.exists() else "there is no such file")
            with path.open("rb") as stream:
                if not stream.read(1):
                    raise TesseraError("it is empty: perhaps it was cut short")
            traces = StoredTraces(path, stack.enter_context(opener(path)))
        yield traces
