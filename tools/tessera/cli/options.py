"""The command-line options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Concatenate, cast

from typer import Option

from tessera.boards import DEFAULT_CYCLE_LIMIT, BoardOptions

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
Masks = Annotated[str, Option("--masks", help="on, or off for the positive control.")]
TraceFile = Annotated[
    Path | None, Option("--file", help="Recorded traces: .npz, .cwp, .h5, .hdf5 or .trs.")
]
Window = Annotated[str | None, Option("--window", help="FIRST:END, in cycles from the trigger.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", help="The address of a Dask cluster to run on.")
]
Workers = Annotated[
    int | None, Option("--workers", min=1, help="Local processes; one for each core by default.")
]

BUILD = Path("build")


def _board(
    *,
    board: BoardName = "verilator",
    build: Build = BUILD,
    seed: Seed = 0,
    config: Config = None,
    cycles: Cycles = DEFAULT_CYCLE_LIMIT,
    port: Port = None,
    baud: Baud = None,
) -> None:
    """The `BoardOptions`, as Typer wants them declared."""


def on_board(command: Callable[Concatenate[BoardOptions, ...], None]) -> Callable[..., None]:
    """Give a command the options of `_board`, and pass it their values as its first argument."""
    shared = inspect.signature(_board).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def wrapper(**values: Any) -> None:
        command(cast(BoardOptions, {name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper
