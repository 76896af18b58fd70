"""Runs a circuit's control while compiling, and keeps the data flow of each kind of cycle."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tessera.compiler import graph as g
from tessera.compiler.circuit import FALSE, Circuit, Kind, Module, Port, Wire
from tessera.compiler.graph import Builder, Graph, Op, Place, Vertex
from tessera.compiler.protection import Protection
from tessera.compiler.simulate import MAX_CYCLES
from tessera.support.errors import TesseraError

# A routine with no more inputs and outputs than this passes them in registers, else in memory.
REGISTER_ARGUMENTS = 12

# In instructions: the longest module that is copied into its caller however narrow it is, and the
# code that a wide routine must save to be worth its loads and stores.
_INLINE, _WIDE_SAVING = 8, 1_500


@dataclass(frozen=True)
class Cycle:
    """A clock cycle: its kind, its control bits, and the row of each per-round port."""

    graph: Graph
    bits: Sequence[int]
    rows: dict[str, int]


@dataclass(frozen=True)
class _Routine:
    graph: Graph
    outputs: list[Wire]  # over the constant and the graph's results, as nodes 0, 1, 2, ...


def in_registers(routine: Graph) -> bool:
    """Say how a routine's arguments and results are passed."""
    parameters = sum(vertex.op is Op.LOAD for vertex in routine.vertices)
    return max(parameters, len(routine.stores)) <= REGISTER_ARGUMENTS


def specialise(circuit: Circuit, protection: Protection) -> list[Cycle]:
    """List the cycles until `done`. Those of one kind share their graph."""
    machine = _Specialiser(circuit, protection)
    while True:
        before = dict(machine.data)
        cycles = machine.run()
        if machine.data == before:
            return cycles


def _at(values: Sequence[Wire], wire: Wire) -> Wire:
    return values[wire >> 1] ^ wire & 1


class _Specialiser:
    def __init__(self, circuit: Circuit, protection: Protection) -> None:
        self._circuit, self._masked = circuit, protection.shares > 1
        in_software = protection.shares**2 * 2 - 1
        if self._masked and protection.copies > 1:
            in_software += 6
        self._and_cost = 1 if protection.fused else in_software
        self._instances: Counter[Module] = Counter()
        self._count(circuit.logic)
        self._routines: dict[Module, _Routine | None] = {}
        # The flip-flops that ever hold data, and whether it is always public
        self.data: dict[int, bool] = {}

    def _count(self, module: Module) -> None:
        for node in module.nodes:
            if node.callee:
                self._instances[node.callee] += 1
                self._count(node.callee)

    def run(self) -> list[Cycle]:
        circuit = self._circuit
        held: list[Wire | None] = [
            int(flop.initial) if index in self.data else g.CONTROL[flop.initial]
            for index, flop in enumerate(circuit.flip_flops)
        ]
        kinds: dict[object, Graph] = {}
        cycles: list[Cycle] = []
        seen: set[tuple[Wire | None, ...]] = set()
        while len(cycles) < MAX_CYCLES:
            builder = Builder()
            values = self._evaluate(builder, circuit.logic, self._inputs(builder, held, not cycles))
            done = self._number([_at(values, circuit.done)], circuit.done_place)
            stores = [
                ((port.name, index), builder.shared(_at(values, wire)))
                for port in circuit.ports
                if port.output and (done or port.per_round)
                for index, wire in enumerate(port.wires)
            ]
            if not done:
                stores += self._clock(builder, values, held)
            graph, bits = builder.finish(f"cycle{len(cycles)}", stores)
            graph = kinds.setdefault((graph.vertices, graph.stores), graph)
            ports = [p for p in circuit.ports if p.per_round and p.name in graph.areas]
            rows = {port.name: self._row(port, values, len(cycles)) for port in ports}
            cycles.append(Cycle(graph, bits, rows))
            if done:
                return cycles
            if tuple(held) in seen:
                raise TesseraError(
                    f"{circuit.done_place}: `done` never rises: "
                    f"the control repeats itself after {len(cycles):,} cycles"
                )
            seen.add(tuple(held))
        raise TesseraError(f"{circuit.done_place}: `done` is still 0 after {MAX_CYCLES:,} cycles")

    def _row(self, port: Port, values: Sequence[Wire], cycle: int) -> int:
        if port.index is None:
            return cycle
        return self._number([_at(values, wire) for wire in port.index], port.place)

    @staticmethod
    def _number(wires: Sequence[Wire], place: str) -> int:
        if not all(map(g.known, wires)):
            raise TesseraError(f"{place}: this depends on data, and must be known when compiling")
        return sum(g.bit(wire) << position for position, wire in enumerate(wires))

    def _inputs(self, builder: Builder, held: Sequence[Wire | None], first: bool) -> list[Wire]:
        circuit = self._circuit
        inputs = [FALSE] * (1 + circuit.logic.inputs)
        for port in circuit.ports:
            for index, wire in enumerate(() if port.output else port.wires):
                value = builder.add(Vertex(Op.LOAD, place=(port.name, index)))
                if self._masked and not port.secret:
                    value = builder.add(Vertex(Op.OPEN, (value,), public=True))
                inputs[wire >> 1] = value
        words = {flop: word for word, flop in enumerate(sorted(self.data))}
        for index, (flop, kept) in enumerate(zip(circuit.flip_flops, held, strict=True)):
            if kept is None:
                kept = builder.add(Vertex(Op.LOAD, (), self.data[index], (g.STATE, words[index])))
            inputs[flop.value >> 1] = kept
        if circuit.reset is not None:
            inputs[circuit.reset >> 1] = g.CONTROL[first]
        return inputs[1:]

    def _clock(
        self, builder: Builder, values: Sequence[Wire], held: list[Wire | None]
    ) -> list[tuple[Place, Wire]]:
        """Update what the flip-flops hold, where None is a word of the state in memory."""
        stores: list[tuple[Place, Wire]] = []
        for index, flop in enumerate(self._circuit.flip_flops):
            value = _at(values, flop.next)
            if not g.known(value):
                self.data[index] = self.data.get(index, True) and builder.public(value)
            if index not in self.data:
                held[index] = g.CONTROL[g.bit(value)]
                continue
            if not self.data[index]:
                value = builder.shared(value)
            elif g.known(value):
                value = builder.add(Vertex(Op.OPEN, (g.bit(value),), public=True))
            stores.append(((g.NEXT, len(stores)), value))
            held[index] = None
        return stores

    def _evaluate(self, builder: Builder, module: Module, inputs: Sequence[Wire]) -> list[Wire]:
        values = [FALSE, *inputs]
        for node in module.nodes[len(values) :]:
            operands = [values[wire >> 1] ^ wire & 1 for wire in node.operands]
            if node.callee:
                values += [FALSE, *self._instance(builder, node.callee, operands)]
            elif node.kind is Kind.AND:
                values.append(builder.and_(*operands))
            elif node.kind is Kind.XOR:
                values.append(builder.xor(*operands))
            elif node.kind is Kind.MUX:
                values.append(builder.mux(*operands))
        return values

    def _instance(self, builder: Builder, module: Module, inputs: Sequence[Wire]) -> list[Wire]:
        # A routine knows nothing of its inputs, so an instance that can do better is copied.
        special = any(map(g.known, inputs)) or all(map(builder.public, inputs))
        routine = None if special else self._routine(module)
        if routine is None:
            values = self._evaluate(builder, module, inputs)
            return [_at(values, wire) for wire in module.outputs]
        used = [vertex.place[1] for vertex in routine.graph.vertices if vertex.place]
        arguments = tuple(builder.shared(inputs[index]) for index in used)
        results = [FALSE, *builder.call(routine.graph, arguments)]
        return [_at(results, wire) for wire in routine.outputs]

    def _routine(self, module: Module) -> _Routine | None:
        if module not in self._routines:
            builder = Builder()
            places = [(g.PARAMETER, index) for index in range(module.inputs)]
            inputs = [builder.add(Vertex(Op.LOAD, place=place)) for place in places]
            values = self._evaluate(builder, module, inputs)
            outputs = [_at(values, wire) for wire in module.outputs]
            distinct = dict.fromkeys(wire for wire in outputs if not g.known(wire))
            results = {wire: index for index, wire in enumerate(distinct)}
            name = re.sub(r"\W+", "_", module.name, flags=re.ASCII).strip("_")[-40:]
            stores = [((g.RETURNED, index), wire) for wire, index in results.items()]
            graph, _ = builder.finish(f"{name}_{len(self._routines)}", stores)
            wires = [wire if g.known(wire) else 2 * results[wire] + 2 for wire in outputs]
            worthwhile = self._worthwhile(graph, self._instances[module])
            self._routines[module] = _Routine(graph, wires) if worthwhile else None
        return self._routines[module]

    def _worthwhile(self, graph: Graph, instances: int) -> bool:
        costs = {Op.XOR: 1, Op.AND: self._and_cost, Op.CALL: 4, Op.RESULT: 2}
        length = sum(costs.get(vertex.op, 0) for vertex in graph.vertices)
        if in_registers(graph):
            return instances > 1 and length > _INLINE
        return (instances - 1) * length > _WIDE_SAVING
