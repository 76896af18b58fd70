"""The command that compares the Xskiva instructions with compiled C."""

from tessera.bench import savings as savings_job
from tessera.boards import Board
from tessera.cli import options as o


def savings(build: o.Build = o.BUILD) -> None:
    """Count the instructions and registers that each Xskiva instruction saves."""
    savings_job.savings(Board(build_root=build).build)
