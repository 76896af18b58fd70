"""Gives implementations a leakage verdict at each order, and says where they leak."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tessera.boards import Board
from tessera.campaign.runner import ClusterError, Runner
from tessera.cli import console
from tessera.firmware import images
from tessera.firmware.implementation import Implementation
from tessera.lab import blame, campaign, plot
from tessera.lab.blame import Leak, Timeline
from tessera.lab.experiment import Experiment
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.spec import Operation
from tessera.support import patterns
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_CONTROL_TRACES, _CONTROL_CYCLES = 240, 1_000
_LEAKS_SHOWN = 8
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "order": "order",
    "masks": "masks",
    "traces": "traces",
    "probes": "probes",
    "max_t": "max |t|",
    "threshold": "threshold",
    "verdict": "verdict",
}


@dataclass(frozen=True)
class Settings:
    """What to test. `operations` are names or globs, and `window` is FIRST:END."""

    traces: int
    order: int = 1
    masks: bool = True
    operations: str | None = None
    window: str | None = None
    power: str = "toggles"


def leakage(
    board: Board, implementations: Sequence[Implementation], settings: Settings, workers: Runner
) -> None:
    """Assess, store and print each operation, and fail unless all are clean."""
    key = ("name", "op", "order", "masks", "config", "window", "power")
    store = ResultFile(board.build / "leakage.json", key)
    store.read()
    assessed: list[Result] = []
    failures = []
    ready = implementations
    for implementation, operation in chosen_operations(ready, settings.operations):
        try:
            found = assess(board, implementation, operation, settings, workers)
        except ClusterError as error:
            failures.append(str(error))
            break
        except (TesseraError, ChildProcessError) as error:
            name = f"{implementation.name} {operation.name}"
            failures.append(f"{name}: {str(error).removeprefix(f'{name}: ')}")
            continue
        store.update(found)
        assessed += found
        for result in found:
            _print_leaks(result)
    if assessed:
        console.print_table(list(_COLUMNS.values()), ([r[c] for c in _COLUMNS] for r in assessed))
        console.out.print(f"\nSee {store.path}, and the plots in {board.build / 'leakage'}")
    if not failures:
        workers.forget()
    failures += [_complaint(result) for result in assessed if result["verdict"] != "clean"]
    if failures:
        raise TesseraError("\n".join(dict.fromkeys(failures)))


def chosen_operations(
    implementations: Sequence[Implementation], globs: str | None
) -> list[tuple[Implementation, Operation]]:
    """Pair implementations with the operations named, or with all that handle no plain value."""
    every = [(each, op) for each in implementations for op in each.cipher.operations]
    if globs:
        names = patterns.choose("operation", globs, [op.name for _, op in every])
        return [(each, op) for each, op in every if op.name in names]
    if plain := dict.fromkeys(op.name for _, op in every if op.handles_plain):
        log.info(f"No verdict for {', '.join(plain)}: they handle plain values")
    chosen = [(each, op) for each, op in every if not op.handles_plain]
    if not chosen:
        raise TesseraError("there is nothing to assess; name an operation with OP= to see it leak")
    return chosen


def assess(
    board: Board,
    implementation: Implementation,
    operation: Operation,
    settings: Settings,
    workers: Runner,
) -> list[Result]:
    """Run a campaign and its control, and return a result for each order."""
    experiment = Experiment(
        board, implementation, operation, masks=settings.masks, power=settings.power
    )
    window = experiment.window(settings.window)
    whole = not settings.window and len(window) == experiment.cycles
    findings = campaign.run(experiment, workers, window, settings.traces, settings.order)
    timeline = Timeline(experiment)
    stem = f"{implementation.name}-{operation.name}-order{settings.order}"
    stem += f"-{board.config}" * bool(board.config) + "-masks-off" * (not settings.masks)
    stem += f"-{window.start}-{window.stop}" * (not whole)
    stem += "-weight" * experiment.weights
    picture = board.build / "leakage" / (re.sub(r"[^\w.+-]", "-", stem) + ".png")
    title = f"{implementation.name} {operation.name}, {settings.traces:,} traces"
    title += ", masks off" * (not settings.masks)
    title += ", weight model" * experiment.weights
    plot.plot_t(picture, title, findings, timeline.functions(window))

    leaks = [blame.causes(timeline, findings, order + 1) for order in range(settings.order)]
    if len(findings.lengths) > 1:
        leaks[0].insert(0, blame.timing_leak(timeline, findings.lengths))
    control = _control_leaks(experiment, workers, window) if settings.masks else bool(leaks[0])
    common = results.provenance(
        board.name,
        board.config or implementation.config,
        board.origin("", "")["tools"],
        images.compiler_flags(experiment.image),
        board.seed,
    )
    return [
        {
            "name": implementation.name,
            "op": operation.name,
            "order": order,
            "masks": "on" if settings.masks else "off",
            "power": settings.power,
            "window": "all" if whole else f"{window.start}:{window.stop}",
            "cycles": len(window),
            "traces": settings.traces,
            "probes": len(findings.plan.columns),
            "signals": len(experiment.names),
            "tests": int(findings.tests[order - 1]),
            "max_t": round(float(findings.peaks[order - 1].max()), 2),
            "threshold": round(findings.threshold, 2),
            "unconfirmed": int((findings.unconfirmed["order"] == order).sum()),
            "control_leaks": control,
            "verdict": verdict,
            "leaks": leaks[order - 1],
            "plot": str(picture.relative_to(board.build)),
        }
        | common
        for order, verdict in enumerate(verdicts(leaks, control, implementation.shares), start=1)
    ]


def _control_leaks(experiment: Experiment, workers: Runner, window: range) -> bool:
    unmasked = experiment.unmasked()
    short = range(window.start, min(window.stop, window.start + _CONTROL_CYCLES, unmasked.cycles))
    return bool(short) and len(campaign.run(unmasked, workers, short, _CONTROL_TRACES, 1).leaks) > 0


def verdicts(leaks: Sequence[Sequence[Leak]], control: bool, shares: int) -> Iterator[str]:
    """Judge each order. Finding nothing counts only if the test found what it had to find.

    That is a leak with masks off and, from the order that equals the number of shares, one by then.
    """
    for order, found in enumerate(leaks, start=1):
        sensitive = control and (order < shares or any(leaks[:shares]))
        yield "leaks" if found else "clean" if sensitive else "inconclusive"


def _complaint(result: Result) -> str:
    name = f"{result['name']} {result['op']}"
    if result["verdict"] == "leaks":
        return f"{name} leaks at order {result['order']}"
    if not result["control_leaks"]:
        return f"{name} is inconclusive: it shows no leak with masks off either"
    return f"{name} is inconclusive at order {result['order']}, where it must leak: add traces"


def _print_leaks(result: Result) -> None:
    leaks = result["leaks"]
    if leaks:
        console.out.print(f"{result['name']} {result['op']} leaks at order {result['order']}:")
    for leak in leaks[:_LEAKS_SHOWN]:
        strength = "" if leak["t"] is None else f"t = {leak['t']:,.1f} on "
        repeats = f", and {leak['repeats'] - 1:,} more like it" * (leak["repeats"] > 1)
        console.out.print(f"  {strength}{leak['signal']} in cycle {leak['cycle']:,}{repeats}")
        *earlier, blamed = leak["instructions"]
        for role, each in [("at", blamed), *(("after", each) for each in earlier)]:
            place = each["source"] or each["function"]
            console.out.print(f"    {role:>5} {each['pc']}  {each['text']:<30} {place}")
    if len(leaks) > _LEAKS_SHOWN:
        console.out.print(f"  and {len(leaks) - _LEAKS_SHOWN:,} more causes")
    if leaks:
        console.out.print()
