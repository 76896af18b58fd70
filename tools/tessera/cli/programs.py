"""The commands that build, run and debug a user's own program, circuit or ARX assembly."""

import sys
from pathlib import Path
from typing import Annotated, Literal, Unpack

from typer import Argument, Exit

from tessera.arx import output as arx_output
from tessera.arx.assembler import assemble
from tessera.boards import Board, BoardOptions
from tessera.cli import console
from tessera.cli.verdicts import BAD_VERDICT
from tessera.compiler import output
from tessera.compiler.protection import Protection
from tessera.debug import gdb as debugger
from tessera.elf import RAM_BYTES
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.support import files
from tessera.support import options as o
from tessera.support.errors import TesseraError
from tessera.support.text import read_text, refuse_stream
from tessera.target import run as running

Source = Annotated[Path | None, Argument(help="A .c, .S or ELF file.")]
AsOption = Annotated[Path | None, "The same, as an option."]


def _one_source(argument: Path | None, option: Path | None) -> Path | None:
    if argument and option:
        raise TesseraError(f"name one source, not both {argument} and {option}")
    if source := argument or option:
        refuse_stream(source)
    return source


def _libraries(
    board: Board, program: Path | None, only: str | None, folder: o.Folders
) -> list[Implementation]:
    if program and program.suffix not in (".c", ".S", ".s"):
        o.refuse(
            f"{program} is no source file, so nothing is linked", ONLY=only, WITH=folder or None
        )
    return catalog.select(board.build, only, folder) if only or folder else []


def run(
    source: Source = None,
    src: AsOption = None,
    only: Annotated[str | None, "Implementations to link with it."] = None,
    folder: o.With = None,
    waves: Annotated[Path | None, "Write waveforms to this VCD file."] = None,
    trace: Annotated[Path | None, "Write an instruction trace to this file."] = None,
    input: Annotated[Path | None, "A file to send to the UART."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Build and run your own program, and show its UART."""
    board, program, last = Board.chosen(**options), _one_source(source, src), b"\n"
    if program is None:
        raise TesseraError("name the program with SRC= or as an argument")
    libraries = _libraries(board, program, only, folder)

    def show(output: bytes) -> None:
        nonlocal last
        last = output[-1:] or last
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()

    try:
        ending = running.run(
            board, program, libraries, show, waves=waves, trace=trace, uart_input=input
        )
    finally:
        if last != b"\n":  # the closing message gets a line of its own
            console.err.print()
    console.err.print(ending.message)
    if not ending.ok:
        raise Exit(BAD_VERDICT)


def debug(
    source: Source = None,
    src: AsOption = None,
    only: Annotated[str | None, "Implementations to link, or one for the harness."] = None,
    folder: o.With = None,
    gdb: Annotated[Path | None, "Run this GDB script and quit."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Load a program and debug it with OpenOCD and GDB; without one, attach to what runs."""
    board, program = Board.chosen(**options), _one_source(source, src)
    if gdb and gdb.exists():
        read_text(gdb)  # GDB would take a file of any size
    debugger.debug(board, program, _libraries(board, program, only, folder), gdb)


def compile_verilog(
    circuit: Annotated[Path | None, Argument(help="A Verilog file.")] = None,
    src: AsOption = None,
    variant: Annotated[str, "Such as d2r2t1, d4r2t2-direct or fused-d2r1t1."] = "d1r1t1",
    isa: Annotated[
        Literal["xskiva", "base"], "base does without Xskiva, for comparison."
    ] = "xskiva",
    settings: Annotated[
        list[str] | None, "PORT=VALUE fixes a public port; may be repeated."
    ] = None,
    out: Annotated[Path | None, "The folder for the .S and .h files."] = None,
    build: o.Build = "build",
) -> None:
    """Compile synchronous Verilog into masked, redundant, bitsliced assembly and a C header."""
    source = _one_source(circuit, src)
    if source is None:
        raise TesseraError("name the Verilog file with SRC= or as an argument")
    protection = Protection.named(variant, base_isa=isa == "base")
    name = f"{protection.name}-base" if protection.base_isa else protection.name
    folder, fixed = out or Path(build) / "compiled" / name, output.fixed_ports(settings or [])
    program, sizes, assembly, header = output.compile_file(
        source, protection, fixed, folder, Path(build)
    )
    columns = ["function", "lanes", "clock cycles", "routines", "refreshes", "stack", "code"]
    rows = [
        (n, protection.lanes, len(f.cycles), len(f.routines), f.refreshes, f.stack_bytes, code)
        for (n, f), code in zip(program.functions.items(), sizes.functions.values(), strict=True)
    ]
    console.print_table(columns, rows)
    console.out.print(f"\nThe code takes {sizes.total:,} of the RAM's {RAM_BYTES:,} bytes.")
    if sizes.total > RAM_BYTES:
        console.err.print("warning: each function fits, but no program can call them all")
    console.out.print(f"Each function matched its circuit. See {assembly} and {header}")


def arx_asm(
    source: Annotated[Path | None, Argument(help="A .arx file.")] = None,
    src: AsOption = None,
    out: Annotated[Path | None, "The .s file to write."] = None,
    depends: Annotated[Path | None, "A file for the make rules of --out."] = None,
) -> None:
    """Assemble programs for the ARX element. Without --out, print their words."""
    path = _one_source(source, src)
    if path is None:
        raise TesseraError("name a .arx file: `make arx-asm SRC=file` or `tessera arx-asm file`")
    if depends and not out:
        raise TesseraError("--depends needs --out")
    assembly = assemble(path)
    if out is None:
        for symbol, words in assembly.programs.items():
            listing = "".join(f"\n{at:5}  {word:08x}" for at, word in enumerate(words))
            console.out.print(f"{symbol}:{listing}")
        return
    texts = {depends: arx_output.as_make_rules(assembly, out)} if depends else {}
    texts[out] = arx_output.as_gnu_assembly(assembly)
    for target in texts:
        if target.exists() and any(map(target.samefile, assembly.sources)):
            raise TesseraError(f"will not write over the source {target}")
    for target, text in texts.items():
        files.write_text(target, text)
