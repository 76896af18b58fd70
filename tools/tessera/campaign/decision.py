"""The one rule that turns t-values into a verdict.

The threshold is corrected for the number of tests. An exceedance is a leak if it repeats on
independent traces, with the same sign, beyond a threshold that is corrected for the number of
exceedances. Finding nothing is clean only if the test was able to find something.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tessera.campaign import statistics
from tessera.results.leakage import Verdict
from tessera.support.arrays import Array


@dataclass(frozen=True)
class Decision:
    """Arrays in the shape of the t-values. Each exceedance is in `leaks` or in `unconfirmed`.

    `support` is the t of its weakest repeat, which is positive if the signs agree.
    """

    threshold: float
    leaks: Array
    unconfirmed: Array
    support: Array


def decide(
    t: Array,
    tests: int,
    smallest_class: int,
    repeat: Callable[[Array], Array],
    smallest_repeated_class: int | None = None,
) -> Decision:
    """Judge the t-values of so many tests, of which those that are left out must be small.

    `repeat` takes a mask of the exceedances, and returns their t on each set of other traces.
    """
    threshold = statistics.threshold(tests, smallest_class)
    exceeds, support = np.abs(t) > threshold, np.zeros(t.shape)
    if exceeds.any():
        support[exceeds] = (np.atleast_2d(repeat(exceeds)) * np.sign(t[exceeds])).min(axis=0)
    again = statistics.threshold(int(exceeds.sum()), smallest_repeated_class or smallest_class)
    return Decision(threshold, support > again, exceeds & (support <= again), support)


def verdict(*, leaks: bool, sensitive: bool) -> Verdict:
    """`sensitive` says whether the test found what it had to find, such as its control's leak."""
    if leaks:
        return "leaks"
    return "clean" if sensitive else "inconclusive"
