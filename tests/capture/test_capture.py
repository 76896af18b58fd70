"""The capture command's options, and simulated power. test_power.py attacks the traces."""

from functools import partial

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


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("verilator", CaptureSettings(1, gain=0, batch=1), "leave out GAIN= and BATCH="),
        ("verilator", CaptureSettings(0), "TRACES=0 only loads"),
        ("verilator", CaptureSettings(1, samples=5, window="0:9"), "only one"),
        ("cw305", CaptureSettings(1, noise=1), "leave out NOISE="),
        ("cw305", CaptureSettings(1, gain=float("nan")), "decibels"),
        ("cw305", CaptureSettings(0, samples=9), "leave out SAMPLES="),
    ],
)
def test_options_that_mean_nothing_are_refused(name, settings, message):
    with pytest.raises(TesseraError, match=message):
        settings.check(Board(name))


def test_the_command_refuses_them_too():
    assert_refused(tessera("capture", "--protocol=1.1"), "leave out PROTOCOL=")
