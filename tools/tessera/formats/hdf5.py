"""HDF5, with the datasets of a .npz file and the attribute `notes`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from tessera.formats.traces import BLOCK_TRACES, Traces, blocks, from_arrays, recognise
from tessera.support import files
from tessera.support.errors import TesseraError

# The analyses read a block of samples from many traces.
_CHUNK_SAMPLES = 1_024
# From HDF5 1.10 on, a file's structure has checksums.
_VERSION = ("v110", "v110")


def write(path: Path, traces: Traces) -> None:
    """Replace the file atomically. Data that is not known gets no dataset, but for the input."""
    with (
        files.replacing(path) as partial,
        partial.open("r+b") as stream,
        # With its own file or a cache, the library would miss a full disk, or crash on it.
        h5py.File(stream, "w", libver=_VERSION, rdcc_nbytes=0) as file,
    ):
        # A string of variable length would lie in a heap that has no checksum.
        text = traces.notes.encode(errors="replace")
        file.attrs.create("notes", text, dtype=h5py.string_dtype(length=len(text) + 1))
        for name, rows in traces.arrays().items():
            if not rows.size and name != "textin":
                continue
            row = rows.shape[1:]
            chunks = (BLOCK_TRACES, *(min(n, _CHUNK_SAMPLES) or 1 for n in row))
            limits = (None, *(n or None for n in row))
            layout = {"chunks": chunks, "maxshape": limits, "fletcher32": True}
            dataset = file.create_dataset(name, rows.shape, rows.dtype, **layout)
            for block in blocks(rows):
                dataset[block] = rows[block]


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Open the one group that has traces. Its data may be the fields of a table `metadata`."""
    if not h5py.is_hdf5(path):
        raise TesseraError("it is not an HDF5 file, or it was cut short")
    try:
        file = h5py.File(path, "r")
    except OSError as error:
        raise TesseraError(f"it is damaged, cut short or still being written ({error})") from error
    with file:
        try:
            traces = _traces(_group(file))
        except (KeyError, TypeError) as error:
            raise TesseraError(f"it is damaged or not plain numbers ({error})") from error
        yield [traces]


def _traces(group: Any) -> Traces:
    arrays = _datasets(group)
    if (table := arrays.get("metadata")) is not None:
        fields = recognise(table.dtype.names or ()).values()
        arrays = {field: table[field] for field in fields} | arrays
    notes = group.attrs.get("notes", "")
    text = notes.decode(errors="replace") if isinstance(notes, bytes) else str(notes)
    return from_arrays(arrays, text)


def _datasets(group: Any) -> dict[str, Any]:
    return {name: each for name, each in group.items() if isinstance(each, h5py.Dataset)}


def _group(file: Any) -> Any:
    groups = [file]
    file.visititems(lambda _, each: groups.append(each) if isinstance(each, h5py.Group) else None)
    found = [group for group in groups if "traces" in recognise(_datasets(group))]
    if len(found) > 1:
        names = ", ".join(group.name for group in found)
        raise TesseraError(f"it has traces in several groups ({names}); copy one to its own file")
    return found[0] if found else file
