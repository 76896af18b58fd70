"""The commands that present stored results."""

from pathlib import Path
from typing import Annotated

from tessera.boards import Board
from tessera.cli import console
from tessera.report import page, transposition
from tessera.support import options as o


def report(
    only: o.Only = None,
    folder: o.With = None,
    out: Annotated[Path | None, "The page; beside bench.json by default."] = None,
    board: o.BoardName = "verilator",
    build: o.Build = "build",
) -> None:
    """Write the results as one HTML page. With ONLY or WITH, it is one to hand over."""
    console.out.print(
        f"See {page.write(Board.chosen(board=board, build=build), out, only, folder)}"
    )


def plot_transpose(
    out: Annotated[Path | None, "The picture; beside bench.json by default."] = None,
    board: o.BoardName = "verilator",
    build: o.Build = "build",
    config: o.Config = None,
) -> None:
    """Chart the cycles that `bench --only=transpose` measured."""
    console.out.print(
        f"See {transposition.plot(Board.chosen(board=board, build=build, config=config), out)}"
    )
