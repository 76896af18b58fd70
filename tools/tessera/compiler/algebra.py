"""Finds circuits with few ANDs for small truth tables. Bit x of a table is its value at x."""

import random
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import xor

from tessera.compiler.circuit import FALSE, TRUE, Module, Wire
from tessera.compiler.gates import Gates

_SEARCH_INPUTS = 5
_SEARCH_ROUNDS = 80
_FACTORS_PER_ROUND = 128


def variables(count: int) -> list[int]:
    """The truth tables of the inputs."""
    return [sum((x >> i & 1) << x for x in range(1 << count)) for i in range(count)]


def normal_form(table: int, count: int) -> int:
    """The algebraic normal form: bit m is the coefficient of the product of the inputs in m."""
    for i, variable in enumerate(variables(count)):
        table ^= table << (1 << i) & variable
    return table


def candidates(name: str, count: int, tables: Sequence[int], ands: int) -> Iterator[Module]:
    """Yield circuits for the tables, unless `ands` is provably the fewest ANDs they can have."""
    signals = [(1 << (1 << count)) - 1, *variables(count)]
    fewest = len(_Span([*signals, *tables]).rows) - len(signals)
    if ands > fewest:
        forms = [normal_form(table, count) for table in tables]
        yield from (_split(name, count, forms, low) for low in range(count // 2, count + 1))
        if count <= _SEARCH_INPUTS:
            yield from _search(name, signals, tables, ands)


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


def _split(name: str, count: int, forms: Sequence[int], low: int) -> Module:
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
    return gates.module(name, inputs, outputs)


class _Span:
    """The sums of some tables, in echelon form. A tag tells which tables a row is the sum of."""

    def __init__(self, tables: Sequence[int] = ()) -> None:
        self.rows: dict[int, tuple[int, int]] = {}
        for i, table in enumerate(tables):
            self.add(table, 1 << i)

    def reduce(self, table: int, tag: int = 0) -> tuple[int, int]:
        while row := self.rows.get(table.bit_length()):
            table, tag = table ^ row[0], tag ^ row[1]
        return table, tag

    def add(self, table: int, tag: int) -> tuple[int, int]:
        table, tag = self.reduce(table, tag)
        if table:
            self.rows[table.bit_length()] = table, tag
        return table, tag


def _pick(tables: Sequence[int], chosen: int) -> int:
    return reduce(xor, (table for i, table in enumerate(tables) if chosen >> i & 1), 0)


def _useful_product(
    signals: Sequence[int], tables: Sequence[int], rng: random.Random
) -> tuple[int, int] | None:
    """Find two sums of signals whose product is new, and is a sum of signals and outputs.

    With one factor chosen the product is linear in the other, which elimination then finds.
    """
    known, wanted = _Span(signals), _Span([*signals, *tables])
    sums = range(2, 1 << len(signals), 2)
    for first in sorted(rng.sample(sums, min(len(sums), _FACTORS_PER_ROUND)), key=int.bit_count):
        factor, span = _pick(signals, first), _Span()
        span.rows = {pivot: (row[0], 0) for pivot, row in wanted.rows.items()}
        for i, signal in enumerate(signals):
            rest, second = span.add(factor & signal, 1 << i)
            if not rest and known.reduce(factor & _pick(signals, second))[0]:
                return first, second
    return None


def _search(name: str, start: Sequence[int], tables: Sequence[int], ands: int) -> Iterator[Module]:
    """Add useful products, or a random one when there is none, and start again many times."""
    rng = random.Random(0)
    signals: list[int] = []
    for _ in range(_SEARCH_ROUNDS):
        if not signals:
            gates, signals = Gates(), list(start)
            wires = [TRUE, *(gates.input() for _ in start[1:])]
        useful = _useful_product(signals, tables, rng)
        first, second = useful or (rng.getrandbits(len(signals)), rng.getrandbits(len(signals)))
        product = _pick(signals, first) & _pick(signals, second)
        if _Span(signals).reduce(product)[0]:
            signals.append(product)
            wires.append(gates.and_(_sum(gates, wires, first), _sum(gates, wires, second)))
        span = _Span(signals)
        reduced = [span.reduce(table) for table in tables]
        if not any(rest for rest, _ in reduced):
            outputs = [_sum(gates, wires, chosen) for _, chosen in reduced]
            yield gates.module(name, wires[1 : len(start)], outputs)
            ands, signals = len(signals) - len(start), []
        elif len(_Span([*signals, *tables]).rows) - len(start) > ands:
            signals = []
