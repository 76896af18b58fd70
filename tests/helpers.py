"""What several test files need: the command line, and small ciphers written on the spot."""

import subprocess
import sys
import textwrap

from conftest import BUILD


def tessera(*arguments, build=BUILD / "tests", **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "tessera", *map(str, arguments)]
    if build:
        command.append(f"--build={build}")
    return subprocess.run(command, capture_output=True, text=True, **options)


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
    """A build directory for results of its own, which shares the simulators."""
    shared = BUILD / "tests" / "verilator" / "simulators"
    shared.mkdir(parents=True, exist_ok=True)
    (tmp_path / "build" / "verilator").mkdir(parents=True)
    (tmp_path / "build" / "verilator" / "simulators").symlink_to(shared)
    return tmp_path / "build"
