"""Commands that build and load a board's bitstream."""

from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import options as o
from tessera.fpga import bitstream as bitstream_job
from tessera.fpga import flash as flash_job

Eval = Annotated[int, Option("--eval", min=0, max=1, help="1 builds in the masks-off switch.")]
Debug = Annotated[int, Option("--debug", min=0, max=1, help="0 leaves out the debug module.")]
Part = Annotated[str | None, Option("--part", help="Which of the board's FPGAs, such as 35t.")]


@o.on_board
def bitstream(board: Board, evaluation: Eval = 0, debug: Debug = 1, part: Part = None) -> None:
    """Build a board's bitstream."""
    bitstream_job.bitstream(board, evaluation=bool(evaluation), part=part, debug=bool(debug))


@o.on_board
def flash(board: Board, evaluation: Eval = 0, debug: Debug = 1, part: Part = None) -> None:
    """Build a board's bitstream if need be, and load it into the FPGA."""
    flash_job.flash(board, evaluation=bool(evaluation), part=part, debug=bool(debug))
