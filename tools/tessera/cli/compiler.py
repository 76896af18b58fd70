"""The command of the bitslice compiler."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tessera.cli import console
from tessera.compiler import output
from tessera.compiler.protection import Protection
from tessera.support import options as o
from tessera.support.errors import TesseraError


class Isa(StrEnum):
    """The instructions that compiled code may use."""

    XSKIVA = "xskiva"
    BASE = "base"


def compile_verilog(
    circuit: Annotated[Path | None, Argument(help="A Verilog file.")] = None,
    src: Annotated[Path | None, "The same, as an option."] = None,
    variant: Annotated[str, "Such as d2r2t1, d4r2t2-direct or fused-d2r1t1."] = "d1r1t1",
    isa: Annotated[Isa, "base does without Xskiva, for comparison."] = Isa.XSKIVA,
    settings: Annotated[
        list[str] | None, Option("--set", help="PORT=VALUE fixes a public port; may be repeated.")
    ] = None,
    out: Annotated[Path | None, "The folder for the .S and .h files."] = None,
    build: o.Build = "build",
) -> None:
    """Compile synchronous Verilog into masked, redundant, bitsliced assembly and a C header."""
    source = circuit or src
    if source is None:
        raise TesseraError("name the Verilog file with SRC= or as an argument")
    protection = Protection.named(variant, base_isa=isa is Isa.BASE)
    name = f"{protection.name}-base" if protection.base_isa else protection.name
    folder, fixed = out or Path(build) / "compiled" / name, output.fixed_ports(settings or [])
    program, assembly, header = output.compile_file(source, protection, fixed, folder, Path(build))
    rows = [
        (name, protection.lanes, len(f.cycles), len(f.routines), f.refreshes, f.stack_bytes)
        for name, f in program.functions.items()
    ]
    console.print_table(
        ["function", "lanes", "clock cycles", "routines", "refreshes", "stack"], rows
    )
    console.out.print(f"\nEach function matched its circuit. See {assembly} and {header}")
