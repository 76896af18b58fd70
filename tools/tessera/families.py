"""Ready-made descriptions for the usual kinds of cipher, to be used in a `cipher.py`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tessera.spec import (
    Answer,
    Call,
    Cipher,
    Input,
    Length,
    Operation,
    Output,
    Record,
    State,
    Values,
)

BlockFunction = Callable[[bytes, bytes], bytes]
AeadFunction = Callable[[bytes, bytes, bytes, bytes], tuple[bytes, bytes]]

_AEAD_BYTES = 16
# A CT that ends in a tag of any other size is taken for a slip.
_SHORT_TAGS = (4, 8, 12)


def with_arx(cipher: Cipher, others: Cipher | None = None) -> Callable[[str], Cipher]:
    """Have the variant `arx` call `<function>_load` just before each measured function.

    The `others` may have more operations.
    """

    def loaded(operation: Operation) -> Operation:
        load = Call(f"{operation.call.function}_load", [])
        return replace(operation, before=[*operation.before, load])

    on_element = replace(cipher, operations=[loaded(each) for each in cipher.operations])
    return lambda variant: on_element if variant == "arx" else others or cipher


def block_cipher(
    name: str,
    encrypt: BlockFunction,
    decrypt: BlockFunction,
    *,
    block: int,
    key: int,
    schedule: int,
    suffix: str = "",
) -> Cipher:
    """Describe a block cipher, given models that take (key, block), and its sizes in bytes.

    The C functions are `name_expand(schedule, key)`, `name_encrypt(out, in, schedule)` and
    `name_decrypt(out, in, schedule)`. `schedule` is the size of the largest variant's schedule.
    The names of the operations end in `suffix`.
    """
    state = State("schedule", schedule)
    expand = Call(f"{name}_expand", [state, Input("key", key)])
    encrypting = Output("encrypted", block), Input("plaintext", block)
    decrypting = Output("decrypted", block), Input("ciphertext", block)
    forward = Call(f"{name}_encrypt", [*encrypting, state])
    inverse = Call(f"{name}_decrypt", [*decrypting, state])

    def encrypted(key: bytes, plaintext: bytes) -> Values:
        return {"encrypted": encrypt(key, plaintext)}

    def decrypted(key: bytes, ciphertext: bytes) -> Values:
        return {"decrypted": decrypt(key, ciphertext)}

    def both(key: bytes, plaintext: bytes, ciphertext: bytes) -> Values:
        return {**encrypted(key, plaintext), **decrypted(key, ciphertext)}

    return Cipher(
        operations=[
            # A schedule's layout is private, so it is verified by using it in both directions.
            Operation(f"expand{suffix}", expand, both, key, after=[forward, inverse]),
            Operation(f"encrypt{suffix}", forward, encrypted, block, before=[expand]),
            Operation(f"decrypt{suffix}", inverse, decrypted, block, before=[expand]),
        ],
        known_answers=lambda record: _block_answers(record, block, key, suffix),
    )


def _block_answers(record: Record, block: int, key_size: int, suffix: str) -> Iterator[Answer]:
    """Check each block of an ECB record in both directions, whichever section it is in.

    A Monte Carlo record takes long, so it is checked in its own direction if it has one.
    """
    mode = ["mode"] if record.text("mode").endswith(("ecb", "encrypt", "decrypt")) else []
    names = ("key", "plaintext", "pt", "ciphertext", "ct", *mode)
    record.allow_only(*names, why="only ECB is supported")
    key = record.bytes("key", size=key_size)
    plaintext = record.bytes("plaintext", "pt", multiple_of=block)
    ciphertext = record.bytes("ciphertext", "ct", size=len(plaintext))
    for start in range(0, len(plaintext), block):
        plain, cipher = plaintext[start : start + block], ciphertext[start : start + block]
        ways = {
            "encrypt": ({"key": key, "plaintext": plain}, {"encrypted": cipher}),
            "decrypt": ({"key": key, "ciphertext": cipher}, {"decrypted": plain}),
        }
        direction = record.text("direction")
        for way in [direction] if record.times > 1 and direction in ways else ways:
            yield Answer(way + suffix, *ways[way], times=record.times)


def aead(name: str, seal: AeadFunction, unseal: AeadFunction) -> Cipher:
    """Describe an AEAD with a key, nonce and tag of 16 bytes. Its buffers are all shared.

    The models take (key, nonce, associated data, text) and return the other text and the right tag.
    The C functions are `name_seal(ciphertext, tag, message, length, data, data_length, nonce, key)`
    and `name_open(message, tag, ciphertext, length, ...)`, which returns 0, or -1 and only zeros.
    """
    nonce, key = Input("nonce", _AEAD_BYTES), Input("key", _AEAD_BYTES)
    rest = Input("data", 16), Length("data"), nonce, key
    outputs = Output("ciphertext", like="message"), Output("tag", _AEAD_BYTES)
    sealing = Call(f"{name}_seal", [*outputs, Input("message", 32), Length("message"), *rest])
    inputs = Input("tag", _AEAD_BYTES), Input("ciphertext", 32), Length("ciphertext")
    opening = Call(f"{name}_open", [Output("message", like="ciphertext"), *inputs, *rest])

    def sealed(key: bytes, nonce: bytes, data: bytes, message: bytes) -> Values:
        return dict(zip(("ciphertext", "tag"), seal(key, nonce, data, message), strict=True))

    def opened(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes, tag: bytes) -> Values:
        message, right = unseal(key, nonce, data, ciphertext)
        if tag != right:
            return {"message": bytes(len(message)), "result": -1}
        return {"message": message, "result": 0}

    def valid(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes, **_: bytes) -> Values:
        return {"tag": unseal(key, nonce, data, ciphertext)[1]}

    return Cipher(
        operations=[
            Operation("seal", sealing, sealed, 32),
            Operation("open", opening, opened, 32, prepare=valid),
            Operation("open-forged", opening, opened, 32),
        ],
        known_answers=aead_answers,
    )


def aead_answers(record: Record) -> Iterator[Answer]:
    """Seal and open a record, or see a forged one rejected. Without a Tag, CT ends in the tag."""
    names = ("key", "nonce", "pt", "plaintext", "ad", "ct", "ciphertext", "tag", "testpassed")
    record.allow_only(*names, why="expected Key, Nonce, PT, AD and CT")
    common = {
        "key": record.bytes("key", size=_AEAD_BYTES),
        "nonce": record.bytes("nonce", size=_AEAD_BYTES),
        "data": record.bytes("ad"),
    }
    if record.forged:
        parts = _sealed_parts(record, None)
        yield Answer(
            "open", common | parts, {"message": bytes(len(parts["ciphertext"])), "result": -1}
        )
        return
    message = record.bytes("pt", "plaintext")
    parts = _sealed_parts(record, len(message))
    yield Answer("seal", {**common, "message": message}, parts)
    yield Answer("open", common | parts, {"message": message, "result": 0})


def _sealed_parts(record: Record, length: int | None) -> dict[str, bytes]:
    """Read the ciphertext and the tag of a message, whose length a forgery does not tell."""
    if record.text("tag") or length is None:
        ciphertext, tag = record.bytes("ct", "ciphertext", size=length), record.bytes("tag")
    else:
        sealed = record.bytes("ct", "ciphertext")
        if len(sealed) - length not in _SHORT_TAGS:
            sealed = record.bytes("ct", "ciphertext", size=length + _AEAD_BYTES)
        ciphertext, tag = sealed[:length], sealed[length:]
    if 0 < len(tag) < _AEAD_BYTES:
        raise record.unsupported(f"a tag shorter than {8 * _AEAD_BYTES} bits is not supported")
    if len(tag) != _AEAD_BYTES:
        raise record.error(f"the tag has {len(tag)} bytes instead of {_AEAD_BYTES}")
    return {"ciphertext": ciphertext, "tag": tag}
