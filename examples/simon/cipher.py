"""Simon-64/128 (Beaulieu et al., "The SIMON and SPECK Families of Lightweight Block Ciphers").

Words are little-endian, and a block is y and then x.
"""

import struct

from tessera.families import block_cipher

Z = 0x3C2CE51207A635DB


def _rotated(word: int, left: int) -> int:
    return (word << left | word >> (32 - left)) & 0xFFFFFFFF


def _round_keys(key: bytes) -> list[int]:
    k = list(struct.unpack("<4I", key))
    for i in range(40):
        mixed = _rotated(k[i + 3], 29) ^ k[i + 1]
        k.append(k[i] ^ mixed ^ _rotated(mixed, 31) ^ 0xFFFFFFFC ^ (Z >> i & 1))
    return k


def _feistel(y: int, x: int, keys: list[int]) -> tuple[int, int]:
    for k in keys:
        y, x = x, y ^ (_rotated(x, 1) & _rotated(x, 8)) ^ _rotated(x, 2) ^ k
    return y, x


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    y, x = struct.unpack("<2I", plaintext)
    return struct.pack("<2I", *_feistel(y, x, _round_keys(key)))


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    y, x = struct.unpack("<2I", ciphertext)
    return struct.pack("<2I", *_feistel(x, y, _round_keys(key)[::-1])[::-1])


CIPHER = block_cipher("simon", encrypt, decrypt, block=8, key=16, schedule=352)
