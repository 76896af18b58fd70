"""Fills the template."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from tessera.boards import Board
from tessera.report import charts, ciphers, origins, plots, tables, verdicts
from tessera.report.cells import Tone, make
from tessera.report.records import Results
from tessera.results import published


def render(board: Board, results: Results, commit: str) -> str:
    """Return the page for sources that are at `commit`."""
    environment = Environment(
        loader=PackageLoader("tessera.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"origins": origins.origins(results.every, commit), "Tone": Tone}
    return environment.get_template("page.html").render(
        board=board,
        commit=commit,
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
