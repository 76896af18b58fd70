"""The data flow that is left for run time, and gates that fold whatever is known before it."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from tessera.compiler.circuit import FALSE, TRUE, Wire

# A control bit is known when compiling, but differs from cycle to cycle. XOR with 1 inverts these
# two, as it does any wire.
CONTROL = (-1, -2)

# Memory is addressed by an area and a word in it. A port is the area of its own name.
Place = tuple[str, int]
STATE, NEXT, TABLE, FRAME = ".state", ".next", ".table", ".frame"
PARAMETER, RETURNED = ".parameter", ".returned"


class Op(IntEnum):
    """What a vertex does."""

    ZERO = auto()
    LOAD = auto()
    XOR = auto()
    FLIP = auto()  # XOR with a word of the table of control bits
    AND = auto()
    OPEN = auto()  # from a sharing of public data to its value in every share's place
    SHARE = auto()  # and back
    CALL = auto()  # a RESULT follows for each store of the callee
    RESULT = auto()


class Vertex(NamedTuple):
    """One value. A public one is not masked."""

    op: Op
    operands: tuple[Wire, ...] = ()
    public: bool = False
    place: Place | None = None
    callee: "Graph | None" = None


@dataclass(eq=False)
class Graph:
    """A routine, or one kind of clock cycle. `refreshed` holds (AND vertex, operand number)."""

    name: str
    vertices: tuple[Vertex, ...] = field(repr=False)
    stores: tuple[tuple[Place, Wire], ...] = field(repr=False)
    refreshed: set[tuple[int, int]] = field(default_factory=set)

    @cached_property
    def areas(self) -> list[str]:
        """The areas that it reads or writes."""
        places = [*(v.place for v in self.vertices if v.place), *(p for p, _ in self.stores)]
        return list(dict.fromkeys(area for area, _ in places))


def known(wire: Wire) -> bool:
    """Say whether a wire is a constant or a control bit."""
    return wire <= TRUE


def bit(wire: Wire) -> int:
    """Return the value of a known wire."""
    return wire if wire >= 0 else CONTROL.index(wire)


class Builder:
    """Builds a graph. A control bit that meets data in an XOR goes to `row`, so that the graph does
    not depend on it. One that selects or gates data decides what the graph is."""

    def __init__(self) -> None:
        self._vertices = [Vertex(Op.ZERO)]
        self._numbers: dict[Vertex, int] = {}
        self._row: list[int] = []

    def add(self, vertex: Vertex) -> Wire:
        """Return the wire of a vertex, which is added unless it is there."""
        number = self._numbers.setdefault(vertex, len(self._vertices))
        if number == len(self._vertices):
            self._vertices.append(vertex)
        return 2 * number

    def public(self, wire: Wire) -> bool:
        """Say whether a wire is public data."""
        return wire > TRUE and self._vertices[wire >> 1].public

    def shared(self, wire: Wire) -> Wire:
        """Return any wire as a sharing, or as a constant."""
        if wire < 0:
            return self._flip(FALSE, wire)
        if self.public(wire):
            return self.add(Vertex(Op.SHARE, (wire & ~1,))) ^ wire & 1
        return wire

    def xor(self, a: Wire, b: Wire) -> Wire:
        """Return a XOR b."""
        a, b = sorted((a, b))
        if known(b):
            return CONTROL[bit(a) ^ bit(b)] if a < 0 else a ^ b
        if known(a):
            return self._flip(b, a) if a < 0 and not self.public(b) else b ^ bit(a)
        if a >> 1 == b >> 1:
            return (a ^ b) & 1
        public = self.public(a) and self.public(b)
        if not public:
            a, b = sorted((self.shared(a), self.shared(b)))
        return self.add(Vertex(Op.XOR, (a & ~1, b & ~1), public)) ^ (a ^ b) & 1

    def _flip(self, wire: Wire, control: Wire) -> Wire:
        word = self.add(Vertex(Op.LOAD, place=(TABLE, len(self._row))))
        self._row.append(bit(control))
        return self.add(Vertex(Op.FLIP, (wire & ~1, word))) ^ wire & 1

    def and_(self, a: Wire, b: Wire) -> Wire:
        """Return a AND b."""
        a, b = sorted((a, b))
        if FALSE in (a, b) or (not known(a) and a == b ^ 1):
            return FALSE
        if known(b):
            return CONTROL[bit(a) & bit(b)] if a < 0 else TRUE
        if known(a) or a == b:
            return b if a == b or bit(a) else FALSE
        return self.add(Vertex(Op.AND, (a, b), self.public(a) and self.public(b)))

    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire:
        """Return `high` if select is 1, and otherwise `low`."""
        if not known(select):
            low, high = (bit(w) if known(low) and known(high) else w for w in (low, high))
            return self.xor(low, self.and_(select, self.xor(low, high)))
        chosen = high if bit(select) else low
        if select < 0 and known(low) and known(high) and (low != high or low < 0):
            return CONTROL[bit(chosen)]
        return chosen

    def call(self, callee: Graph, arguments: tuple[Wire, ...]) -> list[Wire]:
        """Return the results of a routine."""
        call = self.add(Vertex(Op.CALL, arguments, callee=callee))
        results = range(len(callee.stores))
        return [self.add(Vertex(Op.RESULT, (call,), place=(RETURNED, i))) for i in results]

    def finish(self, name: str, stores: list[tuple[Place, Wire]]) -> tuple[Graph, list[int]]:
        """Return the graph of what the stores need, and its control bits."""
        vertices = self._vertices
        needed = {0, *(wire >> 1 for _, wire in stores)}
        for number in reversed(range(len(vertices))):
            if number in needed:
                needed.update(wire >> 1 for wire in vertices[number].operands)
                if callee := vertices[number].callee:
                    needed.update(range(number + 1, number + 1 + len(callee.stores)))
        moved = {old: new for new, old in enumerate(sorted(needed))}
        kept, row = [], []
        for old in moved:
            vertex, place = vertices[old], vertices[old].place
            if place and place[0] == TABLE:
                row.append(self._row[place[1]])
                place = TABLE, len(row) - 1
            operands = tuple(2 * moved[wire >> 1] | wire & 1 for wire in vertex.operands)
            place = None if vertex.op is Op.RESULT else place
            kept.append(Vertex(vertex.op, operands, vertex.public, place, vertex.callee))
        outputs = tuple((place, 2 * moved[wire >> 1] | wire & 1) for place, wire in stores)
        return Graph(name, tuple(kept), outputs), row
