"""The arguments of a compiled function: all that the host needs to know of its circuit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tessera.compiler.circuit import Port


@dataclass(frozen=True)
class Parameter:
    """A port of `words` slice words. An `array` has a row for each round."""

    name: str
    words: int
    output: bool
    array: bool

    @property
    def item_words(self) -> int:
        """How far apart plain items lie, in words."""
        return -(-self.words // 32)


Signature = Sequence[Parameter]
Signatures = Mapping[str, Signature]


def signature(ports: Sequence[Port], words: Mapping[str, int]) -> Signature:
    """Describe the ports. An array that `words` does not name counts as one row."""
    return [
        Parameter(port.name, words.get(port.name, len(port.wires)), port.output, port.per_round)
        for port in ports
    ]
