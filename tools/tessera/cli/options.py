"""The command-line options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Concatenate

from typer import Option

from tessera.boards import DEFAULT_CYCLE_LIMIT, Board
from tessera.support.errors import TesseraError


class Switch(StrEnum):
    """The value of an option that is on or off."""

    ON = "on"
    OFF = "off"


Only = Annotated[
    str | None, Option("--only", help="Implementations: names or globs, separated by commas.")
]
With = Annotated[
    list[Path] | None, Option("--with", help="A folder with your own cipher; may be repeated.")
]
BoardName = Annotated[str, Option("--board", help="The board to run on.")]
Build = Annotated[Path, Option("--build", help="Where builds and results go.")]
Seed = Annotated[int, Option("--seed", min=0, help="Seeds the inputs and the SoC's generator.")]
Config = Annotated[
    str | None, Option("--config", help="A SoC configuration other than the usual one.")
]
Cycles = Annotated[int, Option("--cycles", min=1, help="Cycles after which a program has hung.")]
Port = Annotated[str | None, Option("--port", help="The board's serial port.")]
Baud = Annotated[
    int | None, Option("--baud", min=1, help="A baud rate other than the board's usual one.")
]
Masks = Annotated[Switch, Option("--masks", help="off is the positive control.")]
Window = Annotated[str | None, Option("--window", help="FIRST:END, in cycles from the trigger.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", help="The address of a Dask cluster to run on.")
]
Workers = Annotated[
    int | None, Option("--workers", min=1, help="Local processes; one for each core by default.")
]

BUILD = Path("build")

# These probe or disturb the RTL, unless they are given a file to analyse instead.
_NEED_SIMULATOR = ("leakage", "curve", "faults")


def _board(
    *,
    board: BoardName = "verilator",
    build: Build = BUILD,
    seed: Seed = 0,
    config: Config = None,
    cycles: Cycles = DEFAULT_CYCLE_LIMIT,
    port: Port = None,
    baud: Baud = None,
) -> Board:
    target = Board(board, build, seed, config, cycles, port, baud)
    if target.simulated and (port or baud):
        raise TesseraError(
            f"the simulator has no serial port, so it takes no {'PORT' if port else 'BAUD'}=: "
            "name your board with BOARD= or --board"
        )
    return target


def on_board(command: Callable[Concatenate[Board, ...], None]) -> Callable[..., None]:
    """Give a command the options of `_board`, and pass it their board as its first argument."""
    shared = inspect.signature(_board).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def wrapper(**values: Any) -> None:
        board = _board(**{name: values.pop(name) for name in shared})
        if command.__name__ in _NEED_SIMULATOR and not values.get("file"):
            board.require_simulator(command.__name__)
        command(board, **values)

    parameters = [*own, *shared.values()]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper
