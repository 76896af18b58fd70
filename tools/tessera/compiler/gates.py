"""Builds logic gate by gate, folding constants and sharing equal gates, and traces it back."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from operator import or_

from tessera.compiler.circuit import FALSE, TRUE, Kind, Lookup, Module, Node, Wire
from tessera.compiler.simulate import evaluate


class Gates:
    """A growing list of nodes."""

    def __init__(self) -> None:
        self.nodes = [Node(Kind.ZERO)]
        self._known: dict[Node, Wire] = {}

    def input(self) -> Wire:
        self.nodes.append(Node(Kind.INPUT))
        return 2 * len(self.nodes) - 2

    def _add(self, node: Node) -> Wire:
        wire = self._known.setdefault(node, 2 * len(self.nodes))
        if wire == 2 * len(self.nodes):
            self.nodes.append(node)
            if node.callee:
                self.nodes += [Node(Kind.RESULT)] * len(node.callee.outputs)
        return wire

    def and_(self, a: Wire, b: Wire) -> Wire:
        a, b = sorted((a, b))
        if a in (FALSE, b ^ 1):
            return FALSE
        return b if a in (TRUE, b) else self._add(Node(Kind.AND, (a, b)))

    def or_(self, a: Wire, b: Wire) -> Wire:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: Wire, b: Wire) -> Wire:
        inverted = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return a ^ b ^ inverted
        return self._add(Node(Kind.XOR, (a, b))) ^ inverted

    def mux(self, select: Wire, low: Wire, high: Wire) -> Wire:
        if select & 1:
            select, low, high = select ^ 1, high, low
        if select == FALSE or low == high:
            return low
        if low == high ^ 1:
            return self.xor(select, low)
        inverted = low & 1
        return self._add(Node(Kind.MUX, (select, low ^ inverted, high ^ inverted))) ^ inverted

    def call(self, callee: Module, operands: Sequence[Wire]) -> list[Wire]:
        if all(wire <= TRUE for wire in operands):
            return evaluate(callee, operands, TRUE)
        first = self._add(Node(Kind.CALL, tuple(operands), callee)) + 2
        return [wire if wire <= TRUE else first + 2 * i for i, wire in enumerate(callee.outputs)]

    def gate(self, kind: Kind, operands: Sequence[Wire]) -> Wire:
        if kind is Kind.MUX:
            return self.mux(*operands)
        return self.and_(*operands) if kind is Kind.AND else self.xor(*operands)

    def module(
        self,
        name: str,
        inputs: Sequence[Wire],
        outputs: Sequence[Wire],
        lookups: Iterable[Lookup] = (),
    ) -> Module:
        """Keep the nodes that the outputs need, in order, after the given inputs."""
        live = cone(self.nodes, outputs)
        moved = {0: FALSE} | {wire >> 1: 2 * i for i, wire in enumerate(inputs, 1)}
        nodes = [Node(Kind.ZERO), *[Node(Kind.INPUT)] * len(inputs)]
        for number, node in enumerate(self.nodes):
            if number in live and node.operands:
                operands = (moved[w >> 1] ^ w & 1 if w >> 1 in live else 0 for w in node.operands)
                results = len(node.callee.outputs) if node.callee else 0
                moved |= {number + i: 2 * (len(nodes) + i) for i in range(results + 1)}
                nodes.append(Node(node.kind, tuple(operands), node.callee))
                nodes += [Node(Kind.RESULT)] * results

        def kept(wires: Sequence[Wire]) -> tuple[Wire, ...]:
            return tuple(moved[w >> 1] ^ w & 1 for w in wires if w >> 1 in live)

        tables = [Lookup(kept(each.address), kept(each.outputs)) for each in lookups]
        return Module(name, len(inputs), nodes, list(kept(outputs)), tables)


def cone(
    nodes: Sequence[Node],
    wires: Iterable[Wire],
    next_of: Mapping[Wire, Wire] | None = None,
    stop: Container[int] = (),
) -> set[int]:
    """Find the nodes that wires depend on, through the flip-flops in `next_of` and up to `stop`."""
    found = {0}
    stack = list(wires)
    while stack:
        number = stack.pop() >> 1
        if number in found or number in stop:
            continue
        found.add(number)
        if nodes[number].kind is Kind.RESULT:
            call = number - 1
            while not (callee := nodes[call].callee):
                call -= 1
            found.add(call)
            operands, support = nodes[call].operands, supports(callee)[number - call - 1]
            stack += [wire for i, wire in enumerate(operands) if support >> i & 1]
        elif next_of and 2 * number in next_of:
            stack.append(next_of[2 * number])
        else:
            stack += nodes[number].operands
    return found


def spread(module: Module, marks: Sequence[int]) -> list[int]:
    """Give each node the OR of the marks of the inputs that it depends on."""
    found = [0, *marks]
    for number, node in enumerate(module.nodes):
        if number < len(found):
            continue
        operands = [found[wire >> 1] for wire in node.operands]
        found.append(_union(operands, -1))
        if node.callee:
            found += [_union(operands, support) for support in supports(node.callee)]
    return found


@lru_cache(maxsize=1024)
def supports(module: Module) -> list[int]:
    """For each output, a mask of the inputs that it depends on."""
    found = spread(module, [1 << i for i in range(module.inputs)])
    return [found[wire >> 1] for wire in module.outputs]


def _union(marks: Sequence[int], chosen: int) -> int:
    return reduce(or_, (mark for i, mark in enumerate(marks) if chosen >> i & 1), 0)
