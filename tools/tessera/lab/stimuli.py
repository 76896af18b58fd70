"""The inputs of a campaign: comparisons of a fixed secret with random ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import Layout
from tessera.gates.engine import HALF, ROW_WORDS, Stimulus
from tessera.spec import Input, Operation
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.target.campaign_inputs import CampaignInputs

# A short comparison has this many traces of each class, until there are the most of them.
_SHORT, _MOST_SHORT = 2 * HALF, 250
# An operation's `prepare` runs in Python, so each piece repeats a few prepared inputs.
_PREPARED = range(16, 128)

Plain = Mapping[str, Array]


class Fill(Enum):
    """What an input is. `SEEDED` is alike in every lane, and `OWN` is the comparison's own."""

    ZEROS = auto()
    ONES = auto()
    SEEDED = auto()
    OWN = auto()
    RANDOM = auto()


@dataclass(frozen=True)
class Comparison:
    """So many `traces` with the `secrets`, against as many with random secrets.

    Both classes have the same `public` inputs, trace by trace. In a `control`, the inputs have no
    masks, and every trace gets the same random bits.
    """

    traces: int
    secrets: Fill
    public: Fill
    control: bool = False


CONTROL = Comparison(HALF, Fill.SEEDED, Fill.SEEDED, control=True)


def long_comparisons(traces: int) -> list[Comparison]:
    """Divide traces between two secrets, for the leaks that are faint."""
    return [
        Comparison(traces // 4, Fill.ZEROS, Fill.RANDOM),
        Comparison(-(-traces // 2) - traces // 4, Fill.SEEDED, Fill.SEEDED),
    ]


def many_comparisons(traces: int) -> list[Comparison]:
    """Give half of the traces to short comparisons, for leaks that only some inputs show."""
    count = min(traces // (4 * _SHORT), _MOST_SHORT)
    each = max(_SHORT, traces // (4 * _MOST_SHORT * HALF) * HALF)
    special = [(Fill.ONES, Fill.OWN), (Fill.ZEROS, Fill.ZEROS), (Fill.OWN, Fill.ONES)]
    fills = [*special, *[(Fill.OWN, Fill.OWN)] * count][:count]
    short = [Comparison(each, *pair) for pair in fills]
    return [*long_comparisons(traces - 2 * count * each), *short]


class Stimuli:
    """Draws inputs that depend on the seed and on the arguments alone."""

    def __init__(
        self, implementation: Implementation, operation: Operation, seed: int, *, masks: bool
    ) -> None:
        self._operation, self._seed, self._masks = operation, seed, masks
        self.inputs = CampaignInputs(implementation, operation, seed)
        self.layout = Layout(operation, implementation.shares, self.inputs.fixed)

    def generator(self, purpose: str, *numbers: int) -> np.random.Generator:
        """Return random numbers for a purpose."""
        return np.random.default_rng([self._seed, *purpose.encode(), *numbers])

    def fill(self, each: Input, fill: Fill, count: int, rng: np.random.Generator) -> Array:
        """Return an input of so many traces."""
        if fill is Fill.RANDOM:
            return np.frombuffer(rng.bytes(count * each.size), np.uint8).reshape(count, each.size)
        fixed = {
            Fill.ZEROS: bytes(each.size),
            Fill.ONES: b"\xff" * each.size,
            Fill.SEEDED: self.inputs.fixed[each.name],
            Fill.OWN: rng.bytes(each.size),
        }
        return np.broadcast_to(np.frombuffer(fixed[fill], np.uint8), (count, each.size))

    def draw(
        self, comparison: Comparison, number: int, count: int, rng: np.random.Generator
    ) -> Stimulus:
        """Return a piece of the comparison `number`, with so many traces of each class."""
        distinct, own = count, self.generator("own", number)
        if self._operation.prepare:
            distinct = min(count, max(count // 128, _PREPARED.start), _PREPARED.stop)
        plain = {}
        for each in self._operation.inputs:
            fill = comparison.secrets if each.secret else comparison.public
            first = self.fill(each, fill, distinct, own if fill is Fill.OWN else rng)
            second = self.fill(each, Fill.RANDOM, distinct, rng) if each.secret else first
            plain[each.name] = np.concatenate([first, second])
        self.inputs.prepare(plain, 2 * distinct)
        for name in (each.name for each in self._operation.inputs if not each.secret):
            if (plain[name][:distinct] != plain[name][distinct:]).any():
                raise TesseraError(f"`prepare` derives {name} from a secret: declare it secret too")
        if distinct < count:
            repeated = (np.arange(count) % distinct + [[0], [distinct]]).ravel()
            plain = {name: rows[repeated] for name, rows in plain.items()}
        return self.shared(plain, count, rng, control=comparison.control)

    def shared(
        self, plain: Plain, count: int, rng: np.random.Generator, *, control: bool = False
    ) -> Stimulus:
        """Give fresh shares to so many traces of one class, and then of the other."""
        shares = self.layout.share(plain, rng if self._masks and not control else None)
        keys = rng.integers(0, 2**64, (-(-count // HALF), ROW_WORDS), np.uint64)
        if control:
            keys[:] = keys[0, 0]
        return Stimulus(shares.reshape(2, count, shares.shape[-1]), keys, control)
