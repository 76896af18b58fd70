"""`make setup`, on a PATH whose package manager and Python only note what they are asked."""

import shutil
import subprocess

import pytest

from tessera.support.sources import ROOT

PLAIN = "cat", "cksum", "dirname", "env", "grep", "head", "mkdir", "sed", "sort"
# What apt offers of python3, verilator, g++ and gcc-riscv64-unknown-elf
SYSTEMS = {
    "Debian 11": ("3.9.2-3", "4.038-1", "4:10.2.1-1", "8.3.0.2019.08+dfsg-4"),
    "Ubuntu 22.04": ("3.10.6-1~22.04", "4.038-1", "4:11.2.0-1ubuntu1", "10.2.0-0ubuntu1"),
    "Debian 12": ("3.11.2-1+b1", "5.006-3", "4:12.2.0-3", "12.2.0-14+11+b1"),
    "Ubuntu 24.04": ("3.12.3-0ubuntu2", "5.020-1", "4:13.2.0-7ubuntu1", "13.2.0-11ubuntu1+12"),
    "Debian 13": ("3.13.5-1", "5.032-1+b2", "4:14.2.0-1", "14.2.0+19"),
}


def set_up(tmp_path, system, **programs):
    packages = "python3", "verilator", "g++", "gcc-riscv64-unknown-elf"
    cases = "".join(
        f"{p}) echo '  Candidate: {v}';; " for p, v in zip(packages, SYSTEMS[system], strict=True)
    )
    scripts = {
        "id": "echo 0",
        "dpkg-query": "echo 'install ok installed: make, ,'",
        "apt-cache": f'case "$2" in {cases} esac',
        # An installation ends the script, which has no Python to go on with.
        "apt-get": f'echo "$@" >> {tmp_path}/calls; test "$1" = update',
    }
    (path := tmp_path / "bin").mkdir()
    for name, script in (scripts | programs).items():
        (path / name).write_text(f"#!/bin/sh\n{script}\n")
        (path / name).chmod(0o755)
    for name in PLAIN:
        (path / name).symlink_to(shutil.which(name))
    (tmp_path / "tools").mkdir()
    script = shutil.copy(ROOT / "tools/setup.sh", tmp_path / "tools")
    done = subprocess.run([script], env={"PATH": str(path)}, capture_output=True, text=True)
    return done, (tmp_path / "calls").read_text()


@pytest.mark.parametrize("system", ["Debian 12", "Ubuntu 24.04", "Debian 13"])
def test_what_is_missing_is_installed(tmp_path, system):
    _, calls = set_up(tmp_path, system)
    assert " verilator" in calls
    assert " make" not in calls


@pytest.mark.parametrize("system", ["Debian 11", "Ubuntu 22.04"])
def test_an_old_system_is_refused_before_anything_is_installed(tmp_path, system):
    done, calls = set_up(tmp_path, system)
    assert done.returncode == 1
    assert "verilator 5.006 or later, where this system has 4.038" in done.stderr
    assert ".devcontainer" in done.stderr
    assert "install" not in calls


def test_a_program_on_the_path_counts_and_not_its_package(tmp_path):
    done, calls = set_up(tmp_path, "Debian 13", **{"g++": "echo 'g++ (Vendor 14.1) 9.4.0'"})
    assert "g++ 12 or later, where this system has 9.4.0" in done.stderr
    assert "install" not in calls
