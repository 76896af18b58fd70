"""Writes stored results as one page: all of them, or an assessment of some implementations."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from tessera.boards import Board
from tessera.report import assessment, charts, ciphers, origins, plots, tables, verdicts
from tessera.report.cells import Tone, make
from tessera.report.records import Results, load
from tessera.report.selection import select
from tessera.results import published
from tessera.support import files, sources
from tessera.support.errors import TesseraError
from tessera.support.options import Folders
from tessera.support.progress import log


def write(
    board: Board, out: Path | None = None, only: str | None = None, own: Folders = None
) -> Path:
    """Write the page. It judges nothing anew, so a bad verdict in it is no error."""
    path = out or board.build / "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise TesseraError(f"cannot write {path}: the name must end in .html")
    results = load(board)
    page = (
        _assessment(*select(board, results, only, own)) if only or own else _whole(board, results)
    )
    # The name of a trace file need not be valid Unicode.
    files.write_text(path, page.encode(errors="replace").decode())
    if not results.every:
        log.warning(f"there are no results in {board.build}: run `make bench` first")
    return path


def _render(template: str, results: Results, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("tessera.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"origins": origins.origins(results.every), "Tone": Tone}
    return environment.get_template(template).render(
        results=results,
        hardware=origins.on_hardware(results.bench),
        galleries={
            "Leakage": plots.leakage(results.leakage),
            "Faults": plots.faults(results.faults),
        },
        **values,
    )


def _assessment(names: Sequence[str], results: Results) -> str:
    return _render(
        "assessment.html",
        results,
        names=names,
        verdicts=assessment.judged(results),
        untested=list(assessment.untested(names, results)),
        most_findings=assessment.MOST_FINDINGS,
        cycles=tables.cost(results.bench),
    )


def _whole(board: Board, results: Results) -> str:
    return _render(
        "page.html",
        results,
        board=board,
        commit=sources.commit(),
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
    )
