"""The outside programs that Tessera runs, and what to do when one is missing."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from tessera.support.errors import TesseraError

TARGET = "riscv64-unknown-elf-"
GCC = TARGET + "gcc"


def require(*programs: str) -> None:
    """Fail with the Debian packages to install, unless all the programs are on the PATH."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        packages = {"gcc-riscv64-unknown-elf" if p.startswith(TARGET) else p for p in missing}
        raise not_installed(", ".join(missing), " ".join(sorted(packages)))


def compiler(name: str) -> str:
    """Check a user's choice of C compiler, and name it so that make finds it from any folder."""
    found = shutil.which(name)
    if not found:
        raise TesseraError(f"CC= takes one program, and there is no {name!r}. Put flags in CFLAGS")
    name = str(Path(found).absolute()) if "/" in name else name
    if not re.fullmatch(r"[\w/.+-]+", name, re.ASCII):
        raise TesseraError(
            f"make cannot run {name!r}: put its folder on the PATH, and name it alone"
        )
    return name


def not_installed(what: str, packages: str) -> TesseraError:
    """Build the error for something that is missing from this machine."""
    return TesseraError(
        f"not installed: {what}. Run `make setup` in a checkout, or `apt-get install {packages}`"
    )


def output(program: str, *arguments: str | Path, cwd: Path | None = None) -> str:
    """Run a program and return what it printed."""
    require(program)
    done = subprocess.run(
        [program, *arguments], cwd=cwd, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise TesseraError(f"{program} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout


@cache
def version(program: str) -> str:
    """Return the first line of a program's --version."""
    return output(program, "--version").splitlines()[0].strip()


@cache
def require_firmware_tools() -> None:
    """Check for the cross compiler and its C library."""
    require("make", GCC)
    if not Path(output(GCC, "-print-file-name=picolibc.specs").strip()).is_absolute():
        raise not_installed("picolibc for RISC-V", "picolibc-riscv64-unknown-elf")
