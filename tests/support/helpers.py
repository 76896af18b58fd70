"""What several test files need: the command line, and small ciphers written on the spot."""

import io
import logging
import os
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from contextvars import copy_context
from pathlib import Path
from unittest import mock

import pytest

from tessera import check_answers
from tessera.boards import BoardOptions
from tessera.cli import app
from tessera.support.progress import log
from tests.conftest import BUILD


def tessera(*arguments, build=BUILD / "tests"):
    """Run the command in this process, and return what a subprocess would."""
    line = ["tessera", *_arguments(arguments, build)]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
    with (
        mock.patch.object(sys, "argv", line),
        mock.patch.multiple(log, handlers=[], propagate=True),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        copy_context().run(app.main)
    log.setLevel(logging.NOTSET)
    texts = (stream.detach().getvalue().decode(errors="replace") for stream in (out, err))
    return subprocess.CompletedProcess(line, ended.value.code, *texts)


def tessera_process(*arguments, build=BUILD / "tests", **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "tessera", *_arguments(arguments, build)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def _arguments(arguments, build):
    return [*map(str, arguments), *([f"--build={build}"] if build else [])]


def options_of(board):
    """The keywords that send a function of the API to a Board."""
    names = {"board": "name", "build": "build_root", "cycles": "cycle_limit"}
    return {each: getattr(board, names.get(each, each)) for each in BoardOptions.__annotations__}


def assert_answers_pass(board, only, file, records):
    (result,) = check_answers(only, file=file, **options_of(board))
    assert (result.failures, result.unchecked, result.passed) == ([], [], records)


def run_own_makefile(folder):
    """Run a user's Makefile with the command on the PATH, and none of an outer make's variables."""
    environment = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(["make", "--silent"], cwd=folder, env=environment, check=True)


def assert_refused(done, *phrases, status=2):
    """The command ended with an error."""
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    for phrase in phrases:
        assert phrase in done.stderr


def assert_bad_verdict(done, *phrases):
    assert_refused(done, *phrases, status=1)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def private_build(tmp_path):
    """A build directory for results of its own, which shares simulators and parsed circuits."""
    (tmp_path / "build" / "verilator").mkdir(parents=True)
    for name in ("simulators", "circuits", "common"):
        shared = BUILD / "tests" / "verilator" / name
        shared.mkdir(parents=True, exist_ok=True)
        (tmp_path / "build" / "verilator" / name).symlink_to(shared)
    return tmp_path / "build"
