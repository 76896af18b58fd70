"""Rewrites logic to have fewer ANDs.

Only logic on secrets alone is touched: whatever a public signal selects stays a selection.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import product

from tessera.compiler import algebra
from tessera.compiler.circuit import FALSE, TRUE, Circuit, Kind, Module, Wire
from tessera.compiler.gates import Gates, spread
from tessera.compiler.operators import FULL_ADDER
from tessera.compiler.simulate import evaluate
from tessera.support.errors import TesseraError

MAX_TABLE_INPUTS = 8
_CUTS_PER_NODE = 12
_CHECK_LANES = 1024
_LEAF_TABLES = (0xAA, 0xCC, 0xF0, 0xFF)
_INSTRUCTIONS = {Kind.XOR: 1, Kind.AND: 8, Kind.MUX: 10}  # at two shares

# Up to three nodes, and a recipe: masks of them (and of the constant 1) for a, b, c in a & b ^ c.
_Recipe = tuple[int, ...]
_Rewrite = tuple[tuple[int, ...], _Recipe]


def minimise(circuits: Sequence[Circuit]) -> list[Circuit]:
    """Improve every module once, so that its instances still share it."""
    modules: dict[Module, None] = {}
    for circuit in circuits:
        _collect(circuit.logic, modules)
    public_inputs = {circuit.logic: _public_inputs(circuit) for circuit in circuits}
    secret = {}
    for module in reversed(modules):
        marks = [i not in public_inputs[module] for i in range(module.inputs)]
        secret[module] = spread(module, marks)
        for node in module.nodes:
            if node.callee:
                public = (i for i, w in enumerate(node.operands) if not secret[module][w >> 1])
                public_inputs.setdefault(node.callee, set()).update(public)
    better: dict[Module, Module] = {}
    for module in modules:
        new = _rebuild(module, _choose_cuts(module, secret[module]), better)
        if 0 < module.inputs <= MAX_TABLE_INPUTS and not public_inputs[module]:
            new = _resynthesise(new)
        check_equal(module, new)
        better[module] = module if module is FULL_ADDER else new
    return [_rewire(circuit, better[circuit.logic]) for circuit in circuits]


def count_gates(module: Module) -> Counter[Kind]:
    """Count the gates of a module, with those of its instances."""
    counts = Counter(node.kind for node in module.nodes if node.kind in _INSTRUCTIONS)
    for callee, calls in Counter(node.callee for node in module.nodes if node.callee).items():
        counts.update({kind: calls * count for kind, count in count_gates(callee).items()})
    return counts


def count_ands(module: Module) -> int:
    """Count ANDs, with one for each multiplexer."""
    counts = count_gates(module)
    return counts[Kind.AND] + counts[Kind.MUX]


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


def _public_inputs(circuit: Circuit) -> set[int]:
    """The positions of the inputs, flip-flops included, that no secret ever reaches."""
    count = circuit.logic.inputs
    support = spread(circuit.logic, [1 << node for node in range(1, count + 1)])
    ports = (port for port in circuit.ports if port.secret and not port.output)
    secret, before = sum(1 << (wire >> 1) for port in ports for wire in port.wires), 0
    while secret != before:
        before = secret
        for flop in circuit.flip_flops:
            if support[flop.next >> 1] & secret:
                secret |= 1 << (flop.value >> 1)
    return {i for i in range(count) if not secret >> i + 1 & 1}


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

    def time(candidate: Module) -> int:
        return sum(_INSTRUCTIONS[kind] * count for kind, count in count_gates(candidate).items())

    count, ands = module.inputs, count_ands(module)
    tables = evaluate(module, algebra.variables(count), (1 << (1 << count)) - 1)
    found = algebra.candidates(module.name, count, tables, ands)
    fewer = [new for new in found if count_ands(new) < ands and time(new) < time(module)]
    return min(fewer, key=lambda new: time(new) + 4 * count_ands(new), default=module)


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
        if node.kind in _INSTRUCTIONS:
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
            wires += FALSE, *gates.call(callees[node.callee], operands)
        elif operands:
            wires.append(gates.gate(node.kind, operands))
    return gates.module(module.name, inputs, [wires[w >> 1] ^ w & 1 for w in module.outputs])
