"""Turns netlists into gates, in the order of the source, and refuses what is not synchronous."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tessera.compiler import operators
from tessera.compiler.circuit import FALSE, TRUE, FlipFlop, Module, Wire
from tessera.compiler.gates import Gates, cone
from tessera.compiler.lookups import Finder
from tessera.compiler.netlist import Cell, Net, Netlist, Signal, load
from tessera.compiler.yosys import Parsed
from tessera.support.errors import TesseraError

_FLIP_FLOPS = ("$dff", "$adff", "$aldff", "$dffsr")
_LATCHES = ("$dlatch", "$adlatch", "$dlatchsr")
_BITWISE = ("$pos", "$not", "$and", "$or", "$xor", "$xnor")
_TABLE_BITS = 64  # the shortest constant on a port that may be an S-box
_TRISTATE = "tristate logic (z) cannot be compiled"


class Library:
    """The modules of a file, each converted once."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.netlists: dict[str, Netlist] = {}
        self._modules: dict[str, Module] = {}
        self._open: set[str] = set()

    def netlist(self, name: str) -> Netlist:
        """A module, with the contents of the submodules that are clocked or are given a table."""
        if name not in self.netlists:
            self.parsed.refuse_mistakes(name)
            netlist = load(self.parsed, name)
            if name in self._open:
                raise TesseraError(f"{netlist.place}: `{netlist.name}` contains itself")
            self._open.add(name)
            kinds = dict.fromkeys(c.kind for c in netlist.cells if c.kind in self.parsed.modules)
            clocked = {kind for kind in kinds if _clocked(self.netlist(kind))}
            netlist.flatten(
                lambda cell: cell.kind in clocked or (cell.kind in kinds and _takes_table(cell)),
                self.netlists,
            )
            self.netlists[name] = netlist
        return self.netlists[name]

    def module(self, name: str) -> Module:
        """The logic of a combinational module."""
        if name not in self._modules:
            netlist = self.netlist(name)
            logic = Logic(self, netlist)
            inputs = [logic.gates.input() for _ in netlist.nets("input")]
            logic.build(inputs)
            outputs = logic.read(netlist.nets("output"))
            logic.check(outputs)
            self._modules[name] = logic.module(netlist.name, inputs, outputs)
        return self._modules[name]


def _clocked(netlist: Netlist) -> bool:
    return any(cell.kind in _FLIP_FLOPS for cell in netlist.cells)


def _takes_table(instance: Cell) -> bool:
    pins = instance.inputs.values()
    return any(len(nets) >= _TABLE_BITS and set(nets) <= {"0", "1"} for nets in pins)


@dataclass(eq=False)
class _Step:
    """A cell, one bit of a bitwise cell, or (with no cell) an assignment."""

    cell: Cell | None
    sources: Sequence[Net]
    targets: Sequence[Net]


class Logic:
    """The gates of one netlist.

    An undriven wire or a latch is an error only if an output needs it: Yosys leaves many unused
    ones. Until then it is an input, with its net and cell in `_flaws`.
    """

    def __init__(self, library: Library, netlist: Netlist) -> None:
        self.library, self.netlist = library, netlist
        self.gates = Gates()
        self._finder = Finder()
        self._wires: dict[Net, Wire] = {"0": FALSE, "1": TRUE, "x": FALSE}
        self._flaws: dict[Wire, tuple[Net, Cell | None]] = {}

    def build(self, inputs: Sequence[Wire]) -> None:
        """Make the gates, given the wires of the input ports."""
        self._wires.update(zip(self.netlist.nets("input"), inputs, strict=True))
        while isinstance(order := self._order(), str):
            self.netlist.flatten(lambda cell: cell.kind == order, self.library.netlists)
        for step in order:
            targets = list(zip(step.targets, self._build(step), strict=True))
            self._wires.update(targets)
            instance = step.cell and step.cell.kind in self.library.netlists
            if not instance and "z" not in step.sources:
                sources = [(net, self._wires[net]) for net in step.sources]
                self._finder.note(step.cell, sources, targets)

    def module(self, name: str, inputs: Sequence[Wire], outputs: Sequence[Wire]) -> Module:
        """The gates that the outputs need, and the tables among them."""
        return self.gates.module(name, inputs, outputs, self._finder.lookups())

    def read(self, nets: Sequence[Net], cell: Cell | None = None) -> list[Wire]:
        for net in nets:
            if net not in self._wires:
                self._wires[net] = self._flaw(net, None)
        if "z" in nets:
            return [self._flaw(net, cell) if net == "z" else self._wires[net] for net in nets]
        return [self._wires[net] for net in nets]

    def check(
        self, outputs: Sequence[Wire], next_of: Mapping[Wire, Wire] | None = None
    ) -> set[int]:
        """Return the nodes that the outputs need, if no flaw is among them."""
        live = cone(self.gates.nodes, outputs, next_of)
        for wire, (net, cell) in self._flaws.items():
            if wire >> 1 in live:
                name, place = self.netlist.describe(net)
                if not cell:
                    reason = f"{name} has no driver"
                elif cell.kind in _LATCHES:
                    reason = f"{name} is a latch; assign it on every path"
                elif net == "z" or cell.kind == "$tribuf":
                    reason = _TRISTATE
                else:
                    reason = f"the operator {cell.kind} cannot be compiled"
                raise TesseraError(f"{cell.place if cell else place}: {reason}")
        return live

    def flip_flops(self, clock: Wire | None, reset: Wire | None) -> list[FlipFlop]:
        """Collect the registers, which must all follow the rising edge of `clock`."""
        ones = {
            net
            for signal in self.netlist.signals
            for net, bit in zip(signal.nets, signal.attributes.get("init", "")[::-1], strict=False)
            if bit == "1"
        }
        found: list[FlipFlop] = []
        for cell in self.netlist.cells:
            if cell.kind not in _FLIP_FLOPS:
                continue
            nets, edge = cell.outputs["Q"], self.read(cell.inputs["CLK"])[0]
            initial = [net in ones for net in nets]
            # A register whose clock is constant, such as a memory's unwritten word, never changes.
            if edge <= TRUE:
                found += map(FlipFlop, self.read(nets), self.read(nets), initial)
                continue
            if edge ^ (not cell.flag("CLK_POLARITY")) != clock:
                falling = edge & ~1 == clock
                reason = "a falling edge" if falling else "a clock other than the input `clk`"
                raise TesseraError(f"{cell.place}: {reason}; registers need `posedge clk`")
            data = self.read(cell.inputs["D"], cell)
            if cell.kind != "$dff":
                cause = self.read(cell.inputs.get("ARST", ["0"]))[0]
                if reset is None or cause ^ (not cell.flag("ARST_POLARITY")) != reset:
                    raise TesseraError(
                        f"{cell.place}: an asynchronous reset must load a constant while `rst` is 1"
                    )
                initial = [bit == "1" for bit in cell.parameters["ARST_VALUE"][::-1]]
                pairs = zip(data, initial, strict=True)
                data = [self.gates.mux(reset, wire, int(bit)) for wire, bit in pairs]
            found += map(FlipFlop, self.read(nets), data, initial)
        return found

    def _flaw(self, net: Net, cell: Cell | None) -> Wire:
        wire = self.gates.input()
        self._flaws[wire] = net, cell
        return wire

    def _steps(self, cell: Cell) -> list[_Step]:
        pins = cell.inputs
        targets = [net for nets in cell.outputs.values() for net in nets]
        if cell.kind in _BITWISE:
            signed = all(cell.flag(f"{pin}_SIGNED") for pin in pins)
            words = [[*n, *(n[-1:] if signed else ["0"]) * len(targets)] for n in pins.values()]
            return [_Step(cell, [word[i] for word in words], [y]) for i, y in enumerate(targets)]
        if cell.kind in ("$mux", "$pmux"):
            return [
                _Step(cell, [*pins["S"], pins["A"][i], *pins["B"][i :: len(targets)]], [y])
                for i, y in enumerate(targets)
            ]
        if cell.kind in _FLIP_FLOPS + _LATCHES:
            return [_Step(cell, [], targets)]
        if inner := self.library.netlists.get(cell.kind):
            sides: dict[str, list[Net]] = {"input": [], "output": []}
            for port in inner.ports:
                nets = pins.get(port.name) or cell.outputs.get(port.name)
                sides[port.direction] += nets or self._open_nets(port.name, len(port.nets), cell)
            return [_Step(cell, sides["input"], sides["output"])]
        return [_Step(cell, [net for nets in pins.values() for net in nets], targets)]

    def _open_nets(self, name: str, count: int, instance: Cell) -> list[Net]:
        """Make nets for a port that an instance leaves unconnected."""
        netlist = self.netlist
        nets: list[Net] = list(range(netlist.size, netlist.size + count))
        netlist.size += count
        netlist.signals.append(Signal(name, nets, {}, instance.place))
        return nets

    def _order(self) -> list[_Step] | str:
        """Sort the steps so that each follows its sources, or name a submodule on a loop."""
        steps = [step for cell in self.netlist.cells for step in self._steps(cell)]
        steps += [_Step(None, [source], [target]) for target, source in self.netlist.copies]
        drivers: dict[Net, _Step] = {}
        for step in steps:
            for net in step.targets:
                if net in drivers or net in self._wires:
                    name, place = self.netlist.describe(net)
                    raise TesseraError(f"{place}: {name} has more than one driver")
                drivers[net] = step
        order: dict[_Step, None] = {}
        for root in steps:
            path = {} if root in order else {root: iter(root.sources)}
            stack = list(path)
            while stack:
                for net in path[stack[-1]]:
                    driver = drivers.get(net)
                    if driver in path:
                        return self._loop(stack[stack.index(driver) :])
                    if driver and driver not in order:
                        path[driver] = iter(driver.sources)
                        stack.append(driver)
                        break
                else:
                    del path[stack[-1]]
                    order[stack.pop()] = None
        return list(order)

    def _loop(self, steps: Sequence[_Step]) -> str:
        """A loop through a submodule may be none inside it, so that is opened first."""
        cells = [step.cell for step in steps if step.cell]
        for cell in cells:
            if cell.kind in self.library.netlists:
                return cell.kind
        name, place = self.netlist.describe(steps[0].targets[0])
        raise TesseraError(
            f"{cells[0].place if cells else place}: a combinational loop runs through {name}"
        )

    def _build(self, step: _Step) -> list[Wire]:
        cell, gates = step.cell, self.gates
        if not cell:
            if step.sources[0] == "z":
                place = self.netlist.describe(step.targets[0])[1]
                raise TesseraError(f"{place}: {_TRISTATE}")
            return self.read(step.sources)
        kind, wires = cell.kind, self.read(step.sources, cell)
        if kind in ("$pos", "$not"):
            return [wires[0] ^ (kind == "$not")]
        if kind in ("$xor", "$xnor"):
            return [gates.xor(*wires) ^ (kind == "$xnor")]
        if kind in ("$and", "$or"):
            return [gates.and_(*wires) if kind == "$and" else gates.or_(*wires)]
        if kind in ("$mux", "$pmux"):
            count = len(wires) // 2
            value = None if step.sources[count] == "x" else wires[count]
            for select, choice in zip(wires[:count], wires[count + 1 :], strict=True):
                value = choice if value is None else gates.mux(select, value, choice)
            return [value or FALSE]
        if kind in _FLIP_FLOPS:
            return [gates.input() for _ in step.targets]
        if kind in self.library.netlists:
            return gates.call(self.library.module(kind), wires)
        a, b = (self.read(cell.inputs.get(pin, []), cell) for pin in "AB")
        signs = cell.flag("A_SIGNED"), cell.flag("B_SIGNED")
        word = operators.operate(gates, kind, a, b, signs, len(step.targets))
        return word or [self._flaw(net, cell) for net in step.targets]
