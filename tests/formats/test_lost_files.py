"""A full disk, a kill and a twin: the old file stays, and so do the traces so far."""

import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tessera.campaign.runner import Runner
from tessera.formats import npy, trace_files
from tessera.leakage import plot
from tessera.support import files
from tessera.support.errors import TesseraError
from tests.support.full_disk import room_for
from tests.support.synthetic_traces import SUFFIXES, TRACES, assert_same
from tests.support.whole_traces import read_traces, write_traces

OLD = TRACES[300:]
every_format = pytest.mark.parametrize("suffix", SUFFIXES)


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """ChipWhisperer makes folders there."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp()))


def record(path, count=300, then=lambda: None):
    with trace_files.writer(path, "masks off") as stream:
        for start in range(0, count, 100):
            stream.append(TRACES[start : start + 100])
        then()
    return stream.path


def kill(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def assert_killed(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@every_format
def test_an_interruption_loses_nothing(tmp_path, monkeypatch, caplog, suffix):
    path, append = tmp_path / f"x{suffix}", npy.append

    def interrupted(file, count, traces):
        append(file, count, traces)
        if len(traces) == 1:
            raise KeyboardInterrupt

    def capture(*sizes):
        with trace_files.writer(path) as stream:
            for size in sizes:
                stream.append(TRACES[:size])

    monkeypatch.setattr(npy, "append", interrupted)
    kept = {}
    for size in (30, 20, 10):
        with pytest.raises(KeyboardInterrupt):
            capture(size, 1)
        (kept[size],) = set(tmp_path.glob(f"*{suffix}")) - set(kept.values())
        assert f"{size} traces so far in {kept[size]}" in caplog.text
    with pytest.raises(KeyboardInterrupt):
        capture(1)
    with pytest.raises(TesseraError, match="no traces"):
        capture()
    assert kept[30] == path
    assert {each for each in tmp_path.iterdir() if each.is_file()} == set(kept.values())
    for size, file in kept.items():
        assert_same(read_traces(file), TRACES[:size])


@every_format
def test_a_disk_that_fills_during_a_capture(tmp_path, caplog, suffix):
    write_traces(path := tmp_path / f"x{suffix}", OLD)
    with pytest.raises(TesseraError, match=f"^cannot write {path}: File too"), room_for(30_000):
        record(path)
    assert_same(read_traces(path), OLD)
    (kept,) = (each for each in tmp_path.glob("x.partial*") if each.is_file())
    assert f"200 traces so far in {kept}" in caplog.text
    assert_same(read_traces(kept), TRACES[:200])


@every_format
@pytest.mark.parametrize("room", [0, 100, 3_000, 20_000])
def test_a_disk_that_fills_at_the_end(tmp_path, caplog, suffix, room):
    write_traces(path := tmp_path / f"x{suffix}", OLD)
    before, journal, limit = set(tmp_path.rglob("*")), tmp_path / "x.partial.npy", room_for(room)
    try:
        with pytest.raises(TesseraError, match=f"^cannot write {path}: File too large"):
            record(path, then=limit.__enter__)
    finally:
        limit.__exit__(None, None, None)
    assert_same(read_traces(path), OLD)
    assert set(tmp_path.rglob("*")) == before | {journal}
    assert f"300 traces so far in {journal}" in caplog.text
    assert_same(read_traces(journal), TRACES[:300])


@every_format
@pytest.mark.parametrize(("sync", "kept"), [(3, 200), (4, 300)])
def test_a_kill_within_a_batch_or_at_the_end(tmp_path, suffix, sync, kept):
    write_traces(path := tmp_path / f"x{suffix}", OLD)

    def work():
        calls = iter(range(1, 99))
        os.fsync = lambda _: next(calls) == sync and kill()
        record(path)

    assert_killed(work)
    assert_same(read_traces(path), OLD)
    record(path, 100)
    assert_same(read_traces(path), TRACES[:100])
    assert not list(tmp_path.glob(".*"))
    assert_same(saved := read_traces(tmp_path / "x.partial.npy"), TRACES[:kept])
    assert saved.notes == "masks off"
    assert np.array_equal(np.load(tmp_path / "x.partial.npy")["traces"], saved.samples)


@every_format
def test_a_twin_with_the_same_name_keeps_its_traces(tmp_path, caplog, suffix):
    write_traces(path := tmp_path / f"x{suffix}", OLD)
    later = record(path, then=lambda: record(path, 100))
    assert f"these traces are in {tmp_path}/x-2{suffix}" in caplog.text
    assert_same(read_traces(path), TRACES[:100])
    assert_same(read_traces(later), TRACES[:300])


def checkpoint(path):
    with Runner(path.parent) as runner:
        runner.reduce("x", path.stem, [1], iter, lambda *_: bytes(9_000))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("x.json", lambda path: files.write_text(path, "x" * 9_000)),
        ("x.png", lambda path: plot.plot_ranks(path, "", [1, 2], np.ones((16, 2)))),
        ("x.pickle", checkpoint),
    ],
)
def test_other_files_stay_on_a_full_disk(tmp_path, name, write):
    import matplotlib.font_manager  # noqa: F401  It writes its cache when imported.

    (path := tmp_path / name).write_text("old")
    with pytest.raises(TesseraError, match=f"^cannot write {path}: File too"), room_for(1_000):
        write(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_next_writer_clears_away_what_a_killed_one_left(tmp_path):
    (path := tmp_path / "x.vcd").write_text("old")

    def work():
        with files.replacing(path) as partial:
            partial.write_text("half of it")
            kill()

    assert_killed(work)
    assert path.read_text() == "old"
    with files.replacing(path) as partial, partial.open("a") as stream:
        stream.write("new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_twins_never_mix_their_files(tmp_path):
    path, texts = tmp_path / "x.csv", [letter * 50_000 for letter in "abcd"]

    def write(text):
        files.write_text(path, text)
        return path.read_text()

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(write, texts * 10)) <= set(texts)
    assert list(tmp_path.iterdir()) == [path]
