"""Clocks a circuit whose bits are any values with bitwise operators."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from tessera.glitch.gates import HIGH, LOW, Circuit
from tessera.support.errors import TesseraError

Bit = Any
Word = list[Bit]  # lowest bit first


class Machine(ABC):
    """A circuit that starts at zero, and has fresh bits on `random_i` in every cycle."""

    def __init__(self, circuit: Circuit, zero: Bit) -> None:
        self.circuit = circuit
        self.zero, self.one = zero, ~zero
        self.values: dict[int, Bit] = dict.fromkeys([LOW, *circuit.sources], zero)
        self.values[HIGH] = self.one
        self._behind: dict[str, list[int]] = {}
        self._draw()

    @abstractmethod
    def random(self) -> Bit:
        """Return a fresh uniform bit."""

    @abstractmethod
    def share(self, width: int, shares: int, *, arithmetic: bool = False) -> list[Word]:
        """Return the shares of a new secret. An arithmetic one is share 0 less share 1."""

    @abstractmethod
    def _next_state(self) -> dict[int, Bit]:
        """Observe the cycle that ends, and return what the flip-flops take."""

    def constant(self, value: int, width: int = 32) -> Word:
        """Return a public word."""
        return [self.one if value >> i & 1 else self.zero for i in range(width)]

    def drive(self, **ports: Sequence[Bit] | int) -> None:
        """Set inputs, which keep their values until they are set again."""
        for port, value in ports.items():
            nets = self.circuit.inputs[port]
            bits = self.constant(value, len(nets)) if isinstance(value, int) else value
            self.values.update(zip(nets, bits, strict=True))

    def read(self, name: str) -> Word:
        """Return a signal's value in this cycle."""
        nets = self.circuit.names[name]
        if name not in self._behind:
            self._behind[name] = self.circuit.behind(nets)
        self._evaluate(self._behind[name])
        return [self.values[net] for net in nets]

    def is_high(self, name: str) -> bool:
        """Read a control signal."""
        (bit,) = self.read(name)
        if bit not in (self.zero, self.one):
            raise TesseraError(f"the control signal {name} depends on the data")
        return bool(bit == self.one)

    def tick(self) -> None:
        """End the cycle."""
        self.values |= self._next_state()
        self._draw()

    def _draw(self) -> None:
        self.values |= {net: self.random() for net in self.circuit.inputs.get("random_i", [])}

    def _evaluate(self, nets: Iterable[int]) -> None:
        for net in nets:
            self.values[net] = self.circuit.gates[net].output(self.values)
