"""The reference run of a circuit, cycle by cycle. Each integer holds one bit for each lane."""

from collections.abc import Mapping, Sequence

from tessera.compiler.circuit import Circuit, Kind, Module, Port, Wire
from tessera.support.errors import TesseraError

MAX_CYCLES = 10_000


def wire_values(module: Module, inputs: Sequence[int], ones: int) -> list[int]:
    """Return the value of every wire. `ones` has a 1 in every lane."""
    values = [0, ones]
    pending = list(reversed(inputs))
    for node in module.nodes[1:]:
        kind, operands = node.kind, node.operands
        if kind is Kind.XOR:
            value = values[operands[0]] ^ values[operands[1]]
        elif kind is Kind.AND:
            value = values[operands[0]] & values[operands[1]]
        elif kind is Kind.MUX:
            select, low, high = operands
            value = values[select ^ 1] & values[low] | values[select] & values[high]
        elif node.callee:
            value = 0
            pending = evaluate(node.callee, [values[wire] for wire in operands], ones)[::-1]
        else:
            value = pending.pop()
        values += value, value ^ ones
    return values


def evaluate(module: Module, inputs: Sequence[int], ones: int) -> list[int]:
    """Return the outputs of combinational logic."""
    values = wire_values(module, inputs, ones)
    return [values[wire] for wire in module.outputs]


def simulate(
    circuit: Circuit, inputs: Mapping[str, Sequence[int]], lanes: int
) -> dict[str, list[int]]:
    """Run until `done`. A port is a list of its bits; a per-round one has row after row.

    A row past the end of a per-round input reads as 0, and so does an output row never written.
    """
    ones = (1 << lanes) - 1
    state = {flop.value: ones * flop.initial for flop in circuit.flip_flops}
    outputs: dict[str, list[int]] = {port.name: [] for port in circuit.ports if port.output}
    sources = [port for port in circuit.ports if not port.output]
    for cycle in range(MAX_CYCLES):
        if circuit.reset is not None:
            state[circuit.reset] = 0 if cycle else ones
        # Row indices depend on no input, so a run without the inputs gives them.
        values = _settle(circuit, state, ones) if any(port.index for port in sources) else []
        for port in sources:
            bits = inputs[port.name][_row(port, cycle, values)]
            state.update(zip(port.wires, [*bits, *[0] * len(port.wires)], strict=False))
        values = _settle(circuit, state, ones)
        for port in circuit.ports:
            if port.output:
                row, written = _row(port, cycle, values), outputs[port.name]
                written += [0] * (row.stop - len(written))
                written[row] = [values[wire] for wire in port.wires]
        if values[circuit.done]:
            return outputs
        state = {flop.value: values[flop.next] for flop in circuit.flip_flops}
    raise TesseraError(f"{circuit.done_place}: `done` is still 0 after {MAX_CYCLES:,} cycles")


def _settle(circuit: Circuit, state: Mapping[Wire, int], ones: int) -> list[int]:
    inputs = [state.get(2 * node, 0) & ones for node in range(1, circuit.logic.inputs + 1)]
    return wire_values(circuit.logic, inputs, ones)


def _row(port: Port, cycle: int, values: Sequence[int]) -> slice:
    row = cycle if port.per_round else 0
    if port.index is not None:
        row = sum((values[wire] & 1) << bit for bit, wire in enumerate(port.index))
    return slice(row * len(port.wires), (row + 1) * len(port.wires))
