"""The ARX element, running the star programs of pi/arx."""

import runpy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tessera.arx.assembler import assemble
from tessera.firmware.description import DESCRIPTION
from tessera.support.errors import TesseraError
from tessera.synthesis.datapaths.simulation import Inputs, Simulation
from tessera.synthesis.datapaths.timing import PI, Operands
from tessera.toolchain.yosys import Design

SOURCE = PI / "arx" / "pi.arx"

# Addresses on the bus, in words, and the programs' places in the data memory
_STATUS, _START, _LOAD, _DATA = 0, 1, 3, 256
_RUNNING = 1
_X, _Y, _Z, _ADDENDS = 0, 4, 0, 16
_PATIENCE = 1000  # cycles for a program


@dataclass(frozen=True)
class Element:
    """The element with the program for one width. Each of its lanes can make a star."""

    width: int

    @property
    def name(self) -> str:
        """Such as "element-64"."""
        return f"element-{self.width}"

    @property
    def design(self) -> Design:
        """What to place and route, which is the same for every width."""
        return Design("element", "arx_fit_top")

    def run(self, simulation: Simulation, operands: Operands) -> tuple[list[bytes], int]:
        """Return the results, and the cycles without those that move data over the bus."""
        self._prepare(simulation)
        results, cycles, lanes = [], 0, 64 // self.width
        for first in range(0, len(operands), lanes):
            xs, ys = zip(*operands[first : first + lanes], strict=True)
            self._put(simulation, _X, xs)
            self._put(simulation, _Y, ys)
            cycles += self._execute(simulation)
            results += self._get(simulation, _Z)[: len(xs)]
        return results, cycles

    def _prepare(self, simulation: Simulation) -> None:
        _write(simulation, _STATUS, 0)
        for word in assemble(SOURCE).programs[f"pi_arx_star{self.width}"]:
            _write(simulation, _LOAD, word)
        model = runpy.run_path(str(PI / DESCRIPTION))
        mu, nu = (model["constants"](self.width, side) for side in (0, 1))
        for place, words in (_ADDENDS, mu), (_ADDENDS + 4, nu[2:] + nu[:2]):
            self._put(simulation, place, [model["pack"](self.width, words)] * (64 // self.width))

    def _execute(self, simulation: Simulation) -> int:
        """Count from the cycle of the start to the first in which the element takes another."""
        _write(simulation, _START, 0)
        for cycle in range(1, _PATIENCE):
            status = _read(simulation, _STATUS)
            if status == 0:
                return cycle
            if status != _RUNNING:
                raise TesseraError(f"{self.name} reports an error: its status is {status}")
        raise TesseraError(f"{self.name} did not finish")

    def _put(self, simulation: Simulation, place: int, chunks: Sequence[bytes]) -> None:
        """Write four words of the data memory, with a chunk in each lane."""
        by_lane = np.frombuffer(b"".join(chunks).ljust(32, b"\0"), f"<u{self.width // 8}")
        halves = np.frombuffer(by_lane.reshape(-1, 4).T.tobytes(), "<u4")
        for offset, half in enumerate(halves):
            _write(simulation, _DATA + 2 * place + offset, int(half))

    def _get(self, simulation: Simulation, place: int) -> list[bytes]:
        halves = np.array([_read(simulation, _DATA + 2 * place + i) for i in range(8)], "<u4")
        return [lane.tobytes() for lane in halves.view(f"<u{self.width // 8}").reshape(4, -1).T]


def _write(simulation: Simulation, address: int, word: int) -> None:
    simulation.tick(Inputs(write=True, address=address, write_data=word))


def _read(simulation: Simulation, address: int) -> int:
    return simulation.tick(Inputs(read=True, address=address)).read_data


DATAPATHS = [Element(16), Element(64)]
