"""Builds XORs of wires in few gates, by reusing the sums that it has already made."""

from collections.abc import Sequence

from tessera.compiler.circuit import FALSE, TRUE, Wire
from tessera.compiler.gates import Gates


class Sums:
    """Bit 0 of a mask chooses the constant 1, and the next bits the terms, in order."""

    def __init__(self, gates: Gates, terms: Sequence[Wire]) -> None:
        self._gates, self._count = gates, 0
        self._known = {0: FALSE}
        for wire in terms:
            self.add_term(wire)

    def add_term(self, wire: Wire) -> None:
        """Give the next bit of a mask to a wire."""
        self._count += 1
        self._known[1 << self._count] = wire

    def build(self, masks: Sequence[int]) -> list[Wire]:
        """Return the sums, made with the nearest first."""
        known = self._known
        while wanted := [mask & ~1 for mask in masks if mask & ~1 not in known]:
            parts = min(map(self._parts, wanted), key=len)
            pairs = [(a, b) for i, a in enumerate(parts) for b in parts[:i]]
            a, b = max(pairs, key=lambda pair: self._use(pair[0] ^ pair[1], wanted))
            known[a ^ b] = self._gates.xor(known[a], known[b])
        return [known[mask & ~1] ^ mask & TRUE for mask in masks]

    def _parts(self, mask: int) -> list[int]:
        """A few known sums that add up to a mask."""
        known, parts = self._known, []
        while mask not in known:
            part = min(known, key=lambda k: 0 if mask ^ k in known else (mask ^ k).bit_count())
            parts.append(part)
            mask ^= part
        return [*parts, mask]

    def _use(self, new: int, wanted: Sequence[int]) -> tuple[bool, int, int]:
        """Rank a sum by the wanted ones that it brings within a gate, and then that contain it."""
        near = sum(mask ^ new in self._known for mask in wanted)
        return new not in self._known, near, sum(mask & new == new for mask in wanted)
