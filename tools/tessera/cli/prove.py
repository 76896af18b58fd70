"""The command that runs the formal proofs."""

from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.cli import options as o
from tessera.proofs import prover as prove_job


def prove(
    only: Annotated[str | None, Option(help="Proofs, such as xmask or xskiva/32.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Prove the extensions' instructions and the register file correct."""
    prove_job.prove(Board(build_root=build), prove_job.select(only))
