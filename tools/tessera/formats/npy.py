"""Arrays that grow on disk as .npy files: the contents of a .npz file and of a project."""

import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tessera.formats.traces import Traces
from tessera.support.arrays import Array

# NumPy has no annotations for this module.
FORMAT: Any = np.lib.format


class NpyFolder:
    """A .npy file in a folder for each array of the traces."""

    def __init__(self, folder: Path, notes: str) -> None:
        self.folder, self.notes = folder, notes
        self.first: dict[str, Array] = {}

    def append(self, traces: Traces) -> None:
        """Add rows. The headers count them only after `seal`."""
        for name, rows in traces.arrays().items():
            with (self.folder / f"{name}.npy").open("ab") as stream:
                if name not in self.first:
                    self.first[name] = np.array(rows[0])
                    _write_header(stream, self.first[name], 0)
                stream.write(rows.tobytes())

    def seal(self, count: int) -> dict[str, Path]:
        """Make each file a valid array of `count` rows."""
        paths = {name: self.folder / f"{name}.npy" for name in self.first}
        for name, row in self.first.items():
            with paths[name].open("r+b") as stream:
                _write_header(stream, row, count)
                stream.truncate(stream.tell() + count * row.nbytes)
                stream.flush()
                os.fsync(stream.fileno())
        return paths


def _write_header(stream: BinaryIO, row: Array, count: int) -> None:
    """NumPy pads a header so that its length does not depend on the number of rows."""
    header = {"descr": row.dtype.str, "fortran_order": False, "shape": (count, *row.shape)}
    FORMAT.write_array_header_1_0(stream, header)
