"""Every option is honoured or refused, and one past its limit is refused before anything runs."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from tessera import TesseraError, assess_leakage, inject_faults
from tessera.cli.app import app
from tessera.support import text
from tessera.support.options import LIMITS
from tessera.support.sources import ROOT
from tests.support.helpers import assert_refused, tessera

TARGETS = re.search(r"^TARGETS :=(.*)", (ROOT / "Makefile").read_text(), re.M)[1].split()
# Options of a command that its target sets itself, or does not offer
NOT_OFFERED = {"--baseline", "--write-baseline", "--depends"}


def make(line, **exported):
    inherited = {k: v for k, v in os.environ.items() if k == "PATH" or k.startswith("PYTHON")}
    command, environment = ["make", *line.split()], inherited | exported
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_takes_the_options_of_its_command_and_no_other(target):
    refusal = make(f"--dry-run {target} NONSENSE=1")
    assert_refused(refusal, f"`make {target}` does not take NONSENSE=")
    assert refusal.stdout == ""
    taken = re.findall(r"\w+=", refusal.stderr.partition("it takes")[2])
    recipe = make(f"--dry-run {target} {'1 '.join(taken)}1")
    assert recipe.returncode == 0, recipe.stderr
    called = re.search(r"^\.venv/bin/tessera (\S+)(.*)", recipe.stdout, re.M | re.S)
    if called and target != "baseline":
        parameters = get_command(app).commands[called[1]].params
        flags = {flag for each in parameters for flag in each.opts if flag.startswith("--")}
        assert set(re.findall(r"--[a-z-]+", called[2])) == flags - NOT_OFFERED


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("bench OP=x TRACE=f", "does not take TRACE=; it takes BAUD= BOARD="),
        ("leakage TRACE=100", "TRACES="),
        ("list only=aes SEED=", "only="),
        ("list area TRACES=1", "`make list area` does not take TRACES="),
        ("list ONLY=aes, sm4", "there is no target sm4"),
    ],
)
def test_a_mistake_stops_make_before_anything_runs(line, said):
    done = make(line)
    assert_refused(done, said)
    assert done.stdout == ""


def test_each_of_several_targets_gets_its_own_options():
    recipes = make("--dry-run BOARD=ulx3s flash bench PORT=p EVAL=1").stdout
    flash, bench = (set(re.findall("--[a-z]+", each)) for each in recipes.splitlines()[-2:])
    assert (flash - bench, bench - flash) == ({"--eval"}, {"--port"})


def test_the_environment_breaks_no_command(tmp_path):
    exported = {"NONSENSE": "1", "TRACE": "f", "WINDOW": "3", "BAUD": "9600", "WORKERS": "2"}
    line = f"leakage FILE={tmp_path}/gone.npz BUILD={tmp_path}"
    done = make(line, **exported)
    assert_refused(done, "environment's BAUD=", "environment's WORKERS=")
    assert "gone.npz" in done.stderr
    assert_refused(make(f"{line} WORKERS=2", **exported), "leave out WORKERS=")
    assert_refused(make(line, ORDER="9"), "ORDER= takes")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("bench --baud=9600", "leave out BAUD="),
        ("leakage --file=a.npz --seed=1 --cycles=9", "leave out SEED= and CYCLES="),
        ("leakage --file=a.npz --board=ulx3s --config=arx --port=p", "CONFIG= and PORT="),
        ("leakage --only=aes --scheduler=nowhere --workers=2", "leave out WORKERS="),
        ("curve --only=aes --scheduler=nowhere --workers=2", "leave out WORKERS="),
        ("faults --only=aes --scheduler=nowhere --workers=2", "leave out WORKERS="),
        ("run a.elf --only=aes/plain", "leave out ONLY="),
        ("run a.c --src=b.c", "not both"),
        ("compile a.v --src=b.v", "not both"),
        ("bitstream --port=p", "No such option"),
        ("flash --cycles=1", "No such option"),
        ("debug --baud=9600", "No such option"),
        ("faults --only=aes --window=9:9", "is empty"),
        (f"leakage --only=aes --window=:{'9' * 5000}", "FIRST:END"),
        ("campaigns --factor=5000", "FACTOR=5000 takes"),
        ("campaigns --factor=10001", "at most 10000"),
    ],
    ids=lambda value: value[:60],
)
def test_what_cannot_be_honoured_is_refused(tmp_path, line, said):
    assert_refused(tessera(*line.split(), build=tmp_path), said)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "commands"),
    {
        "BAUD": ["bench --board=ulx3s", "bitstream --board=ulx3s"],
        "CYCLES": ["bench", "run", "faults"],
        "INJECTIONS": ["faults"],
        "REPLAY": ["faults"],
        "SEED": ["kat", "glitch", "fit", "compare-arx", "evaluate"],
        "TRACES": ["leakage", "curve", "glitch"],
        "WINDOW": ["leakage", "faults", "curve"],
        "WORKERS": ["leakage", "curve", "faults", "evaluate"],
    }.items(),
)
def test_a_value_past_its_limit_is_refused(tmp_path, name, commands):
    option = f"--{name.lower()}={':' * (name == 'WINDOW')}{LIMITS[name] + 1}"
    for command in commands:
        done = tessera(*command.split(), option, build=tmp_path)
        assert_refused(done, f"{name}= takes", f"to {LIMITS[name]:,}")
    assert not list(tmp_path.iterdir())


def test_the_api_refuses_the_same(tmp_path):
    with pytest.raises(TesseraError, match="INJECTIONS= takes"):
        inject_faults("aes/plain", injections=10**10, build=tmp_path)
    with pytest.raises(TesseraError, match="leave out CONFIG="):
        assess_leakage(file="a.npz", config="arx", build=tmp_path)


@pytest.mark.parametrize(
    "command", ["kat --only=aes/plain --file=", "compile ", "arx-asm ", "debug --gdb="]
)
def test_a_file_without_end_is_refused(tmp_path, command):
    with (tmp_path / "large").open("wb") as large:
        large.truncate(3 * 10**9)
    os.mkfifo(tmp_path / "pipe")
    build = None if "arx" in command else tmp_path
    for file, said in (("large", "limit of 64 MiB"), ("pipe", "a pipe"), ("/dev/zero", "a device")):
        done = tessera(*f"{command}{tmp_path / file}".split(), build=build)
        assert_refused(done, file, said)


def test_bytes_may_come_from_a_pipe_that_ends():
    reading, writing = os.pipe()
    os.write(writing, b"\0input")
    os.close(writing)
    assert text.read_bytes(Path(f"/dev/fd/{reading}")) == b"\0input"
    os.close(reading)
    with pytest.raises(TesseraError, match="limit of 64 MiB"):
        text.read_bytes(Path("/dev/zero"))
