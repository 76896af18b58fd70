"""Replaces the tables in a circuit with instances of small modules, one for each distinct table."""

from collections.abc import Mapping, Sequence

from tessera.compiler import algebra, synthesise
from tessera.compiler.circuit import FALSE, Kind, Lookup, Module, Wire
from tessera.compiler.cost import count_ands, price
from tessera.compiler.gates import Gates, cone


def shrink(module: Module, marks: Sequence[int]) -> Module:
    """Replace each table whose index has one mark on all its bits, if that is cheaper.

    A node's mark is 0 for control, and otherwise tells secret from public data.
    """
    tables_of: dict[int, list[Lookup]] = {}
    for lookup in module.lookups:
        kinds = {marks[wire >> 1] for wire in lookup.address}
        if len(kinds) == 1 and 0 not in kinds:
            last = max(lookup.address) >> 1
            for wire in (wire for wire in lookup.outputs if wire >> 1 > last):
                tables_of.setdefault(wire >> 1, []).insert(0, lookup)
    if not tables_of:
        return module

    # From the outputs back, so that a table is met before its parts, which nothing then needs
    needed = {wire >> 1 for wire in module.outputs}
    small: dict[Lookup, Module | None] = {}
    chosen: dict[int, tuple[Lookup, Module]] = {}
    for number, node in reversed(list(enumerate(module.nodes))):
        if number not in needed:
            continue
        if node.kind is Kind.RESULT:
            needed.add(_call_of(module, number))
            continue
        operands = node.operands
        for lookup in tables_of.get(number, ()):
            if lookup not in small:
                small[lookup] = _smaller(module, lookup)
            if found := small[lookup]:
                chosen[number], operands = (lookup, found), lookup.address
                break
        needed.update(wire >> 1 for wire in operands)
    return _substitute(module, chosen) if chosen else module


def _call_of(module: Module, result: int) -> int:
    return next(number for number in range(result, 0, -1) if module.nodes[number].callee)


def _smaller(module: Module, lookup: Lookup) -> Module | None:
    written = _cut_out(module, lookup)
    if written is None:
        return None
    small = synthesise.smallest(written.inputs, algebra.truth_tables(written))
    cheaper = count_ands(small) <= count_ands(written) and price(small) < price(written)
    return small if cheaper else None


def _cut_out(module: Module, lookup: Lookup) -> Module | None:
    """The gates between a table's index and its outputs, unless other inputs reach them too."""
    gates = Gates()
    inputs = [gates.input() for _ in lookup.address]
    wires = {0: FALSE} | {
        w >> 1: new ^ w & 1 for w, new in zip(lookup.address, inputs, strict=True)
    }
    for number in sorted(cone(module.nodes, lookup.outputs, stop=wires)):
        if module.nodes[number].kind is Kind.INPUT:
            return None
        _copy(module, number, gates, wires)
    return gates.module("table", inputs, _moved(lookup.outputs, wires))


def _substitute(module: Module, chosen: Mapping[int, tuple[Lookup, Module]]) -> Module:
    gates = Gates()
    inputs = [gates.input() for _ in range(module.inputs)]
    wires = dict(enumerate([FALSE, *inputs]))
    # A submodule that is little else than one table is its routine, and needs no second call.
    alone = len(set(chosen.values())) == 1 and module.inputs == len(chosen[min(chosen)][0].address)
    for number in range(len(wires), len(module.nodes)):
        if number in chosen:
            lookup, table = chosen[number]
            index = _moved(lookup.address, wires)
            results = _inline(table, gates, index) if alone else gates.call(table, index)
            place = next(i for i, wire in enumerate(lookup.outputs) if wire >> 1 == number)
            wires[number] = results[place] ^ lookup.outputs[place] & 1
        else:
            _copy(module, number, gates, wires)
    return gates.module(module.name, inputs, _moved(module.outputs, wires))


def _inline(module: Module, gates: Gates, inputs: Sequence[Wire]) -> list[Wire]:
    wires = dict(enumerate([FALSE, *inputs]))
    for number in range(len(module.nodes)):
        _copy(module, number, gates, wires)
    return _moved(module.outputs, wires)


def _copy(module: Module, number: int, gates: Gates, wires: dict[int, Wire]) -> None:
    node = module.nodes[number]
    if node.callee:
        # An operand that is missing goes to results that are not needed.
        operands = [wires.get(wire >> 1, FALSE) ^ wire & 1 for wire in node.operands]
        for result, wire in enumerate(gates.call(node.callee, operands), number + 1):
            wires.setdefault(result, wire)
    elif node.operands:
        wires[number] = gates.gate(node.kind, _moved(node.operands, wires))


def _moved(old: Sequence[Wire], wires: Mapping[int, Wire]) -> list[Wire]:
    return [wires[wire >> 1] ^ wire & 1 for wire in old]
