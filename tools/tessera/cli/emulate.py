"""The command that stands in for an FPGA board."""

import sys
from typing import Annotated

from typer import Option

from tessera import emulator
from tessera.boards import Board
from tessera.cli import console
from tessera.cli import options as o
from tessera.support.errors import TesseraError


def emulate(
    board: o.BoardName = "verilator",
    build: o.Build = o.BUILD,
    config: o.Config = None,
    baud: o.Baud = None,
    seed: o.Seed = 0,
    evaluation: Annotated[
        int, Option("--eval", min=0, max=1, help="1 builds in the masks-off switch.")
    ] = 0,
    debug: Annotated[int, Option(min=0, max=1, help="0 leaves out the debug module.")] = 1,
    part: Annotated[str | None, Option(help="As for bitstream; all parts behave alike.")] = None,
) -> None:
    """Simulate a board's top level behind a serial port, whose path is printed."""
    target = Board(board, build, seed, config, baud=baud)
    with emulator.emulate(target, evaluation=bool(evaluation), debug=bool(debug)) as running:
        print(running.port, flush=True)
        console.err.print(
            f"Emulating {board} at {target.baud_rate:,} baud. Use it with BOARD={board} "
            f"PORT={running.port}{f' BAUD={baud}' if baud else ''}\n"
            "Enter presses its reset button, and Ctrl-C turns it off."
        )
        for _ in sys.stdin:
            running.press_reset()
        running.process.wait()
    raise TesseraError("the emulator has stopped")
