"""A fixed-against-random test of the toggles of every net of the masked ALU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

from tessera.campaign import decision, statistics
from tessera.glitch import checks, xmask
from tessera.glitch.concrete import Concrete
from tessera.glitch.gates import Circuit
from tessera.support.arrays import Array

PROGRAM = tuple(line for op in xmask.OPERATIONS for line in (f"{op} x y", f"{op} y x", "nop"))
_BATCH = 50_000
_FIXED_CLASSES = (lambda _: 0, lambda source: source.getrandbits(32))


@dataclass(frozen=True)
class Outcome:
    """The number of nets, the largest |t| and its threshold, and some leaks that repeated."""

    probes: int
    max_t: float
    threshold: float
    where: tuple[str, ...]


@dataclass(frozen=True)
class Campaign:
    """Half of the traces have random secrets, and a quarter each of two fixed sets of them."""

    circuit: Circuit
    traces: int
    seed: int = 0
    masks: bool = True
    program: Sequence[str] = PROGRAM

    def run(self) -> Outcome:
        """Test every net in every cycle, and again on fresh traces if one seems to leak."""
        rng, smallest, nets = Random(self.seed), self.traces // 4, self.circuit.nets
        t, tests = self._t_values(rng)
        found = decision.decide(t, tests, smallest, lambda exceeds: self._t_values(rng)[0][exceeds])
        places = np.argwhere(found.leaks.any(axis=0))[:3]
        where = tuple(f"{self.circuit.name(nets[net])} in cycle {cycle}" for cycle, net in places)
        return Outcome(len(nets), float(np.abs(t).max()), found.threshold, where)

    def _t_values(self, rng: Random) -> tuple[Array, int]:
        """Return t by fixed class, cycle and net, and the number of tests."""
        quarter = self.traces // 4
        rest = self.traces - 2 * quarter
        random = self._power_sums(rest, rng, None)
        t, tests = [], 0
        for word in _FIXED_CLASSES:
            fixed = self._power_sums(quarter, rng, word)
            t.append(statistics.welch(fixed, quarter, random, rest, 1))
            tests += int(statistics.testable(fixed + random, quarter + rest, 1).sum())
        return np.stack(t), tests

    def _power_sums(self, count: int, rng: Random, word: Callable[[Random], int] | None) -> Array:
        toggles = np.zeros(())
        for first in range(0, count, _BATCH):
            fixed = partial(word, Random(f"fixed {self.seed}")) if word else None
            size = min(_BATCH, count - first)
            machine = Concrete(self.circuit, size, rng, fixed, masks=self.masks)
            executed = xmask.run(machine, self.program)
            if not first:
                checks.verify("the campaign", executed)
            toggles = toggles + machine.toggles
        return np.stack([toggles, toggles])  # 0 and 1 are their own squares
