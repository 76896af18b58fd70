"""Correlation power analysis of one key byte at a time, and whether a guess stands out.

After Brier, Clavier and Olivier, "Correlation Power Analysis with a Leakage Model".
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from tessera.formats.stored import Samples
from tessera.leakage.aes import SBOX as SBOX
from tessera.support.arrays import Array

# Samples of a trace that are in hand at once, and traces likewise: this bounds memory.
_SAMPLES, _TRACES = 1_024, 8_192
_WEIGHT = np.array([value.bit_count() for value in range(256)], float)
_GUESSES = np.arange(256, dtype=np.uint8)[:, None]
# How often noise alone may make the guess for one byte stand out
_FALSE_ALARMS = 1e-4
# A leak of the text, or of another target, correlates with wrong guesses too: by less than the
# ghosts' limit, and the best of them with less than the larger lead over the next.
_GHOSTS, _LEAD_OF_WEAK, _LEAD = 0.5, 1.75, 1.4


def scores(
    samples: Array | Samples,
    text: Array,
    counts: Sequence[int],
    box: Array = SBOX,
    other: Array | int = 0,
) -> Array:
    """Return each guess's largest |correlation| for one key byte, after each count of traces.

    The model is the Hamming weight of `box[text ^ guess] ^ other`. An entry may have many bytes.
    """
    pairs = text.astype(np.int32) << 8 | other
    weights = _WEIGHT[box.reshape(256, 1, -1) ^ _GUESSES].sum(axis=2)  # by entry and other byte
    blocks = (slice(at, at + _SAMPLES) for at in range(0, samples.shape[1], _SAMPLES))
    best: Array = np.max([_block_scores(samples, b, pairs, counts, weights) for b in blocks], 0)
    return best


def _block_scores(
    samples: Array | Samples, block: slice, pairs: Array, counts: Sequence[int], weights: Array
) -> Array:
    origin = samples[:1, block][0].astype(float)
    products, (sums, squares) = np.zeros((256, len(origin))), np.zeros((2, len(origin)))
    (model_sums, model_squares), found = np.zeros((2, 256)), {}
    for start, end in pairwise(sorted({*range(0, counts[-1], _TRACES), *counts})):
        rows = samples[start:end, block] - origin
        sums += rows.sum(axis=0)
        squares += np.einsum("ij,ij->j", rows, rows)
        values, repeats = pairs[start:end], np.ones(end - start)
        if len(np.unique(values)) < len(values) / 4:
            # Traces with equal bytes have equal models, so their sum will do.
            order = np.argsort(values)
            values, firsts, repeats = np.unique(
                values[order], return_index=True, return_counts=True
            )
            rows = np.array([rows[each].sum(axis=0) for each in np.split(order, firsts[1:])])
        model = weights[_GUESSES ^ values >> 8, values & 0xFF]
        products += model @ rows
        model_sums += model @ repeats
        model_squares += np.square(model) @ repeats
        if end in counts:
            squared = np.square(products - np.outer(model_sums / end, sums))
            squared /= _nonzero(squares - np.square(sums) / end)
            spread = _nonzero(model_squares - np.square(model_sums) / end)
            found[end] = np.sqrt(squared.max(axis=1) / spread)
    return np.array([found[count] for count in counts])


def _nonzero(spread: Array) -> Array:
    """Give what never varies a correlation of zero."""
    return np.where(spread > 0, spread, np.inf)


def stands_out(scored: Array, traces: int, tests: int) -> Array:
    """Say for each key byte whether its best guess is beyond chance, and well ahead of the next.

    `scored` is by byte and guess, and each score is the largest of so many `tests`. Fisher's
    transformation makes a correlation normal.
    """
    second, best = np.arctanh(np.sort(scored)[:, -2:].clip(max=0.999)).T
    chance = -NormalDist().inv_cdf(_FALSE_ALARMS / (2 * 256 * tests)) / np.sqrt(traces - 3)
    lead = np.where(best < _GHOSTS, _LEAD_OF_WEAK, _LEAD)
    return np.asarray((best > chance) & (best > lead * second))


def ranks(scored: Array, key: Array) -> Array:
    """Rank a key's bytes from 1 to 256, given scores by byte, count and guess. A tie ranks last."""
    own = np.take_along_axis(scored, key[:, None, None], axis=2)
    ranked: Array = (scored >= own).sum(axis=2)
    return ranked
