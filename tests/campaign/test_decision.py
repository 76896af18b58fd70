"""The rule that turns t-values into leaks."""

import numpy as np

from tessera.campaign import decision, statistics

LIMIT = statistics.threshold(1000, 500)


def test_a_leak_exceeds_and_repeats_with_the_same_sign():
    t = np.array([LIMIT - 0.01, LIMIT + 0.01, -9, 9, 9])
    again = np.array([0, 9, -9, -9, 3])
    found = decision.decide(t, 1000, 500, lambda exceeds: again[exceeds])
    assert found.threshold == LIMIT
    assert found.leaks.tolist() == [False, True, True, False, False]
    assert found.unconfirmed.tolist() == [False, False, False, True, True]


def test_every_repeat_must_show_it():
    found = decision.decide(np.array([9, 9]), 1000, 500, lambda _: np.array([[9, 9], [9, 3]]))
    assert (found.leaks.tolist(), found.support.tolist()) == ([True, False], [9, 3])


def test_nothing_is_repeated_without_an_exceedance():
    assert not decision.decide(np.zeros(3), 1000, 500, None).leaks.any()


def test_finding_nothing_is_clean_only_if_the_test_was_sensitive():
    verdicts = [
        decision.verdict(leaks=a, sensitive=b) for a in (False, True) for b in (False, True)
    ]
    assert verdicts == ["inconclusive", "clean", "leaks", "leaks"]
