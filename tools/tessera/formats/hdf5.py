"""HDF5, with the datasets of a .npz file and the attribute `notes`.

The files of ASCAD and eShard's .ets are HDF5 too, with the data in a table or a group `metadata`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tessera.formats.traces import BLOCK_TRACES, Traces, blocks, from_arrays, recognise
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.progress import log

# The analyses read a block of samples from many traces.
_CHUNK_SAMPLES = 1_024
# From HDF5 1.10 on, a file's structure has checksums.
_VERSION = ("v110", "v110")
_ASCAD = ("/attack_traces", "/profiling_traces")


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
    """Open the one group that has traces, or the two of ASCAD."""
    if not h5py.is_hdf5(path):
        raise TesseraError("it is not an HDF5 file, or it was cut short")
    try:
        file = h5py.File(path, "r")
    except OSError as error:
        raise TesseraError(f"it is damaged, cut short or still being written ({error})") from error
    with file:
        try:
            parts = _of_one_key(path, [_traces(group) for group in _groups(file)])
        except (KeyError, TypeError) as error:
            raise TesseraError(f"it is damaged or not plain numbers ({error})") from error
        yield parts


def _traces(group: Any) -> Traces:
    arrays = _datasets(group)
    if (table := arrays.get("metadata")) is not None:
        fields = recognise(table.dtype.names or ()).values()
        arrays = {field: table[field] for field in fields} | arrays
    elif isinstance(metadata := group.get("metadata"), h5py.Group):
        # What all traces share is an attribute.
        shared = {name: metadata.attrs[name] for name in recognise(metadata.attrs).values()}
        arrays = shared | _datasets(metadata) | arrays
    notes = group.attrs.get("notes", "")
    text = notes.decode(errors="replace") if isinstance(notes, bytes) else str(notes)
    return from_arrays(arrays, text)


def _datasets(group: Any) -> dict[str, Any]:
    return {name: each for name, each in group.items() if isinstance(each, h5py.Dataset)}


def _groups(file: Any) -> list[Any]:
    groups = [file]
    file.visititems(lambda _, each: groups.append(each) if isinstance(each, h5py.Group) else None)
    found = [group for group in groups if "traces" in recognise(_datasets(group))]
    by_name = {group.name.lower(): group for group in found}
    if set(by_name) == set(_ASCAD):
        return [by_name[name] for name in _ASCAD]
    if len(found) > 1:
        names = ", ".join(group.name for group in found)
        raise TesseraError(f"it has traces in several groups ({names}); copy one to its own file")
    return found or [file]


def _of_one_key(path: Path, parts: list[Traces]) -> list[Traces]:
    """Keep ASCAD's profiling traces only if they are more of the same as its attack traces."""
    if len(parts) == 1:
        return parts
    attack, profiling = parts
    alike = all(
        np.shape(ours)[1:] == np.shape(theirs)[1:]
        for ours, theirs in zip_longest(attack.arrays().values(), profiling.arrays().values())
    )
    if alike and attack.key.size and (profiling.key == attack.key[0]).all():
        log.info(f"{path}: Attack_traces and Profiling_traces have one key, and are read together")
        return parts
    log.warning(f"{path}: only Attack_traces is read, as Profiling_traces may have other keys")
    return [attack]
