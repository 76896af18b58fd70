"""Simulates many traces of a circuit at once: bit t of an integer belongs to trace t."""

from collections.abc import Callable
from functools import reduce
from operator import xor
from random import Random

from tessera.glitch.gates import Circuit
from tessera.glitch.machine import Machine, Word


class Concrete(Machine):
    """`toggles` has, for each cycle and each net, the number of traces in which it changed.

    The secrets are random, unless `fixed` gives the next one for all traces.
    """

    def __init__(
        self,
        circuit: Circuit,
        traces: int,
        rng: Random,
        fixed: Callable[[], int] | None = None,
        *,
        masks: bool = True,
    ) -> None:
        self.traces, self._rng, self._fixed, self._masks = traces, rng, fixed, masks
        self.toggles: list[list[int]] = []
        super().__init__(circuit, 0)
        self._evaluate(circuit.order)
        self._before = dict(self.values)

    def random(self) -> int:
        return self._rng.getrandbits(self.traces) if self._masks else 0

    def share(self, width: int, shares: int, *, arithmetic: bool = False) -> list[Word]:
        if self._fixed:
            secret = self.constant(self._fixed(), width)
        else:
            secret = [self._rng.getrandbits(self.traces) for _ in range(width)]
        masks = [[self.random() for _ in range(width)] for _ in range(shares - 1)]
        if not arithmetic:
            return [[reduce(xor, bits) for bits in zip(secret, *masks, strict=True)], *masks]
        total, carry = [], 0
        for a, b in zip(secret, masks[0], strict=True):
            total.append(a ^ b ^ carry)
            carry = a & b | carry & (a ^ b)
        return [total, *masks]

    def _next_state(self) -> dict[int, int]:
        self._evaluate(self.circuit.order)
        now, before, every = self.values, self._before, (1 << self.traces) - 1
        changes = ((now[net] ^ before[net]) & every for net in self.circuit.nets)
        self.toggles.append([change.bit_count() for change in changes])
        self._before = dict(now)
        return {q: now[d] for q, d in self.circuit.flip_flops.items()}


def in_trace(word: Word, trace: int) -> int:
    """Return a word's value in one trace."""
    return sum((bit >> trace & 1) << i for i, bit in enumerate(word))
