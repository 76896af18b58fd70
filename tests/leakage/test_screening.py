"""Damaged traces and measurements that do not work, in the t-test and in the attack."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tessera import assess_leakage
from tessera.formats.stored import Samples
from tessera.leakage import plot
from tessera.leakage.cpa import attack
from tessera.support.errors import TesseraError
from tests.support.helpers import assert_bad_verdict, tessera
from tests.support.synthetic_traces import KEY, TRACES
from tests.support.whole_traces import write_traces

CASES = Path(__file__).with_name("cases")
COUNT, WIDTH = 1_200, 64
FIXED = np.random.default_rng(2).random(COUNT) < 0.5
CLOCK = np.resize([40, -10, -25, -5], WIDTH)
PROGRAM = 500 + CLOCK + np.random.default_rng(3).normal(0, 4, WIDTH)
# Where in a trace, the value, and what that is called
DAMAGE = [
    (slice(None), 0, "blank or saturated"),
    (slice(None), 4_095, "blank or saturated"),
    (slice(None), np.nan, "not finite"),
    (5, -np.inf, "not finite"),
    (5, 1e300, "not finite"),
    (slice(2, 15), 4_095, "far from all the others"),
    (slice(3, None), 0, "far from all the others"),
    (3, 1e6, "far from all the others"),
]


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("tessera.leakage.cpa._STEPS", 2)
    monkeypatch.setattr(plot, "plot_t", lambda *_: None)
    monkeypatch.setattr(plot, "plot_ranks", lambda *_: None)


@pytest.fixture
def noise():
    return np.random.default_rng(1).normal(0, 2, (COUNT, WIDTH))


@pytest.fixture
def judge(tmp_path_factory):
    def run(samples, **options):
        folder = tmp_path_factory.mktemp("judge")
        np.savez(folder / "x.npz", traces=samples, fixed=FIXED)
        (result,) = assess_leakage(file=folder / "x.npz", build=folder, **options)
        assert result.ok == (result.verdict == "clean")
        return result

    return run


def test_one_blank_trace_hides_no_leak(tmp_path):
    for name in ("one-blank-trace-control.npz", "one-blank-trace.npz"):
        done = tessera("leakage", f"--file={CASES / name}", build=tmp_path)
        assert_bad_verdict(done, "leaks at order 1")
        assert "t = 20.7 in sample 3" in done.stdout
        assert ("without trace 200 (blank or saturated)" in done.stderr) != ("control" in name)


@pytest.mark.parametrize(("where", "value", "fault"), DAMAGE)
def test_damaged_traces_are_named_and_left_out(judge, noise, caplog, where, value, fault):
    samples = PROGRAM + noise
    samples[[0, 700], where] = value
    result = judge(samples)
    assert (result.verdict, result.left_out, result.traces) == ("clean", [0, 700], COUNT - 2)
    assert f"without traces 0, 700 ({fault})" in caplog.text
    samples[FIXED, 3] += 2 * np.isin(np.flatnonzero(FIXED), [0, 700], invert=True)
    assert [leak.sample for leak in judge(samples).leaks] == [3]


@pytest.mark.parametrize(("where", "value", "fault"), DAMAGE)
def test_the_attack_leaves_them_out_too(tmp_path, caplog, where, value, fault):
    samples = TRACES.samples.astype(float) + 2_000
    samples[[0, 170], where] = value
    write_traces(tmp_path / "x.h5", replace(TRACES, samples=samples))
    result = attack(tmp_path / "x.h5", tmp_path / "x.png", tmp_path)
    assert (result.guess, result.left_out, result.ok) == (KEY.tobytes().hex(), [0, 170], True)
    assert f"without traces 0, 170 ({fault})" in caplog.text


def test_leaving_traces_out_does_not_let_an_older_clean_result_stand(judge, noise):
    new = judge((PROGRAM + noise) * (noise[:, :1] > 0))
    old = new.model_copy(update={"verdict": "clean", "traces": COUNT, "damaged": None})
    assert new.traces < COUNT
    assert not old.outranks(new)


@pytest.mark.parametrize(
    ("missed", "leak", "verdict"),
    [(0.3, 0, "inconclusive"), (0.3, 6, "leaks"), (0.6, 6, "leaks"), (0.8, 6, "inconclusive")],
)
def test_many_traces_that_missed_the_trigger_give_no_clean(judge, noise, missed, leak, verdict):
    samples = PROGRAM + noise + leak * np.outer(FIXED, np.arange(WIDTH) == 4)
    idle = np.random.default_rng(4).random(COUNT) < missed
    samples[idle] = 100 + noise[idle]
    assert judge(samples).verdict == verdict


def test_odd_traces_that_are_the_leak_stay(judge, noise):
    samples = PROGRAM + noise
    samples[np.flatnonzero(FIXED)[::5], 9] += 1_000
    result = judge(samples)
    assert ([leak.sample for leak in result.leaks], result.damaged) == ([9], 0)


def test_a_blank_trace_among_quiet_ones(judge, noise):
    samples = (500 + np.round(noise / 6)).astype(np.int16)[:, :4]
    samples[FIXED, 3] += noise[FIXED, 9] > 0
    samples[7] = 0
    result = judge(samples)
    assert ([leak.sample for leak in result.leaks], result.left_out) == ([3], [7])


def test_damage_outside_the_window_does_not_count(judge, noise):
    samples = PROGRAM + noise
    samples[::2, 60:] = np.nan
    result = judge(samples, window=":60")
    assert (result.verdict, result.damaged) == ("clean", 0)
    with pytest.raises(TesseraError, match=r"too few .* and 1,190 more \(not finite\)"):
        judge(samples * np.nan)


def jumbled(noise):
    shifts = np.random.default_rng(4).integers(0, WIDTH, COUNT)
    return noise + [np.roll(PROGRAM, shift) for shift in shifts]


@pytest.mark.parametrize(
    ("measure", "doubt"),
    [
        (lambda noise: noise, "probe and the trigger"),
        (lambda noise: 512 + noise + 30 * noise[:, :1], "probe and the trigger"),
        (lambda noise: 512 + noise + CLOCK, "probe and the trigger"),
        (jumbled, "probe and the trigger"),
        (lambda noise: np.minimum(PROGRAM + noise, 535), "clipped in sample"),
        (lambda noise: (PROGRAM + noise - 478).clip(0).astype("u1"), "clipped in sample"),
        (lambda noise: (PROGRAM + noise) * (noise[:, :1] > 0), "traces are damaged"),
        (lambda noise: 0 * noise, "no sample varies"),
        (lambda noise: 0 * noise + PROGRAM, "no sample varies"),
        (lambda noise: 0 * noise + noise[:, :1], "traces are damaged"),
    ],
)
def test_a_measurement_that_does_not_work_is_inconclusive(judge, noise, measure, doubt):
    result = judge(measure(noise))
    assert result.verdict == "inconclusive"
    assert doubt in result.complaint


def test_a_program_shows_through_noise_and_padding(judge, noise):
    assert judge(np.pad(PROGRAM + 10 * noise, [(0, 0), (0, 9)])).verdict == "clean"


def test_the_commands_fail_on_a_loose_probe(tmp_path, noise):
    write_traces(file := tmp_path / "x.npz", replace(TRACES, samples=noise[:400], notes=""))
    for command in ("leakage", "cpa"):
        done = tessera(command, f"--file={file}", build=tmp_path)
        assert_bad_verdict(done, "x.npz is inconclusive", "check the probe")


def test_chosen_rows_are_read_across_segments(tmp_path, noise):
    chosen = FIXED[:1_100]
    samples = Samples(tmp_path, np.split(noise, [700, 701])).only(chosen)
    assert np.array_equal(samples[5:9_000, 3:8], noise[:1_100][chosen][5:, 3:8])
