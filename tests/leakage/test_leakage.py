"""Leakage campaigns on AES: the probes, the confirmation, the verdicts and the command."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from tessera.campaign.runner import Runner
from tessera.lab import campaign, plan
from tessera.lab.acquisition import Acquisition
from tessera.lab.experiment import CLASSES, RANDOM, Experiment
from tessera.leakage.simulated import verdicts
from tessera.simulator.soc import Simulator, build_simulator
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera
from tests.support.implementations import select

WINDOW = range(40, 100)
ENCRYPT = ("--only=aes/ise-masked", "--op=encrypt")


@pytest.fixture(scope="module")
def masked(board):
    (aes,) = select("aes/ise-masked")
    return Experiment(board, aes, aes.cipher.operation("encrypt"))


@pytest.fixture(scope="module")
def unmasked(masked):
    return masked.unmasked()


@pytest.fixture
def run(tmp_path_factory):
    def run(experiment, traces=150, order=1, roles=CLASSES):
        workers = Runner(tmp_path_factory.mktemp("checkpoints"), workers=1)
        return campaign.run(experiment, workers, WINDOW, traces, order, roles)

    return run


@pytest.fixture
def leakage(tmp_path):
    build = private_build(tmp_path)

    def leakage(*options):
        done = tessera("leakage", "--workers=1", *options, build=build)
        path = build / "verilator" / "leakage.json"
        return done, json.loads(path.read_text())["results"] if path.exists() else None

    return leakage


def named_leaks(findings):
    labels = findings.plan.labels()
    return {(*test[:3], labels[test[3]], test[4]) for test in findings.leaks.tolist()}


def vcd_widths(path):
    """The bits of each wire of the SoC, with the fields of a struct added up."""
    widths, scopes = {}, []
    for words in map(str.split, path.read_text().partition("$enddefinitions")[0].splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[1:3])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"]:
            parts = [*scopes, ("signal", words[4])]
            last = next(i for i, (kind, _) in enumerate(parts) if kind != "module")
            name = ".".join(name for _, name in parts[: last + 1]).partition(".u_soc.")[2]
            # Parameters are no wires, and are the only names with capitals.
            if name and not re.search("[A-Z]", parts[last][1]):
                widths[name] = widths.get(name, 0) + int(words[2])
    return widths


def unprobed(widths, probes):
    pieces = [re.sub(r"\[\d+\+:32\]$", "", name) for name in probes]
    needed = {}
    for name, bits in widths.items():
        # The waveforms have each element of a packed array apart, and the probes have it whole.
        whole = name if name in pieces else re.sub(r"\[\d+\]$", "", name)
        needed[whole] = needed.get(whole, 0) + bits
    return [name for name, bits in needed.items() if 32 * pieces.count(name) < bits]


def test_every_signal_of_the_waveforms_is_probed(board, masked, tmp_path):
    library = build_simulator(board.build, flavour="waves")
    simulator = Simulator(library, masked.image, 0, tmp_path / "soc.vcd")
    simulator.run(2)
    simulator.close()
    widths = vcd_widths(tmp_path / "soc.vcd")
    assert len(widths) > 500
    assert unprobed(widths, masked.names) == []
    assert "u_ram.words_q[stored]" in masked.names

    widest = max(widths, key=widths.get)
    fewer = [name for name in masked.names if name != f"{widest}[32+:32]"]
    assert unprobed(widths, fewer) == [widest]


@pytest.mark.parametrize("mistake", ["constant", "alias", "all constant"])
def test_a_plan_that_wrongly_drops_a_probe_is_widened(unmasked, run, monkeypatch, mistake):
    right = run(unmasked)
    dropped = right.plan.probes[right.leaks["column"][0]]
    same_as = right.plan.same_as.copy()
    other = next(probe for probe in right.plan.probes if probe != dropped)
    same_as[(same_as == dropped) | (mistake == "all constant")] = (
        other if mistake == "alias" else -1
    )
    monkeypatch.setattr(plan, "pilot", lambda *_: replace(right.plan, same_as=same_as))
    widened = run(unmasked)
    assert dropped in widened.plan.probes
    # More columns raise the threshold, and change no t.
    strong = {leak for leak in named_leaks(right) if abs(leak[-1]) > 2 * widened.threshold}
    assert named_leaks(widened) >= strong != set()


def test_an_exceedance_that_does_not_repeat_is_no_leak(unmasked, run, monkeypatch):
    record = Acquisition.record

    def random_when_repeated(self, *arguments):
        fresh = self.purpose == "confirmation"
        return record(replace(self, roles=[RANDOM] * 3) if fresh else self, *arguments)

    monkeypatch.setattr(Acquisition, "record", random_when_repeated)
    findings = run(unmasked)
    assert len(findings.unconfirmed) > 100
    assert len(findings.leaks) == 0


def test_an_exceedance_that_repeats_with_the_other_sign_is_no_leak(unmasked, run, monkeypatch):
    monkeypatch.setattr(campaign, "_repeat", lambda _, __, suspects: -suspects["t"])
    findings = run(unmasked)
    assert len(findings.unconfirmed) > 100
    assert len(findings.leaks) == 0


def test_windows_do_not_change_the_result(unmasked, run, monkeypatch):
    whole = run(unmasked, order=2)
    sums = len(WINDOW) * len(whole.plan.columns) * 4
    monkeypatch.setattr(campaign, "WINDOW_SUMS", sums // 3 + 1)
    split = run(unmasked, order=2)
    assert named_leaks(split) == named_leaks(whole) != set()
    assert split.threshold == whole.threshold
    assert np.array_equal(split.peaks, whole.peaks)


@pytest.mark.parametrize("masks", ["masked", "unmasked"])
def test_random_against_random_raises_no_alarm(request, run, masks):
    findings = run(request.getfixturevalue(masks), 1500, 4, [RANDOM] * 3)
    assert findings.tests.min() > 1000
    assert len(findings.leaks) == len(findings.unconfirmed) == 0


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
    assert " ".join(verdicts([[{}] * count for count in leaks], control, shares)) == expected


def test_masked_aes_is_clean_and_leaks_with_masks_off(leakage, tmp_path):
    done, (clean,) = leakage(*ENCRYPT, "--traces=1000")
    assert done.returncode == 0, done.stderr
    expected = {"name": "aes/ise-masked", "op": "encrypt", "order": 1, "masks": "on", "seed": 0}
    expected |= {"window": "all", "traces": 1000, "verdict": "clean", "leaks": []}
    assert clean.items() >= expected.items()
    assert clean.keys() >= {"commit", "board", "config", "tools", "flags"}
    assert clean["probes"] > 200
    assert 3 < clean["max_t"] < clean["threshold"] < 7.5
    assert (tmp_path / "build/verilator" / clean["plot"]).read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob("build/verilator/checkpoints/*"))

    done, (kept, control) = leakage(*ENCRYPT, "--traces=150", "--masks=off")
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
    assert [result["verdict"] for result in results] == ["clean", "leaks"]
    assert results[1]["leaks"][0]["signal"].startswith("sum(")


def test_too_few_traces_for_order_2_are_inconclusive(leakage):
    done, results = leakage(*ENCRYPT, "--order=2", "--traces=60", "--window=40:100")
    assert_bad_verdict(done, "inconclusive at order 2", "add traces")
    assert [result["verdict"] for result in results] == ["clean", "inconclusive"]


def test_a_window_with_no_secret_is_inconclusive(leakage):
    done, (result,) = leakage("--only=aes/plain", "--op=expand", "--traces=60", "--window=:1")
    assert_bad_verdict(done, "no leak with masks off either")
    assert result["verdict"] == "inconclusive"


def test_plain_aes_leaks(leakage):
    done, (result,) = leakage("--only=aes/plain", "--op=encrypt", "--traces=150", "--window=:200")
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
        ("--traces=59", "TRACES= takes a whole number of at least 60"),
    ],
)
def test_bad_options_are_refused(leakage, option, phrase):
    done, results = leakage(*ENCRYPT, option)
    assert_refused(done, phrase)
    assert results is None
