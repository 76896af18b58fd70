"""What is stored of a user's code, after that code, its model or its traces have changed."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from tessera import assess_leakage, inject_faults, measure_cycles
from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.firmware import catalog
from tessera.results import KINDS
from tessera.results.identity import Present, identify_traces
from tessera.results.store import Store
from tessera.support.errors import TesseraError
from tessera.target.session import Session
from tests.support.helpers import assert_bad_verdict, private_build, tessera, write_files

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def build(tmp_path):
    return private_build(tmp_path)


def case(name, tmp_path):
    return shutil.copytree(CASES / name, tmp_path / "my ciphers" / name)


def edit(path, old, new):
    """Leave the file with a time that is older than any build."""
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, (1, 1))


def stored(build, kind):
    return Store(KINDS[f"{kind}.json"], build / "verilator").read()


def report(build):
    assert tessera("report", build=build).returncode == 0
    return (build / "verilator" / "report.html").read_text()


def test_a_clean_verdict_ends_with_its_code(build, tmp_path):
    folder = case("included", tmp_path)
    options = {"folder": folder, "build": build, "traces": 1000, "workers": 1}
    assert [each.ok for each in assess_leakage(**options)] == [True]
    assert "No leak found" in report(build)

    edit(folder / "m/pad.S", "b.xor", "b.and")
    with pytest.raises(TesseraError, match="should be"):
        assess_leakage(**options)
    page = report(build)
    assert "No leak found" not in page
    assert f"{folder}/m has changed" in page
    edit(folder / "m/pad.S", "b.and", "b.xor")
    assert [each.ok for each in stored(build, "leakage")] == [True, True]

    edit(folder / "m/gap.inc", "nop", "")
    assert [each.verdict for each in assess_leakage(**options)] == ["leaks"]


@pytest.mark.parametrize("name", ["common.mk", "elsewhere.py"])
def test_files_from_outside_the_folder_count_too(build, tmp_path, name):
    folder = case("included", tmp_path)
    write_files(tmp_path, {"common.mk": "GAP := 1\n", "elsewhere.py": "GAP = 1\n"})
    write_files(folder, {"m/variant.mk": f"include {tmp_path}/common.mk\n"})
    with (folder / "cipher.py").open("a") as file:
        file.write(f"import sys\nsys.path.append({str(tmp_path)!r})\nimport elsewhere\n")
        file.write("sys.path.pop()\n")
    measure_cycles(folder=folder, build=build)
    assert [each.outdated for each in stored(build, "bench")] == [None]
    edit(tmp_path / name, "1", "0")
    assert [each.outdated for each in stored(build, "bench")] == [f"{tmp_path / name} has changed"]


def test_a_longer_run_overturns_the_verdict_with_glitches_too(build, tmp_path):
    options = {"folder": case("faint", tmp_path), "build": build, "workers": 1}
    assert [(r.model, r.ok) for r in assess_leakage(traces=60, **options)] == [("glitch", True)]
    assess_leakage(traces=50_000, model="gates", **options)
    assert [each.verdict for each in stored(build, "leakage")] == ["leaks", "leaks"]


def test_a_faint_leak_outlasts_shorter_runs_and_comments(build, tmp_path):
    folder = case("faint", tmp_path)
    options = {"folder": folder, "build": build, "workers": 1}
    assert [each.verdict for each in assess_leakage(traces=50_000, **options)] == ["leaks"]
    for file, comment, outdated in [("m/pad.S", "/* a */", False), ("cipher.py", "# a", True)]:
        with (folder / file).open("a") as source:
            print(comment, file=source)
        assert [each.ok for each in assess_leakage(traces=60, **options)] == [False]
        (kept,) = (each for each in stored(build, "leakage") if each.model == "gates")
        assert (kept.verdict, kept.traces, bool(kept.outdated)) == ("leaks", 50_000, outdated)


def test_batches_of_another_model_are_not_resumed(build, tmp_path, monkeypatch):
    folder = case("resumed", tmp_path)
    monkeypatch.setattr(Runner, "forget", lambda _: None)

    def undetected():
        options = {"model": "flip", "injections": 1500, "workers": 1}
        (result,) = inject_faults(folder=folder, build=build, **options)
        return result.undetected_wrong

    first = undetected()
    edit(folder / "cipher.py", '{"out"', '{"result": 0, "out"')
    resumed = undetected()
    shutil.rmtree(build / "verilator" / "checkpoints")
    assert first != resumed == undetected()


def test_what_outdates_a_result_and_what_does_not(build, tmp_path):
    folder = case("included", tmp_path)
    files = {"m/table.bin": "1", "deep/a.h": "", "../outside.h": "", "sbox.txt": "1"}
    write_files(folder, files)
    includes = '#include "deep/a.h"\n#include "../../outside.h"\n.incbin "table.bin"\n'
    edit(
        folder / "m/pad.S",
        "function pad_encrypt\n  ",
        f"{includes}.balign 4\nfunction pad_encrypt\n",
    )
    edit(folder / "cipher.py", "def model", 'TABLE = "sbox.txt"\ndef model')
    measure_cycles(folder=folder, build=build)

    def outdated():
        return stored(build, "bench")[0].outdated

    write_files(folder, dict.fromkeys(["notes.txt", "report.html", "other/pad.S"], "new"))
    assert outdated() is None
    for name in [*files, "m/gap.inc", "cipher.py", "m/variant.mk", "m/xmask.inc", "m/deep/a.h"]:
        before = shutil.copytree(folder.parent, tmp_path / "before")
        write_files(folder, {name: "does not build"})
        assert outdated(), name
        shutil.rmtree(folder.parent)
        assert outdated() == f"{folder} is missing"
        before.rename(folder.parent)
        assert outdated() is None


def test_a_file_that_changes_during_a_run_voids_it_for_good(build, tmp_path, monkeypatch):
    folder, real = case("included", tmp_path), Session.check

    def check(*arguments, **options):
        write_files(folder, {"m/gap.inc": "other"})
        return real(*arguments, **options)

    monkeypatch.setattr(Session, "check", check)
    assert_bad_verdict(tessera("bench", f"--with={folder}", build=build), "changed during the run")
    shutil.copy(CASES / "included/m/gap.inc", folder / "m")
    assert stored(build, "bench")[0].outdated == f"{folder}/m changed during the run"


def test_a_model_counts_as_it_was_loaded(build, tmp_path):
    folder, board = case("resumed", tmp_path), Board(build_root=build)
    (loaded,) = catalog.select(board.build, None, folder)
    (operation,) = loaded.cipher.operations
    before = Session(board, loaded).checkpoint_key(operation)
    edit(folder / "cipher.py", "k ^ t", "t ^ k")
    (fresh,) = catalog.select(board.build, None, folder)
    keys = [Session(board, each).checkpoint_key(operation) for each in (loaded, fresh)]
    assert keys[0] == before != keys[1]


def test_a_result_of_the_tree_names_no_path_of_this_machine(build):
    measure_cycles("speck/plain", build=build)
    text = (build / "verilator" / "bench.json").read_text()
    assert '"/' not in text
    assert "ciphers/speck/plain" in json.loads(text)["results"][0]["identity"]["sources"]


@pytest.mark.parametrize("kind", ["cpa", "leakage"])
def test_a_verdict_on_traces_ends_with_their_file(build, tmp_path, kind):
    rng, file = np.random.default_rng(0), tmp_path / "a.npz"
    samples, texts = rng.normal(size=(200, 4)), rng.integers(0, 256, (200, 16), np.uint8)
    samples += [0, 30, -20, 10]
    texts[::2] = 0
    np.savez(file, traces=samples, textin=texts)
    assert tessera(kind, f"--file={file}", build=build).returncode == 0
    assert stored(build, kind)[0].outdated is None
    samples[-1] += 1
    np.savez(file, traces=samples, textin=texts)
    assert stored(build, kind)[0].outdated == f"{file} has changed"


def test_a_project_of_traces_includes_its_arrays(tmp_path):
    write_files(tmp_path, {"a.cwp": "", "a_data/traces/b.npy": "1"})
    then = identify_traces(tmp_path / "a.cwp", [])
    write_files(tmp_path, {"a_data/traces/b.npy": "2"})
    assert Present().objection(then) == f"{tmp_path}/a_data/traces/b.npy has changed"
