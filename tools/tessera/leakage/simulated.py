"""Gives implementations a leakage verdict at each order, and says where they leak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tessera.boards import Board
from tessera.campaign import decision
from tessera.campaign.runner import Runner
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.lab import blame, campaign, glitches
from tessera.lab.campaign import Finding
from tessera.lab.experiment import WHOLE, Experiment
from tessera.lab.glitches import Glitches
from tessera.lab.probes import Nets, Pairs, Probes, Words
from tessera.leakage import plot
from tessera.results.leakage import LeakageResult, Verdict
from tessera.results.store import Store, plot_name
from tessera.spec import Operation
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError
from tessera.support.options import Folders
from tessera.support.progress import log

FEWEST_TRACES = 60
MODELS, POWER_MODELS = ("glitch", "gates", "words"), ("toggles", "weight")

# The default traces on the gates, and the cycles up to which a call gets the most of them. A call
# whose traces take different ways counts as longer: so many operations are a cycle.
_USUAL_TRACES, _USUAL_CYCLES, _OPERATIONS = range(100_000, 1_000_000), 10_000, 300
# With fewer, a single bit can hardly reach the threshold, though a whole word does.
_FEW_TRACES = 1_000

Chosen = Sequence[tuple[Implementation, Operation]]


@dataclass(frozen=True)
class Settings:
    """How to test. With `words`, that model has a result at order 1 too.

    Unless `glitches` says otherwise, two shares that are clean on the gates are checked for them.
    """

    traces: int | None = None
    order: int = 1
    masks: bool = True
    window: str | None = None
    power: str = "toggles"
    words: bool = False
    glitches: bool | None = None


def usual_traces(experiment: Experiment) -> int:
    """Return the default for the gates. Words get a tenth of it."""
    cycles = max(experiment.cycles, experiment.operations // _OPERATIONS)
    fewest, most = _USUAL_TRACES.start, _USUAL_TRACES.stop
    return min(max(most * _USUAL_CYCLES // cycles // fewest, 1) * fewest, most)


def choose_window(experiment: Experiment, text: str | None) -> tuple[range, str]:
    """Return the cycles to test, and their name. A window that reaches the end has no end."""
    window = experiment.window(text)
    name = f"{window.start}:{window.stop}" if len(window) < experiment.cycles else "all"
    return window if window.stop < experiment.cycles else WHOLE[window.start :], name


def chosen_operations(board: Board, only: str | None, folder: Folders, globs: str | None) -> Chosen:
    """Pair implementations with the operations named, or with all that handle no plain value."""
    if not only and not folder:
        raise TesseraError("name what to assess with ONLY= or --only, such as aes/ise-masked")
    implementations = catalog.select(board.build, only, folder, board.suits)
    every = [(each, op) for each in implementations for op in each.cipher.operations]
    if globs:
        named = patterns.choose("operation", globs, [op.name for _, op in every])
        return [(each, op) for each, op in every if op.name in named]
    if plain := dict.fromkeys(op.name for _, op in every if op.handles_plain):
        log.info(f"No verdict for {', '.join(plain)}: they handle plain values")
    chosen = [(each, op) for each, op in every if not op.handles_plain]
    short = {(each, op.call.function) for each, op in chosen if not op.long}
    longer = [(each, op) for each, op in chosen if op.long and (each, op.call.function) in short]
    if longer:
        names = dict.fromkeys(op.name for _, op in longer)
        log.info(f"No verdict for {', '.join(names)} without OP=: they repeat shorter operations")
    chosen = [each for each in chosen if each not in longer]
    if not chosen:
        raise TesseraError("there is nothing to assess; name an operation with OP= to see it leak")
    return chosen


def assess_all(
    board: Board, chosen: Chosen, settings: Settings, workers: Runner
) -> list[LeakageResult]:
    """Assess and store each operation. The checkpoints stay until all have their results."""
    one = partial(assess, Store(LeakageResult, board.build), board, settings, workers)
    results = attempt_all([(f"{i.name} {op.name}", partial(one, i, op)) for i, op in chosen])
    workers.forget()
    return results


def assess(
    store: Store[LeakageResult],
    board: Board,
    settings: Settings,
    workers: Runner,
    implementation: Implementation,
    operation: Operation,
) -> list[LeakageResult]:
    """Assess and store one operation."""
    experiment = Experiment(board, implementation, operation, masks=settings.masks)
    window, span = choose_window(experiment, settings.window)
    usual = usual_traces(experiment)
    probes: list[Probes] = [Nets.of(experiment, settings.traces or usual)]
    if settings.words or settings.order > 1 or probes[0].traces < _FEW_TRACES:
        traces = settings.traces or usual // 10
        probes.append(Words.of(experiment, traces, settings.order, settings.power))
        if settings.order > 1:
            probes.append(Pairs.of(experiment, traces, window))
    findings = campaign.run(workers, window, probes)

    nets, *others = findings.found
    groups = [[nets], *([f for f in others if f.order == n + 1] for n in range(settings.order))]
    # Unless they were asked for, words count at order 1 only where they see what single nets miss.
    if not settings.words:
        groups[0] += [each for each in groups.pop(1) if len(each.leaks) and not len(nets.leaks)]
    leaks = [blame.causes(group) for group in groups]
    control = findings.control if settings.masks else bool(leaks[0])
    orders = [group[0].order for group in groups]
    judged = verdicts(
        list(zip(orders, map(bool, leaks), strict=True)), control, implementation.shares
    )

    cycles = range(window.start, min(window.stop, experiment.cycles))
    peaks = [_peaks(group, cycles) for group in groups]
    picture = plot_name(
        *("leakage", implementation.name, operation.name, f"order{settings.order}"),
        board.core.name if board.core else board.config,
        None if settings.masks else "masks-off",
        None if span == "all" else span,
        settings.power if settings.words else None,
    )
    common: dict[str, Any] = {
        "name": implementation.name,
        "op": operation.name,
        "masks": "on" if settings.masks else "off",
        "window": span,
        "cycles": len(cycles),
        "signals": len(experiment.soc.netlist.signals),
        "threshold": round(findings.threshold, 2),
        "control_leaks": control,
        "plot": picture,
        "tested": experiment.session.tested(operation),
        "identity": experiment.session.identity,
        **experiment.session.origin,
    }
    if experiment.session.draws_no_masks:
        common["no_randomness"] = True
    if experiment.withheld:
        common["withheld"] = len(experiment.withheld)
    results = [
        LeakageResult(**_measures(group), verdict=verdict, leaks=found, t=t, **common)
        for group, verdict, found, t in zip(groups, judged, leaks, peaks, strict=True)
    ]
    gates = results[0]
    known_leak = any(old.finding and old.outranks(gates) for old in store.like(gates))
    worthwhile = implementation.shares == 2 and gates.verdict == "clean" and not known_leak
    # A stored verdict with glitches includes the gates', so it must not outlive their leak.
    earlier = store.like(gates.model_copy(update={"model": "glitch"}))
    overturns = gates.finding and any(old.ok and not old.outdated for old in earlier)
    if overturns or (worthwhile if settings.glitches is None else settings.glitches):
        checked = Glitches.of(experiment, settings.traces or glitches.USUAL_TRACES)
        results.insert(1, _with_glitches(gates, campaign.run(workers, window, [checked]), cycles))
    title = f"{experiment.name}, {results[0].traces:,} traces"
    title += "" if settings.masks else ", masks off"
    panels = {f"{each.model}, order {each.order}": np.asarray(each.t) for each in results}
    drawn = cycles, panels, max(each.threshold for each in results)
    stored = store.add(
        results,
        lambda path: plot.plot_t(path, title, *drawn, experiment.timeline().functions(cycles)),
    )
    # The result with glitches includes that of the gates, but not a leak that an earlier run found.
    return stored[any(each.model == "glitch" for each in stored) and not known_leak :]


def _with_glitches(
    gates: LeakageResult, findings: campaign.Findings, cycles: range
) -> LeakageResult:
    (finding,) = findings.found
    probes = finding.probes
    assert isinstance(probes, Glitches)
    located, peaks = (
        probes.locate(finding),
        np.maximum(_peaks([finding], cycles), np.asarray(gates.t)),
    )
    known = {leak.pc for leak in gates.leaks}
    leaks = blame.glitch_causes(probes.experiment, located)
    measures: dict[str, Any] = {
        **located.counts,
        "model": "glitch",
        "open_traces": probes.traces,
        "strayed": finding.strayed,
        "tests": (gates.tests or 0) + finding.tests,
        "max_t": round(float(peaks.max(initial=0)), 2),
        "threshold": max(gates.threshold, round(findings.threshold, 2)),
        "unconfirmed": gates.unconfirmed + finding.unconfirmed,
        "leaks": [*gates.leaks, *(leak for leak in leaks if leak.pc not in known)],
        "verdict": "leaks" if len(finding.leaks) else gates.verdict,
        "t": peaks,
    }
    return LeakageResult(**dict(gates) | measures)


def _peaks(group: Sequence[Finding], cycles: range) -> Array:
    """What a second call or a slow trace shows beyond the last cycle is added to that."""
    peaks = np.zeros(len(cycles))
    for finding in group:
        at = np.minimum(np.arange(len(finding.peaks[cycles.start :])), len(cycles) - 1)
        np.maximum.at(peaks, at, finding.peaks[cycles.start :])
    return peaks


def _measures(group: Sequence[Finding]) -> dict[str, Any]:
    probes = group[0].probes
    fields: dict[str, Any] = {"order": group[0].order}
    if isinstance(probes, Words):
        fields |= {"model": "words", "power": probes.power, "probes": len(probes.groups)}
    else:
        nets = np.count_nonzero(probes.experiment.soc.netlist.probes)
        fields |= {"model": "gates", "power": "toggles", "probes": int(nets)}
    if isinstance(pairs := group[-1].probes, Pairs):
        fields |= {"pairs": pairs.coverage, "pair_traces": pairs.traces}
    return fields | {
        "traces": probes.traces,
        "secrets": sum(not each.control for each in probes.comparisons),
        "tests": sum(each.tests for each in group),
        "max_t": round(max(float(each.peaks.max(initial=0)) for each in group), 2),
        "unconfirmed": sum(each.unconfirmed for each in group),
    }


def verdicts(found: Sequence[tuple[int, bool]], control: bool, shares: int) -> Iterator[Verdict]:
    """Judge orders, given whether each leaks. Nothing counts unless the test found what it had to.

    That is a leak with masks off and, from the order that equals the number of shares, one by then.
    """
    in_time = any(leaks for order, leaks in found if order <= shares)
    for order, leaks in found:
        yield decision.verdict(leaks=leaks, sensitive=control and (order < shares or in_time))
