"""The commands of the t-test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

import tessera
from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.leakage.curve import curves
from tessera.leakage.simulated import FEWEST_TRACES, Settings, assess_all, chosen_operations
from tessera.results.cycles import NO_RANDOMNESS
from tessera.results.leakage import Leak, LeakageResult
from tessera.support import options as o
from tessera.support import patterns

_LEAKS_SHOWN = 8
_JUDGEMENT = {"max_t": "max |t|", "threshold": "threshold", "verdict": "verdict"}
_SIMULATED = {"name": "implementation", "op": "operation"} | {
    field: field for field in ("model", "order", "masks", "traces", "probes")
}
_RECORDED = {"name": "file"} | {field: field for field in ("order", "traces", "fixed", "samples")}
_NO_CONTROL = (
    "Clean means only that no leak was found in these traces. A file has no control: check that "
    "the same set-up leaks with MASKS=off."
)


@like(tessera.assess_leakage)
def leakage(**options: Any) -> None:
    """Test every net for leakage and name the instructions that leak, or test a file."""
    show = _show_recorded if options["file"] else _show_simulated
    present(lambda: tessera.assess_leakage(**options), show)


def _show_simulated(results: Sequence[LeakageResult]) -> None:
    for result in (each for each in results if each.leaks):
        show_leaks(str(result.complaint), result.leaks)
    console.print_results(results, _SIMULATED | _JUDGEMENT)
    console.out.print()
    for each in (each for each in results if each.model == "glitch"):
        console.out.print(
            f"With glitches, {each.name} {each.op} has {each.proved:,} probes proved, "
            f"{each.leaking:,} leaking and {each.open:,} open after {each.open_traces:,} traces."
        )
    for name in dict.fromkeys(f"{each.name} {each.op}" for each in results if each.no_randomness):
        console.out.print(f"{name} {NO_RANDOMNESS}.")
    _show_coverage(results)
    first = results[0]
    console.out.print(f"See {first.stored_in}, and the plots in {first.folder / 'leakage'}")


def _show_coverage(results: Sequence[LeakageResult]) -> None:
    covered: dict[tuple[str, int], dict[str, list[str]]] = {}
    for each in results:
        names = covered.setdefault((each.model, each.order), {}).setdefault(each.coverage, [])
        names.append(f"{each.name} {each.op}")
    for (model, order), kinds in covered.items():
        for coverage, names in kinds.items():
            whose = f" ({', '.join(names)})" if len(kinds) > 1 else ""
            console.out.print(f"Covered by {model} at order {order}: {coverage}{whose}.")


def show_leaks(heading: str, leaks: Sequence[Leak]) -> None:
    """Print the first causes, each with its instructions."""
    console.out.print(f"{heading}:")
    for leak in leaks[:_LEAKS_SHOWN]:
        _show_leak(leak)
    if len(leaks) > _LEAKS_SHOWN:
        console.out.print(f"  and {len(leaks) - _LEAKS_SHOWN:,} more causes")
    console.out.print()


def _show_leak(leak: Leak) -> None:
    call = " of a second call" if leak.call > 1 else ""
    repeats = f", and {leak.repeats - 1:,} more like it" if leak.repeats > 1 else ""
    console.out.print(
        f"  t = {leak.t:,.1f} on {leak.signal} in cycle {leak.cycle:,}{call}{repeats}"
    )
    for wire in leak.wires[:_LEAKS_SHOWN]:
        console.out.print(f"    {'sees':>5} {wire}")
    if len(leak.wires) > _LEAKS_SHOWN:
        console.out.print(f"{'':10}and {len(leak.wires) - _LEAKS_SHOWN:,} more wires")
    *earlier, blamed = leak.instructions
    for role, each in [("at", blamed), *(("after", each) for each in earlier)]:
        place = each.source or each.function
        console.out.print(f"    {role:>5} {each.pc}  {each.text:<30} {place}")
        for caller in each.callers:
            console.out.print(f"{'':22}from {caller}")
    console.out.print(f"    {leak.advice}")


def _show_recorded(results: Sequence[LeakageResult]) -> None:
    for result in results:
        if result.confirmed:
            console.out.print(f"{result.complaint}:")
            for leak in result.leaks[:_LEAKS_SHOWN]:
                console.out.print(f"  t = {leak.t:,.1f} in sample {leak.sample:,}")
            if result.confirmed > _LEAKS_SHOWN:
                console.out.print(f"  and {result.confirmed - _LEAKS_SHOWN:,} more samples")
            console.out.print()
        elif result.unconfirmed:
            console.out.print(
                "Exceedances that did not repeat in both halves of the traces: "
                f"{result.unconfirmed:,} at order {result.order}"
            )
    console.print_results(results, _RECORDED | _JUDGEMENT)
    first = results[0]
    console.out.print(f"\nSee {first.stored_in} and {first.folder / str(first.plot)}")
    if all(result.ok for result in results):
        console.out.print(_NO_CONTROL)


def curve(
    only: o.Only = None,
    op: o.Operations = None,
    traces: Annotated[int, "Traces of the last point."] = 10_000,
    order: Annotated[int, "The order of the test, from 1 to 4."] = 2,
    signals: Annotated[str, "The words that count: names or globs."] = "*",
    window: o.Window = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Tabulate and plot the largest |t| against the number of traces, in both power models."""
    board = Board.chosen(**options)
    board.require_simulator("curve")
    o.require_within(FEWEST_TRACES, TRACES=traces)
    o.require_within(1, 4, ORDER=order)
    o.require_workers(scheduler, workers)
    patterns.require_window(window)
    chosen, settings = (
        chosen_operations(board, only, folder, op),
        Settings(traces, order, window=window),
    )
    picture = Path(board.build, "leakage", f"curve-order{order}.png")
    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        gates = assess_all(board, chosen, Settings(traces, window=window, glitches=False), runner)
        found = curves(board, chosen, settings, signals, runner, picture)
    limits = map(max, zip(*(each.threshold for each in found), strict=True))
    console.print_table(
        [f"largest |t| at order {order}", *(f"{count:,}" for count in found[0].traces)],
        [*([each.label, *each.max_t] for each in found), ["threshold", *limits]],
    )
    console.out.print(f"\nSee {picture}\n")
    present(lambda: gates, _show_simulated)
