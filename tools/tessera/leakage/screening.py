"""Looks a recording over, since a faulty measurement shows no leak either.

One trace far from the rest can outweigh the variance of all the others. Nothing here knows the
classes or the data, so leaving a trace out cannot make a leak appear.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tessera.formats.stored import Samples
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# Samples of a trace that are in hand at once, and traces likewise: this bounds memory.
_SAMPLES, _TRACES = 1_024, 512
# What is usual is learnt from so many runs of so many traces, spread over the file.
_RUNS, _RUN = 8, 64
# A sample is wild this many interquartile ranges beyond a quartile: 14 deviations of normal noise.
_FAR = 10
# No measurement gives more, and the squares of such samples would overflow.
_LARGEST = 1e100
# Fewer samples are all equal by chance too often.
_FEWEST_BLANK = 8
# The mean trace is taken of so many traces, and a clock's period is at most so many samples.
_AVERAGED, _LONGEST_PERIOD = 10_000, 256
_NAMED = 10

NO_PROGRAM = "its mean trace shows no program at work: check the probe and the trigger"


@dataclass(frozen=True)
class Damage:
    """For each trace, whether it has this fault. It has one at most."""

    not_finite: Array
    blank: Array
    wild: Array

    @property
    def sound(self) -> Array:
        """Which traces have none."""
        return np.asarray(~(self.not_finite | self.blank | self.wild))

    @property
    def widespread(self) -> bool:
        """Whether so many are damaged that the quartiles, and so the rest, cannot be trusted."""
        return bool(self.sound.mean() < 0.75)

    @property
    def summary(self) -> str:
        """How many are damaged, in words."""
        damaged = f"{(~self.sound).sum():,} of its {len(self.sound):,} traces are damaged"
        return f"{damaged}: check the probe and the trigger"

    def choices(self, is_enough: Callable[[Array], bool]) -> list[Array]:
        """Say which traces to analyse: the sound ones, and all, as the odd ones may be the leak."""
        finite = ~self.not_finite
        if not is_enough(finite):
            raise TesseraError(f"too few traces are left without {self.describe(~finite)}")
        if is_enough(self.sound) and (self.sound != finite).any():
            return [self.sound, finite]
        return [finite]

    def describe(self, left_out: Array) -> str:
        """Name some traces, by their fault."""
        faults = {
            "not finite": self.not_finite,
            "blank or saturated": self.blank,
            "far from all the others": self.wild,
        }
        found = {fault: np.flatnonzero(which & left_out) for fault, which in faults.items()}
        return "; ".join(f"{_name(each)} ({fault})" for fault, each in found.items() if len(each))


def _name(traces: Array) -> str:
    more = f" and {len(traces) - _NAMED:,} more" if len(traces) > _NAMED else ""
    numbers = ", ".join(map(str, traces[:_NAMED]))
    return f"{'traces' if len(traces) > 1 else 'trace'} {numbers}{more}"


def _parts(whole: range, size: int) -> list[slice]:
    return [slice(at, min(at + size, whole.stop)) for at in whole[::size]]


def find_damage(samples: Samples, count: int, window: range) -> Damage:
    """Judge the first `count` traces by their samples in the window."""
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    wild = np.zeros(count, bool)
    for block in _parts(window, _SAMPLES):
        least, most = _usual(samples, count, block)
        for chunk in _parts(range(count), _TRACES):
            rows = samples[chunk, block]
            lowest[chunk] = np.minimum(lowest[chunk], rows.min(axis=1))
            highest[chunk] = np.maximum(highest[chunk], rows.max(axis=1))
            wild[chunk] |= ((rows < least) | (rows > most)).any(axis=1)
    finite = (lowest > -_LARGEST) & (highest < _LARGEST)
    blank = finite & (lowest == highest) & (len(window) >= _FEWEST_BLANK)
    usable = finite & ~blank
    wild |= _lacks_the_shape(samples, usable & ~wild, window)
    return Damage(~finite, blank, wild & usable)


def _lacks_the_shape(samples: Samples, usable: Array, window: range) -> Array:
    """Find the traces with far less of the mean trace's shape than the best ones have.

    They missed the trigger or lost the probe, and may be so many that they move the quartiles.
    """
    amounts, chunks = np.zeros(len(usable)), _parts(range(len(usable)), _TRACES)
    if not usable.any() or len(window) < _FEWEST_BLANK:
        return np.zeros(len(usable), bool)
    for block in _parts(window, _SAMPLES):
        shape = sum(samples[each, block][usable[each]].sum(axis=0, dtype=float) for each in chunks)
        shape = (shape - np.mean(shape)) / usable.sum()
        for each in chunks:
            amounts[each][usable[each]] += samples[each, block][usable[each]] @ shape
    lower, best, upper = np.quantile(amounts[usable], [0.85, 0.9, 0.95])
    return np.asarray(usable & (best - amounts > max(2 * _FAR * (upper - lower), abs(best) / 50)))


def _usual(samples: Samples, count: int, block: slice) -> tuple[Array | float, Array | float]:
    """Return the bounds beyond which each sample is wild."""
    runs = _parts(range(count), _RUN)
    rows = np.vstack([samples[run, block] for run in runs[:: -(-len(runs) // _RUNS)]]).astype(float)
    rows = rows[(np.abs(rows) < _LARGEST).all(axis=1)]
    if rows.shape[1] >= _FEWEST_BLANK:
        rows = rows[np.ptp(rows, axis=1) > 0]
    if not len(rows):
        return -np.inf, np.inf
    lower, upper = np.quantile(rows, [0.25, 0.75], axis=0)
    ranges = upper - lower
    if not ranges.any():
        # Most traces are alike, so the smallest step between two values is the measure.
        steps = np.diff(np.unique(rows))
        ranges += steps.min() if len(steps) else np.inf
    reach = _FAR * np.maximum(ranges, np.median(ranges[ranges > 0]))
    return lower - reach, upper + reach


def clipped(samples: Samples, window: range) -> Array:
    """Return the samples in which most traces have the highest value of all, or the lowest.

    Zero is left aside unless the type ends there, since traces are padded with it.
    """
    medians, ends = [], []
    for rows in (samples[:_TRACES, block] for block in _parts(window, _SAMPLES)):
        medians.append(np.median(rows, axis=0))
        ends += [rows.min(), rows.max()]
    rails = [end for end in (min(ends), max(ends)) if end or end.dtype.kind == "u"]
    return np.asarray(window.start + np.flatnonzero(np.isin(np.hstack(medians), rails)))


def shows_a_program(samples: Samples) -> bool:
    """Say whether the mean trace has a shape, beyond its noise and any pattern that repeats.

    A loose probe leaves it flat, and so does a trigger at random times. An idle device shows only
    its clock.
    """
    count, width = min(samples.shape[0], _AVERAGED), samples.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):  # outside the window, anything goes
        moments = [mean_and_variance(samples, count, b) for b in _parts(range(width), _SAMPLES)]
    mean, variance = np.hstack(moments)
    known = np.isfinite(variance)
    mean, error = mean[known], variance[known] / count
    for period in range(1, min(max(len(mean) // 4, 1), _LONGEST_PERIOD) + 1):
        change = np.square(mean[period:] - mean[:-period]).sum()
        chance = error[period:] + error[:-period]
        # Noise alone changes it by the sum of `chance` on average.
        if change <= 4 * chance.sum() + 25 * chance.max(initial=0):
            return False
    return True


def mean_and_variance(samples: Samples, count: int, block: slice) -> Array:
    """Return both for some samples of the first traces, so that an offset costs no precision."""
    origin = samples[:1, block][0].astype(float)
    mean, square = np.zeros((2, len(origin)))
    for chunk in _parts(range(count), _TRACES):
        rows = samples[chunk, block] - origin
        mean += rows.sum(axis=0) / count
        square += np.square(rows).sum(axis=0) / count
    return np.array([origin + mean, np.maximum(square - mean**2, 0)])
