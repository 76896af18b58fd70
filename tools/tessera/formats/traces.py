"""A set of power traces, whichever file it came from."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# What goes with each trace, under ChipWhisperer's names
DATA = ("textin", "textout", "key")
# What other people's files call our arrays, in lower case
NAMES = {
    "traces": ("traces", "samples", "waves", "trace"),
    "textin": ("textin", "textins", "input", "inputs", "plaintext", "plaintexts"),
    "textout": ("textout", "textouts", "output", "outputs", "ciphertext", "ciphertexts"),
    "key": ("key", "keys", "keylist", "knownkey", "known_key", "known_keys"),
    "fixed": ("fixed",),
}
# Writers take traces in blocks of a multiple of so many, and of about so many bytes.
BLOCK_TRACES, _BLOCK_BYTES = 64, 2**20


@dataclass(frozen=True)
class Traces:
    """Each array has a row for each trace. The rows of data that is not known are empty.

    `fixed` says whether each trace is of the fixed class, if the campaign had classes.
    """

    samples: Array
    textin: Array
    textout: Array
    key: Array
    notes: str = ""
    fixed: Array | None = None

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, rows: slice | Array) -> "Traces":
        samples, textin, textout, key, *fixed = (each[rows] for each in self.arrays().values())
        return Traces(samples, textin, textout, key, self.notes, *fixed)

    @property
    def ascii_notes(self) -> str:
        """The notes on one line of ASCII."""
        return " ".join(self.notes.splitlines()).encode("ascii", "backslashreplace").decode()

    def arrays(self) -> dict[str, Array]:
        """Return the arrays under the names that they have in a file."""
        arrays = {"traces": self.samples} | {name: getattr(self, name) for name in DATA}
        return arrays if self.fixed is None else arrays | {"fixed": self.fixed}


def blocks(array: Array) -> Iterator[slice]:
    """Divide the rows of an array that may be on disk into parts that fit in memory."""
    step = BLOCK_TRACES * (1 + _BLOCK_BYTES // (1 + BLOCK_TRACES * array[:1].nbytes))
    return (slice(at, at + step) for at in range(0, len(array), step))


def recognise(names: Iterable[str]) -> dict[str, str]:
    """Map our names of arrays to those that a file has for them."""
    present = {name.lower(): name for name in names}
    return {
        ours: present[theirs]
        for ours, known in NAMES.items()
        for theirs in reversed(known)
        if theirs in present
    }


def from_arrays(arrays: Mapping[str, Any], notes: str) -> Traces:
    """Make traces of named arrays, and load all but the samples."""
    names = recognise(arrays)
    needed = ["traces"] if {"fixed", "textout"} & set(names) else ["traces", "textin"]
    if missing := [name for name in needed if name not in names]:
        found = ", ".join(arrays) or "none"
        raise TesseraError(f"it has no array {' or '.join(missing)}; it has {found}")
    samples = arrays[names.pop("traces")]
    data = {ours: np.asarray(arrays[theirs]) for ours, theirs in names.items()}
    return validated(samples, data, notes)


def validated(samples: Array, data: Mapping[str, Array | None], notes: str = "") -> Traces:
    """Check all but the values of the samples, which may be on disk."""
    if samples.ndim == 2 and not len(samples):
        raise TesseraError("it has no traces")
    if samples.ndim != 2 or samples.dtype.kind not in "iuf" or not samples.size:
        raise TesseraError(f"the traces must be rows of numbers, not {_describe(samples)}")
    textin, textout, key = (_byte_rows(name, data.get(name), len(samples)) for name in DATA)
    return Traces(samples, textin, textout, key, notes, _flags(data.get("fixed"), len(samples)))


def _byte_rows(name: str, rows: Array | None, count: int) -> Array:
    if rows is None or not rows.size:
        return np.zeros((count, 0), np.uint8)
    if name == "key" and rows.shape in ((rows.size,), (1, rows.size)):
        rows = np.tile(rows, (count, 1))
    if rows.ndim != 2 or len(rows) != count or rows.dtype.kind not in "iu":
        raise TesseraError(f"{name} must be {count:,} rows of bytes, not {_describe(rows)}")
    if rows.min() < 0 or rows.max() > 255:
        raise TesseraError(f"{name} has values that are not bytes")
    return np.array(rows, np.uint8)


def _flags(flags: Array | None, count: int) -> Array | None:
    if flags is None:
        return None
    if flags.shape not in ((count,), (count, 1)) or flags.dtype.kind not in "biuf":
        raise TesseraError(f"fixed must be {count:,} zeros and ones, not {_describe(flags)}")
    if not np.isin(flags, (0, 1)).all():
        raise TesseraError("fixed has values other than 0 and 1")
    return np.array(flags, bool).reshape(count)


def _describe(array: Array) -> str:
    return f"{array.dtype} of shape {array.shape}"
