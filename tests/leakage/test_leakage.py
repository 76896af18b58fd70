"""Leakage campaigns on AES: the probes, the confirmation, the verdicts and the command."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tessera.campaign.runner import Runner
from tessera.gates import jobs, soc
from tessera.lab import acquisition, campaign
from tessera.lab.experiment import Experiment
from tessera.lab.probes import Nets, Pairs, Words
from tessera.lab.stimuli import Fill, many_comparisons
from tessera.leakage.simulated import usual_traces, verdicts
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera
from tests.support.implementations import select

WINDOW = range(40, 100)
ENCRYPT = ("--only=aes/ise-masked", "--op=encrypt")


@pytest.fixture(scope="module")
def masked(board):
    (aes,) = select("aes/ise-masked")
    return Experiment(board, aes, aes.cipher.operation("encrypt"))


@pytest.fixture(scope="module")
def unmasked(board, masked):
    return Experiment(board, masked.implementation, masked.operation, masks=False)


@pytest.fixture
def run(tmp_path_factory):
    def run(*probes, window=WINDOW):
        return campaign.run(
            Runner(tmp_path_factory.mktemp("checkpoints"), workers=1), window, probes
        )

    return run


@pytest.fixture
def leakage(tmp_path):
    build = private_build(tmp_path)

    def leakage(*options):
        done = tessera("leakage", "--workers=1", *options, build=build)
        path = build / "verilator" / "leakage.json"
        return done, json.loads(path.read_text())["results"] if path.exists() else None

    return leakage


def all_random(probes):
    return replace(
        probes, comparisons=[replace(c, secrets=Fill.RANDOM) for c in probes.comparisons]
    )


def test_an_exceedance_that_does_not_repeat_is_no_leak(unmasked, run, monkeypatch):
    outcomes = acquisition.Acquisition.outcomes

    def random_when_repeated(self, *arguments):
        fresh = self.purpose == "confirmation"
        return outcomes(
            replace(self, probes=all_random(self.probes)) if fresh else self, *arguments
        )

    monkeypatch.setattr(acquisition.Acquisition, "outcomes", random_when_repeated)
    (found,) = run(Nets.of(unmasked, 400)).found
    assert found.unconfirmed > 100
    assert len(found.leaks) == 0


def test_an_exceedance_that_repeats_with_the_other_sign_is_no_leak(unmasked, run, monkeypatch):
    repeat = campaign._repeat
    monkeypatch.setattr(campaign, "_repeat", lambda *a: (-(again := repeat(*a))[0], *again[1:]))
    (found,) = run(Nets.of(unmasked, 400)).found
    assert found.unconfirmed > 100
    assert len(found.leaks) == 0


def test_long_programs_and_short_windows_change_no_t(masked, run, monkeypatch):
    """A cycle's largest t may come back later, where a test that was an alias is run again."""
    (whole,) = run(Nets.of(masked, 20_000)).found
    monkeypatch.setattr(jobs, "KEPT_OPERATIONS", 1)
    (streamed,) = run(Nets.of(masked, 20_000)).found
    assert np.array_equal(streamed.peaks, whole.peaks)
    monkeypatch.setattr(soc, "WINDOW_NODES", 1)
    (short,) = run(Nets.of(masked, 20_000)).found
    assert short.tests > whole.tests
    assert np.array_equal(*(np.maximum.accumulate(each.peaks) for each in (short, whole)))


def test_too_many_tallies_split_the_window(masked, run, monkeypatch):
    words, window = Words.of(masked, 2400, 2, "toggles"), range(40, 60)
    _, whole = run(words, window=window).found
    monkeypatch.setattr(jobs, "TALLY_BYTES", 16 * whole.tests)
    _, split = run(words, window=window).found
    assert len(split.leaks) >= len(whole.leaks) > 0
    assert all(words.labels[n].startswith("sum(") for n in whole.leaks["story"]["first"]["where"])
    assert split.tests > whole.tests
    np.testing.assert_allclose(*(np.maximum.accumulate(e.peaks) for e in (split, whole)), 1e-4)


@pytest.mark.parametrize("masks", ["masked", "unmasked"])
def test_random_against_random_raises_no_alarm(request, run, masks):
    experiment, window = request.getfixturevalue(masks), range(40, 60)
    probes = Words.of(experiment, 1500, 4, "toggles"), Pairs.of(experiment, 1500, window)
    found = run(*map(all_random, (Nets.of(experiment, 100_000), *probes)), window=window).found
    assert len(found) == 6
    assert min(each.tests for each in found) > 250
    assert [(len(each.leaks), each.unconfirmed) for each in found] == [(0, 0)] * 6


@pytest.mark.parametrize(
    ("traces", "secrets"), [(60, 2), (100_000, 14), (10**6, 124), (10**9, 252)]
)
def test_the_traces_are_divided_among_many_secrets(traces, secrets):
    comparisons = many_comparisons(traces)
    assert (2 * sum(each.traces for each in comparisons), len(comparisons)) == (traces, secrets)
    assert 4 * sum(each.traces for each in comparisons[:2]) >= traces


@pytest.mark.parametrize(
    ("cycles", "traces"), [(9, 10**6), (10_000, 10**6), (40_000, 200_000), (10**7, 100_000)]
)
def test_a_long_call_gets_fewer_traces_but_never_too_few(masked, monkeypatch, cycles, traces):
    monkeypatch.setattr(masked, "cycles", cycles)
    assert usual_traces(masked) == traces


@pytest.mark.parametrize(
    ("leaks", "control", "shares", "expected"),
    [
        ([0], True, 2, "clean"),
        ([0], False, 2, "inconclusive"),
        ([1], False, 2, "leaks"),
        ([0], True, 1, "inconclusive"),
        ([0, 0], True, 2, "clean inconclusive"),
        ([0, 1, 0], True, 2, "clean leaks clean"),
        ([0, 0, 1, 0], True, 2, "clean inconclusive leaks inconclusive"),
        ([0, 0, 0, 0], True, 4, "clean clean clean inconclusive"),
    ],
)
def test_verdicts(leaks, control, shares, expected):
    assert " ".join(verdicts(list(enumerate(leaks, 1)), control, shares)) == expected


def test_masked_aes_is_clean_and_leaks_with_masks_off(leakage, tmp_path):
    done, (gates, clean) = leakage(*ENCRYPT, "--traces=1000")
    assert done.returncode == 0, done.stderr
    expected = {"name": "aes/ise-masked", "op": "encrypt", "order": 1, "masks": "on", "seed": 0}
    expected |= {"window": "all", "traces": 1000, "verdict": "clean", "leaks": []}
    assert clean.items() >= expected.items()
    assert clean.keys() >= {"commit", "board", "config", "tools", "flags"}
    assert (gates["model"], clean["model"], clean["probes"] > 40_000) == ("gates", "glitch", True)
    assert clean["proved"] > 0.99 * clean["probes"]
    assert 3 < clean["max_t"] < clean["threshold"] < 7.5
    assert "every net, the whole call, one cycle at a time, with glitches." in done.stdout
    assert (tmp_path / "build/verilator" / clean["plot"]).read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob("build/verilator/checkpoints/*"))

    done, (_, kept, control) = leakage(*ENCRYPT, "--traces=400", "--masks=off")
    assert_bad_verdict(done, "aes/ise-masked encrypt leaks at order 1")
    assert kept == clean
    assert (control["masks"], control["verdict"]) == ("off", "leaks")
    worst = control["leaks"][0]
    assert worst.keys() >= {"signal", "pc", "source", "t"}
    assert abs(worst["t"]) > control["threshold"]
    assert worst["signal"] in done.stdout


def test_masked_aes_leaks_at_order_2(leakage):
    done, results = leakage(*ENCRYPT, "--order=2", "--traces=2400", "--window=40:100")
    assert_bad_verdict(done, "leaks at order 2")
    assert [result["verdict"] for result in results] == ["clean", "clean", "leaks"]
    assert [result["model"] for result in results] == ["gates", "glitch", "words"]
    covered = "cycles 40:100, one cycle, and two (flip-flops up to 16 cycles apart, 2,400 traces)"
    assert covered in done.stdout


def test_words_follow_a_pass_on_the_gates(leakage):
    done, results = leakage(*ENCRYPT, "--model=words", "--traces=600", "--window=40:100")
    assert done.returncode == 0, done.stderr
    assert [(r["model"], r["order"]) for r in results] == [("gates", 1), ("words", 1)]


def test_too_few_traces_for_order_2_are_inconclusive(leakage):
    done, results = leakage(*ENCRYPT, "--order=2", "--traces=60", "--window=40:80")
    assert_bad_verdict(done, "inconclusive at order 2", "add traces")
    assert [result["verdict"] for result in results] == ["clean", "clean", "inconclusive"]


def test_a_window_with_no_secret_is_inconclusive(leakage):
    done, (result,) = leakage("--only=aes/plain", "--op=expand", "--traces=60", "--window=:1")
    assert_bad_verdict(done, "no leak with masks off either")
    assert result["verdict"] == "inconclusive"


def test_plain_aes_leaks(leakage):
    done, (result,) = leakage("--only=aes/plain", "--op=encrypt", "--traces=400", "--window=:200")
    assert_bad_verdict(done, "aes/plain encrypt leaks at order 1")
    assert (result["verdict"], result["window"]) == ("leaks", "0:200")


@pytest.mark.parametrize(
    ("option", "phrase"),
    [
        ("--window=100", "a window is FIRST:END"),
        ("--window=-5:x", "a window is FIRST:END"),
        ("--window=9000:", "has none of the"),
        ("--op=sign", "choose from: expand, encrypt, decrypt"),
        ("--order=5", "ORDER= takes a whole number from 1 to 4"),
        ("--masks=no", "MASKS= takes on or off"),
        ("--traces=59", "TRACES= takes a whole number from 60 to"),
        ("--traces=10000000001", "to 10,000,000,000"),
        ("--model=volts", "MODEL= takes glitch or gates or words"),
        ("--window=sign", "runs no function sign; choose from: aes_encrypt"),
    ],
)
def test_bad_options_are_refused(leakage, option, phrase):
    done, results = leakage(*ENCRYPT, option)
    assert_refused(done, phrase)
    assert results is None
