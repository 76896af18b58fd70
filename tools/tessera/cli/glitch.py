"""The command that checks the gadgets' gates."""

from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import options as o
from tessera.glitch import assessment as job


def glitch(
    only: Annotated[str | None, Option(help="Checks, such as b.add, 'fused-d4*' or nets.")] = None,
    traces: Annotated[
        int, Option(min=job.LEAST_TRACES, help="Traces of the campaign on the nets.")
    ] = job.TRACES,
    build: o.Build = o.BUILD,
    seed: Annotated[int, Option(min=0, help="Seeds the campaign on the nets.")] = 0,
) -> None:
    """Check the synthesised gadgets against probes that see glitches and transitions."""
    job.glitch(Board(build_root=build, seed=seed), job.select(only), traces)
