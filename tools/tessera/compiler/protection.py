"""The countermeasures of a compiled circuit, and the layout of a slice word that follows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

from tessera.support.errors import TesseraError


@dataclass(frozen=True)
class Protection:
    """D shares, Rs copies and Rt time copies.

    `base_isa` does without Xskiva, and `fused` leaves the masked ANDs to suband.
    """

    shares: int = 1
    copies: int = 1
    time_copies: int = 1
    direct: bool = False
    base_isa: bool = False
    fused: bool = False

    def __post_init__(self) -> None:
        if self.fused and self.shares == 1:
            raise TesseraError("the fused AND needs 2 or 4 shares: for one, use sliced-d1")
        if self.fused and self.base_isa:
            raise TesseraError("the fused AND is part of Xskiva, so it cannot do with base alone")

    @classmethod
    def named(cls, name: str, *, base_isa: bool = False) -> "Protection":
        """Read a name such as d2r2t1, sliced-d2r2t1, fused-d2r2t1 or d4r2t2-direct."""
        match = re.fullmatch(r"(?:sliced-|(fused-))?d([124])r([124])t([12])(-direct)?", name)
        if not match:
            raise TesseraError(
                f"{name!r} is no protection: write d2r2t1 for 2 shares, 2 copies and 1 time copy "
                "(1, 2 or 4; 1, 2 or 4; 1 or 2), and add -direct for copies that are not inverted"
            )
        shares, copies, time_copies = map(int, match.groups()[1:4])
        direct = bool(match[5]) and copies > 1
        return cls(shares, copies, time_copies, direct, base_isa, fused=bool(match[1]))

    @classmethod
    def every(cls) -> list["Protection"]:
        """List the 18 protections and their 12 direct forms."""
        choices = product((1, 2, 4), (1, 2, 4), (1, 2), (False, True))
        return [cls(*each) for each in choices if each[1] > 1 or not each[3]]

    @classmethod
    def every_fused(cls) -> list["Protection"]:
        """List the masked ones with the fused AND."""
        return [replace(each, fused=True) for each in cls.every() if each.shares > 1]

    @property
    def name(self) -> str:
        """Such as "d2r2t1" or "fused-d2r2t1"."""
        counts = f"d{self.shares}r{self.copies}t{self.time_copies}"
        name = f"{counts}-direct" if self.direct else counts
        return f"fused-{name}" if self.fused else name

    @property
    def variant(self) -> str:
        """The name of a cipher's variant with this protection."""
        return self.name if self.fused else f"sliced-{self.name}"

    @property
    def complementary(self) -> bool:
        """Whether the odd copies are inverted."""
        return self.copies > 1 and not self.direct

    @property
    def lanes(self) -> int:
        """The items of one call. With two time copies, lane i + lanes repeats lane i."""
        return 32 // (self.shares * self.copies * self.time_copies)

    @property
    def inversion(self) -> int:
        """The slice word of zeros."""
        return self.word(lambda bit: bit * self.copies // 32 % 2 == 1) if self.complementary else 0

    @property
    def first_shares(self) -> int:
        """The bits of share 0: an XOR with them inverts a slice word."""
        return self.word(lambda bit: bit % self.shares == 0)

    @property
    def leading(self) -> int:
        """The bits of the first time copy, which runs a cycle ahead of the second."""
        return self.word(lambda bit: bit % (32 // self.copies) < self.lanes * self.shares)

    @staticmethod
    def word(chosen: Callable[[int], bool]) -> int:
        """Build a word from the positions of its ones."""
        return sum(1 << bit for bit in range(32) if chosen(bit))
