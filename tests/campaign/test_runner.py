"""Campaigns on Dask: a real cluster on loopback, lost workers, interruptions and checkpoints."""

import os
import pty
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from tessera import assess_leakage
from tessera.campaign import workers as worker_pool
from tessera.campaign.runner import Runner
from tessera.gates.jobs import Counting
from tessera.lab import acquisition, campaign
from tessera.lab.experiment import Experiment
from tessera.lab.probes import Nets
from tessera.lab.stimuli import long_comparisons
from tessera.support.errors import TesseraError
from tests.support.cluster import batches_started, cluster  # noqa: F401
from tests.support.helpers import assert_refused, private_build, tessera
from tests.support.implementations import select

ENCRYPT = ("leakage", "--only=aes/ise-masked", "--op=encrypt", "--window=40:100")
BATCHES = 8


@pytest.fixture(scope="module")
def experiment(board):
    (aes,) = select("aes/ise-masked")
    return Experiment(board, aes, aes.cipher.operation("encrypt"))


@pytest.fixture
def peaks(experiment, monkeypatch):
    """Run a campaign of small batches, and return its largest t in each cycle."""
    monkeypatch.setattr(acquisition, "BATCH_TRACES", 2048)
    nets = Nets(experiment, long_comparisons(2048 * BATCHES), [1])

    def peaks(checkpoints, scheduler=None):
        with Runner(checkpoints, scheduler, workers=1) as workers:
            return campaign.run(workers, range(40, 100), [nets]).found[0].peaks

    return peaks


def before_third_merge(monkeypatch, action):
    outcomes, calls = acquisition.Acquisition.outcomes, []

    def counted(*arguments):
        for outcome in outcomes(*arguments):
            calls.append(None)
            if len(calls) == 3:
                action()
            yield outcome

    monkeypatch.setattr(acquisition.Acquisition, "outcomes", counted)


def test_a_cluster_without_tessera_gives_the_result_of_one_process(cluster, tmp_path):  # noqa: F811
    cluster.start_workers(2)
    with pytest.raises(ModuleNotFoundError):
        cluster.client.run(lambda: __import__("tessera.lab"))
    build, stored = private_build(tmp_path), []
    for where in ({"workers": 1}, {"workers": 2}, {"scheduler": cluster.address}):
        options = {"window": "40:44", "traces": 9000, "order": 2, "build": build}
        stored.append(assess_leakage("aes/ise-masked", op="encrypt", **options, **where))
    assert [each.verdict for each in stored[0]] == ["clean", "leaks"]
    assert stored[0] == stored[1] == stored[2]
    assert batches_started(cluster) >= 6


def test_a_killed_worker_loses_only_the_batches_in_hand(cluster, peaks, tmp_path, monkeypatch):  # noqa: F811
    expected = peaks(tmp_path / "alone")
    victim, _ = cluster.start_workers(2)
    before_third_merge(monkeypatch, victim.kill)
    assert np.array_equal(peaks(tmp_path / "cluster", cluster.address), expected)
    assert victim.wait() == -signal.SIGKILL
    assert BATCHES <= batches_started(cluster) <= BATCHES + 2


def test_a_lost_scheduler_is_explained(cluster, peaks, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(worker_pool, "_CONNECT_SECONDS", 2)
    cluster.start_workers(1)
    before_third_merge(monkeypatch, cluster.scheduler.kill)
    with pytest.raises(TesseraError, match="Run the command again to resume"):
        peaks(tmp_path, cluster.address)


def test_a_cluster_with_no_worker_is_refused_every_time(cluster, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(worker_pool, "_WORKER_SECONDS", 0.2)
    with Runner(tmp_path, cluster.address) as workers:
        for _ in range(2):
            with pytest.raises(TesseraError, match="0/1 workers"):
                next(workers.map(abs, iter([1]), 1))


def test_an_unreachable_scheduler_is_reported_once(tmp_path, monkeypatch):
    monkeypatch.setattr(worker_pool, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    with pytest.raises(TesseraError) as refusal:
        assess_leakage("aes/plain", window=":9", scheduler=address, build=private_build(tmp_path))
    assert str(refusal.value).count(f"cannot use the Dask scheduler {address}") == 1


def test_a_malformed_scheduler_address_is_refused():
    assert_refused(tessera(*ENCRYPT, "--scheduler=tcp://127.0.0.1:port"), "Dask scheduler")


@pytest.mark.parametrize(("damaged", "redone"), [(False, BATCHES - 2), (True, BATCHES)])
def test_an_interrupted_campaign_resumes(peaks, tmp_path, monkeypatch, remarks, damaged, redone):
    expected = peaks(tmp_path / "whole")
    before_third_merge(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        peaks(tmp_path / "cut")
    if damaged:
        (checkpoint,) = (tmp_path / "cut").iterdir()
        checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    count, batches = Counting.__call__, []
    monkeypatch.setattr(Counting, "__call__", lambda *a, **k: batches.append(0) or count(*a, **k))
    assert np.array_equal(peaks(tmp_path / "cut"), expected)
    assert len(batches) == redone
    assert ("damaged" if damaged else "resuming after 4,096 of 16,384") in remarks.text


def test_a_terminal_shows_progress_and_ctrl_c_ends_cleanly(tmp_path):
    build = private_build(tmp_path)
    command = [sys.executable, "-m", "tessera", *ENCRYPT, "--traces=900000000", "--workers=2"]
    terminal, other_end = pty.openpty()
    process = subprocess.Popen(
        [*command, f"--build={build}"],
        stdout=other_end,
        stderr=other_end,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
        start_new_session=True,
    )
    os.close(other_end)
    shown, interrupted = b"", False
    try:
        # Reading fails once the last process that holds the terminal has gone.
        with suppress(OSError):
            while data := os.read(terminal, 4096):
                shown += data
                if not interrupted and any(build.glob("verilator/checkpoints/[!.]*")):
                    os.killpg(process.pid, signal.SIGINT)
                    interrupted = True
        assert process.wait() == 130
    finally:
        os.close(terminal)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    text = shown.decode()
    assert "aes/ise-masked encrypt, gates" in text
    assert "/900000000" in text
    for noise in ("Traceback", "Warning", "distributed"):
        assert noise not in text, text[text.index(noise) - 200 :]
    assert len(list(build.glob("verilator/checkpoints/*"))) == 1
