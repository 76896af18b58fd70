"""The command for fault campaigns."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import tessera
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.results.faults import Dependence, FaultResult, Replay, Undetected

_PLACES_SHOWN = 8
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "label": "model",
    "injections": "injections",
    "no_effect": "no effect",
    "detected": "detected",
    "crashed": "crashed",
    "undetected_wrong": "undetected wrong",
}


@like(tessera.inject_faults)
def faults(**options: Any) -> None:
    """Inject faults into the gates of the SoC, and count the wrong outputs that go unnoticed."""
    if options["replay"] is None:
        present(lambda: tessera.inject_faults(**options), _show)
    elif run := tessera.inject_faults(**options)[0].replay:
        _show_replay(run)


def _show_replay(run: Replay) -> None:
    console.out.print(f"Run {run.run}, cycle {run.cycle:,}: {run.fault}")
    console.out.print(f"  at {run.pc}  {run.instruction}  in {run.place}")
    if run.second:
        console.out.print(f"  then at {run.second}")
    console.out.print(f"Outcome: {run.outcome}")
    for name, expected in run.expected.items():
        console.out.print(
            f"{name}\n  expected {expected}\n  actual   {run.actual.get(name, 'none')}"
        )


def _show(results: Sequence[FaultResult]) -> None:
    """Print a row for each campaign; with it the worst instructions of one, or the coverage."""
    first = results[0]
    for each in results if len({(each.name, each.op) for each in results}) == 1 else ():
        if each.dependent:
            _show_dependent(each.dependent)
        elif each.undetected:
            _show_undetected(each.undetected, f"{each.label}: " * (len(results) > 1))
    derived = {
        name.replace("_", " "): partial(_count, name)
        for name in ("accepted", "released", "stray_writes")
        if any(getattr(each, name) is not None for each in results)
    }
    console.print_results(results, _COLUMNS, {**derived, "rate (95% interval)": _rate})
    for each in (each for each in results if each.dependent is not None):
        console.out.print(
            f"{each.name} {each.op}: the effect of {len(each.dependent or ()):,} faults depends on "
            f"a secret. The largest t is {each.max_t}, and the threshold {each.threshold}."
        )
    cells = {(result.name, result.label): _coverage(result) for result in results}
    names, models = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    if min(len(names), len(models)) > 1 and len(cells) == len(results):
        console.out.print("\nCoverage: the faults that gave no undetected wrong output\n")
        table = [[name, *(cells.get((name, model), "") for model in models)] for name in names]
        console.print_table(["implementation", *models], table)
    console.out.print(f"\nSee {first.stored_in}, and the maps in {first.folder / 'faults'}")


def _count(name: str, result: FaultResult) -> object:
    return "" if (count := getattr(result, name)) is None else count


def _show_dependent(faults: Sequence[Dependence]) -> None:
    for each in faults[:_PLACES_SHOWN]:
        rates = ", ".join(f"{rate:.0%} of {group}" for group, rate in each.no_effect.items())
        console.out.print(f"{each.pc}  {each.instruction:<26} {each.source or each.function}")
        console.out.print(f"    {each.fault} has no effect in {rates} inputs: t = {each.t:.1f}")
    console.out.print()


def _show_undetected(places: Sequence[Undetected], label: str) -> None:
    for each in places[:_PLACES_SHOWN]:
        more = f", and {(each.count or 1) - 1:,} more" if each.runs[1:] else ""
        console.out.print(f"{each.pc}  {each.instruction:<26} {each.source or each.function}")
        console.out.print(f"    run {each.runs[0]}, {each.outcome}: {each.fault}{more}")
        if each.second:
            console.out.print(f"    then at {each.second}")
    console.out.print(f"{label}Instructions in all: {len(places):,}. REPLAY=run repeats a run.\n")


def _coverage(result: FaultResult) -> str:
    """Round down, so that 100.00% means that nothing went unnoticed."""
    runs = result.injections
    return f"{10_000 * (runs - result.undetected_wrong) // runs / 100:.2f}%"


def _rate(result: FaultResult) -> str:
    low, high = result.interval
    rate = f"{low:.2%}, exhaustive" if result.exhaustive else f"{low:.3%} to {high:.3%}"
    return rate if result.window == "all" else f"{rate}, in the window {result.window}"
