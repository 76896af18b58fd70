"""The Makefile, the installed package, and the messages for a command that cannot start."""

import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import assert_refused, private_build, tessera
from tessera.tree import ROOT


def make(*arguments):
    return subprocess.run(["make", "-s", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_help_lists_every_target():
    listed = set(re.findall(r"make ([a-z-]+) ", make("help").stdout))
    declared = re.search(r"^\.PHONY:(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    assert listed == set(declared.split()) - {"installed"}


def test_make_passes_text_as_text(tmp_path):
    source = tmp_path / "a b'\"$(shell touch gotcha)`touch gotcha`;#.c"
    source.write_text('#include <stdio.h>\nint main(void) { puts("fine"); }')
    done = make("run", f"SRC={source}", f"BUILD={private_build(tmp_path)}")
    assert (done.returncode, done.stdout) == (0, "fine\n")
    assert not (ROOT / "gotcha").exists()


def test_unknown_names_come_with_the_known_ones():
    assert_refused(tessera("bench", "--board=nexys"), "unknown board 'nexys'", "verilator")
    assert_refused(tessera("bench", "--only=aes/plain,des/*"), "'des/*'", "aes/ise-masked")
    assert_refused(tessera("bench", "--config=big"), "unknown SoC configuration", "no-field")
    assert_refused(tessera("bench", "--with=/nowhere"), "not a folder")
    assert_refused(tessera("run"), "SRC=")


@pytest.mark.parametrize(
    ("program", "package"),
    [("verilator", "verilator"), ("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf")],
)
def test_a_missing_tool_names_its_package(tmp_path, program, package):
    for other in Path(shutil.which(program)).parent.iterdir():
        if other.name != program:
            (tmp_path / other.name).symlink_to(other)
    done = tessera("bench", "--only=aes/plain", env={**os.environ, "PATH": str(tmp_path)})
    assert_refused(done, f"not installed: {program}", "make setup", f"apt-get install {package}")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_works_anywhere(tmp_path, origin):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    home = tmp_path / "site packages"
    subprocess.run([*pip, "install", *offline, "--target", home, source], check=True)

    # Without `site`, the checkout's editable install is out of reach but its dependencies are not.
    work = tmp_path / "my work"
    work.mkdir()
    environment = {**os.environ, "PYTHONPATH": f"{home}:{site.getsitepackages()[0]}"}
    command = [sys.executable, "-S", home / "bin" / "tessera"]
    options = {"cwd": work, "env": environment, "text": True}
    assert subprocess.check_output([*command, "root"], **options).startswith(str(home))
    table = subprocess.check_output([*command, "bench", "--only=aes/ise-masked"], **options)
    assert re.search(r"aes/ise-masked +encrypt +\d+", table)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    assert head in (work / "build" / "verilator" / "bench.json").read_text()
