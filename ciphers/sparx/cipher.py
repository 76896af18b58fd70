"""Sparx-64/128 (Dinu et al., "Design Strategies for ARX with Provable Bounds: Sparx and LAX")."""

import struct

from tessera.families import block_cipher
from tessera.modes import BlockModes

STEPS, ROUNDS, BRANCHES = 8, 3, 2


def _rotated(word: int, left: int) -> int:
    return (word << left | word >> (16 - left)) & 0xFFFF


def _a(left: int, right: int) -> tuple[int, int]:
    left = (_rotated(left, 9) + right) & 0xFFFF
    return left, _rotated(right, 2) ^ left


def _inverse_a(left: int, right: int) -> tuple[int, int]:
    right = _rotated(right ^ left, 14)
    return _rotated((left - right) & 0xFFFF, 7), right


def _feistel(x0: int, x1: int, x2: int, x3: int) -> list[int]:
    mixed = _rotated(x0 ^ x1, 8)
    return [x0, x1, x2 ^ x0 ^ mixed, x3 ^ x1 ^ mixed]


def _subkeys(key: bytes) -> list[list[int]]:
    k = list(struct.unpack("<8H", key))
    subkeys = [k]
    for counter in range(1, STEPS * BRANCHES + 1):
        k0, k1 = _a(k[0], k[1])
        k = [
            word & 0xFFFF for word in (k[6], k[7] + counter, k0, k1, k[2] + k0, k[3] + k1, *k[4:6])
        ]
        subkeys.append(k)
    return subkeys


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    subkeys, x = _subkeys(key), list(struct.unpack("<4H", plaintext))
    for step in range(STEPS):
        for b in 0, 2:
            k = subkeys[2 * step + b // 2]
            for r in range(ROUNDS):
                x[b : b + 2] = _a(x[b] ^ k[2 * r], x[b + 1] ^ k[2 * r + 1])
        x = _feistel(*x)
        x = x[2:] + x[:2]
    return struct.pack("<4H", *(x[i] ^ subkeys[-1][i] for i in range(4)))


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    subkeys = _subkeys(key)
    x = [word ^ subkeys[-1][i] for i, word in enumerate(struct.unpack("<4H", ciphertext))]
    for step in reversed(range(STEPS)):
        x = _feistel(*x[2:], *x[:2])
        for b in 0, 2:
            k = subkeys[2 * step + b // 2]
            for r in reversed(range(ROUNDS)):
                left, right = _inverse_a(x[b], x[b + 1])
                x[b : b + 2] = left ^ k[2 * r], right ^ k[2 * r + 1]
    return struct.pack("<4H", *x)


_BLOCKS = block_cipher("sparx", encrypt, decrypt, block=8, key=16, schedule=400)
CIPHER = BlockModes("sparx", encrypt, block=8, key=16).added_to(_BLOCKS)
