"""SM4 (GB/T 32907-2016), with OpenSSL's implementation as the host model."""

from cryptography.hazmat.primitives import ciphers

from tessera.families import block_cipher
from tessera.modes import BlockModes


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    sm4 = ciphers.Cipher(ciphers.algorithms.SM4(key), ciphers.modes.ECB())
    return sm4.encryptor().update(plaintext)


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    sm4 = ciphers.Cipher(ciphers.algorithms.SM4(key), ciphers.modes.ECB())
    return sm4.decryptor().update(ciphertext)


_BLOCKS = block_cipher("sm4", encrypt, decrypt, block=16, key=16, schedule=288)
CIPHER = BlockModes("sm4", encrypt, block=16, key=16).added_to(_BLOCKS)
