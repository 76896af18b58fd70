"""GIFT-COFB against a published vector, and on barely wrong tags."""

import pytest

from tessera.target.session import Session, draw_inputs
from tests.support.implementations import select

IMPLEMENTATIONS = select("gift")


def test_the_model_gives_the_designers_first_tag():
    seal = IMPLEMENTATIONS[0].cipher.operation("seal").model
    tag = bytes.fromhex("368965836d36614de2fc24d0f801b9af")
    assert seal(bytes(range(16)), bytes(range(16)), b"", b"") == {"ciphertext": b"", "tag": tag}


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS, ids=lambda each: each.name)
def test_one_wrong_bit_in_any_word_of_the_tag_releases_nothing(board, implementation):
    session = Session(board, implementation)
    opening = implementation.cipher.operation("open")
    inputs = draw_inputs(implementation, opening, session.rng, ciphertext=session.rng.bytes(19))
    assert opening.model(**inputs)["result"] == 0
    for bit in (0, 45, 82, 127):
        tag = (int.from_bytes(inputs["tag"]) ^ 1 << bit).to_bytes(16)
        session.check(opening, {**inputs, "tag": tag}, {"message": bytes(19), "result": -1})
