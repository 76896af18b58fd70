"""The fixed datapaths of rtl/arx/fixed."""

from dataclasses import dataclass

from tessera.support.errors import TesseraError
from tessera.synthesis.datapaths.simulation import Inputs, Simulation
from tessera.synthesis.datapaths.timing import Operands
from tessera.toolchain.yosys import Design

KINDS = {1: "single", 2: "double", 4: "quad"}
_PATIENCE = 100  # cycles for a star


@dataclass(frozen=True)
class Fixed:
    """A datapath with so many adders for each of mu and nu."""

    width: int
    adders: int

    @property
    def name(self) -> str:
        """Such as "single-64"."""
        return f"{KINDS[self.adders]}-{self.width}"

    @property
    def design(self) -> Design:
        """What to place and route."""
        return Design(self.name, "pi_star_fit_top", {"Width": self.width, "Adders": self.adders})

    def run(self, simulation: Simulation, operands: Operands) -> tuple[list[bytes], int]:
        """Start each star as soon as it is taken, and return the results and the cycles."""
        choice = DATAPATHS.index(self)
        waiting, results, ready = list(operands), [], True
        for cycle in range(1, _PATIENCE * len(operands)):
            inputs = Inputs(False, choice, True, *waiting[0]) if waiting else Inputs(choice=choice)
            if waiting and ready:
                del waiting[0]
            outputs = simulation.tick(inputs)
            ready = outputs.ready
            if outputs.done:
                results.append(outputs.z[: self.width // 2])
            if len(results) == len(operands):
                return results, cycle
        raise TesseraError(f"{self.name} did not finish")


DATAPATHS = [Fixed(width, adders) for width in (16, 64) for adders in KINDS]
