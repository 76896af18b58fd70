"""Multiplies out the logic of one cycle, late and sparingly, so that its polynomials stay small."""

from itertools import count

from tessera.glitch.polynomial import Polynomial

_FIRST = 1 << 40  # above the numbers of all other variables
_GATES_IN_AN_XOR = 5


class Wires:
    """A variable for each gate's output. What a constant gates off is never multiplied out."""

    def __init__(self) -> None:
        self._numbers = count(_FIRST)
        self._gates: dict[int, Polynomial] = {}
        self._expanded: dict[int, Polynomial] = {}

    def named(self, output: Polynomial) -> Polynomial:
        """Return a gate's output in at most one variable."""
        if len(output.variables) <= 1:
            return output
        self._gates[wire := next(self._numbers)] = output
        return Polynomial.variable(wire)

    def expanded(self, value: Polynomial) -> Polynomial:
        """Return an equal polynomial without wires."""
        wires = value.variables & self._gates.keys()
        for wire in wires - self._expanded.keys():
            self._expanded[wire] = self.expanded(self._as_xor(self._gates[wire]))
        return value.substituted({wire: self._expanded[wire] for wire in wires})

    def _as_xor(self, output: Polynomial) -> Polynomial:
        """Mapping builds an XOR of several gates, whose products are large and then cancel."""
        trial = output
        for _ in range(_GATES_IN_AN_XOR):
            if all(len(term) <= 1 for term in trial.terms):
                return trial
            if (latest := max(trial.variables)) not in self._gates:
                break
            trial = trial.substituted({latest: self._gates[latest]})
        return output
