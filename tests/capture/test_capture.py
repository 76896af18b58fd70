"""The capture command's options, and simulated power. test_power.py attacks the traces."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from tessera import record_traces
from tessera.boards import Board
from tessera.capture import simulated
from tessera.capture.queue import Queue
from tessera.capture.settings import CaptureSettings, InputPlan
from tessera.support.errors import TesseraError
from tests.support.helpers import assert_refused, private_build, tessera
from tests.support.implementations import select
from tests.support.whole_traces import read_traces


@pytest.fixture(scope="module")
def aes():
    return select("aes/plain")[0]


def test_the_defaults_never_replace_a_file(tmp_path):
    build = private_build(tmp_path)
    (build / "verilator" / "traces.npz").write_text("mine")
    done = tessera("capture", "--traces=3", "--samples=9", "--workers=1", build=build)
    assert done.returncode == 0, done.stderr
    assert (build / "verilator" / "traces.npz").read_text() == "mine"
    assert read_traces(build / "verilator" / "traces-2.npz").samples.shape == (3, 9)
    assert "aes/plain encrypt, cycles 0:9" in done.stdout
    assert not list((build / "verilator" / "checkpoints").iterdir())


def test_fixed_against_random_has_the_fixed_inputs_of_a_board(board, aes, tmp_path):
    settings = CaptureSettings(80, window="0:30", campaign=InputPlan.FIXED_VS_RANDOM)
    options = {"campaign": "fixed-vs-random", "build": private_build(tmp_path)}
    traces = record_traces(traces=80, window="0:30", workers=1, **options)
    assert 25 < traces.fixed.sum() < 55
    assert 25 < np.diff(traces.fixed).sum() < 55
    assert len(np.unique(traces.textin, axis=0)) == 1 + (~traces.fixed).sum()
    fixed = Queue(aes, aes.cipher.operation("encrypt"), settings, board.seed).inputs.fixed
    assert {row.tobytes() for row in traces.textin[traces.fixed]} == {fixed["plaintext"]}
    assert {row.tobytes() for row in traces.key} == {fixed["key"]}


def test_a_target_tosses_a_fair_coin_and_draws_even_bits(aes):
    settings = CaptureSettings(1, campaign=InputPlan.FIXED_VS_RANDOM)
    batch = Queue(aes, aes.cipher.operation("encrypt"), settings, 0)._mirror(bytes(range(16)), 8000)
    bits = np.unpackbits(batch.inputs["plaintext"][~batch.fixed], axis=1)
    shares = [batch.fixed.mean(), np.diff(batch.fixed).mean(), *bits.mean(axis=0)]
    assert shares == pytest.approx([0.5] * 130, abs=0.035)


def test_an_interrupted_capture_is_kept_and_resumes(tmp_path, monkeypatch):
    build, out = private_build(tmp_path), tmp_path / "x.h5"
    capture = partial(record_traces, traces=12, noise=3, window="0:21", workers=1, build=build)
    monkeypatch.setattr(simulated, "BATCH_TRACES", 4)
    whole = capture()
    record, asked = simulated.Simulation._batches, []

    def interrupted(self, indices):
        asked.append(indices)
        yield from record(self, indices[:2])
        if len(indices) > 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(simulated.Simulation, "_batches", interrupted)
    with pytest.raises(KeyboardInterrupt):
        capture(out=out)
    assert np.array_equal(read_traces(out).samples, whole.traces[:8])
    capture(out=out)
    assert np.array_equal(read_traces(out).samples, whole.traces)
    assert asked[-1] == range(2, 3)


def test_captures_at_one_time_leave_each_other_alone(tmp_path, monkeypatch):
    """The second runs from start to end between two batches of the first, which then resumes."""
    build = private_build(tmp_path)
    capture = partial(record_traces, traces=12, window="0:21", workers=1, build=build)
    monkeypatch.setattr(simulated, "BATCH_TRACES", 4)
    record, asked, twins = simulated.Simulation._batches, [], []

    def overtaken(self, indices):
        asked.append(indices)
        if len(asked) > 1:
            yield from record(self, indices)
            return
        yield from record(self, indices[:2])
        twins.append(capture(noise=1))
        raise KeyboardInterrupt

    monkeypatch.setattr(simulated.Simulation, "_batches", overtaken)
    with pytest.raises(KeyboardInterrupt):
        capture()
    resumed = capture()
    # A wrong guess of the gate engine makes a capture ask again.
    assert (asked[:2], set(asked[2:])) == ([range(3)] * 2, {range(2, 3)})
    assert (twins[0].path.name, resumed.path.name) == ("traces.npz", "traces-2.npz")
    assert np.std(twins[0].traces - resumed.traces) == pytest.approx(1, rel=0.2)
    kept = read_traces(build / "verilator" / "traces.partial.npz")
    assert np.array_equal(kept.samples, resumed.traces[:8])


def test_a_capture_that_cannot_fit_is_refused_before_it_starts(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**9))
    out = tmp_path / "x.h5"
    done = tessera("capture", "--traces=1000000000", "--samples=9", f"--out={out}")
    assert_refused(done, f"{out}: 1,000,000,000 traces need 170,000.0 MB", "has 1,000.0 MB free")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("verilator", CaptureSettings(1, gain=0, batch=1), "leave out GAIN= and BATCH="),
        ("verilator", CaptureSettings(0), "TRACES=0 only loads"),
        ("verilator", CaptureSettings(1, samples=5, window="0:9"), "only one"),
        ("cw305", CaptureSettings(1, noise=1), "leave out NOISE="),
        ("cw305", CaptureSettings(1, gain=float("nan")), "decibels"),
        ("cw305", CaptureSettings(0, samples=9), "leave out SAMPLES="),
        ("cw305", CaptureSettings(1, gain=1e40), "GAIN= takes -15 to 65 decibels"),
        ("cw305", CaptureSettings(1, batch=10**12), "BATCH= .* to 65,535"),
        ("cw305", CaptureSettings(1, samples=10**12), "SAMPLES= .* to 100,000,000"),
        ("verilator", CaptureSettings(10**12), "TRACES= .* to 1,000,000,000"),
        *(
            ("verilator", CaptureSettings(1, noise=noise), "NOISE= takes 0 to 1,000,000 toggles")
            for noise in (1e40, float("nan"), float("inf"), -1, "3")
        ),
    ],
)
def test_options_that_mean_nothing_are_refused(name, settings, message):
    with pytest.raises(TesseraError, match=message):
        settings.check(Board(name))


def test_the_command_refuses_them_too():
    assert_refused(tessera("capture", "--protocol=1.1"), "leave out PROTOCOL=")
