"""The traces of an open file. The samples stay on disk, and are read a block at a time."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from tessera.formats.traces import Traces
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# What NumPy, zipfile and h5py raise for damaged files
_DAMAGE = (ValueError, EOFError, BadZipFile, RuntimeError, TokenError, zlib.error, OSError)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure into an error that names the file."""
    try:
        yield
    except TesseraError as error:
        raise TesseraError(f"cannot read {path}: {error}") from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise
        raise TesseraError(
            f"cannot read {path}: it is damaged or not plain numbers ({error})"
        ) from error


class Samples:
    """The rows of several arrays as one, for indexing by a slice of traces and one of samples."""

    def __init__(self, path: Path, parts: Sequence[Array]) -> None:
        self._path, self._parts = path, parts
        self.shape = (sum(map(len, parts)), parts[0].shape[1])

    def __getitem__(self, index: tuple[slice, slice]) -> Array:
        rows, columns = index
        first, end, _ = rows.indices(self.shape[0])
        start, blocks = 0, []
        with reading(self._path):
            for part in self._parts:
                if first < start + len(part) and end > start:
                    blocks.append(part[max(first - start, 0) : end - start, columns])
                start += len(part)
            block: Array = np.concatenate(blocks)
            if not np.isfinite(block).all():
                row, column = np.argwhere(~np.isfinite(block))[0]
                place = f"sample {(columns.start or 0) + column:,} of trace {first + row:,}"
                raise TesseraError(f"the traces have samples that are not finite, such as {place}")
        return block


class StoredTraces:
    """Has the fields of `Traces`, for the segments of a file together."""

    def __init__(self, path: Path, parts: Sequence[Traces]) -> None:
        widths = {
            tuple(array.shape[1] for array in (part.samples, part.textin, part.textout, part.key))
            for part in parts
        }
        if len(widths) > 1:
            raise TesseraError("its segments differ in the length of their traces or data")
        self.samples = Samples(path, [part.samples for part in parts])
        self.textin: Array = np.concatenate([part.textin for part in parts])
        self.textout: Array = np.concatenate([part.textout for part in parts])
        self.key: Array = np.concatenate([part.key for part in parts])
        self.notes = parts[0].notes
        classes = [part.fixed for part in parts if part.fixed is not None]
        self.fixed: Array | None = np.concatenate(classes) if len(classes) == len(parts) else None

    def __len__(self) -> int:
        return self.samples.shape[0]
