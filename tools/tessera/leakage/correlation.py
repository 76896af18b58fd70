"""Correlation power analysis of AES's first round, by the Hamming weight of each S-box output.

After Brier, Clavier and Olivier, "Correlation Power Analysis with a Leakage Model".
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tessera.formats.stored import Samples
from tessera.support.arrays import Array

# Samples of a trace that are in hand at once, and traces likewise: this bounds memory.
_SAMPLES, _TRACES = 1_024, 8_192


def _sbox() -> Array:
    """Invert in GF(2^8), where 3 generates all but zero, and apply the affine map of FIPS 197."""
    powers = [1]
    for _ in range(254):
        x = powers[-1]
        powers.append(x ^ (x << 1) ^ (0x11B if x & 0x80 else 0))
    inverse = np.zeros(256, int)
    inverse[powers] = [powers[-exponent] for exponent in range(255)]
    spread = np.bitwise_xor.reduce([inverse << shift for shift in range(5)])
    return np.array((spread ^ (spread >> 8) ^ 0x63) & 0xFF, np.uint8)


SBOX = _sbox()
# By key guess and plaintext byte
_MODEL = np.array([[int(SBOX[k ^ p]).bit_count() for p in range(256)] for k in range(256)], float)


def scores(samples: Array | Samples, plaintext: Array, counts: Sequence[int]) -> Array:
    """Return each guess's largest |correlation| for one key byte, after each count of traces."""
    blocks = (slice(at, at + _SAMPLES) for at in range(0, samples.shape[1], _SAMPLES))
    best: Array = np.max([_block_scores(samples, b, plaintext, counts) for b in blocks], axis=0)
    return best


def _block_scores(
    samples: Array | Samples, block: slice, plaintext: Array, counts: Sequence[int]
) -> Array:
    """Traces with equal plaintext bytes have equal models, so only their sum is kept."""
    origin = samples[:1, block][0].astype(float)
    sums, squares = np.zeros((256, len(origin))), np.zeros(len(origin))
    seen, found = np.zeros(256), {}
    for start, end in pairwise(sorted({*range(0, counts[-1], _TRACES), *counts})):
        order = start + np.argsort(plaintext[start:end])
        values, firsts, repeats = np.unique(plaintext[order], return_index=True, return_counts=True)
        rows = samples[start:end, block][order - start] - origin
        sums[values] += np.add.reduceat(rows, firsts)
        seen[values] += repeats
        squares += np.square(rows).sum(axis=0)

        model = _MODEL - (_MODEL @ seen / end)[:, None]
        spread = np.outer(np.square(model) @ seen, squares - np.square(sums.sum(axis=0)) / end)
        squared = np.square(model @ sums) / np.where(spread > 0, spread, np.inf)
        found[end] = np.sqrt(squared.max(axis=1))
    return np.array([found[count] for count in counts])


def ranks(scored: Array, key: Array) -> Array:
    """Rank a key's bytes from 1 to 256, given scores by byte, count and guess. A tie ranks last."""
    own = np.take_along_axis(scored, key[:, None, None], axis=2)
    ranked: Array = (scored >= own).sum(axis=2)
    return ranked
