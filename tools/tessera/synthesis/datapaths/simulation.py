"""Drives sim/datapaths, one cycle at a time."""

import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from tessera.support.errors import TesseraError
from tessera.toolchain import verilator

_INPUTS = struct.Struct("<?B?32s32s??HI")
_OUTPUTS = struct.Struct("<??32sI")


class Inputs(NamedTuple):
    """The input ports, in the order of main.cpp."""

    reset: bool = False
    choice: int = 0
    start: bool = False
    x: bytes = b""
    y: bytes = b""
    read: bool = False
    write: bool = False
    address: int = 0
    write_data: int = 0


class Outputs(NamedTuple):
    """The output ports, after the clock's edge."""

    ready: bool
    done: bool
    z: bytes
    read_data: int


class Simulation:
    """All the datapaths, on one clock."""

    def __init__(self, inputs: IO[bytes], outputs: IO[bytes]) -> None:
        self._inputs, self._outputs = inputs, outputs
        self.tick(Inputs(reset=True))

    def tick(self, inputs: Inputs) -> Outputs:
        """Run one cycle."""
        self._inputs.write(_INPUTS.pack(*inputs))
        self._inputs.flush()
        answer = self._outputs.read(_OUTPUTS.size)
        if len(answer) != _OUTPUTS.size:
            raise TesseraError("the simulator of the datapaths stopped")
        return Outputs(*_OUTPUTS.unpack(answer))


@contextmanager
def started(build: Path) -> Iterator[Simulation]:
    """Bring the simulator up to date, and run it from reset."""
    directory = build / "simulators" / "datapaths"
    what = "the simulator of the datapaths"
    verilator.build(what, "sim/datapaths/datapaths.mk", directory, directory.parent)
    program = directory.absolute() / "datapaths"
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        yield Simulation(process.stdin, process.stdout)
