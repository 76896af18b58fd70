"""Writes the results of all other commands as one page."""

from pathlib import Path

from tessera.boards import Board
from tessera.cli import console
from tessera.report import page, records
from tessera.support import files, sources
from tessera.support.errors import TesseraError
from tessera.support.progress import log


def report(board: Board, out: Path | None = None) -> None:
    """Write the page. It judges nothing anew, so a bad verdict in it is no error."""
    path = out or board.build / "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise TesseraError(f"cannot write {path}: the name must end in .html")
    results = records.load(board)
    html = page.render(board, results, sources.commit())
    # The name of a trace file need not be valid Unicode.
    files.write_text(path, html.encode(errors="replace").decode())
    if not results.every:
        log.warning(f"there are no results in {board.build}: run `make bench` first")
    console.out.print(f"See {path}")
