"""AES (FIPS 197), with OpenSSL's implementation as the host model."""

from cryptography.hazmat.primitives import ciphers

from tessera.families import block_cipher
from tessera.modes import BlockModes, joined
from tessera.spec import Cipher, Record


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    aes = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB())
    return aes.encryptor().update(plaintext)


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    aes = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB())
    return aes.decryptor().update(ciphertext)


def _described(key: int, suffix: str) -> Cipher:
    name, schedule = f"aes{suffix}", 32 * (key // 4 + 7)
    sizes = {"block": 16, "key": key}
    blocks = block_cipher(name, encrypt, decrypt, **sizes, schedule=schedule, suffix=suffix)
    return BlockModes(name, encrypt, **sizes, suffix=suffix).added_to(blocks, long=key != 24)


_BY_KEY = {16: _described(16, ""), 24: _described(24, "192"), 32: _described(32, "256")}


def _for_key(record: Record) -> Cipher:
    size = len(record.bytes("key"))
    if size not in _BY_KEY:
        field = record.fields["key"]
        raise record.error(f"{field.name} has {size} bytes instead of 16, 24 or 32", field)
    return _BY_KEY[size]


CIPHER = joined(list(_BY_KEY.values()), _for_key)
