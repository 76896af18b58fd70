"""Splits values into shares and joins them. The last axis of an array is the bytes of a value."""

import numpy as np
from numpy.typing import NDArray

from tessera import slices
from tessera.compiler.protection import Protection
from tessera.spec import Sharing, Slices
from tessera.support.errors import TesseraError

Bytes = NDArray[np.uint8]
FIRST, MASK, COPY = range(3)


class DisagreementError(TesseraError):
    """Redundant copies of a value differ."""


def stored_size(size: int, shares: int, sharing: Sharing) -> int:
    """Return the bytes that a value of `size` bytes takes in memory."""
    return 4 * sharing.words(size) if isinstance(sharing, Slices) else shares * size


def split(values: Bytes, shares: int, sharing: Sharing, rng: np.random.Generator | None) -> Bytes:
    """Return the shares one after the other. Without a generator the masks are zero."""
    if isinstance(sharing, Slices):
        return _slice(values, sharing, rng)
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
    if isinstance(sharing, Slices):
        return _unslice(data, sharing.protection)
    first, *masks = (part.copy() for part in np.split(data, shares, axis=-1))
    for mask in masks:
        if sharing == "arithmetic":
            first.view("<u4")[...] -= mask.view("<u4")
        else:
            first ^= mask
    return first


def roles(size: int, shares: int, sharing: Sharing) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Say of each stored bit whether it is `FIRST` or a `MASK` or `COPY`, and of which other.

    A first share is its value with all its masks added.
    """
    bit = np.arange(8 * stored_size(size, shares, sharing))
    if not isinstance(sharing, Slices):
        return np.where(bit < 8 * size, FIRST, MASK), bit % max(8 * size, 1)
    protection = sharing.protection
    copy = bit % 32 - bit % (32 // protection.copies)
    share = bit % protection.shares
    return np.select([copy > 0, share > 0], [COPY, MASK], FIRST), bit - np.where(copy, copy, share)


def _slicing(protection: Protection) -> slices.Slicing:
    return slices.Slicing(protection.shares, protection.copies, protection.complementary)


def _slice(values: Bytes, sharing: Slices, rng: np.random.Generator | None) -> Bytes:
    protection, bits = sharing.protection, sharing.words(values.shape[-1])
    items = values.reshape(*values.shape[:-1], protection.lanes, -1)[..., : -(-bits // 8)]
    padded = np.zeros((*items.shape[:-1], -(-bits // 32) * 4), np.uint8)
    padded[..., : items.shape[-1]] = items
    repeated = np.concatenate([padded.view("<u4")] * protection.time_copies, axis=-2)
    words = slices.to_slices(repeated, bits, _slicing(protection), rng)
    return np.ascontiguousarray(words).view(np.uint8)


def _unslice(data: Bytes, protection: Protection) -> Bytes:
    words, slicing = np.ascontiguousarray(data).view("<u4"), _slicing(protection)
    bits = words.shape[-1]
    items, disagree = slices.from_slices(words, bits, slicing.lanes, slicing)
    if disagree.any():
        raise DisagreementError(f"the copies in slice word {disagree.nonzero()[-1][0]} disagree")
    first, *later = np.split(items.view(np.uint8)[..., : -(-bits // 8)], protection.time_copies, -2)
    if any((each != first).any() for each in later):
        raise DisagreementError("the time copies disagree")
    return first.reshape(*data.shape[:-1], -1)
