"""Truth tables, and linear algebra on them. Bit x of a table is its value at x."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import xor

from tessera.compiler.circuit import Module
from tessera.compiler.simulate import evaluate


def variables(count: int) -> list[int]:
    """The truth tables of the inputs."""
    return list(affine(count)[1:])


@cache
def affine(count: int) -> tuple[int, ...]:
    """The truth tables of the constant 1 and of the inputs."""
    points = range(1 << count)
    return (1 << len(points)) - 1, *(sum((x >> i & 1) << x for x in points) for i in range(count))


def truth_tables(module: Module) -> tuple[int, ...]:
    """The truth tables of a small module's outputs."""
    ones, *inputs = affine(module.inputs)
    return tuple(evaluate(module, inputs, ones))


def normal_form(table: int, count: int) -> int:
    """The algebraic normal form: bit m is the coefficient of the product of the inputs in m."""
    for i, variable in enumerate(variables(count)):
        table ^= table << (1 << i) & variable
    return table


def fewest_ands(count: int, tables: Sequence[int]) -> int:
    """A lower bound: each AND adds at most one dimension to the sums of the inputs."""
    return len(Span([*affine(count), *tables]).rows) - count - 1


def pick(tables: Sequence[int], chosen: int) -> int:
    """Sum the tables that a mask chooses."""
    return reduce(xor, (table for i, table in enumerate(tables) if chosen >> i & 1), 0)


class Span:
    """The sums of some tables, in echelon form. A tag tells which tables a row is the sum of."""

    def __init__(self, tables: Sequence[int] = ()) -> None:
        self.rows: dict[int, tuple[int, int]] = {}
        for i, table in enumerate(tables):
            self.add(table, 1 << i)

    def reduce(self, table: int, tag: int = 0) -> tuple[int, int]:
        """Return 0 and the table's tag if it is in the span, and otherwise a remainder."""
        while row := self.rows.get(table.bit_length()):
            table, tag = table ^ row[0], tag ^ row[1]
        return table, tag

    def add(self, table: int, tag: int) -> bool:
        """Add a table, and say whether it is new."""
        table, tag = self.reduce(table, tag)
        if table:
            self.rows[table.bit_length()] = table, tag
        return table != 0
