"""The parts of AES (FIPS 197) that an attack on its outer rounds needs."""

import numpy as np
from cryptography.hazmat.primitives import ciphers

from tessera.support.arrays import Array

BLOCK = 16
KEY_SIZES = (16, 24, 32)
# ShiftRows puts byte SHIFTED[i] in place i.
SHIFTED = np.array([5 * place % BLOCK for place in range(BLOCK)])
_CONSTANTS = (1, 2, 4, 8, 16, 32, 64, 128, 0x1B, 0x36)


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
INVERSE_SBOX = np.argsort(SBOX).astype(np.uint8)


def _inverse_table() -> Array:
    """Return the column that InvMixColumns makes of each inverse S-box output, as four bytes."""
    multiples = [INVERSE_SBOX.astype(int)]
    for _ in range(3):
        multiples.append(multiples[-1] << 1 ^ 0x11B * (multiples[-1] >> 7))
    one, two, four, eight = multiples
    column = [eight ^ four ^ two, eight ^ one, eight ^ four ^ one, eight ^ two ^ one]
    return np.array(column, np.uint8).T


INVERSE_TABLE = _inverse_table()


def _mixed(previous: Array, index: int, length: int) -> Array:
    """Return what word `index` of a schedule takes from the word before, for a key of `length`."""
    word: Array = previous
    if index % length == 0:
        word = SBOX[np.roll(previous, -1)]
        word[0] ^= _CONSTANTS[index // length - 1]
    elif length == 8 and index % length == 4:
        word = SBOX[previous]
    return word


def last_round_key(key: Array) -> Array:
    """Expand a key of any size."""
    words = list(key.reshape(-1, 4))
    length = len(words)
    for index in range(length, 4 * (length + 7)):
        words.append(words[index - length] ^ _mixed(words[-1], index, length))
    return np.concatenate(words[-4:])


def key_of_last_round(round_key: Array) -> Array:
    """Run the key schedule of AES-128 backwards."""
    words = list(round_key.reshape(4, 4))
    for index in range(43, 3, -1):
        words = [words[3] ^ _mixed(words[2], index, 4), *words[:3]]
    return np.concatenate(words)


def encrypts(key: Array, plaintexts: Array, ciphertexts: Array) -> bool:
    """One matching block proves a key, even if others were garbled on their way."""
    cipher = ciphers.Cipher(ciphers.algorithms.AES(key.tobytes()), ciphers.modes.ECB())
    blocks = np.frombuffer(cipher.encryptor().update(plaintexts.tobytes()), np.uint8)
    return bool((blocks.reshape(-1, BLOCK) == ciphertexts).all(axis=1).any())
