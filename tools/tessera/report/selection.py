"""Narrows the results to the implementations that a page is about."""

from pathlib import Path

from tessera.boards import Board
from tessera.firmware import catalog
from tessera.report.records import Results
from tessera.results import identity
from tessera.results.result import Result
from tessera.support import patterns
from tessera.support.errors import TesseraError
from tessera.support.options import Folders


def folder_of(result: Result) -> str | None:
    """Return the cipher's folder as the result's identity names it, if it does."""
    cipher, _, variant = result.name.partition("/")
    sources = result.identity.sources if result.identity else {}
    return next(
        (n for n in sources if Path(n).name == cipher and f"{n}/{variant}" in sources), None
    )


def select(
    board: Board, results: Results, only: str | None, own: Folders
) -> tuple[list[str], Results]:
    """Return the names that were asked for, with their cycles, leakage and faults.

    A user's variant is named even if it has no result. Another folder's results are never its own.
    """
    theirs = {f.path.name: f for f in catalog.folders(board.build, own) if not f.built_in}

    def belongs(result: Result) -> bool:
        folder = theirs.get(result.name.partition("/")[0])
        return folder_of(result) in (None, identity.name(folder.path)) if folder else bool(only)

    stored = [each for each in (*results.bench, *results.leakage, *results.faults) if belongs(each)]
    written = (each.name for folder in theirs.values() for each in folder.written)
    ciphers = {name: name.partition("/")[0] for name in [*(r.name for r in stored), *written]}
    names = sorted(ciphers)
    if only:
        chosen = patterns.choose("stored result", only, filter(None, [*ciphers.values(), *names]))
        names = [name for name in names if name in chosen or ciphers[name] in chosen]
    bench, leakage, faults = results.bench, results.leakage, results.faults
    kept = Results(
        [each for each in bench if each.name in names and belongs(each)],
        [each for each in leakage if each.name in names and belongs(each)],
        [each for each in faults if each.name in names and belongs(each)],
    )
    if not kept.every:
        raise TesseraError(
            f"{board.build} has no result for {', '.join(names) or ', '.join(theirs)}: "
            "run `make leakage` or `make faults` with the same WITH= first"
        )
    return names, kept
