"""ChaCha20 (RFC 8439), with OpenSSL's block function as the host model."""

from collections.abc import Iterator
from itertools import pairwise

from cryptography.hazmat.primitives import ciphers

from tessera.families import with_arx
from tessera.spec import (
    Answer,
    Call,
    Cipher,
    Input,
    Length,
    Operation,
    Output,
    Record,
    Values,
    Word,
)

BLOCK = 64
KEY = Input("key", 32)
NONCE = Input("nonce", 12)
POSITION = (Word("counter", default=1), NONCE, KEY)


def xor(a: bytes, b: bytes) -> bytes:
    """XOR as many bytes as the shorter argument has."""
    return bytes(x ^ y for x, y in zip(a, b, strict=False))


def block(key: bytes, nonce: bytes, counter: int) -> Values:
    """Return one block of the key stream."""
    chacha = ciphers.algorithms.ChaCha20(key, (counter % 2**32).to_bytes(4, "little") + nonce)
    return {"keystream": ciphers.Cipher(chacha, None).encryptor().update(bytes(BLOCK))}


def stream(key: bytes, nonce: bytes, counter: int, message: bytes) -> Values:
    """Encrypt block by block, because OpenSSL's counter would carry into the nonce."""
    counters = range(counter, counter + len(message) // BLOCK + 1)
    keystream = b"".join(block(key, nonce, each)["keystream"] for each in counters)
    return {"ciphertext": xor(message, keystream)}


def stream_operation(size: int) -> Operation:
    """Describe the stream function, to be measured on `size` bytes."""
    buffers = (Output("ciphertext", like="message"), Input("message", size))
    call = Call("chacha20_stream", [*buffers, Length("message"), *POSITION])
    return Operation(f"stream-{size}", call, stream, size)


def block_answers(position: Values, keystream: bytes) -> Iterator[Answer]:
    """Cut a key stream into blocks. The model supplies what the last one lacks."""
    for start in range(0, len(keystream), BLOCK):
        inputs = {**position, "counter": (position["counter"] + start // BLOCK) % 2**32}
        known = keystream[start : start + BLOCK]
        rest = block(**inputs)["keystream"][len(known) :]
        yield Answer("block", inputs, {"keystream": known + rest})


def known_answers(record: Record) -> Iterator[Answer]:
    """Check a record of RFC 8439, or of the original cipher with its 8-byte nonce.

    That one counts in 64 bits, whose upper half is the first word of a 12-byte nonce. Our counter
    does not carry, so a message is cut where theirs does.
    """
    fields = ("key", "nonce", "initial_block_counter", "plaintext", "ciphertext")
    record.allow_only(*fields, "counter", "pt", "ct", why="expected " + ", ".join(fields).upper())
    key, nonce = record.bytes("key", size=KEY.size), record.bytes("nonce")
    if len(nonce) == 24:
        raise record.unsupported("XChaCha20's 24-byte nonce is not supported")
    if len(nonce) not in (8, NONCE.size):
        raise record.error(f"NONCE has {len(nonce)} bytes instead of 8 or 12")
    upper = NONCE.size - len(nonce)
    counter = record.word("initial_block_counter", "counter", bits=32 + 8 * upper)
    message = record.bytes("plaintext", "pt")
    ciphertext = record.bytes("ciphertext", "ct", size=len(message))
    carry = BLOCK * (2**32 - counter % 2**32)
    cuts = [0, carry, len(message)] if upper and carry < len(message) else [0, len(message)]
    for start, end in pairwise(cuts):
        high, low = divmod((counter + start // BLOCK) % 2**64, 2**32)
        position = {"key": key, "nonce": high.to_bytes(upper, "little") + nonce, "counter": low}
        yield from stream_answers(position, message[start:end], ciphertext[start:end])


def stream_answers(position: Values, message: bytes, ciphertext: bytes) -> Iterator[Answer]:
    """Check the stream, and the block function if the message is long enough to show a block."""
    blocks = list(block_answers(position, xor(message, ciphertext)))
    yield Answer("stream-64", {**position, "message": message}, {"ciphertext": ciphertext}, blocks)
    if len(message) >= BLOCK:
        yield blocks[0]


CIPHER = with_arx(
    Cipher(
        operations=[
            Operation(
                "block",
                Call("chacha20_block", [Output("keystream", BLOCK), *POSITION]),
                block,
                BLOCK,
            ),
            *map(stream_operation, (64, 256, 1024)),
        ],
        known_answers=known_answers,
    )
)
