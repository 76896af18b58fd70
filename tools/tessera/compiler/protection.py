"""The countermeasures of a compiled circuit, and the layout of a slice word that follows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from tessera.errors import TesseraError


@dataclass(frozen=True)
class Protection:
    """D shares, Rs copies and Rt time copies. `base_isa` does without Xskiva."""

    shares: int = 1
    copies: int = 1
    time_copies: int = 1
    direct: bool = False
    base_isa: bool = False

    @classmethod
    def named(cls, name: str, *, base_isa: bool = False) -> "Protection":
        """Read a name such as d2r2t1, sliced-d2r2t1 or d4r2t2-direct."""
        match = re.fullmatch(r"(?:sliced-)?d([124])r([124])t([12])(-direct)?", name)
        if not match:
            raise TesseraError(
                f"{name!r} is no protection: write d2r2t1 for 2 shares, 2 copies and 1 time copy "
                "(1, 2 or 4; 1, 2 or 4; 1 or 2), and add -direct for copies that are not inverted"
            )
        shares, copies, time_copies = map(int, match.groups()[:3])
        return cls(shares, copies, time_copies, bool(match[4]) and copies > 1, base_isa)

    @classmethod
    def every(cls) -> list["Protection"]:
        """List the 18 protections and their 12 direct forms."""
        choices = product((1, 2, 4), (1, 2, 4), (1, 2), (False, True))
        return [cls(*each) for each in choices if each[1] > 1 or not each[3]]

    @property
    def name(self) -> str:
        """Such as "d2r2t1"."""
        return f"d{self.shares}r{self.copies}t{self.time_copies}" + "-direct" * self.direct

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
        return self.word(lambda bit: bit * self.copies // 32 % 2 == 1) * self.complementary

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
