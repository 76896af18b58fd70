"""Measures compiled code with the assembler, and refuses a function that the RAM cannot hold."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tessera.compiler.driver import Function
from tessera.compiler.graph import Graph, Op
from tessera.compiler.program import Program
from tessera.elf import RAM_BYTES
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables

# linker/ram.ld keeps this much for the stack, however little a program uses.
_LEAST_STACK = 4096
_HELPERS = ("merge", "compare", "check", "wipe")
_FLAGS = ("-march=rv32im_zicsr_zifencei_zbkb", "-mabi=ilp32", "-c")


@dataclass(frozen=True)
class Sizes:
    """Bytes of code and constants: in the whole file, and that a call of each function links."""

    total: int
    functions: dict[str, int]


def measure(program: Program) -> Sizes:
    """Return the sizes, if each function fits the RAM with its stack and its arguments."""
    symbols = _assemble(program)
    helpers = sum(symbols.get(f"sliced.{name}", 0) for name in _HELPERS)
    own = {}
    for name, function in program.functions.items():
        routines = {graph: symbols[each.name] for graph, each in function.routines.items()}
        own[name] = symbols[name] + sum(routines.values()) + 4 * len(function.table)
        code = own[name] + helpers
        arguments = function.word_bytes * sum(function.words.values())
        data = max(function.stack_bytes, _LEAST_STACK) + arguments
        if code + data > RAM_BYTES:
            raise TesseraError(
                f"{function.ports[0].place}: `{name}` does not fit the {RAM_BYTES // 1024} KiB of "
                f"RAM: it needs {code:,} bytes of code, and {data:,} for its stack and arguments. "
                + _cause(function, routines, own[name], data)
            )
    return Sizes(sum(own.values()) + helpers, {name: n + helpers for name, n in own.items()})


def _assemble(program: Program) -> dict[str, int]:
    """The size of each symbol."""
    folders = [f"-I{ROOT / name}" for name in ("bsp", "drivers", "gadgets")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "code.S").write_text(program.assembly)
        executables.output(executables.GCC, *_FLAGS, *folders, "code.S", cwd=folder)
        with (folder / "code.o").open("rb") as stream:
            table = ELFFile(stream).get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            return {symbol.name: symbol["st_size"] for symbol in table.iter_symbols()}


def _cause(function: Function, routines: dict[Graph, int], code: int, data: int) -> str:
    """Name the largest part, and what shrinks it."""
    kinds = {cycle.graph for cycle in function.cycles}
    largest = max(routines, key=lambda graph: routines[graph])
    calls = code - sum(routines.values())
    others = sum(routines[kind] for kind in kinds if kind is not largest)
    ands = sum(vertex.op is Op.AND for vertex in largest.vertices)
    xors = sum(vertex.op in (Op.XOR, Op.FLIP) for vertex in largest.vertices)
    causes = {
        data: "Its ports and registers are too large; pass fewer rows or bits in one call",
        calls: f"Its {len(function.cycles):,} clock cycles take {calls:,} bytes of calls and "
        "constants; do more in each cycle, or fewer cycles in one call",
        others: f"It has {len(kinds):,} kinds of clock cycle, each with code of its own; let the "
        "control select less, or put what they share in a module",
        routines[largest]: f"The routine {function.routines[largest].name} takes "
        f"{routines[largest]:,} bytes, for {ands:,} ANDs, {xors:,} XORs and "
        f"{len(largest.refreshed):,} refreshes; put repeated logic in a module, spread it over "
        "clock cycles, or write a large table as its formula",
    }
    return causes[max(causes)]
