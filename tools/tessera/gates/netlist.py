"""A flat netlist from Yosys, as the tables that sim/gates reads. It knows no core."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# The kinds of gate in sim/gates/chip.h
_AND, _XOR, _MUX, _RANDOM, _READ = range(5)
# Each cell as one of them, with the inversions of its output and of its inputs A and B
CELLS = {
    "AND": (_AND, 0, 0, 0),
    "NAND": (_AND, 1, 0, 0),
    "ANDNOT": (_AND, 0, 0, 1),
    "OR": (_AND, 1, 1, 1),
    "NOR": (_AND, 0, 1, 1),
    "ORNOT": (_AND, 1, 1, 0),
    "XOR": (_XOR, 0, 0, 0),
    "XNOR": (_XOR, 1, 0, 0),
    "MUX": (_MUX, 0, 0, 0),
}
_NOT = _XOR, 1, 0, 0
_WORD = 32

# What is tested of a net: nothing, its value, its value and its toggle, or both if a gate reads it
UNPROBED, VALUE, BOTH, IF_USED = range(4)


@dataclass(frozen=True)
class Netlist:
    """Nets 0 and 1 are the constants, and `memories` are ranges of one array of words.

    Among the `signals`, `cells[read0]` is what a memory's port reads, which it does in every cycle,
    even while it writes. `cells[changed]` are the bits that a write flips, and `cells[stored]` is
    the word after it.
    """

    tables: Mapping[str, Array]
    probes: Array
    signals: Mapping[str, Array]
    memories: Mapping[str, range]

    @property
    def flip_flops(self) -> Array:
        """The nets that flip-flops drive."""
        return self.tables["flops"][:, 0]

    @cached_property
    def preferred(self) -> list[str]:
        """The signals, with the best name for a wire first: a register's, then one of no port."""

        def preference(name: str) -> tuple[bool, bool, int, str]:
            signal = name.rpartition(".")[2].partition("[")[0]
            return not signal.endswith("_q"), signal.endswith(("_i", "_o")), name.count("."), name

        return sorted(self.signals, key=preference)

    @cached_property
    def _names(self) -> dict[int, tuple[str, int]]:
        return {
            net: (name, bit)
            for name in reversed(self.preferred)
            for bit, net in enumerate(self.signals[name].tolist())
        }

    @cached_property
    def _readers(self) -> dict[int, list[tuple[int, int]]]:
        readers = defaultdict(list)
        for kind, out, *operands in self.tables["gates"].tolist():
            for operand in operands if kind < _RANDOM else ():
                readers[operand >> 1].append((out >> 1, 0))
        for q, d in self.tables["flops"].tolist():
            readers[d].append((q, 1))
        return readers

    def generators(self) -> tuple[list[int], list[int]]:
        """Return the nets on which random bits reach their first flip-flops, and those."""
        gates = self.tables["gates"]
        nets = (gates[gates[:, 0] == _RANDOM, 1] >> 1).tolist()
        flip_flops: list[int] = []
        for net in nets:
            for out, delay in self._readers[net]:
                (flip_flops if delay else nets).append(out)
        return nets, flip_flops

    def nearest(self, net: int) -> tuple[str, int, int | None]:
        """Return the signal and the bit of a net. One without a name gets the nearest that it
        drives, and the cycles until it arrives there."""
        if net in self._names:
            return *self._names[net], None
        queue, seen = deque([(net, 0)]), {net}
        while queue:
            net, delay = queue.popleft()
            if net in self._names:
                return *self._names[net], delay
            queue += [(out, delay + d) for out, d in self._readers[net] if out not in seen]
            seen.update(out for out, _ in self._readers[net])
        return "a memory's port", 0, 0


def convert(module: Mapping[str, Any], random: str | None, random_enable: str) -> Netlist:
    """Read a module of Yosys's JSON. Its wires named `random` are cut points."""
    reader = _Reader(module)
    for name, nets in reader.signals.items():
        if random and (found := re.fullmatch(rf"((?:.*\.)?u_\w+\.|).*\b{random}", name)):
            (enable,) = reader.signals[found[1] + random_enable]
            for net in nets:
                reader.add_gate((_RANDOM, 2 * net, 2 * enable, 0, 0), [net], [enable])
    for name, cell in module["cells"].items():
        reader.add_cell(name, cell)
    return reader.finish()


class _Reader:
    def __init__(self, module: Mapping[str, Any]) -> None:
        self._numbers: dict[int | str, int] = {"0": 0, "1": 1}
        self._gates: list[tuple[int, ...]] = []
        self._needs: list[Sequence[int]] = []
        self._driver: dict[int, int] = {}
        self._clocks: set[int] = set()
        self._flops: list[tuple[int, int]] = []
        self._ports: dict[str, list[list[int]]] = {"reads": [], "writes": []}
        self._memories: dict[str, range] = {}
        self._probes: dict[int, int] = {}
        self.signals = {
            name: self._nets(wire["bits"])
            for name, wire in module["netnames"].items()
            if not wire["hide_name"]
        }
        for port in module["ports"].values():
            self._probes |= dict.fromkeys(self._nets(port["bits"]), BOTH)

    def _nets(self, bits: Iterable[int | str]) -> list[int]:
        return [self._numbers.setdefault(bit, len(self._numbers)) for bit in bits]

    def add_gate(
        self, gate: tuple[int, ...], outs: Sequence[int], needs: Sequence[int], probe: int = BOTH
    ) -> None:
        self._driver |= dict.fromkeys(outs, len(self._gates))
        self._probes |= dict.fromkeys(outs, probe)
        self._gates.append(gate)
        self._needs.append(needs)

    def _add_logic(self, cell: tuple[int, ...], out: int, *inputs: int, probe: int = BOTH) -> int:
        kind, *inverted = cell
        nets = (out, *inputs, 0, 0)[:4]
        literals = (2 * net + flip for net, flip in zip(nets, (*inverted, 0), strict=True))
        self.add_gate((kind, *literals), [out], inputs, probe)
        return out

    def add_cell(self, name: str, cell: Mapping[str, Any]) -> None:
        pins = {pin: self._nets(bits) for pin, bits in cell["connections"].items()}
        kind = cell["type"].strip("$_")
        if kind in (*CELLS, "NOT"):
            inputs = (pins[pin][0] for pin in "ABS" if pin in pins)
            self._add_logic(CELLS.get(kind, _NOT), pins["Y"][0], *inputs)
        elif kind in ("DFF_P", "FF"):  # the second is what a latch keeps while it is closed
            self._clocks.update(pins.get("C", ()))
            self._flops.append((pins["Q"][0], pins["D"][0]))
            self._probes[pins["Q"][0]] = BOTH
        elif kind == "mem_v2":
            self._add_memory(name, cell["parameters"], pins)
        elif kind != "anyseq":
            raise TesseraError(f"the gate engine has no model of {name}, which is a {cell['type']}")

    def _add_memory(
        self, name: str, parameters: Mapping[str, str], pins: Mapping[str, list[int]]
    ) -> None:
        size, width, bits = (int(parameters[key], 2) for key in ("SIZE", "WIDTH", "ABITS"))
        if (
            width > _WORD
            or "1" in parameters["RD_CLK_ENABLE"]
            or int(parameters["WR_PORTS"], 2) > 1
        ):
            raise TesseraError(f"the gate engine has no model of the ports of {name}")
        first = sum(map(len, self._memories.values()))
        self._memories[name] = range(first, first + size)

        def add_port(kind: str, *buses: Sequence[int]) -> None:
            padded = (net for bus in buses for net in (*bus, *[0] * (_WORD - len(bus))))
            self._ports[kind].append([first, size, bits, *padded])

        def add_read(address: Sequence[int], data: Sequence[int], probe: int) -> None:
            self.add_gate((_READ, 0, len(self._ports["reads"]), 0, 0), data, address, probe)
            add_port("reads", address, data, [])

        for port in range(len(pins["RD_DATA"]) // width):
            data = self.signals[f"{name}[read{port}]"] = pins["RD_DATA"][port * width :][:width]
            add_read(pins["RD_ADDR"][port * bits :][:bits], data, BOTH)
        add_port("writes", pins["WR_ADDR"], pins["WR_DATA"], pins["WR_EN"])

        # The cells have no nets, so these gates, which are no part of the chip, watch each write.
        def watch(kind: str, *inputs: int, probe: int = UNPROBED) -> int:
            return self._add_logic(CELLS[kind], self._new_net(), *inputs, probe=probe)

        writing, old = 0, [self._new_net() for _ in range(width)]
        for enable in set(pins["WR_EN"]):
            writing = watch("OR", writing, enable)
        add_read([watch("AND", net, writing) for net in pins["WR_ADDR"]], old, UNPROBED)
        changed, stored = self.signals[f"{name}[changed]"], self.signals[f"{name}[stored]"] = [], []
        for before, new, enable in zip(old, pins["WR_DATA"], pins["WR_EN"], strict=True):
            changed.append(watch("AND", enable, watch("XOR", before, new), probe=VALUE))
            stored.append(watch("AND", writing, watch("MUX", before, new, enable), probe=VALUE))

    def _new_net(self) -> int:
        return self._nets([f"watch {len(self._numbers)}"])[0]

    def _depth_first(self) -> list[int]:
        """Put each gate soon after its inputs, so that a value is used while it is in cache."""
        finished: dict[int, None] = {}
        started: set[int] = set()
        last = [self._driver[d] for _, d in self._flops if d in self._driver]
        stack = [*range(len(self._gates)), *last]
        while stack:
            gate = stack[-1]
            drivers = (self._driver.get(net) for net in self._needs[gate])
            waiting = [each for each in drivers if each is not None and each not in finished]
            if not waiting:
                finished[stack.pop()] = None
            elif gate in started:
                raise TesseraError("the netlist has a combinational loop")
            else:
                started.add(gate)
                stack += waiting
        return list(finished)

    def finish(self) -> Netlist:
        if len(self._clocks) > 1:
            raise TesseraError(
                "the gate engine has one clock, and this design gates it or has more"
            )
        gates = [self._gates[gate] for gate in self._depth_first()]
        tables = {"gates": gates, "flops": self._flops, **self._ports}
        probes = np.zeros(len(self._numbers), np.uint8)
        probes[list(self._probes)] = list(self._probes.values())
        probes[:2] = UNPROBED
        return Netlist(
            {name: np.array(rows, np.uint32) for name, rows in tables.items()},
            probes,
            {name: np.array(nets, np.uint32) for name, nets in self.signals.items()},
            self._memories,
        )
