"""Notices tables while a netlist becomes gates.

However a table is written, Yosys makes it multiplexers or a shift that choose among constants. What
steers them is decoded from the index, by comparisons or by arithmetic.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from tessera.compiler.circuit import TRUE, Lookup, Wire
from tessera.compiler.netlist import Cell, Net

_SHIFTS = ("$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx")
_FEWEST_BITS, _MOST_BITS = 3, 8
# A chain of comparisons has many selects before it has enough to show the narrower index.
_MOST_SELECTS = 2 * _MOST_BITS
# How many operators lie between an index and its selects, apart from one for each select
_DECODER_DEPTH = 128

_Index = tuple[Wire, ...]


@dataclass(eq=False)
class _Choice:
    """One bit that a cell chooses among constants. An inner one is chosen again by its index."""

    index: _Index
    wire: Wire
    cell: Cell
    inner: bool = False


class Finder:
    """Is told of every step, after those that it reads."""

    def __init__(self) -> None:
        self._choices: dict[Net, _Choice] = {}
        self._operands: dict[int, Sequence[Wire]] = {}
        self._indices: dict[_Index, _Index] = {}

    def note(
        self,
        cell: Cell | None,
        sources: Sequence[tuple[Net, Wire]],
        targets: Sequence[tuple[Net, Wire]],
    ) -> None:
        """Follow an operator, one bit of a multiplexer, or (with no cell) an assignment."""
        if not cell or cell.kind == "$pos" or (len(sources) == 3 and _only_choice(cell, sources)):
            if sources[-1][0] in self._choices:
                self._choices[targets[0][0]] = self._choices[sources[-1][0]]
        elif cell.kind in ("$mux", "$pmux"):
            count = len(sources) // 2
            self._choose(cell, sources[:count], sources[count:], targets)
        elif cell.kind in _SHIFTS:
            pairs = dict(sources)
            data, amount = ([(net, pairs[net]) for net in cell.inputs[pin]] for pin in "AB")
            self._choose(cell, amount, data, targets)
        else:
            operands = [wire for _, wire in sources if wire > TRUE]
            for _, wire in targets:
                if operands and wire >> 1 > max(operands) >> 1:
                    self._operands.setdefault(wire >> 1, operands)

    def lookups(self) -> list[Lookup]:
        """The tables and their parts. Narrow ones with one index are columns of a table."""
        cells: dict[tuple[_Index, int], list[Wire]] = {}
        for choice in dict.fromkeys(self._choices.values()):
            if _FEWEST_BITS <= len(choice.index) <= _MOST_BITS and not choice.inner:
                cells.setdefault((choice.index, id(choice.cell)), []).append(choice.wire)
        joined: dict[tuple[_Index, int | None], list[Wire]] = {}
        for (index, cell), wires in cells.items():
            key = index, cell if len(wires) >= len(index) else None
            joined[key] = joined.pop(key, []) + wires
        return [Lookup(index, tuple(wires)) for (index, _), wires in joined.items()]

    def _choose(
        self,
        cell: Cell,
        selects: Sequence[tuple[Net, Wire]],
        data: Sequence[tuple[Net, Wire]],
        targets: Sequence[tuple[Net, Wire]],
    ) -> None:
        if not all(wire <= TRUE or net in self._choices for net, wire in data):
            return
        parts = [self._choices[net] for net, _ in data if net in self._choices]
        indices = dict.fromkeys(part.index for part in parts)
        wires = (*(wire for each in indices for wire in each), *(wire for _, wire in selects))
        if wires not in self._indices:
            self._indices[wires] = self._narrowest(wires)
        index = self._indices[wires]
        for part in parts:
            part.inner |= part.index == index
        if len(index) <= _MOST_SELECTS:
            self._choices.update((net, _Choice(index, wire, cell)) for net, wire in targets)

    def _narrowest(self, selects: Iterable[Wire]) -> _Index:
        """Go back through the operators, latest first, to the fewest wires that decide them all."""
        front = {wire >> 1: wire for wire in selects if wire > TRUE}
        best = tuple(front.values())
        waiting = [-node for node in front if node in self._operands]
        heapify(waiting)
        for _ in range(2 * len(front) + _DECODER_DEPTH):
            if not waiting:
                break
            node = -heappop(waiting)
            del front[node]
            for wire in self._operands[node]:
                if wire >> 1 not in front:
                    front[wire >> 1] = wire
                    if wire >> 1 in self._operands:
                        heappush(waiting, -(wire >> 1))
            if len(front) < len(best):
                best = tuple(front.values())
        return best


def _only_choice(cell: Cell, sources: Sequence[tuple[Net, Wire]]) -> bool:
    """Yosys wraps a value from inside an `if` in a multiplexer whose other side is undefined."""
    return cell.kind in ("$mux", "$pmux") and sources[1][0] == "x"
