"""Gives implementations a leakage verdict at each order, and says where they leak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tessera.boards import Board
from tessera.campaign import decision
from tessera.campaign.runner import Runner
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.lab import blame, campaign
from tessera.lab.experiment import Experiment
from tessera.leakage import plot
from tessera.results.leakage import Leak, LeakageResult, Verdict
from tessera.results.store import Store, plot_name
from tessera.spec import Operation
from tessera.support import patterns
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError
from tessera.support.options import Folders, require_among
from tessera.support.progress import log

FEWEST_TRACES, USUAL_TRACES = 60, 10_000
POWER_MODELS = ("toggles", "weight")
_CONTROL_TRACES, _CONTROL_CYCLES = 240, 1_000

Chosen = Sequence[tuple[Implementation, Operation]]


@dataclass(frozen=True)
class Settings:
    """How to test. `window` is FIRST:END."""

    traces: int
    order: int = 1
    masks: bool = True
    window: str | None = None
    power: str = "toggles"

    def __post_init__(self) -> None:
        require_among(POWER_MODELS, POWER=self.power)


def chosen_operations(board: Board, only: str | None, folder: Folders, globs: str | None) -> Chosen:
    """Pair implementations with the operations named, or with all that handle no plain value."""
    if not only and not folder:
        raise TesseraError("name what to assess with ONLY= or --only, such as aes/ise-masked")
    implementations = catalog.select(board.build, only, folder)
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


def assess_all(
    board: Board, chosen: Chosen, settings: Settings, workers: Runner
) -> list[LeakageResult]:
    """Assess and store each operation. The checkpoints stay until all have their results."""
    assess = partial(_assess, Store(LeakageResult, board.build), board, settings, workers)
    results = attempt_all([(f"{i.name} {op.name}", partial(assess, i, op)) for i, op in chosen])
    workers.forget()
    return results


def _assess(
    store: Store[LeakageResult],
    board: Board,
    settings: Settings,
    workers: Runner,
    implementation: Implementation,
    operation: Operation,
) -> list[LeakageResult]:
    masks, power = settings.masks, settings.power
    experiment = Experiment(board, implementation, operation, masks=masks, power=power)
    window = experiment.window(settings.window)
    whole = not settings.window and len(window) == experiment.cycles
    findings = campaign.run(experiment, workers, window, settings.traces, settings.order)
    timeline = blame.Timeline(experiment)
    leaks = [blame.causes(timeline, findings, order + 1) for order in range(settings.order)]
    if len(findings.lengths) > 1:
        leaks[0].insert(0, blame.timing_leak(timeline, findings.lengths))
    control = _control_leaks(experiment, workers, window) if masks else bool(leaks[0])

    span = "all" if whole else f"{window.start}:{window.stop}"
    picture = plot_name(
        *("leakage", implementation.name, operation.name, f"order{settings.order}", board.config),
        None if masks else "masks-off",
        None if whole else span,
        None if power == "toggles" else power,
    )
    results = [
        LeakageResult(
            name=implementation.name,
            op=operation.name,
            order=order,
            masks="on" if masks else "off",
            model="words",
            power=power,
            window=span,
            cycles=len(window),
            traces=settings.traces,
            probes=len(findings.plan.columns),
            signals=len(experiment.names),
            tests=int(findings.tests[order - 1]),
            max_t=round(float(findings.peaks[order - 1].max()), 2),
            threshold=round(findings.threshold, 2),
            unconfirmed=int((findings.unconfirmed["order"] == order).sum()),
            control_leaks=control,
            verdict=verdict,
            leaks=[Leak(**each) for each in leaks[order - 1]],
            t=findings.peaks[order - 1],
            plot=picture,
            tested=experiment.session.tested(operation),
            **experiment.session.origin,
        )
        for order, verdict in enumerate(verdicts(leaks, control, implementation.shares), start=1)
    ]
    title = f"{implementation.name} {operation.name}, {settings.traces:,} traces"
    title += f", {power} model" if masks else f", {power} model, masks off"
    drawn = window, findings.peaks, findings.threshold, timeline.functions(window)
    return store.add(results, lambda path: plot.plot_t(path, title, *drawn))


def _control_leaks(experiment: Experiment, workers: Runner, window: range) -> bool:
    unmasked = experiment.unmasked()
    short = range(window.start, min(window.stop, window.start + _CONTROL_CYCLES, unmasked.cycles))
    return bool(short) and len(campaign.run(unmasked, workers, short, _CONTROL_TRACES, 1).leaks) > 0


def verdicts(leaks: Sequence[Sequence[object]], control: bool, shares: int) -> Iterator[Verdict]:
    """Judge each order. Finding nothing counts only if the test found what it had to find.

    That is a leak with masks off and, from the order that equals the number of shares, one by then.
    """
    for order, found in enumerate(leaks, start=1):
        sensitive = control and (order < shares or any(leaks[:shares]))
        yield decision.verdict(leaks=bool(found), sensitive=sensitive)
