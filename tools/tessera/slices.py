"""Converts items to slice words and back, as the T-DMA does. See docs/hardware/tdma.md.

Items have the axes (..., item, word), least significant word first, and slice words (..., word).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tessera.support.errors import TesseraError

Words = NDArray[np.uint32]
Bits = NDArray[np.uint8]


@dataclass(frozen=True)
class Slicing:
    """The layout of a slice word: D shares of every lane, and Rs copies of them all."""

    shares: int = 1
    copies: int = 1
    complementary: bool = False

    def __post_init__(self) -> None:
        if not {self.shares, self.copies} <= {1, 2, 4}:
            raise TesseraError(
                f"a slice word has 1, 2 or 4 shares and copies, not {self.shares} and {self.copies}"
            )

    @property
    def lanes(self) -> int:
        """The items that one slice word holds a bit of."""
        return 32 // (self.shares * self.copies)

    def words(self, bits: int, count: int) -> int:
        """Count the slice words of `count` items."""
        return bits * -(-count // self.lanes)


def to_slices(
    items: Words, bits: int, slicing: Slicing, rng: np.random.Generator | None = None
) -> Words:
    """Slice the low `bits` of every item. Without a generator the masks are zero."""
    if items.ndim < 2 or items.shape[-1] != -(-bits // 32):
        raise TesseraError(f"an array of shape {items.shape} does not hold items of {bits} bits")
    *batch, count, _ = items.shape
    groups = -(-count // slicing.lanes)
    padded = np.zeros((*batch, groups * slicing.lanes, bits), np.uint8)
    padded[..., :count, :] = _unpack(items)[..., :bits]
    lanes = padded.reshape(*batch, groups, slicing.lanes, bits).swapaxes(-1, -2)
    lanes = lanes.reshape(*batch, groups * bits, slicing.lanes)[
        ..., _order(bits, count, slicing), :
    ]

    shape = (*lanes.shape, slicing.shares)
    shares = rng.integers(0, 2, shape, np.uint8) if rng else np.zeros(shape, np.uint8)
    shares[..., 0] ^= lanes ^ np.bitwise_xor.reduce(shares, axis=-1)
    copy = shares.reshape(*batch, groups * bits, 32 // slicing.copies)
    return _pack(np.tile(copy, slicing.copies) ^ _inversion(slicing))[..., 0]


def from_slices(
    words: Words, bits: int, count: int, slicing: Slicing
) -> tuple[Words, NDArray[np.bool_]]:
    """Return the items that copy 0 holds, and for each slice word whether its copies disagree."""
    if words.shape[-1:] != (slicing.words(bits, count),):
        raise TesseraError(
            f"{count} items of {bits} bits take {slicing.words(bits, count)} slice words, "
            f"which an array of shape {words.shape} does not hold"
        )
    batch, groups = words.shape[:-1], -(-count // slicing.lanes)
    direct = _unpack(words[..., None]) ^ _inversion(slicing)
    copies = direct.reshape(*words.shape, slicing.copies, slicing.lanes, slicing.shares)
    disagree = np.asarray((copies != copies[..., :1, :, :]).any(axis=(-1, -2, -3)))

    lanes = np.bitwise_xor.reduce(copies[..., 0, :, :], axis=-1)
    lanes = lanes[..., np.argsort(_order(bits, count, slicing)), :]
    padded = lanes.reshape(*batch, groups, bits, slicing.lanes).swapaxes(-1, -2)
    items = np.zeros((*batch, count, -(-bits // 32) * 32), np.uint8)
    items[..., :bits] = padded.reshape(*batch, groups * slicing.lanes, bits)[..., :count, :]
    return _pack(items), disagree


def _order(bits: int, count: int, slicing: Slicing) -> NDArray[np.intp]:
    """For each slice word in memory, return `group * bits + bit`."""
    group, bit = np.divmod(np.arange(slicing.words(bits, count)), bits)
    return np.asarray(np.lexsort((bit, group, bit // 32, group * slicing.lanes // 32)), np.intp)


def _inversion(slicing: Slicing) -> Bits:
    odd_copy = np.arange(32) * slicing.copies // 32 % 2
    return (odd_copy * slicing.complementary).astype(np.uint8)


def _unpack(words: Words) -> Bits:
    as_bytes = np.ascontiguousarray(words, "<u4").view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, bitorder="little")


def _pack(bits: Bits) -> Words:
    return np.ascontiguousarray(np.packbits(bits, axis=-1, bitorder="little")).view("<u4")
