"""A circuit as the compiler sees it: AND, XOR and multiplexer gates, submodules and flip-flops."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

# A wire is twice the number of the node that drives it, plus one if it is inverted.
Wire = int
FALSE, TRUE = 0, 1


class Kind(IntEnum):
    """What a node does with its operands."""

    ZERO = auto()  # node 0
    INPUT = auto()  # nodes 1 to `Module.inputs`
    AND = auto()
    XOR = auto()
    MUX = auto()  # select, value if 0, value if 1
    CALL = auto()  # the callee's inputs; a RESULT for each of its outputs follows at once
    RESULT = auto()


class Node(NamedTuple):
    """One gate. Its operands come from earlier nodes."""

    kind: Kind
    operands: tuple[Wire, ...] = ()
    callee: "Module | None" = None


class Lookup(NamedTuple):
    """Wires that were written as a table of constants, and the index that alone decides them."""

    address: tuple[Wire, ...]
    outputs: tuple[Wire, ...]


@dataclass(eq=False)
class Module:
    """Combinational logic. All instances of a Verilog module share one of these."""

    name: str
    inputs: int
    nodes: list[Node] = field(repr=False)
    outputs: list[Wire] = field(repr=False)
    lookups: list[Lookup] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Port:
    """An argument of the compiled function, with its wires from the lowest bit.

    A per-round port is an array. Its row is the value of `index`, or else the number of the cycle;
    a per-round output is written in every cycle. `place` is "file:line".
    """

    name: str
    wires: tuple[Wire, ...]
    output: bool
    secret: bool
    per_round: bool
    index: tuple[Wire, ...] | None
    place: str


@dataclass(frozen=True)
class FlipFlop:
    """`value` is an input of the logic. Enables and resets are part of `next`."""

    value: Wire
    next: Wire
    initial: bool


@dataclass(frozen=True)
class Circuit:
    """A top module. It runs until `done`, and its outputs are those of that cycle.

    `reset` is an input that is high in the first cycle alone. `logic.outputs` is unused.
    """

    name: str
    logic: Module
    ports: tuple[Port, ...]
    flip_flops: tuple[FlipFlop, ...]
    reset: Wire | None
    done: Wire
    done_place: str
