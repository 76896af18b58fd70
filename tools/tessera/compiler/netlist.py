"""A Verilog module as Yosys's cells and the nets between them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tessera.compiler.yosys import Parsed
from tessera.support.errors import TesseraError

# A net has a number. The constants are "0", "1", "x" and "z".
Net = int | str


@dataclass(frozen=True)
class Cell:
    """An operator, a register, or an instance of the module `kind`."""

    kind: str
    parameters: Mapping[str, str]
    inputs: Mapping[str, list[Net]]
    outputs: Mapping[str, list[Net]]
    place: str

    def flag(self, name: str) -> bool:
        return "1" in self.parameters.get(name, "")


@dataclass(frozen=True)
class Signal:
    """A declared wire, register or port."""

    name: str
    nets: list[Net]
    attributes: Mapping[str, str]
    place: str
    direction: str = ""


@dataclass
class Netlist:
    """`copies` holds plain assignments as (target, source); `size` is above every net's number."""

    name: str
    place: str
    ports: list[Signal] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    copies: list[tuple[Net, Net]] = field(default_factory=list)
    size: int = 0

    def nets(self, direction: str) -> list[Net]:
        return [net for port in self.ports if port.direction == direction for net in port.nets]

    def describe(self, net: Net) -> tuple[str, str]:
        """The name and place of a net's declaration, or else of one that it is assigned to."""
        nets = [net]
        for candidate in nets:
            for signal in self.signals:
                if candidate in signal.nets:
                    return f"`{signal.name}`", signal.place
            nets += [to for to, source in self.copies if source == candidate and to not in nets]
        return "a wire", self.place

    def flatten(self, chosen: Callable[[Cell], bool], library: Mapping[str, "Netlist"]) -> None:
        """Replace the chosen instances with their contents."""
        cells, self.cells = self.cells, []
        for cell in cells:
            if chosen(cell):
                self._inline(cell, library[cell.kind])
            else:
                self.cells.append(cell)

    def _inline(self, instance: Cell, inner: "Netlist") -> None:
        base, self.size = self.size, self.size + inner.size

        def move(nets: Iterable[Net]) -> list[Net]:
            return [net + base if isinstance(net, int) else net for net in nets]

        for cell in inner.cells:
            inputs = {name: move(nets) for name, nets in cell.inputs.items()}
            outputs = {name: move(nets) for name, nets in cell.outputs.items()}
            self.cells.append(replace(cell, inputs=inputs, outputs=outputs))
        self.signals += [replace(signal, nets=move(signal.nets)) for signal in inner.signals]
        self.copies += [(to, source) for to, source in map(move, inner.copies)]
        for port in inner.ports:
            nets = move(port.nets)
            self.copies += zip(nets, instance.inputs.get(port.name, []), strict=False)
            self.copies += zip(instance.outputs.get(port.name, []), nets, strict=False)


def load(parsed: Parsed, name: str) -> Netlist:
    """Convert a module, with its cells in the order of the source."""
    module = parsed.modules[name]

    def place(item: Any, default: str) -> str:
        return parsed.place(item["attributes"].get("src", ""), default)

    netlist = Netlist(source_name(parsed, name), place(module, ""))
    signals = {}
    for label, wire in module["netnames"].items():
        netlist.size = max([netlist.size, *(n + 1 for n in wire["bits"] if isinstance(n, int))])
        if not wire["hide_name"] or "init" in wire["attributes"] or label in module["ports"]:
            where = place(wire, netlist.place)
            signals[label] = Signal(label, wire["bits"], wire["attributes"], where)
    netlist.signals = list(signals.values())
    for label, port in module["ports"].items():
        if port["direction"] == "inout":
            raise TesseraError(f"{signals[label].place}: `{label}` is inout; use input or output")
        netlist.ports.append(replace(signals[label], direction=port["direction"]))
    cells = {}
    for label, cell in module["cells"].items():
        kind, pins = cell["type"], cell["connections"]
        if kind == "$_BUF_":
            netlist.copies.append((pins["Y"][0], pins["A"][0]))
            continue
        where = place(cell, netlist.place)
        if kind not in parsed.modules and not kind.startswith("$"):
            raise TesseraError(f"{where}: there is no module `{kind}`")
        sides: dict[str, dict[str, list[Net]]] = {"input": {}, "output": {}, "inout": {}}
        for pin, nets in pins.items():
            if kind in parsed.modules and pin not in parsed.modules[kind]["ports"]:
                raise TesseraError(f"{where}: `{source_name(parsed, kind)}` has no port `{pin}`")
            sides[cell["port_directions"][pin]][pin] = nets
        cells[label] = Cell(kind, cell["parameters"], sides["input"], sides["output"], where)
    netlist.cells = [cell for _, cell in sorted(cells.items(), key=lambda pair: _rank(*pair))]
    return netlist


def source_name(parsed: Parsed, name: str) -> str:
    """The name in the source of a module that Yosys may have derived for its parameters."""
    return str(parsed.modules[name]["attributes"].get("hdlname", name)).strip("\\ ")


def _rank(label: str, cell: Cell) -> tuple[int, ...]:
    """Yosys numbers operators as it meets them. Instances follow, by line and loop index."""
    if label.startswith("$") and (serial := re.search(r"\$(\d+)\D*\d*$", label)):
        return 0, int(serial[1])
    return 1, int(cell.place.rpartition(":")[2]), *map(int, re.findall(r"\d+", label))
