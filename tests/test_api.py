"""The public functions: silent, with verdicts as values, and the same as their commands."""

import inspect
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from typer.main import get_command

import tessera
from tessera.campaign.runner import Runner
from tessera.cli import app, options
from tessera.firmware.images import build_harness
from tessera.support.sources import ROOT
from tests.support import helpers
from tests.support.aes_records import CIPHER, GOOD, PLAIN
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, write_files
from tests.support.implementations import select
from tests.support.tiny_programs import write_program

COMMANDS = {
    "bench": tessera.measure_cycles,
    "kat": tessera.check_answers,
    "leakage": tessera.assess_leakage,
    "faults": tessera.inject_faults,
    "capture": tessera.record_traces,
}


@pytest.fixture
def build(tmp_path, capfd):
    yield private_build(tmp_path)
    assert capfd.readouterr() == ("", "")


def test_all_is_the_public_surface():
    public = {name for name, each in vars(tessera).items() if not inspect.ismodule(each)}
    assert {name for name in public if not name.startswith("_")} == set(tessera.__all__)
    assert all(inspect.getdoc(getattr(tessera, name)) for name in tessera.__all__)


@pytest.mark.parametrize(("name", "function"), COMMANDS.items())
def test_a_function_takes_its_commands_options(name, function):
    theirs = {each.name: each.default for each in get_command(app.app).commands[name].params}
    ours = {each.name: each.default for each in options.parameters(function)}
    assert next(iter(ours)) == "only"
    assert ours == {name: value for name, value in theirs.items() if "baseline" not in name}


def test_wrong_answers_and_faults_are_values(build, tmp_path):
    (tmp_path / "a.rsp").write_text(GOOD.replace(CIPHER, PLAIN))
    (answers,) = tessera.check_answers("aes/plain", file=str(tmp_path / "a.rsp"), build=build)
    assert (answers.ok, answers.passed, answers.records, len(answers.failures)) == (False, 1, 2, 1)
    (faults,) = tessera.inject_faults(
        "speck/plain", injections=np.int64(20), seed=np.int64(3), build=str(build)
    )
    assert (faults.ok, faults.injections) == (False, 20)
    assert faults.undetected_wrong == sum(len(each.runs) for each in faults.undetected) > 0


def test_traces_and_t_values_are_arrays(build, tmp_path):
    record = partial(tessera.record_traces, window="0:110", out=tmp_path / "x.npz", build=build)
    recording = record(traces=200, campaign="fixed-vs-random", workers=1)
    assert (recording.traces.shape, recording.textin.shape) == ((200, 110), (200, 16))
    (result,) = tessera.assess_leakage(file=recording.path, build=build)
    assert (result.verdict, result.fixed, result.t.shape) == (
        "leaks",
        recording.fixed.sum(),
        (110,),
    )
    assert np.abs(result.t).argmax() == result.leaks[0].sample

    unread, _ = record(traces=2), record(traces=3)
    with pytest.raises(tessera.TesseraError, match="has changed since"):
        unread.traces  # noqa: B018


def test_an_error_keeps_the_results_of_the_rest(build, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "whiten", tmp_path / "whiten")
    next(folder.glob("leaky/*.S")).write_text("frobnicate\n")
    with pytest.raises(tessera.TesseraError, match="whiten/leaky") as failure:
        tessera.measure_cycles(folder=folder, build=build)
    assert [each.name for each in failure.value.results] == ["whiten/repaired"]
    done = helpers.tessera("bench", f"--with={folder}", build=build)
    assert_refused(done, "error: ", "whiten/leaky")
    assert "whiten/repaired" in done.stdout


def test_a_short_run_cannot_erase_a_leak_until_the_code_changes(build, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "whiten", tmp_path / "whiten")
    assess = partial(tessera.assess_leakage, "whiten/leaky", folder=folder, workers=1, build=build)
    (long,) = assess(traces=1500)
    assert (long.verdict, long.t.shape, round(long.t.max(), 2)) == (
        "leaks",
        (long.cycles,),
        long.max_t,
    )
    arguments = "leakage", "--only=whiten/leaky", f"--with={folder}", "--traces=60", "--seed=1"
    with pytest.MonkeyPatch.context() as blind:
        blind.setattr("tessera.lab.blame.causes", lambda *_: [])
        (short,) = assess(traces=60)
        assert (short.verdict, short.ok, short.outranked_by) == ("clean", False, long)
        assert_bad_verdict(
            helpers.tessera(*arguments, build=build), "That result stands until the code changes"
        )

    shutil.rmtree(folder / "leaky")
    shutil.copytree(folder / "repaired", folder / "leaky", copy_function=shutil.copyfile)
    (mended,) = assess(traces=60)
    assert (mended.ok, mended.outranked_by) == (True, None)


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"traces": "many"}, "TRACES= takes a whole number"),
        ({"traces": 1e4}, "TRACES= takes a whole number"),
        ({"order": 0}, "ORDER= takes a whole number from 1 to 4"),
        ({"masks": "no"}, "MASKS= takes on or off"),
        ({"power": "volts"}, "POWER= takes toggles or weight"),
        ({"only": ["aes"]}, "ONLY= takes one text"),
        ({"seed": -1}, "SEED="),
        ({"workers": 0}, "WORKERS="),
        ({"board": "ulx3s"}, "needs the simulator"),
        ({"file": "x.npz"}, "leave out ONLY="),
    ],
)
def test_bad_keywords_are_refused(build, keywords, complaint):
    with pytest.raises(tessera.TesseraError, match=complaint):
        tessera.assess_leakage(**{"only": "aes/plain", "build": build} | keywords)


def test_an_edit_of_the_model_voids_the_checkpoints(build, tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "examples" / "whiten", tmp_path / "whiten")
    monkeypatch.setattr(Runner, "forget", lambda _: None)

    def checkpoints():
        tessera.assess_leakage("whiten/repaired", folder=folder, traces=60, build=build)
        tessera.inject_faults("whiten/repaired", folder=folder, build=build)
        return len(list(build.glob("verilator/checkpoints/*")))

    first = checkpoints()
    assert checkpoints() == first
    write_files(folder, {"helpers/more.py": "EDITED = True"})
    assert checkpoints() == 2 * first


def test_deleted_code_is_not_measured(build, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "whiten", tmp_path / "whiten")
    write_files(folder, {"repaired/variant.mk": "SHARES := 2"})
    tessera.measure_cycles("whiten/repaired", folder=folder, build=build)
    (folder / "repaired" / "whiten.S").unlink()
    with pytest.raises(tessera.TesseraError, match="not defined"):
        tessera.measure_cycles("whiten/repaired", folder=folder, build=build)


def test_folders_of_one_name_do_not_share_an_image(board, tmp_path):
    folders = [write_program(tmp_path / str(n), "nop;" * n + "ret") for n in (1, 2)]
    built = [build_harness(board.build, *select(None, [folder])) for folder in folders]
    for image, folder in zip(built, folders, strict=True):
        (place,) = image.locate([image.address("tiny")]).values()
        assert place.source.startswith(str(folder))


def test_recordings_at_one_time_get_a_file_each(build):
    record = partial(tessera.record_traces, window="0:9", workers=1, build=build)
    with ThreadPoolExecutor() as threads:
        recordings = list(threads.map(lambda count: record(traces=count), (2, 3)))
    assert [len(each.traces) for each in recordings] == [2, 3]


@pytest.mark.parametrize("notes", ["Masks off", "aes, MASKS=off"])
def test_a_control_that_does_not_leak_is_not_clean(build, tmp_path, notes):
    noise = np.random.default_rng(0).normal(size=(100, 2))
    np.savez(tmp_path / "x.npz", traces=noise, fixed=np.arange(100) % 2 == 0, notes=notes)
    (result,) = tessera.assess_leakage(file=tmp_path / "x.npz", build=build)
    assert (result.masks, result.verdict) == ("off", "inconclusive")


def test_a_missing_file_is_an_error(build):
    with pytest.raises(tessera.TesseraError, match="absent: No such file"):
        tessera.check_answers("aes/plain", file="absent", build=build)


def test_a_script_needs_no_guard_to_use_workers(build, tmp_path):
    call = f"tessera.inject_faults('speck/plain', model='flip', injections=600, build='{build}')"
    (tmp_path / "script.py").write_text(f"import tessera\nprint({call}[0].injections)\n")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("600\n", "")


def test_a_crash_is_no_verdict(monkeypatch):
    monkeypatch.setattr("tessera.firmware.catalog.select", lambda *_: 1 / 0)
    done = helpers.tessera("bench")
    assert (done.returncode, "ZeroDivisionError" in done.stderr) == (2, True)
