"""Chooses the cheapest circuit that is known, or can be found, for a small truth table."""

from collections.abc import Sequence
from functools import lru_cache, reduce

from tessera.compiler import algebra, inversion, search
from tessera.compiler.circuit import FALSE, TRUE, Module, Wire
from tessera.compiler.cost import price
from tessera.compiler.gates import Gates
from tessera.support.errors import TesseraError

_NAME = "table"


def fewest_ands(count: int, tables: Sequence[int]) -> int:
    """No circuit with fewer ANDs will be found."""
    if count == inversion.BITS and inversion.resembles(tables):
        return inversion.ANDS
    return algebra.fewest_ands(count, tables)


@lru_cache(maxsize=1024)
def smallest(count: int, tables: tuple[int, ...]) -> Module:
    """Return the same module for the same tables, after checking it on every input."""
    found = list(inversion.circuits(_NAME, tables)) if count == inversion.BITS else []
    if not found:
        forms = [algebra.normal_form(table, count) for table in tables]
        found = [_split(count, forms, low) for low in range(count // 2, count + 1)]
    if count <= search.MOST_INPUTS:
        found += search.circuits(_NAME, count, tables)
    best = min(found, key=price)
    if algebra.truth_tables(best) != tables:
        raise TesseraError("a bug in the compiler: the circuit for a table differs from the table")
    return best


def _sum(gates: Gates, wires: Sequence[Wire], chosen: int) -> Wire:
    """XOR the chosen wires. Every sum uses the same tree, so that sums share their parts."""
    if not chosen or len(wires) == 1:
        return wires[0] if chosen else FALSE
    half = len(wires) // 2
    low = _sum(gates, wires[:half], chosen & (1 << half) - 1)
    return gates.xor(low, _sum(gates, wires[half:], chosen >> half))


def _products(gates: Gates, inputs: Sequence[Wire]) -> list[Wire]:
    products = [TRUE]
    for wire in inputs:
        products += [gates.and_(product, wire) for product in products]
    return products


def _split(count: int, forms: Sequence[int], low: int) -> Module:
    """Multiply each product of the high inputs by a sum of products of the `low` first ones."""
    gates = Gates()
    inputs = [gates.input() for _ in range(count)]
    lows, highs = _products(gates, inputs[:low]), _products(gates, inputs[low:])
    outputs = []
    for form in forms:
        terms = [
            gates.and_(high, _sum(gates, lows, form >> i * len(lows) & (1 << len(lows)) - 1))
            for i, high in enumerate(highs)
        ]
        outputs.append(reduce(gates.xor, terms))
    return gates.module(_NAME, inputs, outputs)
