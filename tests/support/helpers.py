"""What several test files need: the command line, and small ciphers written on the spot."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from tests.conftest import BUILD


def tessera(*arguments, build=BUILD / "tests", **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "tessera", *map(str, arguments)]
    if build:
        command.append(f"--build={build}")
    return subprocess.run(command, capture_output=True, text=True, **options)


def run_own_makefile(folder):
    """Run a user's Makefile with the command on the PATH, and none of an outer make's variables."""
    environment = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(["make", "--silent"], cwd=folder, env=environment, check=True)


def assert_refused(done, *phrases):
    assert done.returncode != 0, done.stdout
    assert "Traceback" not in done.stderr
    for phrase in phrases:
        assert phrase in done.stderr


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def private_build(tmp_path):
    """A build directory for results of its own, which shares simulators and parsed circuits."""
    (tmp_path / "build" / "verilator").mkdir(parents=True)
    for name in ("simulators", "circuits"):
        shared = BUILD / "tests" / "verilator" / name
        shared.mkdir(parents=True, exist_ok=True)
        (tmp_path / "build" / "verilator" / name).symlink_to(shared)
    return tmp_path / "build"
