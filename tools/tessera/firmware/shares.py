"""Finds the scheme of a buffer's sharing, and implements that of slice words."""

from dataclasses import dataclass

import numpy as np

from tessera import slices
from tessera.sharings import NAMED, Bytes, Masks, Role, Roles, Scheme
from tessera.spec import Sharing, Slices
from tessera.support.errors import TesseraError


class DisagreementError(TesseraError):
    """Redundant copies of a value differ."""


def scheme(sharing: Sharing) -> Scheme:
    """Return what splits and joins the values of a sharing."""
    if isinstance(sharing, Slices):
        return _Sliced(sharing)
    return NAMED[sharing] if isinstance(sharing, str) else sharing


@dataclass(frozen=True)
class _Sliced(Scheme):
    sharing: Slices

    @property
    def _slicing(self) -> slices.Slicing:
        protection = self.sharing.protection
        return slices.Slicing(protection.shares, protection.copies, protection.complementary)

    def stored_size(self, size: int, shares: int) -> int:
        return 4 * self.sharing.words(size)

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        protection, bits = self.sharing.protection, self.sharing.words(values.shape[-1])
        items = values.reshape(*values.shape[:-1], protection.lanes, -1)[..., : -(-bits // 8)]
        padded = np.zeros((*items.shape[:-1], -(-bits // 32) * 4), np.uint8)
        padded[..., : items.shape[-1]] = items
        repeated = np.concatenate([padded.view("<u4")] * protection.time_copies, axis=-2)
        words = slices.to_slices(repeated, bits, self._slicing, rng)
        return np.ascontiguousarray(words).view(np.uint8)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        words, slicing = np.ascontiguousarray(stored).view("<u4"), self._slicing
        bits, repetitions = words.shape[-1], self.sharing.protection.time_copies
        items, disagree = slices.from_slices(words, bits, slicing.lanes, slicing)
        if disagree.any():
            word = disagree.nonzero()[-1][0]
            raise DisagreementError(f"the copies in slice word {word} disagree")
        first, *later = np.split(items.view(np.uint8)[..., : -(-bits // 8)], repetitions, -2)
        if any((each != first).any() for each in later):
            raise DisagreementError("the time copies disagree")
        return first.reshape(*stored.shape[:-1], -1)

    def roles(self, size: int, shares: int) -> Roles:
        bit, protection = np.arange(8 * self.stored_size(size, shares)), self.sharing.protection
        copy = bit % 32 - bit % (32 // protection.copies)
        share = bit % protection.shares
        roles = np.select([copy > 0, share > 0], [Role.COPY, Role.MASK], Role.VALUE)
        return roles, bit - np.where(copy, copy, share)
