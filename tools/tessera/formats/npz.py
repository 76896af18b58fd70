"""NumPy's .npz, with the arrays `traces`, `textin`, `textout`, `key`, `fixed` and `notes`."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tessera.formats import archives
from tessera.formats.npy import FORMAT, write_array
from tessera.formats.traces import Traces, from_arrays, recognise
from tessera.support import files


def write(path: Path, traces: Traces) -> None:
    """Replace the file atomically."""
    notes = io.BytesIO()
    np.save(notes, traces.notes)
    with files.replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, array in traces.arrays().items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_array(member, array)
        archive.writestr("notes.npy", notes.getvalue())


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Unpack the arrays into a temporary folder and map them. No pickled object is loaded."""
    with archives.opened(path) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        arrays: dict[str, Any] = dict.fromkeys(members)
        wanted = list(recognise(members).values())
        with archives.unpacked(path, archive, map(members.__getitem__, wanted)) as (_, unpacked):
            for name, file in zip(wanted, unpacked, strict=True):
                arrays[name] = FORMAT.open_memmap(file, "r")
            yield [from_arrays(arrays, _notes(archive))]


def _notes(archive: zipfile.ZipFile) -> str:
    """Notes in someone else's file may be missing or any object, and are then ignored."""
    try:
        return str(FORMAT.read_array(archive.open("notes.npy")))
    except (KeyError, ValueError):
        return ""
