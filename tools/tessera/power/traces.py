"""A set of power traces, whichever file it came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tessera.errors import TesseraError

Array = NDArray[Any]
# What goes with each trace, under ChipWhisperer's names
DATA = ("textin", "textout", "key")


@dataclass(frozen=True)
class Traces:
    """Each array has a row for each trace. The rows of data that is not known are empty."""

    samples: Array
    textin: Array
    textout: Array
    key: Array
    notes: str = ""

    def __len__(self) -> int:
        return len(self.samples)


def checked(samples: Array, **data: Array | None) -> Traces:
    """Make traces of arrays from a file, or say what is wrong with them."""
    if samples.ndim != 2 or samples.dtype.kind not in "iuf" or not samples.size:
        raise TesseraError(f"the traces must be rows of numbers, not {_describe(samples)}")
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise TesseraError("the traces have samples that are not finite")
    textin, textout, key = (_byte_rows(name, data[name], len(samples)) for name in DATA)
    return Traces(samples, textin, textout, key)


def _byte_rows(name: str, rows: Array | None, count: int) -> Array:
    if rows is None or not rows.size:
        return np.zeros((count, 0), np.uint8)
    if name == "key" and rows.ndim == 1:
        rows = np.tile(rows, (count, 1))
    if rows.ndim != 2 or len(rows) != count or rows.dtype.kind not in "iu":
        raise TesseraError(f"{name} must be {count:,} rows of bytes, not {_describe(rows)}")
    if rows.min() < 0 or rows.max() > 255:
        raise TesseraError(f"{name} has values that are not bytes")
    return rows.astype(np.uint8)


def _describe(array: Array) -> str:
    return f"{array.dtype} of shape {array.shape}"
