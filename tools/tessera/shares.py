"""Splits values into shares and joins them. The last axis of an array is the bytes of a value."""

import numpy as np
from numpy.typing import NDArray

from tessera.spec import Sharing

Bytes = NDArray[np.uint8]


def split(values: Bytes, shares: int, sharing: Sharing, rng: np.random.Generator | None) -> Bytes:
    """Return the shares one after the other. Without a generator the masks are zero."""
    first = values.copy()
    masks = [
        rng.integers(0, 256, values.shape, np.uint8) if rng else np.zeros_like(values)
        for _ in range(shares - 1)
    ]
    for mask in masks:
        if sharing == "arithmetic":
            first.view("<u4")[...] += mask.view("<u4")
        else:
            first ^= mask
    return np.concatenate([first, *masks], axis=-1)


def join(data: Bytes, shares: int, sharing: Sharing) -> Bytes:
    """Undo `split`."""
    first, *masks = (part.copy() for part in np.split(data, shares, axis=-1))
    for mask in masks:
        if sharing == "arithmetic":
            first.view("<u4")[...] -= mask.view("<u4")
        else:
            first ^= mask
    return first
