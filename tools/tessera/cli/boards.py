"""Commands that build and load a board's bitstream, or stand in for the board."""

import sys
from collections.abc import Sequence
from typing import Annotated, Unpack

from typer import Exit, Option

from tessera import emulator
from tessera.boards import Board, BoardOptions
from tessera.cli import console
from tessera.cli.verdicts import BAD_VERDICT, present
from tessera.doctor import State, examine
from tessera.fpga import bitstream as building
from tessera.fpga import flash as flashing
from tessera.fpga import parts
from tessera.fpga.project import BITSTREAM
from tessera.results.hardware import FitResult
from tessera.support import options as o
from tessera.support.errors import TesseraError

Eval = Annotated[int, Option("--eval", min=0, max=1, help="1 builds in the masks-off switch.")]
Debug = Annotated[int, Option("--debug", min=0, max=1, help="0 leaves out the debug module.")]


def show_usage(board: Board, results: Sequence[FitResult]) -> None:
    """Print what a board's design takes, over what its part has."""
    (used,) = results
    capacity = parts.capacity(used.part)
    console.print_table(
        ["", *parts.RESOURCES.values(), "MHz"],
        [
            [used.name, *(getattr(used, each) for each in capacity), used.fmax_mhz or "not timed"],
            [used.part, *capacity.values(), board.clock_hz / 1e6],
        ],
    )
    if used.ok and used.stage == "routed":
        console.out.print(f"The bitstream is {board.build / BITSTREAM}")


def bitstream(
    evaluation: Eval = 0, debug: Debug = 1, part: o.Part = None, **options: Unpack[BoardOptions]
) -> None:
    """Build a board's bitstream."""
    board = Board.chosen(**options)
    result = building.bitstream(board, evaluation=bool(evaluation), part=part, debug=bool(debug))
    present(lambda: [result], lambda results: show_usage(board, results))


def flash(
    evaluation: Eval = 0, debug: Debug = 1, part: o.Part = None, **options: Unpack[BoardOptions]
) -> None:
    """Build a board's bitstream if need be, and load it into the FPGA."""
    bitstream(**options, evaluation=evaluation, debug=debug, part=part)
    board = Board.chosen(**options)
    flashing.load(board, board.build / BITSTREAM)
    console.out.print(f"Loaded {board.build / BITSTREAM}")


def doctor(**options: Unpack[BoardOptions]) -> None:
    """Check each link from the tools to the scope, and name the first that fails."""
    for link, state, detail in examine(Board.chosen(**options)):
        console.out.print(f"{link:12} {state:8} {detail}")
        if state is State.FAILED:
            raise Exit(BAD_VERDICT)


def emulate(
    board: o.BoardName = "verilator",
    build: o.Build = "build",
    config: o.Config = None,
    baud: o.Baud = None,
    seed: o.Seed = 0,
    evaluation: Eval = 0,
    debug: Debug = 1,
    part: o.Part = None,  # all of a board's parts behave alike
) -> None:
    """Simulate a board's top level behind a serial port, whose path is printed."""
    target = Board.chosen(board=board, build=build, seed=seed, config=config, baud=baud)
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
