"""The command of the bitslice compiler."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tessera.cli import options as o
from tessera.compiler import output as job
from tessera.compiler.protection import Protection
from tessera.support.errors import TesseraError


class Isa(StrEnum):
    """The instructions that compiled code may use."""

    XSKIVA = "xskiva"
    BASE = "base"


def compile_verilog(
    circuit: Annotated[Path | None, Argument(help="A Verilog file.")] = None,
    src: Annotated[Path | None, Option(help="The same, as an option.")] = None,
    variant: Annotated[
        str,
        Option(
            help="Shares, copies and time copies, such as d2r2t1, d4r2t2-direct or fused-d2r1t1."
        ),
    ] = "d1r1t1",
    isa: Annotated[Isa, Option(help="base does without Xskiva, for comparison.")] = Isa.XSKIVA,
    settings: Annotated[
        list[str] | None, Option("--set", help="PORT=VALUE fixes a public port; may be repeated.")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for the .S and .h files.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Compile synchronous Verilog into masked, redundant, bitsliced assembly and a C header."""
    source = circuit or src
    if source is None:
        raise TesseraError("name the Verilog file with SRC= or as an argument")
    protection = Protection.named(variant, base_isa=isa is Isa.BASE)
    folder = out or build / "compiled" / (protection.name + "-base" * protection.base_isa)
    job.compile_file(source, protection, job.fixed_ports(settings or []), folder, build)
