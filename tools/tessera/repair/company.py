"""Says whether some values can be in a core at the same time without revealing a secret."""

from collections.abc import Iterable, Sequence

from tessera.repair.code import Symbol
from tessera.repair.hazards import Context
from tessera.repair.values import SPAN_TRACES, Values

# A sum that is zero for the fixed secret, and is 1 in more of the other traces, depends on it.
_RARE = 24
# Beyond this rank, sums would vanish by chance.
_HIGHEST_RANK = SPAN_TRACES - 48


class Company:
    """The values admitted so far, in each of some runs.

    They reveal a secret if the XOR of two is biased by it, or if any sum of their bits is constant
    for a fixed secret and not for random ones. The second test is Gaussian elimination over traces.
    """

    def __init__(self, values: Values, runs: Sequence[Context]) -> None:
        self._values, self._runs = values, runs
        ones = (1 << 2 * SPAN_TRACES) - 1
        self._bases = [{ones.bit_length(): ones} for _ in runs]
        self._known: list[set[int]] = [{0} for _ in runs]

    def admits(self, symbol: Symbol, beside: Iterable[Symbol]) -> bool:
        """Take in a value if that is safe, given those that are `beside` it now."""
        others, sizes = list(beside), [len(each) for each in self._bases]
        numbers = [run.get(symbol, 0) for run in self._runs]
        for run, number, basis, known in zip(
            self._runs, numbers, self._bases, self._known, strict=True
        ):
            rivals = {run.get(each, 0) for each in others} - {0, number} if number else set()
            clashes = any(self._values.clash(*sorted((number, each))) for each in rivals)
            if clashes or not (number in known or self._extend(basis, number)):
                for each, size in zip(self._bases, sizes, strict=True):
                    while len(each) > size:
                        each.popitem()
                return False
        for known, number in zip(self._known, numbers, strict=True):
            known.add(number)
        return True

    def include(self, symbol: Symbol) -> None:
        """Take in a value whatever it reveals."""
        for run, basis in zip(self._runs, self._bases, strict=True):
            self._extend(basis, run.get(symbol, 0))

    def _extend(self, basis: dict[int, int], number: int) -> bool:
        safe = True
        for bits in self._values.bits(number):
            rest = bits
            while row := basis.get(pivot := rest.bit_length()):
                rest ^= row
            if pivot > SPAN_TRACES:
                basis[pivot] = rest
            elif rest.bit_count() > _RARE:
                safe = False
        return safe and len(basis) <= _HIGHEST_RANK
