"""Speck-64/128 (Beaulieu et al.), with little-endian words and y before x."""

import struct

from tessera.families import block_cipher, with_arx
from tessera.modes import BlockModes

ROUNDS = 27
WORD = 0xFFFFFFFF


def rotate_right(x: int, distance: int) -> int:
    """Rotate a word; a negative distance goes left."""
    return (x << 32 | x) >> distance % 32 & WORD


def round_function(x: int, y: int, k: int) -> tuple[int, int]:
    """Apply one round, which serves the key schedule too."""
    x = (rotate_right(x, 8) + y) & WORD ^ k
    return x, rotate_right(y, -3) ^ x


def expand(key: bytes) -> list[int]:
    """Return the round keys."""
    first, *others = struct.unpack("<4I", key)
    keys = [first]
    for i in range(ROUNDS - 1):
        others[i % 3], k = round_function(others[i % 3], keys[i], i)
        keys.append(k)
    return keys


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    y, x = struct.unpack("<2I", plaintext)
    for k in expand(key):
        x, y = round_function(x, y, k)
    return struct.pack("<2I", y, x)


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    y, x = struct.unpack("<2I", ciphertext)
    for k in reversed(expand(key)):
        y = rotate_right(y ^ x, 3)
        x = rotate_right(((x ^ k) - y) & WORD, -8)
    return struct.pack("<2I", y, x)


_BLOCKS = block_cipher("speck", encrypt, decrypt, block=8, key=16, schedule=8 * ROUNDS)
CIPHER = with_arx(_BLOCKS, BlockModes("speck", encrypt, block=8, key=16).added_to(_BLOCKS))
