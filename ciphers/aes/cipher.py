"""AES-128 (FIPS 197), with OpenSSL's implementation as the host model."""

from cryptography.hazmat.primitives import ciphers

from tessera.families import block_cipher


def encrypt(key: bytes, plaintext: bytes) -> bytes:
    """Return the ciphertext of one block."""
    aes = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB())
    return aes.encryptor().update(plaintext)


def decrypt(key: bytes, ciphertext: bytes) -> bytes:
    """Return the plaintext of one block."""
    aes = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB())
    return aes.decryptor().update(ciphertext)


CIPHER = block_cipher("aes", encrypt, decrypt, block=16, key=16, schedule=352)
