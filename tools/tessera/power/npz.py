"""NumPy's .npz, with the arrays `traces`, `textin`, `textout`, `key` and `notes`."""

import zipfile
from pathlib import Path

import numpy as np

from tessera import files
from tessera.errors import TesseraError
from tessera.power.traces import DATA, Traces, checked


def write(path: Path, traces: Traces) -> None:
    """Replace the file atomically."""
    data = {name: getattr(traces, name) for name in DATA}
    with files.replacing(path) as partial, partial.open("wb") as stream:
        np.savez(stream, traces=traces.samples, notes=traces.notes, **data)


def read(path: Path) -> Traces:
    """Load the arrays, but no pickled object."""
    with path.open("rb") as stream:
        if not zipfile.is_zipfile(stream):
            raise TesseraError("it is not a .npz file, or it was cut short")
        stream.seek(0)
        with np.load(stream, allow_pickle=False) as arrays:
            if missing := [name for name in ("traces", "textin") if name not in arrays.files]:
                found = ", ".join(arrays.files) or "none"
                raise TesseraError(f"it has no array {' or '.join(missing)}; it has {found}")
            data = {name: np.asarray(arrays[name]) if name in arrays else None for name in DATA}
            return checked(np.asarray(arrays["traces"]), **data)
