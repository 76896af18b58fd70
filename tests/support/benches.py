"""Test benches for parts of the RTL, which share Verilator's runtime with the simulators."""

from pathlib import Path

from tessera.toolchain import verilator
from tests.conftest import BUILD

SIMULATORS = BUILD / "tests" / "verilator" / "simulators"


def build_bench(makefile, directory=None, **variables):
    """Return the program of a makefile, which is named after it."""
    name = Path(makefile).stem
    directory = directory or SIMULATORS / name
    verilator.build(name, makefile, directory, SIMULATORS, **variables)
    return directory / name
