"""Commands that say what there is, and where."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument

from tessera.boards import Board
from tessera.cli import console
from tessera.firmware import catalog
from tessera.support import options as o
from tessera.support.sources import ROOT

_OPERATIONS_WIDTH = 60


def list_implementations(
    only: o.Only = None, folder: o.With = None, build: o.Build = "build"
) -> None:
    """List the implementations and their operations."""
    target = Board.chosen(build=build)
    known = catalog.folders(target.build, folder)
    written = [each for cipher in known for each in cipher.written]
    rows = []
    for each in catalog.select(target.build, only, folder) if only else written:
        names = " ".join(each.operation_names)
        wrapped = textwrap.fill(
            names, _OPERATIONS_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        rows.append((each.name, each.shares, wrapped))
    console.print_table(["implementation", "shares", "operations"], rows)
    if not only:
        console.out.print(f"\n{catalog.describe_sliced(known)}")
        for cipher in known:
            if not cipher.written and not cipher.sliced:
                console.err.print(f"warning: {cipher.path} has no variant")


def root() -> None:
    """Print the folder with the RTL and firmware sources, for your own Makefile."""
    console.out.print(str(ROOT))


def generate(
    name: Annotated[str, Argument(help="Such as aes/sliced-d2r2t1, or my/cipher/sliced-d2r2t1.")],
    build: o.Build = "build",
) -> None:
    """Print the folder with a variant's sources, after compiling it if it is a sliced one."""
    console.out.print(str(catalog.locate(Path(build), name).sources))
