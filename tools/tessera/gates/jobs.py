"""What a worker does with a batch of traces: count bits, sum powers, pair bits, or record.

This module travels to Dask's workers with each batch, as `engine` does.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from tessera.gates.engine import GROUP, ROW_WORDS, Engine, Folder, Stimulus, Traces, Window
from tessera.simulator.loading import Array, Kept

# These bound a worker's memory: the operations of a program that it keeps for the next batch, the
# tallies that a batch returns, and the suspects.
KEPT_OPERATIONS, TALLY_BYTES, SUSPECTS = 24_000_000, 160_000_000, 20_000

# The tag of the comparison without masks, which must leak
CONTROL = 2**32 - 1
SUSPECT = np.dtype([("test", "i8"), ("partner", "i8"), ("tag", "u4"), ("t", "f4")])


@dataclass(frozen=True)
class Recipe:
    """The engine, the tables of a run, their name, and about how many rows its state needs."""

    library: bytes
    tables: Mapping[str, Array]
    key: str
    rows: int = 0
    slower: int = 0


@dataclass(frozen=True)
class Piece:
    """Traces of the comparison `tag`. If they are not its `whole`, their tallies go back."""

    tag: int
    stimulus: Stimulus
    whole: bool = False


@dataclass
class Screening:
    """What remains of many t-values: their number, the largest of each cycle, and the suspects."""

    false_alarms: float
    tests: int = 0
    peaks: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    suspects: Array = field(default_factory=lambda: np.zeros(0, SUSPECT))

    def add(
        self, first: int, cycles: Array, t: Array, tags: Any, tests: int, partners: Any = 0
    ) -> None:
        """Take the largest t of each test from `first` on, which are the largest of so many."""
        if not tests:
            return
        size, peaks = np.abs(t), np.zeros(cycles.max() + 1, np.float32)
        starts = np.flatnonzero(np.diff(cycles, prepend=-1))
        np.maximum.at(peaks, cycles[starts], np.maximum.reduceat(size, starts))
        # The threshold for all tests is no lower than that for these.
        large = np.flatnonzero(size > -NormalDist().inv_cdf(self.false_alarms / (2 * tests)))
        suspects = np.zeros(len(large), SUSPECT)
        suspects["test"], suspects["t"] = first + large, t[large]
        for name, values in (("tag", tags), ("partner", partners)):
            suspects[name] = np.broadcast_to(values, t.shape)[large]
        self.merge(Screening(self.false_alarms, tests, peaks, suspects))

    def merge(self, other: "Screening") -> None:
        """Of too many suspects, the strongest stay, and the earliest, which may cause the rest."""
        self.tests += other.tests
        short, self.peaks = sorted([self.peaks, other.peaks.copy()], key=len)
        np.maximum(self.peaks[: len(short)], short, out=self.peaks[: len(short)])
        both = np.concatenate([self.suspects, other.suspects])
        both = both[np.argsort(-np.abs(both["t"]), kind="stable")]
        strongest = np.unique(both["test"], return_index=True)[1]
        half = SUSPECTS // 2
        self.suspects = both[np.union1d(strongest[:half], np.sort(strongest)[:half])]


@dataclass
class Outcome:
    """What a batch gave. `broken` has, by piece, the traces that contradict the folding.

    `tallies` are by tag and test, and `cycles` by test. `control` is that comparison's largest |t|.
    With glitches, `verdicts` are by net, and so many traces `strayed` from the way followed.
    """

    screening: Screening
    broken: list[Array] = field(default_factory=list)
    overflowed: bool = False
    control: float = 0
    tallies: dict[int, list[Array]] = field(default_factory=dict)
    cycles: list[Array] = field(default_factory=list)
    stories: list[Array] = field(default_factory=list)
    memory: Array | None = None
    verdicts: Array | None = None
    strayed: int = 0


@dataclass
class Job(ABC):
    """With `wanted` suspects, only their tallies go back, and the stories of their `tests`."""

    recipe: Recipe
    false_alarms: float
    wanted: Array | None = None
    stopped: bool = field(default=False, init=False)

    def __call__(self, pieces: Sequence[Piece], kept: Kept) -> Outcome:
        """Run the program on some pieces."""
        engine = Engine(self.recipe.library, kept, self.recipe.slower)
        folder, windows = _fold(engine, self.recipe, kept)
        batch = _Batch(engine, [(p, Traces(engine, p.stimulus, self.recipe.rows)) for p in pieces])
        outcome = Outcome(Screening(self.false_alarms))
        told = self.tests if self.wanted is not None else None
        for window in windows:
            if self.stopped:
                return outcome
            batch.window, batch.tests = window, window.tests
            self.measure(batch, outcome)
            if told is not None:
                outcome.stories.append(window.stories[batch.among(told) - batch.first])
            batch.first += len(batch.tests)
            if self.overflows(outcome):
                return Outcome(Screening(self.false_alarms), overflowed=True)
        self.finish(folder, batch, outcome)
        return outcome

    @property
    def tests(self) -> Array:
        """The tests of the wanted suspects and of their partners, in order."""
        assert self.wanted is not None
        return np.union1d(self.wanted["test"], self.wanted["partner"])

    @abstractmethod
    def measure(self, batch: "_Batch", outcome: Outcome) -> None:
        """Run the batch's window."""

    def finish(self, folder: Folder, batch: "_Batch", outcome: Outcome) -> None:
        """Add what the end of the run shows."""
        outcome.broken = [each.read(folder.locate_broken())[0] for _, each in batch.pieces]

    def overflows(self, outcome: Outcome) -> bool:
        """Say whether the tallies need a shorter window."""
        size = sum(part.nbytes for parts in outcome.tallies.values() for part in parts)
        return size > TALLY_BYTES

    def tally(self, batch: "_Batch", outcome: Outcome, piece: Piece, tallies: Array) -> None:
        """Keep a piece's tallies of the window's tests, or of those that are wanted."""
        if self.wanted is not None:
            tallies = tallies[
                batch.among(self.wanted["test"][self.wanted["tag"] == piece.tag]) - batch.first
            ]
        elif piece is next(p for p, _ in batch.pieces if not p.whole):
            outcome.cycles.append(batch.tests["cycle"].copy())
        outcome.tallies.setdefault(piece.tag, []).append(tallies)


@dataclass
class _Batch:
    """The traces of a batch, at a window whose tests are numbered from `first`."""

    engine: Engine
    pieces: Sequence[tuple[Piece, Traces]]
    first: int = 0
    window: Window = field(init=False)
    tests: Array = field(init=False)
    recent: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    def among(self, tests: Array) -> Array:
        """Return those of some tests that are in the window."""
        return tests[(tests >= self.first) & (tests < self.first + len(self.tests))]


class Counting(Job):
    """Counts how often each bit is 1."""

    def measure(self, batch: _Batch, outcome: Outcome) -> None:
        window, counters = batch.window, batch.tests["result"].astype(np.intp)
        counts = np.zeros(window.counters, np.uint64)
        t, control = np.zeros((2, window.counters), np.float32)
        tags, unused = np.zeros((2, window.counters), np.uint32)
        screened = 0
        for piece, traces in batch.pieces:
            traces.count_ones(window, counts)
            if piece.tag == CONTROL:
                batch.engine.screen(counts, traces.count, CONTROL, control, unused)
                outcome.control = float(np.abs(control[counters]).max(initial=outcome.control))
            elif piece.whole and self.wanted is None:
                batch.engine.screen(counts, traces.count, piece.tag, t, tags)
                screened += len(counters)
            else:
                self.tally(batch, outcome, piece, counts[counters])
                counts[:] = 0
        if screened:
            cycles = batch.tests["cycle"]
            outcome.screening.add(batch.first, cycles, t[counters], tags[counters], screened)


class Probing(Counting):
    """Counts the tests of the probes that stay open with glitches."""

    def finish(self, folder: Folder, batch: _Batch, outcome: Outcome) -> None:
        super().finish(folder, batch, outcome)
        outcome.verdicts, strayed = folder.verdicts, folder.locate_strayed()
        outcome.strayed = sum(int(each.read(strayed).sum()) for _, each in batch.pieces)


@dataclass
class Summing(Job):
    """Sums the first `powers` of each sample."""

    powers: int = 2

    def measure(self, batch: _Batch, outcome: Outcome) -> None:
        for piece, traces in batch.pieces:
            self.tally(batch, outcome, piece, traces.sum_powers(batch.window, self.powers))


def elapsed(cycles: Array) -> Array:
    """Count cycles from the first of some, and on into the next call, where they start again."""
    steps = np.diff(cycles, prepend=cycles[:1])
    return np.cumsum(np.where(steps < 0, 1, steps))


@dataclass
class Pairing(Job):
    """Tests the XOR of each two bits at most `distance` cycles apart. A tally is a t."""

    distance: int = 0

    def measure(self, batch: _Batch, outcome: Outcome) -> None:
        for piece, traces in batch.pieces:
            none = np.zeros((0, traces.blocks, ROW_WORDS), np.uint64), np.zeros(0, np.int32)
            earlier, cycles = batch.recent.get(piece.tag, none)
            new = range(len(earlier), len(earlier) + len(batch.tests))
            bits = np.pad(earlier, [(0, len(new) + GROUP), (0, 0), (0, 0)])
            traces.take_bits(batch.window, bits[new.start :])
            cycles = np.concatenate([cycles, batch.tests["cycle"]])
            numbered, time = batch.first - new.start, elapsed(cycles)
            if self.wanted is None:
                starts = np.arange(new.start, new.stop, GROUP)
                earliest = np.searchsorted(time, time[starts] - self.distance)
                t, partners = batch.engine.pair(bits, traces.count, new, earliest)
                pairs = GROUP * int((np.minimum(starts + GROUP, new.stop) - earliest).sum())
                found = t, piece.tag, pairs, partners.astype(np.int64) + numbered
                outcome.screening.add(batch.first, batch.tests["cycle"], *found)
            else:
                mine = self.wanted[self.wanted["tag"] == piece.tag]
                mine = mine[np.isin(mine["test"], batch.among(mine["test"]))]
                pairs_t = [
                    self._t(batch.engine, bits[[a - numbered, b - numbered]], traces.count)
                    for a, b in mine[["test", "partner"]].tolist()
                ]
                outcome.tallies.setdefault(piece.tag, []).append(np.array(pairs_t))
            keep = np.searchsorted(time, time.max(initial=0) - self.distance)
            batch.recent[piece.tag] = bits[keep : new.stop].copy(), cycles[keep:]

    @staticmethod
    def _t(engine: Engine, two: Array, traces: int) -> float:
        bits = np.concatenate([two, np.zeros((GROUP, *two.shape[1:]), np.uint64)])
        return float(engine.pair(bits, traces, range(1, 2), np.zeros(1))[0][0])


@dataclass
class Recording(Job):
    """Takes every sample of one piece, and some `words` of its memory at the end."""

    words: Array = field(default_factory=lambda: np.zeros(0, np.uint32))

    def measure(self, batch: _Batch, outcome: Outcome) -> None:
        ((piece, traces),) = batch.pieces
        outcome.tallies.setdefault(piece.tag, []).append(traces.take_values(batch.window))

    def finish(self, folder: Folder, batch: _Batch, outcome: Outcome) -> None:
        super().finish(folder, batch, outcome)
        outcome.memory = read_words(folder, batch.pieces[0][1], self.words)

    def overflows(self, outcome: Outcome) -> bool:
        return False


def read_words(folder: Folder, traces: Traces, words: Array) -> Array:
    """Return words of memory after a run, as bytes by class and trace."""
    bits = traces.read(folder.locate_words(words))
    return np.packbits(bits, axis=0, bitorder="little").transpose(1, 2, 0)


@dataclass
class _Folded:
    """The last program. Without `windows`, it is too long to keep."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    key: str = ""
    folder: Folder | None = None
    windows: list[Window] | None = None


def _fold(engine: Engine, recipe: Recipe, kept: Kept) -> tuple[Folder, Iterator[Window]]:
    last = kept.setdefault("folded", _Folded())
    with last.lock:
        if last.key == recipe.key and last.windows is not None:
            return last.folder, iter(last.windows)
        folder = Folder(engine, recipe.tables)
        rest = iter(folder)
        if last.key == recipe.key:
            return folder, rest
        last.key, last.folder, last.windows = "", None, None
        windows, size = [], 0
        for window in rest:
            windows.append(window)
            if (size := size + window.size) > KEPT_OPERATIONS:
                last.key = recipe.key
                return folder, _draining(windows, rest)
        last.key, last.folder, last.windows = recipe.key, folder, windows
        return folder, iter(windows)


def _draining(first: list[Window], rest: Iterator[Window]) -> Iterator[Window]:
    while first:
        yield first.pop(0)
    yield from rest
