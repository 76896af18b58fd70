"""Runs a circuit on unknown shares and masks, and records what each flip-flop and input holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tessera.glitch.gates import Circuit
from tessera.glitch.machine import Machine, Word
from tessera.glitch.polynomial import Polynomial
from tessera.glitch.wires import Wires


@dataclass(frozen=True, eq=False)
class Secret:
    """The variables of each share: one bit of a Boolean sharing, or a whole arithmetic one."""

    shares: list[list[int]]
    arithmetic: bool


@dataclass
class Graph:
    """Numbered bits. Each is a mask, a bit of a share, or a function of earlier ones."""

    size: int = 0
    masks: set[int] = field(default_factory=set)
    shares: dict[int, tuple[Secret, int]] = field(default_factory=dict)
    functions: dict[int, Polynomial] = field(default_factory=dict)
    reads: dict[int, frozenset[int]] = field(default_factory=dict)
    added: dict[int, frozenset[int]] = field(default_factory=dict)
    _numbers: dict[Polynomial, int] = field(default_factory=dict)

    def new(self) -> int:
        """Number another bit."""
        self.size += 1
        return self.size - 1

    def named(self, value: Polynomial) -> Polynomial:
        """Return an equal value in at most one variable. Equal functions get the same one."""
        if len(value.variables) <= 1:
            return value
        if frozenset() in value.terms:
            return ~self.named(~value)
        if value not in self._numbers:
            bit = self._numbers[value] = self.new()
            self.functions[bit] = value
            self.reads[bit], self.added[bit] = value.variables, value.added
        return Polynomial.variable(self._numbers[value])


class Symbolic(Machine):
    """`cycles` has, for each cycle, the bit on each flip-flop and input that is not constant."""

    def __init__(self, circuit: Circuit) -> None:
        self.graph = Graph()
        self.cycles: list[dict[int, int]] = []
        self._wires = Wires()
        self._stored = circuit.behind(circuit.flip_flops.values())
        super().__init__(circuit, Polynomial())

    def random(self) -> Polynomial:
        bit = self.graph.new()
        self.graph.masks.add(bit)
        return Polynomial.variable(bit)

    def share(self, width: int, shares: int, *, arithmetic: bool = False) -> list[Word]:
        words = [[self.graph.new() for _ in range(width)] for _ in range(shares)]
        for part in [words] if arithmetic else [[[w[i]] for w in words] for i in range(width)]:
            secret = Secret(part, arithmetic)
            for index, bits in enumerate(part):
                self.graph.shares |= dict.fromkeys(bits, (secret, index))
        return [[Polynomial.variable(bit) for bit in word] for word in words]

    def read(self, name: str) -> Word:
        return [self._wires.expanded(bit) for bit in super().read(name)]

    def _next_state(self) -> dict[int, Polynomial]:
        values, sources, flip_flops = self.values, self.circuit.sources, self.circuit.flip_flops
        values |= {net: self.graph.named(values[net]) for net in sources}
        self.cycles.append({net: bit for net in sources for bit in values[net].variables})
        self._evaluate(self._stored)
        wires, self._wires = self._wires, Wires()
        return {q: self.graph.named(wires.expanded(values[d])) for q, d in flip_flops.items()}

    def _evaluate(self, nets: Iterable[int]) -> None:
        for net in nets:
            self.values[net] = self._wires.named(self.circuit.gates[net].output(self.values))
