"""The traces of an open file. The samples stay on disk, and are read a block at a time."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from tessera.formats.traces import Traces
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# What NumPy, zipfile and h5py raise for damaged files
_DAMAGE = (ValueError, EOFError, BadZipFile, RuntimeError, TokenError, OSError)
_UNPACKING = (zlib.error, LZMAError)
_RUN = 512


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure into an error that names the file."""
    try:
        yield
    except TesseraError as error:
        raise TesseraError(f"cannot read {path}: {error}") from error
    except MemoryError as error:
        raise TesseraError(f"cannot read {path}: its data does not fit in memory") from error
    except (*_DAMAGE, *_UNPACKING) as error:
        if isinstance(error, OSError) and error.filename:
            raise
        raise TesseraError(
            f"cannot read {path}: it is damaged or not plain numbers ({error})"
        ) from error


class Samples:
    """The rows of several arrays as one, for indexing by a slice of traces and one of samples."""

    def __init__(self, path: Path, parts: Sequence["Array | _Rows"]) -> None:
        self._path, self._parts = path, parts
        self.shape: tuple[int, int] = (sum(map(len, parts)), parts[0].shape[1])

    def __getitem__(self, index: tuple[slice, slice]) -> Array:
        rows, columns = index
        first, end, _ = rows.indices(self.shape[0])
        start, blocks = 0, []
        with reading(self._path):
            for part in self._parts:
                if first < start + len(part) and end > start:
                    blocks.append(part[max(first - start, 0) : end - start, columns])
                start += len(part)
            return np.concatenate(blocks)

    def only(self, chosen: Array) -> "Samples":
        """Return the rows for which `chosen` is true, and none beyond its end."""
        return Samples(self._path, [_Rows(self, np.flatnonzero(chosen))])


class _Rows:
    """Some rows of an array that is read best in runs."""

    def __init__(self, samples: Samples, numbers: Array) -> None:
        self._samples, self._numbers = samples, numbers
        self.shape = (len(numbers), samples.shape[1])

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: tuple[slice, slice]) -> Array:
        rows, columns = index
        numbers = self._numbers[rows]
        runs = np.split(numbers, 1 + np.flatnonzero(np.diff(numbers // _RUN)))
        return np.vstack([self._samples[n[0] : n[-1] + 1, columns][n - n[0]] for n in runs])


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
