"""Counts the cycles of a star on any datapath, and checks its results against the host model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tessera.firmware.description import describe
from tessera.spec import Cipher
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.synthesis.datapaths.simulation import Simulation
from tessera.toolchain.yosys import Design

PI = ROOT / "ciphers" / "pi"
CHAIN = 16  # stars that are checked each way

Operands = Sequence[tuple[bytes, bytes]]


class Datapath(Protocol):
    """Hardware that makes stars of words of one width."""

    @property
    def name(self) -> str: ...

    @property
    def width(self) -> int: ...

    @property
    def design(self) -> Design: ...

    def run(self, simulation: Simulation, operands: Operands) -> tuple[list[bytes], int]:
        """Make stars back to back. Count from the first start until the last result can be used."""


@dataclass(frozen=True)
class Cycles:
    """What a star takes when it waits for the last one's result, and when it does not."""

    dependent: int
    back_to_back: float


def cipher() -> Cipher:
    """Return Pi-Cipher's operations."""
    return describe(PI, "plain")


def count(datapath: Datapath, simulation: Simulation, seed: int) -> Cycles:
    """Run a chain of random stars, each on the result of the last, then the same back to back."""
    draw, size = random.Random(seed).randbytes, datapath.width // 2
    operands, latency, z = [], 0, draw(size)
    for _ in range(CHAIN):
        operands.append((z, draw(size)))
        (z,), cycles = _verified(datapath, simulation, operands[-1:])
        latency = max(latency, cycles)
    # The difference of two runs leaves out the filling of a pipeline.
    once, twice = (_verified(datapath, simulation, operands * n)[1] for n in (1, 2))
    return Cycles(latency, (twice - once) / CHAIN)


def _verified(
    datapath: Datapath, simulation: Simulation, operands: Operands
) -> tuple[list[bytes], int]:
    model = cipher().operation(f"star{datapath.width}").model
    results, cycles = datapath.run(simulation, operands)
    for (x, y), z in zip(operands, results, strict=True):
        if z != model(x=x, y=y)["z"]:
            raise TesseraError(
                f"{datapath.name} disagrees with the model: it gives {z.hex()} "
                f"for x = {x.hex()} and y = {y.hex()}"
            )
    return results, cycles
