"""Rewrites logic to have fewer ANDs.

Only logic on secrets alone is touched: whatever a public signal selects stays a selection.
"""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import product
from operator import and_, or_

from tessera.compiler import algebra, synthesise, tables
from tessera.compiler.circuit import FALSE, TRUE, Circuit, Kind, Module, Port, Wire
from tessera.compiler.cost import INSTRUCTIONS, count_ands, time
from tessera.compiler.gates import Gates, spread
from tessera.compiler.operators import FULL_ADDER
from tessera.compiler.simulate import evaluate
from tessera.support.errors import TesseraError

MAX_TABLE_INPUTS = 8
_CUTS_PER_NODE = 12
_CHECK_LANES = 1024
_LEAF_TABLES = (0xAA, 0xCC, 0xF0, 0xFF)
_DATA, _SECRET = 1, 2

# Up to three nodes, and a recipe: masks of them (and of the constant 1) for a, b, c in a & b ^ c.
_Recipe = tuple[int, ...]
_Rewrite = tuple[tuple[int, ...], _Recipe]


def minimise(circuits: Sequence[Circuit]) -> list[Circuit]:
    """Improve every module once, so that its instances still share it."""
    modules: dict[Module, None] = {}
    for circuit in circuits:
        _collect(circuit.logic, modules)
    # The marks that reach each input of a module: in any of its instances, and in them all
    ever = {circuit.logic: _marks(circuit) for circuit in circuits}
    always = dict(ever)
    for module in reversed(modules):
        for marks, join in (ever, or_), (always, and_):
            reached = spread(module, marks[module])
            for node in module.nodes:
                if node.callee:
                    given = [reached[wire >> 1] for wire in node.operands]
                    marks[node.callee] = list(map(join, given, marks.get(node.callee, given)))
    better: dict[Module, Module] = {}
    for module in modules:
        secret = [mark & _SECRET for mark in always[module]]
        new = tables.shrink(module, spread(module, ever[module]))
        new = _rebuild(new, _choose_cuts(new, spread(new, secret)), better)
        if 0 < module.inputs <= MAX_TABLE_INPUTS and all(secret):
            new = _resynthesise(new)
        check_equal(module, new)
        better[module] = module if module is FULL_ADDER else new
    return [_rewire(circuit, better[circuit.logic]) for circuit in circuits]


def check_equal(old: Module, new: Module) -> None:
    """Compare two modules on all inputs if they are few, and else on random ones."""
    if 1 << old.inputs <= _CHECK_LANES:
        inputs = algebra.variables(old.inputs)
    else:
        rng = random.Random(0)
        inputs = [rng.getrandbits(_CHECK_LANES) for _ in range(old.inputs)]
    ones = (1 << _CHECK_LANES) - 1
    if evaluate(old, inputs, ones) != evaluate(new, inputs, ones):
        raise TesseraError(f"a bug in the compiler: minimising `{old.name}` changed its function")


def _collect(module: Module, found: dict[Module, None]) -> None:
    """List modules after those that they instantiate."""
    for node in module.nodes:
        if node.callee and node.callee not in found:
            _collect(node.callee, found)
    found[module] = None


def _marks(circuit: Circuit) -> list[int]:
    """For each input, flip-flops included, whether an argument and a secret ever reach it."""
    count = circuit.logic.inputs
    support = spread(circuit.logic, [1 << node for node in range(1, count + 1)])

    def reached(ports: Iterable[Port]) -> int:
        nodes, before = sum(1 << (wire >> 1) for port in ports for wire in port.wires), 0
        while nodes != before:
            before = nodes
            for flop in circuit.flip_flops:
                if support[flop.next >> 1] & nodes:
                    nodes |= 1 << (flop.value >> 1)
        return nodes

    inputs = [port for port in circuit.ports if not port.output]
    data, secret = reached(inputs), reached(port for port in inputs if port.secret)
    return [_DATA * (data >> i & 1) | _SECRET * (secret >> i & 1) for i in range(1, count + 1)]


def _rewire(circuit: Circuit, logic: Module) -> Circuit:
    moved = dict(zip(circuit.logic.outputs, logic.outputs, strict=True))

    def move(wires: Sequence[Wire]) -> tuple[Wire, ...]:
        return tuple(moved.get(wire, wire) for wire in wires)

    ports = (
        replace(p, wires=move(p.wires), index=p.index and move(p.index)) for p in circuit.ports
    )
    flops = tuple(replace(flop, next=moved[flop.next]) for flop in circuit.flip_flops)
    (done,) = move([circuit.done])
    return replace(circuit, logic=logic, ports=tuple(ports), flip_flops=flops, done=done)


def _resynthesise(module: Module) -> Module:
    """Build a small module anew from its truth table, if that saves both ANDs and time."""
    count, ands, columns = module.inputs, count_ands(module), algebra.truth_tables(module)
    if ands <= synthesise.fewest_ands(count, columns):
        return module
    new = synthesise.smallest(count, columns)
    better = count_ands(new) < ands and time(new) < time(module)
    return replace(new, name=module.name) if better else module


@cache
def _recipes() -> dict[int, _Recipe]:
    """The cheapest recipe for each function of three inputs whose degree is at most 2."""
    sums = [0]
    for table in _LEAF_TABLES:
        sums += [value ^ table for value in sums]
    recipes = sorted(
        product(range(16), repeat=3),
        key=lambda recipe: (recipe[0] > 0, sum((mask & 7).bit_count() for mask in recipe), recipe),
    )
    return {sums[a] & sums[b] ^ sums[c]: (a, b, c) for a, b, c in reversed(recipes)}


def _cuts(module: Module, secret: Sequence[int]) -> list[list[frozenset[int]]]:
    """For each node, sets of at most three secret nodes that decide it; the node itself is last."""
    cuts: list[list[frozenset[int]]] = [[frozenset()]]
    for number, node in enumerate(module.nodes[1:], 1):
        found: list[frozenset[int]] = []
        if node.kind in INSTRUCTIONS:
            found, *others = (cuts[wire >> 1] for wire in node.operands)
            for other in others:
                found = [cut for cut in {a | b for a in found for b in other} if len(cut) <= 3]
            found = sorted(found, key=lambda cut: (len(cut), sorted(cut)))[:_CUTS_PER_NODE]
        cuts.append([*found, frozenset([number])] if secret[number] else [])
    return cuts


def _table(module: Module, wire: Wire, known: dict[int, int]) -> int:
    stack = [wire >> 1]
    while stack:
        node = module.nodes[stack[-1]]
        if missing := [w >> 1 for w in node.operands if w >> 1 not in known]:
            stack.append(missing[0])
            continue
        a, b, *c = (known[w >> 1] ^ 0xFF * (w & 1) for w in node.operands)
        known[stack.pop()] = ~a & b | a & c[0] if c else a & b if node.kind is Kind.AND else a ^ b
    return known[wire >> 1]


def _choose_cuts(module: Module, secret: Sequence[int]) -> dict[int, _Rewrite]:
    """Choose the nodes to rewrite, from the outputs back, counting ANDs that nothing else needs."""
    nodes = module.nodes
    uses = Counter(wire >> 1 for node in nodes for wire in node.operands)
    uses.update(wire >> 1 for wire in module.outputs)

    def release(root: int, leaves: frozenset[int]) -> tuple[int, Counter[int]]:
        ands, dropped, stack = 0, Counter[int](), [root]
        while stack:
            node = nodes[stack.pop()]
            ands += node.kind is not Kind.XOR
            for number in (wire >> 1 for wire in node.operands if wire > TRUE):
                dropped[number] += 1
                if dropped[number] == uses[number] and number not in leaves:
                    stack.append(number)
        return ands, dropped

    chosen = {}
    for number, cuts in reversed(list(enumerate(_cuts(module, secret)))):
        best, freed = 0, Counter[int]()
        for cut in cuts[:-1] if uses[number] else ():
            ands, dropped = release(number, cut)
            if ands <= best:
                continue
            leaves = tuple(sorted(cut))
            known = {0: 0} | dict(zip(leaves, _LEAF_TABLES, strict=False))
            recipe = _recipes().get(_table(module, 2 * number, known))
            if recipe and ands - bool(recipe[0]) > best:
                best, freed, chosen[number] = ands - bool(recipe[0]), dropped, (leaves, recipe)
        if best:
            uses.subtract(freed)
            uses.update(chosen[number][0])
    return chosen


def _rebuild(
    module: Module, rewrites: Mapping[int, _Rewrite], callees: Mapping[Module, Module]
) -> Module:
    gates = Gates()
    inputs = [gates.input() for _ in range(module.inputs)]
    wires = [FALSE, *inputs]
    used = {w >> 1 for node in module.nodes for w in node.operands}
    used.update(w >> 1 for w in module.outputs)
    for number, node in enumerate(module.nodes):
        operands = [wires[w >> 1] ^ w & 1 for w in node.operands]
        if number in rewrites:
            leaves, recipe = rewrites[number]
            terms = [*(wires[leaf] for leaf in leaves), *[FALSE] * (3 - len(leaves)), TRUE]
            a, b, c = (
                reduce(gates.xor, (w for i, w in enumerate(terms) if mask >> i & 1), FALSE)
                for mask in recipe
            )
            wires.append(gates.xor(gates.and_(a, b), c))
        elif node.callee is FULL_ADDER and number + 2 not in used:
            wires += FALSE, reduce(gates.xor, operands), FALSE
        elif node.callee:
            wires += FALSE, *gates.call(callees.get(node.callee, node.callee), operands)
        elif operands:
            wires.append(gates.gate(node.kind, operands))
    return gates.module(module.name, inputs, [wires[w >> 1] ^ w & 1 for w in module.outputs])
