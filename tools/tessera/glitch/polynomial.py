"""Boolean functions in algebraic normal form, which shows the XORs that mapping took apart."""

from collections.abc import Mapping
from dataclasses import dataclass

Monomial = frozenset[int]
_UNIT: frozenset[Monomial] = frozenset([frozenset()])


@dataclass(frozen=True, slots=True)
class Polynomial:
    """The XOR of some terms, each the AND of some numbered variables."""

    terms: frozenset[Monomial] = frozenset()

    @staticmethod
    def variable(number: int) -> "Polynomial":
        """Return one variable."""
        return Polynomial(frozenset([frozenset([number])]))

    @property
    def variables(self) -> frozenset[int]:
        """All that it depends on."""
        return frozenset().union(*self.terms)

    @property
    def added(self) -> frozenset[int]:
        """The variables v for which it is v ^ f, where f does not depend on v."""
        multiplied = frozenset().union(*(term for term in self.terms if len(term) > 1))
        return self.variables - multiplied

    def substituted(self, values: Mapping[int, "Polynomial"]) -> "Polynomial":
        """Put polynomials in the place of some variables."""
        terms: set[Monomial] = set()
        for term in self.terms:
            product = Polynomial(frozenset([term.difference(values)]))
            for each in term.intersection(values):
                product &= values[each]
            terms ^= product.terms
        return Polynomial(frozenset(terms))

    def __invert__(self) -> "Polynomial":
        return Polynomial(self.terms ^ _UNIT)

    def __xor__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(self.terms ^ other.terms)

    def __and__(self, other: "Polynomial") -> "Polynomial":
        if not self.terms or other.terms == _UNIT:
            return self
        if not other.terms or self.terms == _UNIT:
            return other
        terms: set[Monomial] = set()
        for left in self.terms:
            for right in other.terms:
                terms ^= {left | right}
        return Polynomial(frozenset(terms))

    def __or__(self, other: "Polynomial") -> "Polynomial":
        if not self.terms or not other.terms:
            return self if self.terms else other
        return self ^ other ^ (self & other)
