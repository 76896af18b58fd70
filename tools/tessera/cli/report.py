"""The commands that present stored results."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import console
from tessera.cli import options as o


def report(
    out: Annotated[Path | None, Option(help="The page; beside bench.json by default.")] = None,
    board: o.BoardName = "verilator",
    build: o.Build = o.BUILD,
) -> None:
    """Write the results as one self-contained HTML page."""
    from tessera.report import page

    console.out.print(f"See {page.write(Board(board, build), out)}")


def plot_transpose(
    out: Annotated[Path | None, Option(help="The picture; beside bench.json by default.")] = None,
    board: o.BoardName = "verilator",
    build: o.Build = o.BUILD,
    config: o.Config = None,
) -> None:
    """Chart the cycles that `bench --only=transpose` measured."""
    from tessera.report import transposition

    console.out.print(f"See {transposition.plot(Board(board, build, config=config), out)}")
