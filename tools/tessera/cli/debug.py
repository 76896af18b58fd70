"""The command that starts a debugger."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument

from tessera.boards import Board, BoardOptions
from tessera.debug import gdb as job
from tessera.firmware import catalog
from tessera.support import options as o


def debug(
    source: Annotated[Path | None, Argument(help="A .c, .S or ELF file.")] = None,
    src: Annotated[Path | None, "The same, as an option."] = None,
    only: Annotated[
        str | None, "Implementations to link with it, or one to debug in the harness."
    ] = None,
    folder: o.With = None,
    gdb: Annotated[Path | None, "Run this GDB script and quit."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Load a program and debug it with OpenOCD and GDB; without one, attach to what runs."""
    target = Board.chosen(**options)
    libraries = catalog.select(target.build, only, folder) if only or folder else []
    job.debug(target, source or src, libraries, gdb)
