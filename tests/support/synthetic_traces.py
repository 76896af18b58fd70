"""A made-up recording of AES, which leaks."""

import numpy as np
from cryptography.hazmat.primitives import ciphers

from tessera.formats.traces import Traces
from tessera.leakage import correlation

SUFFIXES = [".npz", ".cwp", ".h5", ".trs", ".npy"]
KEY = np.arange(16, dtype=np.uint8)
NOTES = "aes/plain, masks off, 100% 'é' #1"


def campaign(count=400, width=20):
    """Half the inputs are fixed. Sample i is the weight of S-box output i, with noise."""
    rng = np.random.default_rng(0)
    fixed = rng.random(count) < 0.5
    text = np.where(fixed[:, None], KEY[::-1], rng.integers(0, 256, (count, 16), np.uint8))
    aes = ciphers.Cipher(ciphers.algorithms.AES(KEY.tobytes()), ciphers.modes.ECB()).encryptor()
    out = np.frombuffer(aes.update(text.tobytes()), np.uint8).reshape(-1, 16)
    samples = rng.integers(-2, 3, (count, width)).astype(np.float32)
    samples[:, :16] += 4 * np.unpackbits(correlation.SBOX[text ^ KEY][..., None], axis=2).sum(2)
    return Traces(samples, text, out, np.tile(KEY, (count, 1)), NOTES, fixed)


TRACES = campaign()


def assert_same(found, expected):
    assert found.arrays().keys() == expected.arrays().keys()
    for name, array in found.arrays().items():
        assert np.array_equal(array, expected.arrays()[name]), name
