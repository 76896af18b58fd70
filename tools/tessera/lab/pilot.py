"""The traces from which the folding guesses where a program can go.

Every later trace checks those guesses. One that contradicts them joins the pilot, and the campaign
starts again, so no result rests on a guess.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from tessera.gates.engine import HALF, ROW_WORDS, Stimulus
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

# Traces come in words of 64: so many at first, and at most so many later.
WORDS, _MOST_WORDS = 4, 60


class WrongGuessError(Exception):
    """Some traces took another way. The pilot in `args[0]` has them."""


@dataclass(frozen=True)
class Pilot:
    """`keys` give the random bits of the first traces. Each `later` one has a key and a bit."""

    inputs: Array
    keys: Array
    later: Array = field(default_factory=lambda: np.zeros((0, 2), np.uint64))

    def tables(self, *, masks: bool) -> dict[str, Array]:
        """Return what the engine needs of it."""
        return {
            "pilot_words": np.array([len(self.inputs) // 64], np.uint32),
            "pilot_inputs": self.inputs,
            "pilot_keys": self.keys if masks else self.keys[:0],
            "pilot_lanes": self.later,
        }

    def joined_by(self, stimulus: Stimulus, broken: Array) -> "Pilot":
        """Add a word of the traces that are `broken`, which is indexed by class and trace."""
        if len(self.later) >= 64 * _MOST_WORDS:
            raise TesseraError("its branches or addresses vary too widely to be followed")
        half, trace = (np.resize(each, 64) for each in np.nonzero(broken))
        keys = stimulus.keys[trace // HALF, half * (ROW_WORDS // 2) + trace % HALF // 64]
        later = np.stack([keys, (trace % 64 * (not stimulus.frozen)).astype(np.uint64)], axis=1)
        inputs = np.concatenate([self.inputs, stimulus.inputs[half, trace]])
        return replace(self, inputs=inputs, later=np.concatenate([self.later, later]))
