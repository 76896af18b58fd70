"""The command for fault campaigns."""

from collections.abc import Sequence
from typing import Any

import tessera
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.results.faults import FaultResult, Undetected

_PLACES_SHOWN = 8
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "model": "model",
    "injections": "injections",
    "no_effect": "no effect",
    "detected": "detected",
    "crashed": "crashed",
    "undetected_wrong": "undetected wrong",
}


@like(tessera.inject_faults)
def faults(**options: Any) -> None:
    """Inject faults into the running RTL, and count the wrong outputs that go unnoticed."""
    if options["replay"] is None:
        present(lambda: tessera.inject_faults(**options), _show)
    elif run := tessera.inject_faults(**options)[0].replay:
        console.out.print(f"Run {run.run}, cycle {run.cycle:,}: {run.fault}")
        console.out.print(f"  at {run.pc}  {run.instruction}  in {run.place}")
        console.out.print(f"Outcome: {run.outcome}")


def _show(results: Sequence[FaultResult]) -> None:
    """Print a row for each campaign; with it the worst instructions of one, or the coverage."""
    first = results[0]
    if len(results) == 1 and first.undetected:
        _show_undetected(first.undetected)
    console.print_results(results, _COLUMNS, {"rate (95% interval)": _rate})
    cells = {(result.name, result.model): _coverage(result) for result in results}
    names, models = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    if min(len(names), len(models)) > 1 and len(cells) == len(results):
        console.out.print("\nCoverage: the faults that gave no undetected wrong output\n")
        table = [[name, *(cells.get((name, model), "") for model in models)] for name in names]
        console.print_table(["implementation", *models], table)
    console.out.print(f"\nSee {first.stored_in}, and the maps in {first.folder / 'faults'}")


def _show_undetected(places: Sequence[Undetected]) -> None:
    for each in places[:_PLACES_SHOWN]:
        more = f", and {len(each.runs) - 1:,} more" if each.runs[1:] else ""
        console.out.print(f"{each.pc}  {each.instruction:<26} {each.source or each.function}")
        console.out.print(f"    run {each.runs[0]}: {each.fault}{more}")
    console.out.print(f"Instructions in all: {len(places):,}. REPLAY=run repeats a run.\n")


def _coverage(result: FaultResult) -> str:
    """Round down, so that 100.00% means that nothing went unnoticed."""
    runs = result.injections
    return f"{10_000 * (runs - result.undetected_wrong) // runs / 100:.2f}%"


def _rate(result: FaultResult) -> str:
    low, high = result.interval
    rate = f"{low:.2%}, exhaustive" if result.exhaustive else f"{low:.3%} to {high:.3%}"
    return rate if result.window == "all" else f"{rate}, in the window {result.window}"
