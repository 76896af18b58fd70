"""The command that starts a debugger."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tessera.boards import Board, BoardOptions
from tessera.cli import options as o
from tessera.debug import gdb as job
from tessera.firmware import catalog


@o.on_board
def debug(
    options: BoardOptions,
    source: Annotated[Path | None, Argument(help="A .c, .S or ELF file.")] = None,
    src: Annotated[Path | None, Option(help="The same, as an option.")] = None,
    only: Annotated[
        str | None, Option(help="Implementations to link with it, or one to debug in the harness.")
    ] = None,
    folders: o.With = None,
    gdb: Annotated[Path | None, Option(help="Run this GDB script and quit.")] = None,
) -> None:
    """Load a program and debug it with OpenOCD and GDB; without one, attach to what runs."""
    target = Board.chosen(**options)
    libraries = catalog.select(target.build, only, folders) if only or folders else []
    job.debug(target, source or src, libraries, gdb)
