"""NumPy's .npy, as a table with a record for each trace. It is valid at every moment as it grows.

The fields have the names of a .npz file's arrays, and the title of the first holds the notes.
"""

import os
from pathlib import Path
from typing import IO, Any

import numpy as np

from tessera.formats.traces import Traces, blocks, from_arrays
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# NumPy has no annotations for this module.
FORMAT: Any = np.lib.format
_NOTES = "notes: "


def append(path: Path, count: int, traces: Traces) -> None:
    """Add to the first `count` records of a file. Its header counts them once they are on disk."""
    arrays = traces.arrays()
    titles = {"traces": (_NOTES + traces.ascii_notes, "traces")}
    fields = [(titles.get(name, name), rows.dtype, rows.shape[1:]) for name, rows in arrays.items()]
    records = np.zeros(len(traces), fields)
    for name, rows in arrays.items():
        records[name] = rows
    with path.open("r+b") as stream:
        _write_header(stream, records.dtype, (count,))
        stream.seek(count * records.itemsize, os.SEEK_CUR)
        stream.write(records.tobytes())
        stream.flush()
        os.fsync(stream.fileno())
        stream.seek(0)
        _write_header(stream, records.dtype, (count + len(records),))


def write(path: Path, traces: Traces) -> None:
    """Replace the file atomically."""
    with files.replacing(path) as partial:
        for block in blocks(traces.samples):
            append(partial, block.start, traces[block])


def write_array(stream: IO[bytes], array: Array) -> None:
    """Write one plain array, which need not fit in memory."""
    _write_header(stream, array.dtype, array.shape)
    for block in blocks(array):
        stream.write(array[block].tobytes())


def _write_header(stream: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
    """NumPy pads a header so that its length does not depend on the number of rows."""
    header = {"descr": FORMAT.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    FORMAT.write_array_header_1_0(stream, header)


def mapped(file: Path, *, optional: bool = False) -> Array:
    """Map a file, and load no pickled object. An `optional` one that is not there is empty."""
    try:
        return np.asarray(FORMAT.open_memmap(file, mode="r"))
    except (ValueError, FileNotFoundError) as error:
        # ChipWhisperer pickles None for data that it was not given.
        if optional and (not file.exists() or "Python objects" in str(error)):
            return np.zeros(0)
        raise TesseraError(f"{file.name} is missing, cut short or not plain numbers") from error


def from_table(table: Array) -> Traces:
    """Leave the samples of the records where they are, and load their data."""
    names, fields = table.dtype.names, table.dtype.fields
    assert names is not None
    assert fields is not None
    notes = "".join(map(str, fields[names[0]][2:]))
    return from_arrays({name: table[name] for name in names}, notes.removeprefix(_NOTES))
