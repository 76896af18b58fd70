"""Commands that synthesise the RTL."""

from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import options as o
from tessera.cli.boards import Debug, Eval, Part
from tessera.support.errors import TesseraError
from tessera.synthesis import area as area_job
from tessera.synthesis import arx_comparison as compare_arx_job
from tessera.synthesis import fit as fit_job


def area(
    only: Annotated[str | None, Option(help="Designs, such as core+xmask.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Synthesise parts of the SoC and check their area."""
    area_job.area(Board(build_root=build), area_job.select(only))


def fit(
    build: o.Build = o.BUILD,
    seed: Annotated[int, Option(min=0, max=2**31 - 2, help="Seeds the placer.")] = 0,
    board: o.BoardName = "verilator",
    config: o.Config = None,
    baud: o.Baud = None,
    evaluation: Eval = 0,
    debug: Debug = 1,
    part: Part = None,
) -> None:
    """Check that a board's design fits its FPGA, or the SoC alone an ECP5-85F at 35 MHz."""
    chosen = Board(board, build, seed, config, baud=baud)
    if not chosen.simulated:
        fit_job.fit_board(chosen, evaluation=bool(evaluation), part=part, debug=bool(debug))
    elif part:
        raise TesseraError("PART= chooses among the FPGAs of a board, and needs BOARD=")
    elif config not in (None, *fit_job.DESIGNS) or baud or evaluation or not debug:
        raise TesseraError(
            f"BAUD=, EVAL=, DEBUG= and a CONFIG= other than {' or '.join(fit_job.DESIGNS)} "
            "need BOARD=, such as BOARD=ulx3s"
        )
    else:
        fit_job.fit(chosen)


def compare_arx(
    only: Annotated[str | None, Option(help="Datapaths, such as element-64 or quad-*.")] = None,
    build: o.Build = o.BUILD,
    seed: Annotated[int, Option(min=0, max=2**31 - 2, help="Seeds operands and placer.")] = 0,
) -> None:
    """Compare the ARX element with fixed datapaths for Pi-Cipher's star, in speed and size."""
    compare_arx_job.compare(Board(build_root=build, seed=seed), compare_arx_job.select(only))
