"""Ready-made descriptions for the usual kinds of cipher, to be used in a `cipher.py`."""

from collections.abc import Callable, Iterator

from tessera.kat_file import Record
from tessera.spec import Answer, Call, Cipher, Input, Operation, Output, State, Values

BlockFunction = Callable[[bytes, bytes], bytes]


def block_cipher(
    name: str,
    encrypt: BlockFunction,
    decrypt: BlockFunction,
    *,
    block: int,
    key: int,
    schedule: int,
) -> Cipher:
    """Describe a block cipher, given models that take (key, block), and its sizes in bytes.

    The C functions are `name_expand(schedule, key)`, `name_encrypt(out, in, schedule)` and
    `name_decrypt(out, in, schedule)`. `schedule` is the size of the largest variant's schedule.
    """
    state = State("schedule", schedule)
    expand = Call(f"{name}_expand", [state, Input("key", key)])
    forward = Call(
        f"{name}_encrypt", [Output("encrypted", block), Input("plaintext", block), state]
    )
    inverse = Call(
        f"{name}_decrypt", [Output("decrypted", block), Input("ciphertext", block), state]
    )

    def encrypted(key: bytes, plaintext: bytes) -> Values:
        return {"encrypted": encrypt(key, plaintext)}

    def decrypted(key: bytes, ciphertext: bytes) -> Values:
        return {"decrypted": decrypt(key, ciphertext)}

    def both(key: bytes, plaintext: bytes, ciphertext: bytes) -> Values:
        return {**encrypted(key, plaintext), **decrypted(key, ciphertext)}

    return Cipher(
        operations=[
            # A schedule's layout is private, so it is verified by using it in both directions.
            Operation("expand", expand, both, key, after=[forward, inverse]),
            Operation("encrypt", forward, encrypted, block, before=[expand]),
            Operation("decrypt", inverse, decrypted, block, before=[expand]),
        ],
        known_answers=lambda record: _block_answers(record, block, key),
    )


def _block_answers(record: Record, block: int, key_size: int) -> Iterator[Answer]:
    """Check each block of an ECB record in both directions, whichever section it is in."""
    record.allow_only("key", "plaintext", "pt", "ciphertext", "ct", why="only ECB is supported")
    key = record.bytes("key", size=key_size)
    plaintext = record.bytes("plaintext", "pt", multiple_of=block)
    ciphertext = record.bytes("ciphertext", "ct", size=len(plaintext))
    for start in range(0, len(plaintext), block):
        plain, cipher = plaintext[start : start + block], ciphertext[start : start + block]
        yield Answer("encrypt", {"key": key, "plaintext": plain}, {"encrypted": cipher})
        yield Answer("decrypt", {"key": key, "ciphertext": cipher}, {"decrypted": plain})
