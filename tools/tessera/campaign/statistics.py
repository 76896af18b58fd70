"""Welch's t-test at orders 1 to 4, from power sums.

Order 1 compares means, order 2 variances, and orders 3 and 4 standardised moments, as in Schneider
and Moradi, "Leakage Assessment Methodology". `sums[k - 1]` is the sum of the k-th powers.
"""

from math import comb
from statistics import NormalDist

import numpy as np

from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

FALSE_ALARM_RATE = 1e-5

# Different values with no variance have an infinite t, which JSON cannot hold.
CERTAIN = 1e6
_ROUNDING = 1e-9


def threshold(tests: int, smallest_class: int) -> float:
    """Return the |t| that any of the tests exceeds by chance with the false-alarm rate."""
    z = -NormalDist().inv_cdf(FALSE_ALARM_RATE / (2 * max(tests, 1)))
    # The first term of Student's quantile beyond the normal one
    return z + (z**3 + z) / (4 * (smallest_class - 1))


def central_moments(sums: Array, count: int, highest: int) -> list[Array]:
    """Return the central moments by order, except that item 1 is the mean."""
    if count < 1 or not np.isfinite(sums[:highest]).all():
        raise TesseraError("the sums of a t-test have no value, so there is no verdict")
    raw = [np.ones_like(sums[0]), *(sums[:highest] / count)]
    shifts = [raw[0]]
    for _ in range(highest):
        shifts.append(shifts[-1] * -raw[1])
    moments = raw[:2] + [
        sum(comb(k, j) * raw[j] * shifts[k - j] for j in range(k + 1))
        for k in range(2, highest + 1)
    ]
    constant = moments[2] <= _ROUNDING
    return moments[:2] + [np.where(constant, 0, moment) for moment in moments[2:]]


def _mean_and_variance(sums: Array, count: int, order: int) -> tuple[Array, Array]:
    moments = central_moments(sums, count, 2 * order)
    if order == 1:
        return moments[1], moments[2]
    mean, variance = moments[order], np.maximum(moments[2 * order] - moments[order] ** 2, 0)
    scale = np.where(moments[2] > 0, moments[2], 1) ** order if order > 2 else 1
    return mean / np.sqrt(scale), variance / scale


def welch(one: Array, one_count: int, other: Array, other_count: int, order: int) -> Array:
    """Return t for two classes. It is never NaN: two equal constants give 0."""
    mean, variance = _mean_and_variance(one, one_count, order)
    other_mean, other_variance = _mean_and_variance(other, other_count, order)
    difference = mean - other_mean
    difference[np.abs(difference) <= _ROUNDING] = 0
    spread = np.sqrt(variance / one_count + other_variance / other_count)
    t: Array = np.clip(difference / np.maximum(spread, 1e-30), -CERTAIN, CERTAIN)
    if np.isnan(t).any():
        raise TesseraError(f"a t-test of order {order} has no value, so there is no verdict")
    return t


def testable(pooled: Array, count: int, order: int) -> Array:
    """Say which samples are tested: those that vary, and from order 2 take over two values.

    The mean of a two-valued sample fixes all its other moments, and their t is not normal.
    """
    moments = central_moments(pooled, count, 2 if order == 1 else 4)
    varies: Array = moments[2] > 0
    if order == 1:
        return varies
    # Pearson's inequality, kurtosis >= skewness^2 + 1, is an equality for two values alone.
    gap = moments[4] * moments[2] - moments[3] ** 2 - moments[2] ** 3
    return np.asarray(varies & (gap > _ROUNDING * moments[4] * moments[2]))
