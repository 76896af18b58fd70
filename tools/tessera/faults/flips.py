"""The models in which one flip-flop is inverted in one cycle."""

import re

import numpy as np

from tessera.faults.model import Fault, Model
from tessera.faults.reference import Reference
from tessera.faults.soc import FaultSoc
from tessera.gates.faults import POKE, Runs
from tessera.support.arrays import Array
from tessera.toolchain import rtl

NAMES = "flip", "core", "register", "pc"


def targets(name: str, soc: FaultSoc) -> Array:
    """Return the flip-flops that a model strikes."""
    harts = "|".join(map(re.escape, soc.hart_scopes))
    if name == "pc":
        # A higher bit would leave RAM, and only ever trap.
        found = soc.targets(f"({harts}){re.escape(rtl.signal('fetch_pc'))}")
        return found[[2 <= soc.names[each][1] <= len(soc.ram).bit_length() for each in found]]
    data = (name for name, (number, _) in soc.registers.items() if number > 2)
    patterns = {"flip": ".*", "core": f"({harts}).*", "register": "|".join(map(re.escape, data))}
    return soc.targets(patterns[name])


class Flip(Model):
    """Each of some flip-flops, in each cycle from the first instruction's to the last's."""

    def __init__(self, reference: Reference, instructions: Array, bits: Array) -> None:
        super().__init__(reference)
        first, last = reference.history.retired[instructions[[0, -1]]].tolist()
        self._first, self._bits = first, bits
        self.count = (last + 1 - first) * len(bits)

    def _cycles(self, places: Array) -> Array:
        return np.asarray(self._first + places // len(self._bits))

    def instructions(self, places: Array) -> Array:
        return self.reference.history.retiring(self._cycles(places))

    def fault(self, place: int, number: int) -> Fault:
        places = np.array([place])
        cycle, target = int(self._cycles(places)[0]), int(self._bits[place % len(self._bits)])
        name, bit = self.reference.soc.names[target]
        what = f"bit {bit} of {name} in cycle {cycle}"
        return Fault(int(self.instructions(places)[0]), what, [(cycle, target, 1, 1)])

    def runs(self, places: Array, numbers: Array) -> Runs:
        pokes = np.ones(len(places), POKE)
        pokes["run"], pokes["cycle"] = np.arange(len(places)), self._cycles(places)
        pokes["target"] = self._bits[places % len(self._bits)]
        return Runs(pokes, np.zeros(len(places), np.uint32))

    def followers(self, places: Array, ends: Array, stop: int) -> tuple[Model, Array, Array]:
        last = (np.minimum(ends, stop) - self._first) * len(self._bits)
        return self, places + 1, np.minimum(last, self.count)
