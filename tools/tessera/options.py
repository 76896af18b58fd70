"""The command-line options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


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
Scheduler = Annotated[
    str | None, Option("--scheduler", help="The address of a Dask cluster to run on.")
]
Workers = Annotated[
    int | None, Option("--workers", min=1, help="Local processes; one for each core by default.")
]

BOARD = "verilator"
BUILD = Path("build")
