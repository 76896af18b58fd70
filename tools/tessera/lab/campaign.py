"""A fixed-against-random campaign: t-tests window by window, then confirmation on fresh traces."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tessera.campaign import decision, statistics
from tessera.campaign.runner import Runner
from tessera.lab import plan as planning
from tessera.lab.acquisition import Acquisition
from tessera.lab.experiment import CLASSES, FIXED, RANDOM, ZEROS, Experiment
from tessera.lab.plan import Plan
from tessera.support import patterns
from tessera.support.arrays import Array

# Power sums of one class in one window: this is what bounds memory.
WINDOW_SUMS = 12_000_000
_CHUNK_CYCLES = 64
_COMPARED = (ZEROS, FIXED)
TEST = np.dtype([("order", "i1"), ("kind", "i1"), ("cycle", "i4"), ("column", "i4"), ("t", "f4")])


@dataclass(frozen=True)
class Totals:
    """The merged batches. `sums` is indexed by class, power, cycle and column."""

    sums: Array
    counts: Array
    lengths: set[int]


@dataclass(frozen=True)
class Screening:
    """By order, a window's number of tests and largest |t| in each cycle; and its large tests."""

    tests: Array
    peaks: Array
    large: Array
    smallest_class: int
    lengths: set[int]


@dataclass(frozen=True)
class Findings:
    """`leaks` are the tests that exceeded the threshold twice; `lengths` the running times seen."""

    plan: Plan
    window: range
    threshold: float
    tests: Array
    peaks: Array
    leaks: Array
    unconfirmed: Array
    lengths: set[int]


def run(
    experiment: Experiment,
    workers: Runner,
    window: range,
    traces: int,
    order: int,
    roles: Sequence[int] = CLASSES,
) -> Findings:
    """Test orders 1 to `order`. With every role RANDOM, this looks for false alarms."""

    def attempt(plan: Plan) -> Findings:
        whole = Acquisition(experiment, plan, window, traces, "traces", 2 * order, roles)
        return _analyse(workers, _parts(whole), plan, window)

    return _pilot(experiment, window, order).follow(attempt)


def growth(
    experiment: Experiment,
    workers: Runner,
    window: range,
    counts: Sequence[int],
    order: int,
    signals: str,
) -> list[tuple[float, float]]:
    """Return the largest |t| at one order and its threshold, on fresh traces for each count.

    Only the columns whose labels match the globs in `signals` count.
    """

    def point(plan: Plan, traces: int) -> tuple[float, float]:
        whole = Acquisition(experiment, plan, window, traces, f"{traces:,} traces", 2 * order)
        labels = plan.labels()
        chosen = np.isin(labels, list(patterns.choose("signal", signals, labels)))
        screen = partial(_screen, chosen=chosen)
        screenings: list[Screening] = [_reduce(workers, p, screen, signals) for p in _parts(whole)]
        tests = sum(int(each.tests.sum()) for each in screenings)
        peak = max(float(each.peaks[-1].max()) for each in screenings)
        return peak, statistics.threshold(tests, screenings[0].smallest_class)

    return _pilot(experiment, window, order).follow(lambda plan: [point(plan, n) for n in counts])


def _pilot(experiment: Experiment, window: range, order: int) -> Plan:
    # The shares of a slice word lie on one probe, so no sum has to bring them together, except
    # in the fused AND, whose domains have their own signals.
    summed = order > 1 and (experiment.operation.fused or not experiment.operation.sliced)
    return planning.pilot(experiment, window, "modules" if summed else "none")


def _parts(whole: Acquisition) -> list[Acquisition]:
    window = whole.window
    count = max(1, -(-len(window) * len(whole.plan.columns) * whole.powers // WINDOW_SUMS))
    edges = [window.start + len(window) * index // count for index in range(count + 1)]
    return [replace(whole, window=range(*edges[i : i + 2])) for i in range(count)]


def _analyse(workers: Runner, parts: Sequence[Acquisition], plan: Plan, window: range) -> Findings:
    screenings: list[Screening] = [_reduce(workers, part, _screen) for part in parts]
    tests = np.sum([each.tests for each in screenings], axis=0)
    smallest = screenings[0].smallest_class
    large = np.concatenate([each.large for each in screenings])

    def repeat(exceeds: Array) -> Array:
        suspects = large[exceeds]
        return np.concatenate(
            [_repeat(workers, p, suspects[np.isin(suspects["cycle"], p.window)]) for p in parts]
        )

    found = decision.decide(large["t"], int(tests.sum()), smallest, repeat)
    return Findings(
        plan,
        window,
        found.threshold,
        tests,
        np.concatenate([each.peaks for each in screenings], axis=1),
        large[found.leaks],
        large[found.unconfirmed],
        {parts[0].experiment.cycles}.union(*(each.lengths for each in screenings)),
    )


def _reduce(
    workers: Runner, part: Acquisition, finish: Callable[[Acquisition, Totals], Any], *key: object
) -> Any:
    experiment = part.experiment
    what = f"{experiment.implementation.name} {experiment.operation.name}, {part.purpose}"
    if experiment.weights:
        what += ", weight"
    if len(part.window) < experiment.cycles:
        what += f" {part.window.start}:{part.window.stop}"
    return workers.reduce(
        what if experiment.masks else f"{what}, masks off",
        part.key(*key),
        part.sizes,
        lambda indices: (result for _, result in part.record(workers, indices)),
        _merge,
        lambda totals: finish(part, totals),
    )


def _merge(totals: Totals | None, result: dict[str, Any]) -> Totals:
    if totals is None:
        return Totals(
            np.require(result["sums"], requirements="W"), result["counts"], result["lengths"]
        )
    np.add(totals.sums, result["sums"], out=totals.sums)
    return Totals(totals.sums, totals.counts + result["counts"], totals.lengths | result["lengths"])


def _t(sums: Array, counts: Array, kind: int, order: int) -> Array:
    return statistics.welch(sums[kind], counts[kind], sums[RANDOM], counts[RANDOM], order)


def _tests(part: Acquisition, totals: Totals) -> Iterator[Array]:
    """Yield every test, a few cycles at a time."""
    for start in range(0, len(part.window), _CHUNK_CYCLES):
        chunk = totals.sums[:, :, start : start + _CHUNK_CYCLES]
        cycles, columns = np.nonzero(chunk[:, 1].any(axis=0))
        sums = chunk[:, :, cycles, columns]
        for order in range(1, part.powers // 2 + 1):
            for kind in _COMPARED:
                count = totals.counts[kind] + totals.counts[RANDOM]
                tested = statistics.testable(sums[kind] + sums[RANDOM], count, order)
                tests = np.zeros(np.count_nonzero(tested), TEST)
                tests["order"], tests["kind"], tests["column"] = order, kind, columns[tested]
                tests["cycle"] = part.window.start + start + cycles[tested]
                tests["t"] = _t(sums[:, :, tested], totals.counts, kind, order)
                yield tests


def _screen(part: Acquisition, totals: Totals, chosen: Array | None = None) -> Screening:
    orders, smallest = part.powers // 2, int(totals.counts.min())
    counts, peaks, large = np.zeros(orders, int), np.zeros((orders, len(part.window))), []
    for every in _tests(part, totals):
        tests = every if chosen is None else every[chosen[every["column"]]]
        size = np.abs(tests["t"])
        counts += np.bincount(tests["order"] - 1, minlength=orders)
        np.maximum.at(peaks, (tests["order"] - 1, tests["cycle"] - part.window.start), size)
        large.append(tests[size > statistics.threshold(1, smallest)])
    return Screening(counts, peaks, np.concatenate(large), smallest, totals.lengths)


def _repeat(workers: Runner, part: Acquisition, suspects: Array) -> Array:
    """Return the t of the same tests on fresh traces."""

    def finish(_: Acquisition, totals: Totals) -> Array:
        t = np.zeros(len(suspects))
        for order in range(1, part.powers // 2 + 1):
            for kind in _COMPARED:
                same = (suspects["order"] == order) & (suspects["kind"] == kind)
                cycles, columns = (
                    suspects["cycle"][same] - part.window.start,
                    suspects["column"][same],
                )
                t[same] = _t(totals.sums[:, :, cycles, columns], totals.counts, kind, order)
        return t

    if not len(suspects):
        return np.zeros(0)
    repeat: Array = _reduce(
        workers, replace(part, purpose="confirmation"), finish, suspects.tobytes()
    )
    return repeat
