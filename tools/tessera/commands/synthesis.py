"""Commands that synthesise the RTL."""

from typing import Annotated

from typer import Option

from tessera import options as o
from tessera.boards import Board
from tessera.jobs import area as area_job
from tessera.jobs import fit as fit_job


def area(
    only: Annotated[str | None, Option(help="Designs, such as core+xmask.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Synthesise parts of the SoC and check their area."""
    area_job.area(Board(build_root=build), area_job.select(only))


def fit(
    build: o.Build = o.BUILD,
    seed: Annotated[int, Option(min=0, max=2**31 - 2, help="Seeds the placer.")] = 0,
) -> None:
    """Place and route the SoC on an ECP5-85F and check its frequency."""
    fit_job.fit(Board(build_root=build, seed=seed))
