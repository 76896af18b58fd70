"""The fixed-against-random t-test on the traces of a file.

A file offers no fresh traces, so an exceedance is confirmed by the earlier and the later half of
each class, which are independent: both must show it on their own.
"""

from dataclasses import dataclass

import numpy as np

from tessera.campaign import decision, statistics
from tessera.formats.stored import Samples, StoredTraces
from tessera.leakage.screening import mean_and_variance
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

FEWEST_OF_A_CLASS = 20
# A repeated input is taken for the fixed one if it is in this share of the traces.
_FIXED_SHARE = 0.1
# An exceedance that both halves support this far, but do not confirm, needs more traces.
_HINT = 2
# Samples of a trace that are in hand at once, and traces likewise: this bounds memory.
_SAMPLES, _TRACES = 1_024, 512


@dataclass(frozen=True)
class Findings:
    """Arrays by order and sample. Each exceedance is in `leaks` or in `unconfirmed`."""

    threshold: float
    t: Array
    tested: Array
    leaks: Array
    unconfirmed: Array
    doubtful: Array


def classes(traces: StoredTraces, count: int) -> Array:
    """Say which of the first traces are fixed: as recorded, or by their input and key."""
    if traces.fixed is not None:
        fixed = traces.fixed[:count]
    else:
        fixed = _inferred(traces.textin[:count], traces.key[:count])
    advice = "record one with `make capture CAMPAIGN=fixed-vs-random`"
    if not fixed.any():
        raise TesseraError(
            f"it has no fixed class, neither marked nor a repeated input or key: {advice}"
        )
    if fixed.all():
        raise TesseraError(f"it has no random class, only fixed traces: {advice}")
    if not is_enough(fixed):
        sizes = f"{fixed.sum():,} fixed and {count - fixed.sum():,} random"
        raise TesseraError(f"each class needs {FEWEST_OF_A_CLASS} traces, and there are {sizes}")
    return fixed


def is_enough(fixed: Array) -> bool:
    """Say whether both classes are large enough to be tested."""
    return bool(min(fixed.sum(), (~fixed).sum()) >= FEWEST_OF_A_CLASS)


def _inferred(text: Array, key: Array) -> Array:
    """Look for a repeated input and key; failing that, for one of them fixed against random."""
    both, _ = _repeated(np.hstack([text, key]))
    if both.any():
        return both
    for fixed, is_alone in map(_repeated, (key, text)):
        if is_alone and not fixed.all():
            return fixed
    return both


def _repeated(inputs: Array) -> tuple[Array, bool]:
    """Return the rows with the commonest value if it is common, and whether no other is."""
    if not inputs.size:
        return np.zeros(len(inputs), bool), False
    rows = np.ascontiguousarray(inputs).view(f"V{inputs.shape[1]}")[:, 0]
    _, which, repeats = np.unique(rows, return_inverse=True, return_counts=True)
    common = repeats >= max(2, _FIXED_SHARE * len(inputs))
    return np.asarray((which == repeats.argmax()) & common.any()), common.sum() == 1


def run(samples: Samples, fixed: Array, window: range, order: int) -> Findings:
    """Test orders 1 to `order` on as many traces as `fixed` has items."""
    groups = np.where(fixed, 0, 1)
    for members in (np.flatnonzero(fixed), np.flatnonzero(~fixed)):
        groups[members[len(members) // 2 :]] += 2
    counts = np.bincount(groups).reshape(2, 2)
    blocks = [slice(at, min(at + _SAMPLES, window.stop)) for at in window[::_SAMPLES]]
    with progress.tracking("t-tests", blocks) as tracked:
        parts = [
            _test(_power_sums(samples, block, groups, 2 * order), counts, order)
            for block in tracked
        ]
    tested, t, earlier, later = (np.hstack(each) for each in zip(*parts, strict=True))

    found = decision.decide(
        t,
        int(tested.sum()),
        int(counts.sum(axis=0).min()),
        lambda exceeds: np.stack([earlier[exceeds], later[exceeds]]),
        smallest_repeated_class=int(counts.min()),
    )
    doubtful = found.unconfirmed & (found.support > _HINT)
    return Findings(found.threshold, t, tested, found.leaks, found.unconfirmed, doubtful)


def _power_sums(samples: Samples, block: slice, groups: Array, powers: int) -> Array:
    """Return sums by half, class, power and sample.

    The samples are standardised first. That leaves t as it is, and keeps an offset or a small unit
    from being lost to rounding.
    """
    chunks = [slice(at, min(at + _TRACES, len(groups))) for at in range(0, len(groups), _TRACES)]
    mean, variance = mean_and_variance(samples, len(groups), block)
    spread = np.sqrt(np.where(variance > 0, variance, 1))

    sums = np.zeros((4, powers, len(mean)))
    for chunk in chunks:
        rows = (samples[chunk, block] - mean) / spread
        for group in range(4):
            term = members = rows[groups[chunk] == group]
            for power in range(powers):
                sums[group, power] += term.sum(axis=0)
                term = term * members
    return sums.reshape(2, 2, powers, -1)


def _test(sums: Array, counts: Array, highest: int) -> tuple[Array, ...]:
    """Return which tests are made, and their t on all the traces and on each half."""
    orders = range(1, highest + 1)
    pooled = sums.sum(axis=(0, 1))
    tested = np.array([statistics.testable(pooled, counts.sum(), order) for order in orders])
    sets = [(sums.sum(axis=0), counts.sum(axis=0)), *zip(sums, counts, strict=True)]
    return tested, *(
        tested * [statistics.welch(s[0], n[0], s[1], n[1], order) for order in orders]
        for s, n in sets
    )
