"""Compiles circuits, checks the code against them, and writes the assembly and its C header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tessera.compiler import check
from tessera.compiler.circuit import Circuit, Port
from tessera.compiler.driver import Function
from tessera.compiler.protection import Protection
from tessera.support.errors import TesseraError

MARK = "Written by `tessera compile`"
_MACROS = "LANES|SHARES|COPIES|TIME_COPIES|COMPLEMENTARY|SLICED_H"


@dataclass(frozen=True)
class Program:
    """The functions of one Verilog file. `name` is that of its two files, and of its macros."""

    name: str
    protection: Protection
    functions: dict[str, Function]
    harts: int = 1

    @property
    def assembly(self) -> str:
        """The text of the .S file."""
        p = self.protection
        layout = f"{p.shares}, {p.copies}, {int(p.complementary)}, {int(p.base_isa)}"
        patterns = f"{p.leading:#x}, {p.first_shares:#x}"
        lines = [
            f"/* {MARK} for {p.name}. Edit the circuit instead. */",
            *(['#include "compose.h"'] if self.harts > 1 else []),
            '.include "function.inc"',
            '.include "sliced_runtime.inc"',
            f"sliced_layout {layout}",
            f"sliced_runtime {p.shares}, {p.copies}, {p.time_copies}, {patterns}",
        ]
        for function in self.functions.values():
            lines += _function_text(function)
        return "\n".join([*lines, ""])

    @property
    def header(self) -> str:
        """The text of the .h file."""
        p, prefix = self.protection, _prefix(self.name)
        numbers = {"LANES": p.lanes * self.harts, "SHARES": p.shares, "COPIES": p.copies}
        numbers |= {"TIME_COPIES": p.time_copies, "COMPLEMENTARY": int(p.complementary)}
        lines = [
            f"// {MARK} for {p.name}. Edit the circuit instead.",
            "//",
            f"// Word {self.harts}b + h of an argument is hart h's slice word of bit b."
            if self.harts > 1
            else "// Word b of an argument is the slice word of its bit b, as the T-DMA writes it.",
            "// Inputs are masked independently. A function returns 0, or -1 after a detected",
            "// fault, and its outputs are then all zero.",
        ]
        if p.time_copies > 1:
            lines.append("// Lane i + LANES holds the same item as lane i, under other masks.")
        lines += [
            f"#ifndef {prefix}_SLICED_H\n#define {prefix}_SLICED_H\n\n#include <stdint.h>\n",
            *(f"#define {prefix}_{name} {value}" for name, value in numbers.items()),
        ]
        for function in self.functions.values():
            ports = (_parameter(p, self.harts * function.words[p.name]) for p in function.ports)
            if function.overlapping:
                lines.append("\n// An output may be an input that is no array.")
            else:
                lines.append("\n// An output overlaps no input.")
            lines.append(f"int {function.name}({', '.join(ports)});")
        return "\n".join([*lines, "", "#endif", ""])


def compile_circuits(
    circuits: Sequence[Circuit], protection: Protection, name: str, harts: int = 1
) -> Program:
    """Compile each circuit into a function, and check that it computes the same."""
    functions = {}
    taken = {"main", *(f"{circuit.name}_round_end" for circuit in circuits)}
    if protection.fused:
        taken.add("copies_differed")
    for circuit in circuits:
        if circuit.name in taken or re.fullmatch(f"{_prefix(name)}_({_MACROS})", circuit.name):
            raise TesseraError(
                f"{circuit.ports[0].place}: `{circuit.name}` is taken in the program; rename it"
            )
        functions[circuit.name] = Function(circuit, protection, harts)
        check.check(functions[circuit.name], circuit)
    return Program(name, protection, functions, harts)


def _prefix(name: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", name.upper(), flags=re.ASCII)


def _parameter(port: Port, words: int) -> str:
    """A name in capitals may be a macro, so it gets an underscore."""
    name = f"{port.name}_" if port.name.isupper() else port.name
    return f"uint32_t {name}[{words}]" if port.output else f"const uint32_t {name}[{words}]"


def _function_text(function: Function) -> Iterator[str]:
    name = function.name
    parts = [(name, f"function {name}\n.global {name}_round_end", function.lines)]
    for routine in function.routines.values():
        label = routine.name
        parts.append((label, f".type {label}, @function\n{label}:", routine.lines))
    for label, start, lines in parts:
        yield f"\n{start}"
        yield from (text for line in lines for text in line.text())
        yield f"end_function {label}"
    if function.table:
        yield from ("", f'.section .rodata.{name}, "a"', ".balign 4", f"{name}.table:")
    for at in range(0, len(function.table), 8):
        yield "        .word   " + ", ".join(map(hex, function.table[at : at + 8]))
