"""Writes the results of all other commands as one page."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from tessera.boards import Board
from tessera.report import charts, ciphers, origins, plots, tables, verdicts
from tessera.report.cells import Tone, make
from tessera.report.records import Results, load
from tessera.report.selection import select
from tessera.results import published
from tessera.support import files, sources
from tessera.support.errors import TesseraError
from tessera.support.progress import log


def write(board: Board, out: Path | None = None, only: str | None = None) -> Path:
    """Write the page. It judges nothing anew, so a bad verdict in it is no error."""
    path = out or board.build / "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise TesseraError(f"cannot write {path}: the name must end in .html")
    results = select(load(board), only) if only else load(board)
    # The name of a trace file need not be valid Unicode.
    files.write_text(
        path, render(board, results, sources.commit(), only).encode(errors="replace").decode()
    )
    if not results.every:
        log.warning(f"there are no results in {board.build}: run `make bench` first")
    return path


def render(board: Board, results: Results, commit: str, only: str | None) -> str:
    """Return the page for sources that are at `commit`."""
    environment = Environment(
        loader=PackageLoader("tessera.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"origins": origins.origins(results.every), "Tone": Tone}
    return environment.get_template("page.html").render(
        board=board,
        commit=commit,
        only=only,
        results=results,
        hardware=origins.on_hardware(results.bench),
        bench_command=make("bench", BOARD="" if board.simulated else board.name),
        small_sample=verdicts.SMALL_SAMPLE,
        papers=published.PAPERS,
        ciphers=ciphers.ciphers(board, results),
        area_bars=charts.area_bars(results.area),
        tables={
            "bench": tables.bench(results.bench),
            "leakage": tables.leakage(results.leakage),
            "faults": tables.faults(results.faults),
            "area": tables.area(results.area),
            "fit": tables.fit(results.fit),
            "arx": tables.arx(results.arx),
            "proofs": tables.proofs(results.prove),
            "glitches": tables.glitches(results.glitch),
        },
        galleries={
            "Leakage": plots.leakage(results.leakage),
            "Faults": plots.faults(results.faults),
        },
    )
