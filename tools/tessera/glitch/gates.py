"""A flat netlist of gates and flip-flops, and how far back a glitch on each net reaches."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tessera.support.errors import TesseraError
from tessera.toolchain.liberty import Cell

LOW, HIGH = 0, 1  # Yosys numbers the other nets from 2.


@dataclass(frozen=True)
class Gate:
    """A function in Python's bitwise operators, and the nets on its pins."""

    function: Callable[..., Any]
    inputs: tuple[int, ...]

    def output(self, values: Mapping[int, Any]) -> Any:
        """Apply the function to the values of the nets."""
        return self.function(*[values[net] for net in self.inputs])


@dataclass(frozen=True)
class Circuit:
    """Gates by their output nets, the D net of each Q net, and the bits of ports and names."""

    gates: Mapping[int, Gate]
    flip_flops: Mapping[int, int]
    inputs: Mapping[str, list[int]]
    names: Mapping[str, list[int]]

    @cached_property
    def sources(self) -> list[int]:
        """The inputs and the outputs of the flip-flops: where a glitch ends."""
        return [*(net for port in self.inputs.values() for net in port), *self.flip_flops]

    @cached_property
    def order(self) -> list[int]:
        """The outputs of the gates, each after those that it reads."""
        sorter = TopologicalSorter({net: gate.inputs for net, gate in self.gates.items()})
        try:
            return [net for net in sorter.static_order() if net in self.gates]
        except CycleError as error:
            raise TesseraError("the netlist has a combinational loop") from error

    @cached_property
    def nets(self) -> list[int]:
        """All but the constants."""
        return [*self.sources, *self.order]

    @cached_property
    def cones(self) -> dict[int, frozenset[int]]:
        """The flip-flops and inputs behind each net that no gate reads.

        The cone of any other net is part of one of these, so a probe there learns no more.
        """
        cones: dict[int, frozenset[int]] = {LOW: frozenset(), HIGH: frozenset()}
        cones |= {net: frozenset([net]) for net in self.sources}
        for net in self.order:
            cones[net] = frozenset().union(*(cones[each] for each in self.gates[net].inputs))
        read = {each for gate in self.gates.values() for each in gate.inputs}
        return {net: cone for net, cone in cones.items() if cone and net not in read}

    def behind(self, nets: Iterable[int]) -> list[int]:
        """Return the part of `order` that some nets depend on."""
        needed = set(nets)
        for net in reversed(self.order):
            if net in needed:
                needed.update(self.gates[net].inputs)
        return [net for net in self.order if net in needed]

    def name(self, net: int) -> str:
        """Name a net, or else the flip-flop that it feeds."""
        fed = [(q, "the input of ") for q, d in self.flip_flops.items() if d == net]
        for each, prefix in (net, ""), *fed:
            for name in sorted(self.names, key=len):
                if each in self.names[name]:
                    return f"{prefix}{name}[{self.names[name].index(each)}]"
        return f"net {net}"

    def without_registers(self, pattern: str) -> "Circuit":
        """Turn into wires the flip-flops whose outputs' names match a regular expression."""
        named = {
            net for name, nets in self.names.items() if re.search(pattern, name) for net in nets
        }
        wires = {q: gate("A", {"A": d}) for q, d in self.flip_flops.items() if q in named}
        if not wires:
            raise TesseraError(f"the netlist has no register that is named like {pattern}")
        kept = {q: d for q, d in self.flip_flops.items() if q not in wires}
        return replace(self, gates={**self.gates, **wires}, flip_flops=kept)


def gate(function: str, pins: Mapping[str, int]) -> Gate:
    """Make a gate from a function as Liberty writes it."""
    names, compiled = _compile(function)
    return Gate(compiled, tuple(pins[name] for name in names))


@cache
def _compile(function: str) -> tuple[list[str], Callable[..., Any]]:
    names = sorted(set(re.findall(r"[A-Z]\w*", function)))
    return names, eval(f"lambda {', '.join(names)}: {function.replace('!', '~')}")


def from_yosys(module: Mapping[str, Any], cells: Mapping[str, Cell]) -> Circuit:
    """Read a flat module of `write_json`. A flip-flop's enable becomes a gate in front of it."""

    def nets(bits: list[int | str]) -> list[int]:
        return [LOW if bit == "x" else int(bit) for bit in bits]

    gates, flip_flops = {}, {}
    for instance in module["cells"].values():
        if instance["type"] not in cells:
            raise TesseraError(f"the netlist has a cell of unknown function: {instance['type']}")
        cell = cells[instance["type"]]
        pins = {pin: nets(bits)[0] for pin, bits in instance["connections"].items()}
        if cell.next_state:
            q = pins["Q"]
            flip_flops[q] = -q if "DE" in pins else pins["D"]
            if "DE" in pins:
                gates[-q] = gate(cell.next_state, pins | {"IQ": q})
        else:
            gates |= {pins[pin]: gate(function, pins) for pin, function in cell.outputs.items()}
    ports, names = module["ports"].items(), module["netnames"].items()
    return Circuit(
        gates,
        flip_flops,
        {name: nets(port["bits"]) for name, port in ports if port["direction"] == "input"},
        {name: nets(wire["bits"]) for name, wire in names if not wire["hide_name"]},
    )
