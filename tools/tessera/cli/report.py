"""The command that gathers all results in one page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import options as o


def report(
    out: Annotated[Path | None, Option(help="The page; beside bench.json by default.")] = None,
    board: o.BoardName = "verilator",
    build: o.Build = o.BUILD,
) -> None:
    """Write the results as one self-contained HTML page."""
    from tessera.report import output as job

    job.report(Board(board, build), out)
