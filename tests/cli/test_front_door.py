"""The Makefile, the installed package, and the messages for a command that cannot start."""

import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tessera.support.sources import ROOT
from tests.support.helpers import assert_refused, private_build, tessera, tessera_process


def make(*arguments):
    return subprocess.run(["make", "-s", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_help_lists_every_target():
    listed = set(re.findall(r"make ([a-z-]+) ", make("help").stdout))
    declared = re.search(r"^TARGETS :=(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    assert listed == set(declared.split())


def test_make_passes_text_as_text(tmp_path):
    source = tmp_path / "a b'\"$(shell touch gotcha)`touch gotcha`;#.c"
    source.write_text('#include <stdio.h>\nint main(void) { puts("fine"); }')
    done = make("run", f"SRC={source}", f"BUILD={private_build(tmp_path)}")
    assert (done.returncode, done.stdout) == (0, "fine\n")
    assert not (ROOT / "gotcha").exists()


def test_unknown_names_come_with_the_known_ones():
    assert_refused(tessera("bench", "--board=nexys"), "unknown board 'nexys'", "verilator")
    assert_refused(tessera("bench", "--only=aes/plain,des/*"), "'des/*'", "aes/ise-masked")
    unknown = tessera("bench", "--only=aes/plain", "--config=big")
    assert_refused(unknown, "unknown SoC configuration", "no-field")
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
    done = tessera_process("bench", "--only=aes/plain", env={**os.environ, "PATH": str(tmp_path)})
    assert_refused(done, f"not installed: {program}", "make setup", f"apt-get install {package}")


def test_the_build_hook_needs_no_installed_package():
    subprocess.run(
        [sys.executable, "-I", "-S", ROOT / "tools/tessera/support/sources.py"], check=True
    )


def install(tmp_path, origin):
    """Install the package alone; return a folder to work in, and a way to run commands there."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    home = tmp_path / ("site" if origin == "wheel" else "site packages")
    subprocess.run([*pip, "install", *offline, "--target", home, source], check=True)

    # Without `site`, the checkout's editable install is out of reach but its dependencies are not.
    script = home / "bin" / "tessera"
    script.write_text(f"#!{sys.executable} -S\n" + script.read_text().partition("\n")[2])
    environment = {
        **os.environ,
        "PATH": f"{script.parent}:{os.environ['PATH']}",
        "PYTHONPATH": f"{home}:{site.getsitepackages()[0]}",
    }
    work = tmp_path / "my work"
    work.mkdir()

    def run(*command):
        return subprocess.check_output(command, cwd=work, env=environment, text=True)

    assert run("tessera", "root").startswith(str(home))
    return work, run


def test_a_package_from_git_works_anywhere(tmp_path):
    work, run = install(tmp_path, "git")
    table = run("tessera", "bench", "--only=aes/ise-masked")
    assert re.search(r"aes/ise-masked +encrypt +\d+", table)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    assert head in (work / "build" / "verilator" / "bench.json").read_text()


def test_the_examples_work_outside_the_tree_with_a_wheel(tmp_path):
    work, run = install(tmp_path, "wheel")
    shutil.copytree(ROOT / "examples", work, dirs_exist_ok=True)
    assert re.search(r"simon/ise-masked +decrypt +\d+", run("tessera", "bench", "--with=simon"))
    answers = run("tessera", "kat", "--with=simon", "--file=simon/simon.rsp")
    assert answers.count("1 of 1 records passed") == 2
    verdicts = run("tessera", "leakage", "--with=simon", "--only=simon/ise*", "--traces=300")
    assert verdicts.count(" clean") == 3

    run("make", "--silent", "--directory=own-makefile")
    ciphertext = run("tessera", "run", "own-makefile/firmware.elf")
    assert ciphertext == "69c4e0d86a7b0430d8cdb78070b4c55a\n"
