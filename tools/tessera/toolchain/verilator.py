"""Builds Verilated designs with the makefiles that include sim/verilator.mk."""

from pathlib import Path

from tessera.toolchain import executables
from tessera.toolchain.make import Make


def build(what: str, makefile: str, directory: Path, simulators: Path, **variables: str) -> None:
    """Bring a design up to date. Verilator's runtime is compiled once, and kept in `simulators`."""
    executables.require("make", "verilator", "g++")
    runtime = simulators.resolve() / "runtime"
    runtime.mkdir(parents=True, exist_ok=True)
    Make(makefile, directory, variables, {"runtime": runtime}).run(f"Building {what}", slow=True)
