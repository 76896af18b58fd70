"""Builds Verilated designs with the makefiles that include sim/verilator.mk."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tessera.support.errors import FatalError, TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.toolchain import executables
from tessera.toolchain.make import Make


def build(what: str, makefile: str, directory: Path, simulators: Path, **variables: str) -> None:
    """Bring a design up to date. Verilator's runtime is compiled once, and kept in `simulators`."""
    executables.require("make", "verilator", "g++")
    runtime = simulators.resolve() / "runtime"
    runtime.mkdir(parents=True, exist_ok=True)
    variables["VERILATOR_BUILD"] = fingerprint(executables.version("verilator"))
    try:
        Make(makefile, directory, variables, {"runtime": runtime}).run(
            f"Building {what}", slow=True
        )
    except TesseraError as error:
        raise FatalError(str(error)) from error


@contextmanager
def reporting_assertions() -> Iterator[dict[str, str]]:
    """Yield the environment for a Verilated program, and raise if it ended on an assertion."""
    with tempfile.NamedTemporaryFile("r", prefix="assertion-") as report:
        try:
            yield os.environ | {"ASSERTION_REPORT": report.name}
        finally:
            if message := report.read():
                raise TesseraError(message.strip())
