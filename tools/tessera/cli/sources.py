"""Commands that say what there is, and where."""

import textwrap
from typing import Annotated

from typer import Argument

from tessera.boards import Board
from tessera.cli import console
from tessera.cli import options as o
from tessera.firmware import catalog
from tessera.support.sources import ROOT

_OPERATIONS_WIDTH = 60


def list_implementations(
    only: o.Only = None, folders: o.With = None, build: o.Build = o.BUILD
) -> None:
    """List the implementations and their operations."""
    target = Board(build_root=build)
    known = catalog.folders(target.build, folders)
    written = [each for folder in known for each in folder.written]
    rows = []
    for each in catalog.select(target.build, only, folders) if only else written:
        names = " ".join(each.operation_names)
        wrapped = textwrap.fill(
            names, _OPERATIONS_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        rows.append((each.name, each.shares, wrapped))
    console.print_table(["implementation", "shares", "operations"], rows)
    if not only:
        console.out.print(f"\n{catalog.describe_sliced(known)}")
        for folder in known:
            if not folder.written and not folder.sliced:
                console.err.print(f"warning: {folder.path} has no variant")


def root() -> None:
    """Print the folder with the RTL and firmware sources, for your own Makefile."""
    console.out.print(str(ROOT))


def generate(
    name: Annotated[str, Argument(help="Such as aes/sliced-d2r2t1, or my/cipher/sliced-d2r2t1.")],
    build: o.Build = o.BUILD,
) -> None:
    """Print the folder with a variant's sources, after compiling it if it is a sliced one."""
    console.out.print(str(catalog.locate(build, name).sources))
