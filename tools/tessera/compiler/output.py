"""Compiles a user's Verilog file, and writes the result where they asked."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tessera.compiler import frontend, size
from tessera.compiler.program import MARK, Program, compile_circuits
from tessera.compiler.protection import Protection
from tessera.support import files, progress
from tessera.support.errors import TesseraError


def fixed_ports(settings: Sequence[str]) -> dict[str, int]:
    """Read PORT=VALUE settings, which commas may separate too."""
    fixed = {}
    for setting in (part.strip() for each in settings for part in each.split(",")):
        match = re.fullmatch(r"(\w+)\s*=\s*(?:0[xX]([0-9a-fA-F]+)|([0-9]+))", setting)
        if not match:
            raise TesseraError(f"--set takes PORT=VALUE with a whole number, not {setting!r}")
        fixed[match[1]] = int(match[2], 16) if match[2] else int(match[3])
    return fixed


def compile_file(
    source: Path, protection: Protection, fixed: Mapping[str, int], folder: Path, build: Path
) -> tuple[Program, size.Sizes, Path, Path]:
    """Write a .S and a .h file named after the source. Files of the user's own are left alone.

    Those of an earlier run go first, so that a failure leaves none to be linked by mistake.
    """
    name = re.sub(r"[^\w.+-]", "_", source.stem, flags=re.ASCII)
    assembly, header = folder / f"{name}.S", folder / f"{name}.h"
    for path in (assembly, header):
        if path.is_file() and MARK.encode() not in path.read_bytes()[:100]:
            raise TesseraError(f"{path} is not the compiler's, so it stays; choose another --out")
    for path in (assembly, header):
        if path.is_file():
            path.unlink()
    circuits = frontend.read(source, build / "circuits", fixed)
    with progress.working(f"Compiling {source}"):
        program = compile_circuits(circuits, protection, name)
        sizes = size.measure(program)
    files.write_text(assembly, program.assembly)
    files.write_text(header, program.header)
    return program, sizes, assembly, header
