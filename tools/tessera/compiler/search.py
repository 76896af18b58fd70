"""Searches for circuits with few ANDs, for tables of up to five inputs.

A product is useful if it is new, and is a sum of the signals so far and the outputs. With one
factor chosen the product is linear in the other, which elimination finds, for all first factors at
once. Where no product is useful a random one is added, and the search starts again many times.
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from tessera.compiler.algebra import Span, affine, fewest_ands, pick
from tessera.compiler.circuit import Module
from tessera.compiler.gates import Gates
from tessera.compiler.sums import Sums

MOST_INPUTS = 5
_ROUNDS = {5: 2000, 4: 600}
_ROUNDS_FOR_FEWER = 50
_CIRCUITS_AT_THE_BOUND = 24
_TERMS_OF_A_FACTOR = 11

# Two masks over the signals: the constant 1, the inputs, and the products before it
_Product = tuple[int, int]


def circuits(name: str, count: int, tables: Sequence[int]) -> Iterator[Module]:
    """Yield circuits, none with more ANDs than the one before. The search is always the same."""
    rng, start = random.Random(0), affine(count)
    bound, most, at_bound = fewest_ands(count, tables), 1 << count, 0
    signals = list(start)
    products: list[_Product] = []
    for _ in range(_ROUNDS.get(count, _ROUNDS_FOR_FEWER)):
        missing = len(Span([*signals, *tables]).rows) - len(signals)
        if not missing:
            yield _circuit(name, signals, products, tables)
            most = len(products)
            at_bound += most == bound
            if at_bound == _CIRCUITS_AT_THE_BOUND:
                return
        product = _useful(count, signals, tables, rng) if missing else None
        if not product and missing and len(products) + missing < most:
            product = _random(signals, rng)
        if product:
            products.append(product)
            signals.append(pick(signals, product[0]) & pick(signals, product[1]))
        else:
            signals, products = list(start), []


def _random(signals: Sequence[int], rng: random.Random) -> _Product:
    known = Span(signals)
    while True:
        # Half of the time the factors are short, as those of designed S-boxes are.
        draws = rng.choice((1, 2))
        a, b = (
            min((rng.getrandbits(len(signals)) & ~1 for _ in range(draws)), key=int.bit_count)
            for _ in range(2)
        )
        if known.reduce(pick(signals, a) & pick(signals, b))[0]:
            return a, b


def _useful(
    count: int, signals: Sequence[int], tables: Sequence[int], rng: random.Random
) -> _Product | None:
    # Coordinates in a basis of the signals, then what the outputs add, and then the rest
    span, size = Span(signals), len(signals)
    for table in tables:
        span.add(table, 1 << len(span.rows))
    wanted = len(span.rows)
    for point in range(1 << count):
        span.add(1 << point, 1 << len(span.rows))

    # rows[j, f] is signal j times factor f. Its coordinates among the signals do not matter, so
    # those bits hold the second factor.
    terms = sorted(rng.sample(range(1, size), min(size - 1, _TERMS_OF_A_FACTOR)))
    low = (1 << size) - 1
    rows = np.array([[1 << j] for j in range(size)], np.uint32)
    factors = np.zeros(1, np.uint32)
    for term in terms:
        column = [[span.reduce(signals[term] & signal)[1] & ~low] for signal in signals]
        rows = np.hstack([rows, rows ^ np.array(column, np.uint32)])
        factors = np.hstack([factors, factors | 1 << term])
    for j in range(1, size):
        np.minimum(rows[j:], rows[j:] ^ rows[j - 1], out=rows[j:])
    places = np.argwhere((rows > low) & (rows <= (1 << wanted) - 1)).tolist()
    found = [
        (int(factors[f]), int(rows[j, f]) & low) for j, f in rng.sample(places, min(len(places), 8))
    ]
    return min(found, key=lambda pair: pair[0].bit_count() + pair[1].bit_count(), default=None)


def _circuit(
    name: str, signals: Sequence[int], products: Sequence[_Product], tables: Sequence[int]
) -> Module:
    gates = Gates()
    inputs = [gates.input() for _ in range(len(signals) - len(products) - 1)]
    sums = Sums(gates, inputs)
    for factors in products:
        sums.add_term(gates.and_(*sums.build(factors)))
    span = Span(signals)
    return gates.module(name, inputs, sums.build([span.reduce(table)[1] for table in tables]))
