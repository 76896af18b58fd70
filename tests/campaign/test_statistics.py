"""The t-tests, against SCALib and on samples that need care."""

import numpy as np
import pytest
from scalib.metrics import Ttest

from tessera.campaign import statistics
from tessera.support.errors import TesseraError


def power_sums(samples):
    samples = np.asarray(samples, float).reshape(len(samples), -1)
    return np.array([(samples**power).sum(axis=0) for power in range(1, 9)])


def welch(one, other, order):
    return statistics.welch(power_sums(one), len(one), power_sums(other), len(other), order)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_t_agrees_with_scalib(order):
    rng, cells = np.random.default_rng(order), 600
    one = rng.binomial(32, rng.uniform(0.1, 0.9, cells), (1500, cells)).astype(np.int16)
    other = rng.binomial(32, 0.5, (2000, cells)).astype(np.int16)
    ours = welch(one - one[0], other - one[0], order)

    reference = Ttest(d=order)
    labels = np.repeat([0, 1], [len(one), len(other)]).astype(np.uint16)
    reference.fit_u(np.concatenate([one, other]), labels)
    assert np.abs(ours).max() > 1
    np.testing.assert_allclose(ours, reference.get_ttest()[order - 1], rtol=1e-4, atol=1e-4)


def test_the_threshold_grows_with_the_tests_and_for_few_traces():
    assert statistics.threshold(100_000, 33_333) == pytest.approx(6.5, abs=0.05)
    assert statistics.threshold(1, 33_333) == pytest.approx(4.42, abs=0.01)
    assert statistics.threshold(100_000, 50) > 7.5


@pytest.mark.parametrize(
    ("samples", "orders"),
    [
        ([7] * 100, []),
        ([0, 1] * 50, [1]),
        ([-3] * 99_999 + [29], [1]),
        ([900] * 30 + [901] * 70, [1]),
        ([0, 1, 2] * 33, [1, 2, 3, 4]),
        ([0, 1] * 50_000 + [2], [1, 2, 3, 4]),
    ],
)
def test_two_valued_samples_are_tested_at_order_1_only(samples, orders):
    sums = power_sums(np.array(samples) - samples[0])
    assert [k for k in range(1, 5) if statistics.testable(sums, len(samples), k)[0]] == orders


def test_different_means_with_no_variance_leak():
    assert welch([4] * 30, [3] * 31, 1) == statistics.CERTAIN
    assert welch([3] * 30, [4] * 31, 1) == -statistics.CERTAIN
    assert [welch([3] * 30, [3] * 31, order) for order in range(1, 5)] == [0] * 4


@pytest.mark.parametrize("order", [1, 2, 3, 4])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_nan_is_an_error_and_never_skipped(order, bad):
    with pytest.raises(TesseraError, match="no verdict"):
        welch([1, 2, bad], [1, 2, 3], order)
    with pytest.raises(TesseraError, match="no verdict"):
        statistics.testable(power_sums([1, 2, bad]), 3, order)
