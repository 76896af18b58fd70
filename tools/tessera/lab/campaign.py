"""A fixed-against-random campaign: t-tests on all traces, then confirmation on fresh ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tessera.campaign import decision, statistics
from tessera.campaign.runner import Runner
from tessera.gates.engine import STORY
from tessera.gates.jobs import SUSPECT, Job, Outcome, Screening
from tessera.lab.acquisition import Acquisition, TooManyTalliesError
from tessera.lab.probes import Probes
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# A test that leaks, by its number in a part of the window, with the story of its bit and, for a
# pair, of the other
LEAK = np.dtype(
    [
        ("t", "f4"),
        ("test", "i8"),
        ("first", "i4"),
        ("end", "i4"),
        ("story", STORY),
        ("partner", STORY),
    ]
)


@dataclass(frozen=True)
class Finding:
    """What some probes showed at an order. `peaks` has the largest |t| of each cycle.

    With glitches, `verdicts` are by net, and so many traces `strayed` from the way followed.
    """

    probes: Probes
    order: int
    tests: int
    peaks: Array
    leaks: Array
    unconfirmed: int
    verdicts: Array
    strayed: int


@dataclass(frozen=True)
class Findings:
    """`control` says whether the comparison without masks leaked."""

    threshold: float
    control: bool
    found: Sequence[Finding]


@dataclass
class _Totals:
    """The merged batches: a screening for each order, and the open tallies by tag."""

    screenings: dict[int, Screening]
    control: float = 0
    tallies: dict[int, Array] = field(default_factory=dict)
    stories: Array = field(default_factory=lambda: np.zeros(0, STORY))
    verdicts: Array = field(default_factory=lambda: np.zeros(0, np.uint8))
    strayed: int = 0
    batches: int = 0


@dataclass(frozen=True)
class _Screened:
    probes: Probes
    window: range
    totals: _Totals


def run(workers: Runner, window: range, probes: Sequence[Probes]) -> Findings:
    """Test a window with several kinds of probe, under one threshold."""
    return probes[0].experiment.following(lambda: _decide(workers, window, probes))


def largest(workers: Runner, window: range, probes: Probes) -> tuple[float, float]:
    """Return the largest |t| at the highest order, unconfirmed, and its threshold."""
    purpose = f"{probes.traces:,} traces"
    parts = probes.experiment.following(lambda: list(_screen(workers, probes, window, purpose)))
    screenings = [part.totals.screenings[max(probes.orders)] for part in parts]
    tests = sum(each.tests for part in parts for each in part.totals.screenings.values())
    peak = max(float(each.peaks.max(initial=0)) for each in screenings)
    return peak, statistics.threshold(tests, _smallest_class([probes]))


def _smallest_class(probes: Sequence[Probes]) -> int:
    return min(c.traces for each in probes for c in each.comparisons if not c.control)


def _decide(workers: Runner, window: range, probes: Sequence[Probes]) -> Findings:
    parts = [part for each in probes for part in _screen(workers, each, window, "traces")]
    screenings = [(n, o, s) for n, p in enumerate(parts) for o, s in p.totals.screenings.items()]
    suspects = np.concatenate([each.suspects for *_, each in screenings])
    owners = [(number, order) for number, order, each in screenings for _ in each.suspects]
    part_of, order_of = np.array(owners, int).reshape(-1, 2).T
    told = np.zeros(len(suspects), LEAK)
    told["t"], told["test"] = suspects["t"], suspects["test"]
    windows = np.array([(part.window.start, part.window.stop) for part in parts])
    told["first"], told["end"] = windows[part_of].T

    def repeat(exceeds: Array) -> Array:
        again = np.zeros(len(suspects))
        for number in np.unique(part_of[exceeds]):
            mine = np.flatnonzero(exceeds & (part_of == number))
            mine = mine[np.argsort(suspects["test"][mine], kind="stable")]
            repeated = _repeat(workers, parts[number], suspects[mine], order_of[mine])
            again[mine], told["story"][mine], told["partner"][mine] = repeated
        return np.asarray(again[exceeds])

    tests = sum(each.tests for *_, each in screenings)
    decided = decision.decide(suspects["t"], tests, _smallest_class(probes), repeat)
    found = []
    for each in probes:
        numbers = [number for number, part in enumerate(parts) if part.probes is each]
        for order in each.orders:
            whole = Screening(statistics.FALSE_ALARM_RATE)
            for number in numbers:
                whole.merge(parts[number].totals.screenings[order])
            mine = np.isin(part_of, numbers) & (order_of == order)
            unconfirmed = int((decided.unconfirmed & mine).sum())
            leaks = told[decided.leaks & mine]
            verdicts = np.max([parts[number].totals.verdicts for number in numbers], axis=0)
            strayed = max(parts[number].totals.strayed for number in numbers)
            measured = whole.tests, whole.peaks, leaks, unconfirmed, verdicts, strayed
            found.append(Finding(each, order, *measured))
    control = max(part.totals.control for part in parts) > decided.threshold
    return Findings(decided.threshold, control, found)


def _screen(workers: Runner, probes: Probes, window: range, purpose: str) -> Iterator[_Screened]:
    """Screen a window, in parts if its tallies are too many for one."""
    acquisition = Acquisition(probes, range(len(probes.comparisons)), purpose)
    try:
        totals = _reduce(workers, acquisition, probes.job(window, None), window)
    except TooManyTalliesError:
        if len(window) == 1:
            raise TesseraError(f"cycle {window.start:,} alone has too many tests") from None
        # A window with no end may go on in a second call that is slower.
        end = min(window.stop, max(probes.experiment.cycles, 2 * window.start + 2))
        middle = (window.start + end) // 2
        for half in range(window.start, middle), range(middle, window.stop):
            yield from _screen(workers, probes, half, purpose)
    else:
        yield _Screened(probes, window, totals)


def _repeat(
    workers: Runner, part: _Screened, suspects: Array, orders: Array
) -> tuple[Array, Array, Array]:
    """Return the t of the same tests on fresh traces, and their stories and their partners'."""
    probes, t = part.probes, np.zeros(len(suspects))
    job = probes.job(part.window, suspects.astype(SUSPECT))
    acquisition = Acquisition(probes, np.unique(suspects["tag"]).tolist(), "confirmation")
    totals = _reduce(workers, acquisition, job, part.window)
    for tag, tallies in totals.tallies.items():
        mine = np.flatnonzero(suspects["tag"] == tag)
        for order in np.unique(orders[mine]).tolist():
            same = orders[mine] == order
            t[mine[same]] = probes.t(tallies[same], probes.comparisons[tag].traces, order)[0]
    stories = (totals.stories[np.searchsorted(job.tests, suspects[x])] for x in ("test", "partner"))
    return t, next(stories), next(stories)


def _reduce(workers: Runner, acquisition: Acquisition, job: Job, window: range) -> _Totals:
    probes, experiment = acquisition.probes, acquisition.probes.experiment
    last_batch = {part.tag: n for n, parts in enumerate(acquisition.batches) for part in parts}

    def merge(totals: _Totals | None, outcome: Outcome) -> _Totals:
        totals = totals or _Totals({n: Screening(job.false_alarms) for n in probes.orders})
        totals.screenings[probes.orders[0]].merge(outcome.screening)
        totals.control = max(totals.control, outcome.control)
        if outcome.verdicts is not None:
            totals.verdicts, totals.strayed = outcome.verdicts, totals.strayed + outcome.strayed
        if outcome.stories:
            totals.stories = np.concatenate(outcome.stories)
        for tag, parts in outcome.tallies.items():
            tallies = np.concatenate(parts)
            if tag in totals.tallies:
                tallies += totals.tallies[tag]
            totals.tallies[tag] = tallies
            if job.wanted is None and last_batch[tag] == totals.batches:
                del totals.tallies[tag]
                cycles = np.concatenate(outcome.cycles)
                for order, screening in totals.screenings.items():
                    t, tests = probes.t(tallies, probes.comparisons[tag].traces, order)
                    screening.add(0, cycles, t, tag, tests)
        totals.batches += 1
        return totals

    what = f"{experiment.name}, {probes.name}, {acquisition.purpose}"
    if window.start or window.stop < experiment.cycles:
        what += f" {window.start}:{min(window.stop, experiment.cycles)}"
    totals: _Totals = workers.reduce(
        what if experiment.masks else f"{what}, masks off",
        acquisition.key(job),
        acquisition.sizes,
        lambda indices: acquisition.outcomes(workers, job, indices),
        merge,
    )
    return totals
