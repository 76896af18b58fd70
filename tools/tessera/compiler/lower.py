"""Chooses the instructions and gadgets for a graph, and places its inversions."""

from collections import Counter
from dataclasses import dataclass
from itertools import count

from tessera.compiler.circuit import Wire
from tessera.compiler.graph import Graph, Op, Place, Vertex
from tessera.compiler.protection import Protection

Value = int


@dataclass(frozen=True)
class Step:
    """An instruction or macro on values that have no registers yet.

    `op` may also be "store", "call", "li" or "invert", the NOT of a sharing.
    """

    op: str
    results: tuple[Value, ...]
    sources: tuple[Value, ...]
    place: Place | None = None
    callee: Graph | None = None
    constant: int | None = None


class Lowering:
    """`homes` has the values that start in memory, which no step computes."""

    def __init__(self, graph: Graph, protection: Protection) -> None:
        self.steps: list[Step] = []
        self.homes: dict[Value, Place] = {}
        self._graph, self._protection = graph, protection
        self._values: dict[Wire, Value] = {}
        self._new = count(1).__next__
        # Unmasked and uninverted words can use the base instructions that invert for free.
        self._free = protection.shares == 1 and not protection.complementary
        self._wanted = Counter(wire for _, wire in graph.stores)
        for vertex in graph.vertices:
            inverts = self._free or self._is_fused(vertex)
            if vertex.op is Op.CALL or (vertex.op is Op.AND and not inverts):
                self._wanted.update(vertex.operands)
        for number, vertex in enumerate(graph.vertices):
            self._lower(2 * number, vertex)
        for place, wire in graph.stores:
            self.steps.append(Step("store", (), (self._exactly(wire),), place))

    def _is_fused(self, vertex: Vertex) -> bool:
        vertices = self._graph.vertices
        masked = not any(vertices[each >> 1].public for each in vertex.operands)
        return self._protection.fused and vertex.op is Op.AND and masked

    def _emit(self, op: str, *sources: Value, constant: int | None = None) -> Value:
        result = self._new()
        self.steps.append(Step(op, (result,), sources, constant=constant))
        return result

    def _exactly(self, wire: Wire) -> Value:
        protection = self._protection
        if wire not in self._values:
            if wire >> 1 == 0:
                word = protection.inversion ^ protection.first_shares * wire
                self._values[wire] = self._emit("li", constant=word)
            else:
                whole = protection.shares == 1 or self._graph.vertices[wire >> 1].public
                op = "not" if whole else "invert"
                self._values[wire] = self._emit(op, self._values[wire ^ 1])
        return self._values[wire]

    def _either(self, wire: Wire) -> tuple[Value, int]:
        """Return a value that is at hand, and 1 if it is the wire's inverse."""
        inverted = wire not in self._values and wire ^ 1 in self._values
        return self._exactly(wire ^ inverted), int(inverted)

    def _lower(self, wire: Wire, vertex: Vertex) -> None:
        operands = vertex.operands
        if vertex.place:
            self._values[wire] = self._new()
            self.homes[self._values[wire]] = vertex.place
        elif vertex.callee:
            sources = tuple(map(self._exactly, operands))
            results = tuple(self._new() for _ in vertex.callee.stores)
            self._values |= {wire + 2 * n: value for n, value in enumerate(results, 1)}
            self.steps.append(Step("call", results, sources, callee=vertex.callee))
        elif vertex.op in (Op.XOR, Op.FLIP):
            self._xor(wire, vertex)
        elif self._is_fused(vertex):
            self._fused_and(wire, vertex)
        elif vertex.op is Op.AND:
            (self._free_and if self._free else self._and)(wire, vertex)
        elif vertex.op is Op.OPEN:
            self._values[wire] = self._emit("sl_open", self._exactly(operands[0]))
        elif vertex.op is Op.SHARE:
            value, inverted = self._either(operands[0])
            self._values[wire ^ inverted] = self._emit("sl_and_bits", value, self._exactly(1))

    def _xor(self, wire: Wire, vertex: Vertex) -> None:
        (a, a_inverted), (b, b_inverted) = map(self._either, vertex.operands)
        wire ^= a_inverted ^ b_inverted
        op = "sl_xor" if vertex.op is Op.XOR and self._protection.complementary else "xor"
        if self._wanted[wire ^ 1] and not self._wanted[wire]:
            if self._free:
                op, wire = "xnor", wire ^ 1
            elif not b_inverted and vertex.operands[1] ^ 1 in self._values:
                b, wire = self._values[vertex.operands[1] ^ 1], wire ^ 1
            elif not a_inverted and vertex.operands[0] ^ 1 in self._values:
                a, wire = self._values[vertex.operands[0] ^ 1], wire ^ 1
        self._values[wire] = self._emit(op, a, b)

    def _free_and(self, wire: Wire, vertex: Vertex) -> None:
        upright_first = sorted(map(self._either, vertex.operands), key=lambda pair: pair[1])
        (a, a_inverted), (b, b_inverted) = upright_first
        if a_inverted:
            self._values[wire ^ 1] = self._emit("or", a, b)
        elif b_inverted and self._wanted[wire ^ 1]:
            self._values[wire ^ 1] = self._emit("orn", b, a)
        else:
            self._values[wire] = self._emit("andn" if b_inverted else "and", a, b)

    def _fused_and(self, wire: Wire, vertex: Vertex) -> None:
        (a, a_inverted), (b, b_inverted) = map(self._either, vertex.operands)
        inverted = int(self._wanted[wire ^ 1] > 0 and not self._wanted[wire])
        inversions = a_inverted | b_inverted << 1 | inverted << 2
        self._values[wire ^ inverted] = self._emit("sl_fused", a, b, constant=inversions)

    def _and(self, wire: Wire, vertex: Vertex) -> None:
        graph, protection = self._graph, self._protection
        values = list(map(self._exactly, vertex.operands))
        if protection.shares == 1 or vertex.public or protection.fused:
            self._values[wire] = self._emit("sl_and_bits", *values)
        elif any(graph.vertices[each >> 1].public for each in vertex.operands):
            # Without the refresh, the product's mask would be its operand's or none at all.
            self._values[wire] = self._emit("sl_refresh", self._emit("sl_and_bits", *values))
        else:
            for side in (0, 1):
                if (wire >> 1, side) in graph.refreshed:
                    values[side] = self._emit("sl_refresh", values[side])
            gadget = "sl_nina" if protection.copies > 1 else "sl_and"
            self._values[wire] = self._emit(gadget, *values)
