"""NumPy's .npz, with the arrays `traces`, `textin`, `textout`, `key`, `fixed` and `notes`."""

import io
import shutil
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from tessera.formats import stored
from tessera.formats.npy import FORMAT, Growing
from tessera.formats.traces import Traces, from_arrays, recognise
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# A member's local header ends in the lengths of the two fields that precede its data.
_LOCAL_HEADER = struct.Struct("<26xHH")


class Sink(Growing):
    """The arrays of an archive lie one after another, so they are packed at the end."""

    def finish(self, path: Path, count: int) -> None:
        """Replace the file atomically."""
        notes = io.BytesIO()
        np.save(notes, self.notes)
        with files.replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            for file in self.seal(count).values():
                archive.write(file, file.name)
            archive.writestr("notes.npy", notes.getvalue())


def write(path: Path, traces: Traces) -> None:
    """Save traces that are in memory."""
    with files.replacing(path) as partial, partial.open("wb") as stream:
        np.savez(stream, notes=traces.notes, **traces.arrays())


def read(path: Path) -> Traces:
    """Load all the traces."""
    with opened(path) as parts:
        return stored.Stored(path, parts).load()


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Map the samples and load the other arrays, but no pickled object."""
    with path.open("rb") as stream:
        if not zipfile.is_zipfile(stream):
            raise TesseraError("it is not a .npz file, or it was cut short")
        with zipfile.ZipFile(stream) as archive:
            members = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}
            arrays: dict[str, Any] = dict.fromkeys(members)
            for ours, name in recognise(members).items():
                with archive.open(members[name]) as member:
                    if ours == "traces":
                        arrays[name] = _mapped(stream, members[name], member)
                    else:
                        arrays[name] = FORMAT.read_array(member)
            notes = ""
            if "notes" in members:
                with archive.open(members["notes"]) as member:
                    notes = _text(member)
        yield [from_arrays(arrays, notes)]


def _text(member: IO[bytes]) -> str:
    """Notes in someone else's file may be any object, and are then ignored."""
    try:
        return str(FORMAT.read_array(member))
    except ValueError:
        return ""


def _mapped(archive: IO[bytes], entry: zipfile.ZipInfo, member: IO[bytes]) -> Array:
    if entry.compress_type != zipfile.ZIP_STORED:
        with TemporaryFile() as unpacked:
            shutil.copyfileobj(member, unpacked)
            unpacked.seek(0)
            return _map(unpacked)
    # zipfile compares the checksum when it reaches the end.
    while member.read(1 << 20):
        pass
    archive.seek(entry.header_offset)
    archive.seek(sum(_LOCAL_HEADER.unpack(archive.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
    return _map(archive)


def _map(stream: IO[bytes]) -> Array:
    old = FORMAT.read_magic(stream) == (1, 0)
    header = FORMAT.read_array_header_1_0 if old else FORMAT.read_array_header_2_0
    shape, by_columns, dtype = header(stream)
    if dtype.hasobject:
        raise TesseraError("its traces are pickled objects, not plain numbers")
    return np.memmap(stream, dtype, "r", stream.tell(), shape, "F" if by_columns else "C")
