"""Reads the top modules of a Verilog file as circuits, and checks their ports."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tessera.compiler.circuit import TRUE, Circuit, FlipFlop, Port, Wire
from tessera.compiler.elaborate import Library, Logic
from tessera.compiler.gates import cone
from tessera.compiler.minimise import minimise
from tessera.compiler.netlist import Netlist, Signal, source_name
from tessera.compiler.yosys import Parsed, parse
from tessera.support.errors import TesseraError

MAX_ARGUMENTS = 8
_CONTROL = {"clk": "input", "rst": "input", "done": "output"}
_MARKS = {"secret", "public", "per_round"}
_C_WORDS = re.compile(
    "alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double|else"
    "|enum|extern|false|float|for|goto|if|inline|int|long|nullptr|register|restrict|return|short"
    "|signed|sizeof|static|static_assert|struct|switch|thread_local|true|typedef|typeof|union"
    r"|unsigned|void|volatile|while|u?int\d+_t|_[A-Z_]\w*"
)


def read(path: Path, work: Path, fixed: Mapping[str, int] | None = None) -> list[Circuit]:
    """Return a circuit for each top module. `fixed` ties public inputs to constants."""
    library = Library(parse(path, work))
    tops = [library.netlist(name) for name in _tops(library.parsed)]
    if not tops:
        raise TesseraError(f"{path}:1: the file has no top module")
    for name in fixed or {}:
        if not any(port.name == name for top in tops for port in top.ports):
            raise TesseraError(f"{tops[0].place}: cannot set `{name}`: there is no such port")
    return minimise([_circuit(library, top, fixed or {}) for top in tops])


def _tops(parsed: Parsed) -> list[str]:
    """The modules never instantiated, less the unmarked ones that an included file offers."""
    kinds = {
        cell["type"] for module in parsed.modules.values() for cell in module["cells"].values()
    }
    used = {source_name(parsed, kind) for kind in kinds if kind in parsed.modules}
    tops = []
    for name, module in parsed.modules.items():
        file, _, line = parsed.place(module["attributes"].get("src", "")).rpartition(":")
        marked = any(_MARKS & set(module["netnames"][p]["attributes"]) for p in module["ports"])
        if source_name(parsed, name) not in used and (marked or file == str(parsed.paths[0])):
            tops.append((file, int(line), name))
    return [name for *_, name in sorted(tops)]


def _index_name(port: Signal) -> str | None:
    """Yosys writes a bare attribute as binary digits, and a string as itself."""
    value = port.attributes.get("per_round", "1")
    return None if re.fullmatch("[01]+", value) else value.strip()


def _arguments(top: Netlist, fixed: Mapping[str, int]) -> list[Signal]:
    """Check the declarations, and return the ports that the C function takes."""
    outputs = {port.name for port in top.ports if port.direction == "output"}
    indices = {_index_name(port) for port in top.ports} & outputs
    arguments = []
    for port in top.ports:
        name, marks = port.name, _MARKS & set(port.attributes)
        reason = None
        if name in fixed:
            if marks != {"public"} or name in outputs or name in _CONTROL:
                reason = f"cannot set `{name}`: it is not a public input"
            elif not 0 <= fixed[name] < 1 << len(port.nets):
                reason = f"cannot set `{name}`: {fixed[name]} does not fit {len(port.nets)} bits"
        elif name in _CONTROL or name in indices:
            if name in _CONTROL and (port.direction, len(port.nets)) != (_CONTROL[name], 1):
                reason = f"`{name}` must be an {_CONTROL[name]} of one bit"
            elif marks - {"public"}:
                reason = f"`{name}` controls the run, so it cannot be secret"
        elif not marks:
            reason = f"mark the port `{name}` (* secret *), (* public *) or (* per_round *)"
        elif "public" in marks and len(marks) > 1:
            reason = f"`{name}` cannot be both public and {min(marks - {'public'})}"
        elif _index_name(port) not in {None, *outputs}:
            reason = f"the row index `{_index_name(port)}` of `{name}` is not an output"
        else:
            arguments.append(port)
        if reason:
            raise TesseraError(f"{port.place}: {reason}")
    for name, place in [(top.name, top.place), *((port.name, port.place) for port in arguments)]:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.A) or _C_WORDS.fullmatch(name):
            raise TesseraError(f"{place}: `{name}` cannot be a name in C; rename it")
    if len(arguments) > MAX_ARGUMENTS:
        raise TesseraError(
            f"{arguments[MAX_ARGUMENTS].place}: `{top.name}` has {len(arguments)} arguments, "
            f"and at most {MAX_ARGUMENTS} fit; join some ports"
        )
    if not any(port.direction == "output" for port in arguments):
        raise TesseraError(f"{top.place}: `{top.name}` has no output")
    return arguments


def _circuit(library: Library, top: Netlist, fixed: Mapping[str, int]) -> Circuit:
    arguments = _arguments(top, fixed)
    places = {port.name: port.place for port in top.ports}
    logic = Logic(library, top)
    inputs = {
        port.name: [
            fixed[port.name] >> bit & 1 if port.name in fixed else logic.gates.input()
            for bit in range(len(port.nets))
        ]
        for port in top.ports
        if port.direction == "input"
    }
    logic.build([wire for wires in inputs.values() for wire in wires])
    outputs = {port.name: logic.read(port.nets) for port in top.ports if port.name not in inputs}
    clock, reset = (inputs[name][0] if name in inputs else None for name in ("clk", "rst"))
    flops = logic.flip_flops(clock, reset)
    if flops and "done" not in outputs:
        raise TesseraError(f"{top.place}: `{top.name}` has registers, so it needs an output `done`")
    roots = [wire for wires in outputs.values() for wire in wires]
    live = logic.check(roots, {flop.value: flop.next for flop in flops})
    if clock and clock >> 1 in live:
        raise TesseraError(f"{places['clk']}: `clk` is used as data")
    flops = [flop for flop in flops if flop.value >> 1 in live]

    inputs = {name: wires for name, wires in inputs.items() if name not in ("clk", *fixed)}
    module = logic.module(
        top.name,
        [*(wire for wires in inputs.values() for wire in wires), *(flop.value for flop in flops)],
        [*roots, *(flop.next for flop in flops)],
    )
    sources, results = iter(range(2, 2 * module.inputs + 2, 2)), iter(module.outputs)
    wires = {name: tuple(next(sources) for _ in old) for name, old in inputs.items()}
    wires |= {name: tuple(next(results) for _ in old) for name, old in outputs.items()}
    flops = [FlipFlop(next(sources), next(results), flop.initial) for flop in flops]
    ports = tuple(
        Port(
            port.name,
            wires[port.name],
            output=port.name in outputs,
            secret="public" not in port.attributes,
            per_round="per_round" in port.attributes,
            index=wires.get(_index_name(port) or ""),
            place=port.place,
        )
        for port in arguments
    )
    reset = wires["rst"][0] if "rst" in wires else None
    done, done_place = wires.get("done", (TRUE,))[0], places.get("done", top.place)
    circuit = Circuit(top.name, module, ports, tuple(flops), reset, done, done_place)
    for name in outputs:
        if not any(port.name == name and port.secret for port in ports):
            _check_flow(circuit, name, places[name], wires[name])
    return circuit


def _check_flow(circuit: Circuit, name: str, place: str, wires: Iterable[Wire]) -> None:
    """Refuse a public output that a secret reaches, and control that any input reaches."""
    live = cone(circuit.logic.nodes, wires, {flop.value: flop.next for flop in circuit.flip_flops})
    inputs = [p for p in circuit.ports if not p.output and any(w >> 1 in live for w in p.wires)]
    if secret := next((port.name for port in inputs if port.secret), None):
        raise TesseraError(
            f"{place}: `{name}` is public, but depends on the secret port `{secret}`"
        )
    if inputs and not any(port.name == name for port in circuit.ports):
        raise TesseraError(
            f"{place}: `{name}` must be known when compiling, but depends on the port "
            f"`{inputs[0].name}`; fix that with --set {inputs[0].name}=VALUE"
        )
