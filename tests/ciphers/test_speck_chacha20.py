"""Speck and ChaCha20 against their published vectors, and the corners of ChaCha20's stream."""

import pytest

from tessera.target.session import Session, draw_inputs
from tests.support.implementations import written

BY_NAME = {each.name: each for each in written()}


def model(name, operation):
    return BY_NAME[f"{name}/plain"].cipher.operation(operation).model


def test_speck_model_gives_the_designers_vector():
    key = bytes.fromhex("00010203 08090a0b 10111213 18191a1b")
    plain, cipher = bytes.fromhex("2d437574 7465723b"), bytes.fromhex("8b024e45 48a56f8c")
    assert model("speck", "encrypt")(key, plain) == {"encrypted": cipher}
    assert model("speck", "decrypt")(key, cipher) == {"decrypted": plain}


def test_chacha20_model_gives_the_block_of_rfc_8439():
    block = model("chacha20", "block")(
        bytes(range(32)), bytes.fromhex("000000090000004a00000000"), 1
    )
    assert block["keystream"].hex().startswith("10f1e7e4d13b5915500fdd1fa32071c4")


@pytest.mark.parametrize("variant", ["plain", "isa-masked", "ise-masked", "arx"])
def test_the_counter_wraps_and_leaves_the_nonce_alone(board, variant):
    implementation = BY_NAME[f"chacha20/{variant}"]
    session = Session(board, implementation)
    stream = implementation.cipher.operation("stream-64")
    inputs = draw_inputs(implementation, stream, session.rng, counter=2**32 - 1, message=bytes(128))
    blocks = [model("chacha20", "block")(inputs["key"], inputs["nonce"], n) for n in (2**32 - 1, 0)]
    expected = {"ciphertext": b"".join(block["keystream"] for block in blocks)}
    assert stream.model(**inputs) == expected
    session.check(stream, inputs, expected)
