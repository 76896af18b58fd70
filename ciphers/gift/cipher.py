"""GIFT-128 in GIFT-COFB's bit order, and GIFT-COFB, after Banik et al., "GIFT-COFB v1.1"."""

import struct
from collections.abc import Iterator
from functools import cache

from tessera.families import aead, block_cipher
from tessera.modes import BlockModes, joined, with_plain_aead

ROUNDS = 40
ONES = 0xFFFFFFFF

# PermBits moves bit i of row r to PERMUTATION[r][i].
PERMUTATION = [[i // 4 + 8 * ((row - i) % 4) for i in range(32)] for row in range(4)]


def _rotate(value: int, distance: int, width: int) -> int:
    """Rotate right."""
    return (value >> distance | value << (width - distance)) & ((1 << width) - 1)


def _round_keys(key: bytes) -> Iterator[tuple[int, int, int, int]]:
    """Yield what each round adds to the four rows, its constant included."""
    w = list(struct.unpack(">8H", key))
    constant = 0
    for _ in range(ROUNDS):
        constant = (constant << 1 & 0x3F) | ((constant >> 5 ^ constant >> 4 ^ 1) & 1)
        yield 0, w[6] << 16 | w[7], w[2] << 16 | w[3], 1 << 31 | constant
        w = [_rotate(w[6], 2, 16), _rotate(w[7], 12, 16), *w[:6]]


@cache
def _permute_byte(row: int, start: int, byte: int) -> int:
    """Apply PermBits to the eight bits of a row from `start`."""
    return sum((byte >> i & 1) << PERMUTATION[row][start + i] for i in range(8))


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    s0, s1, s2, s3 = struct.unpack(">4I", plaintext)
    for round_key in _round_keys(key):
        s1 ^= s0 & s2
        s0 ^= s1 & s3
        s2 ^= s0 | s1
        s3 ^= s2
        s1 ^= s3
        s3 ^= ONES
        s2 ^= s0 & s1
        s0, s1, s2, s3 = (
            sum(_permute_byte(row, at, bits >> at & 0xFF) for at in (0, 8, 16, 24)) ^ round_key[row]
            for row, bits in enumerate((s3, s1, s2, s0))
        )
    return struct.pack(">4I", s0, s1, s2, s3)


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    s0, s1, s2, s3 = struct.unpack(">4I", ciphertext)
    for round_key in reversed(list(_round_keys(key))):
        s3, s1, s2, s0 = (
            sum(((row ^ added) >> to & 1) << i for i, to in enumerate(moves))
            for row, moves, added in zip((s0, s1, s2, s3), PERMUTATION, round_key, strict=True)
        )
        s2 ^= s0 & s1
        s3 ^= ONES
        s1 ^= s3
        s3 ^= s2
        s2 ^= s0 | s1
        s0 ^= s1 & s3
        s1 ^= s0 & s2
    return struct.pack(">4I", s0, s1, s2, s3)


def _double(offset: int) -> int:
    """Multiply by x, modulo x^64 + x^4 + x^3 + x + 1."""
    return offset << 1 ^ (offset >> 63) * (1 << 64 | 0x1B)


def _blocks(text: bytes) -> Iterator[tuple[bytes, int]]:
    """Yield each block, and how often it triples the offset. All but the last double it instead."""
    for start in range(0, len(text), 16):
        block = text[start : start + 16]
        yield block, (start + 16 >= len(text)) + (len(block) < 16)


def _cofb(key: bytes, nonce: bytes, data: bytes, text: bytes, opening: bool) -> tuple[bytes, bytes]:
    y = encrypt(key, nonce)
    offset = int.from_bytes(y[:8], "big")

    def absorb(block: bytes, triplings: int) -> None:
        nonlocal y, offset
        if not triplings:
            offset = _double(offset)
        for _ in range(triplings):
            offset ^= _double(offset)
        y1, y2 = struct.unpack(">2Q", y)
        m1, m2 = struct.unpack_from(">2Q", block + b"\x80" + bytes(15))
        y = encrypt(key, struct.pack(">2Q", m1 ^ y2 ^ offset, m2 ^ _rotate(y1, 63, 64)))

    for block, triplings in list(_blocks(data)) or [(b"", 2)]:
        absorb(block, triplings + 2 if triplings and not text else triplings)
    result = b""
    for block, triplings in _blocks(text):
        other = bytes(a ^ b for a, b in zip(block, y, strict=False))
        result += other
        absorb(other if opening else block, triplings)
    return result, y


def seal(key: bytes, nonce: bytes, data: bytes, message: bytes) -> tuple[bytes, bytes]:
    """Return the ciphertext and the tag."""
    return _cofb(key, nonce, data, message, opening=False)


def unseal(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes) -> tuple[bytes, bytes]:
    """Return the message and the tag that it should have come with."""
    return _cofb(key, nonce, data, ciphertext, opening=True)


_BLOCKS = block_cipher("gift", encrypt, decrypt, block=16, key=16, schedule=344)
_MODES = BlockModes("gift", encrypt, block=16, key=16).added_to(_BLOCKS)
_COFB = with_plain_aead(aead("gift", seal, unseal), "gift", seal, unseal)
CIPHER = joined([_MODES, _COFB], lambda record: _COFB if record.text("nonce") else _MODES)
