"""Commands that say what there is, and where."""

from tessera import catalog, console
from tessera import options as o
from tessera.tree import ROOT


def list_implementations(only: o.Only = None, folders: o.With = None) -> None:
    """List the implementations and their operations."""
    rows = [
        (each.name, each.shares, " ".join(op.name for op in each.cipher.operations))
        for each in catalog.select(only or "*", folders or [])
    ]
    console.print_table(["implementation", "shares", "operations"], rows)


def root() -> None:
    """Print the folder with the RTL and firmware sources, for your own Makefile."""
    console.out.print(str(ROOT))
