"""The command for fault campaigns."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

import tessera
from tessera.boards import BoardOptions
from tessera.cli import console
from tessera.cli import options as o
from tessera.cli.verdicts import present
from tessera.results.faults import FaultResult, Undetected

_MODELS = "skip, flip, data, bits2, byte, halfword, word, stuck0, stuck1 or pc; or globs."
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


@o.on_board
def faults(
    options: BoardOptions,
    only: o.Only = None,
    model: Annotated[str, Option(help=_MODELS)] = "skip",
    op: Annotated[str | None, Option(help="Operations; the main one by default.")] = None,
    injections: Annotated[int | None, Option(help="The size of a sample.")] = None,
    window: o.Window = None,
    out: Annotated[Path | None, Option(help="Write the wrong outputs, for phoenixAES.")] = None,
    replay: Annotated[int | None, Option(help="Repeat the run of this number.")] = None,
    waves: Annotated[Path | None, Option(help="Write its waveforms to this VCD file.")] = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
) -> None:
    """Inject faults into the running RTL, and count the wrong outputs that go unnoticed."""
    inject = partial(
        tessera.inject_faults,
        only,
        model=model,
        op=op,
        injections=injections,
        window=window,
        out=out,
        replay=replay,
        waves=waves,
        folder=folder,
        scheduler=scheduler,
        workers=workers,
        **options,
    )
    if replay is None:
        present(inject, _show)
    elif run := inject()[0].replay:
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
    return f"{low:.2%}, exhaustive" if result.exhaustive else f"{low:.3%} to {high:.3%}"
