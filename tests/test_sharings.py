"""Each sharing stores what it says, opens again, and tells a proof the truth about its bits."""

import os

import numpy as np
import pytest

from tessera.firmware.layout import Layout
from tessera.firmware.shares import scheme
from tessera.sharings import Role
from tessera.spec import (
    Call,
    Constant,
    Custom,
    InOut,
    Input,
    Interleaved,
    Length,
    Modular,
    Operation,
    Output,
    Rotated,
    Word,
    argument_words,
)
from tessera.support.errors import TesseraError

BINARY = [
    *("boolean", "arithmetic", Modular(2**13, word=2), Rotated(5), Rotated(-3, word=1)),
    *(Interleaved(4), Interleaved(8, "arithmetic"), Interleaved(4, Rotated(10, word=8))),
]
OTHERS = [Modular(3329, word=2), Interleaved(2, Modular(3329, word=2)), Modular(251, word=1)]


def shared(sharing, shares, values, seed=1):
    return scheme(sharing).split(values, shares, np.random.default_rng(seed))


def drawn(sharing, count=200):
    return scheme(sharing).legal(np.random.default_rng(0).integers(0, 256, (count, 16), np.uint8))


@pytest.mark.parametrize("sharing", BINARY + OTHERS, ids=str)
@pytest.mark.parametrize("shares", [1, 2, 3])
def test_join_undoes_split(sharing, shares):
    values = drawn(sharing)
    stored = shared(sharing, shares, values)
    assert stored.shape == (200, scheme(sharing).stored_size(16, shares))
    assert (scheme(sharing).join(stored, shares) == values).all()
    assert (scheme(sharing).join(stored[7], shares) == values[7]).all()
    assert (stored != shared(sharing, shares, values, seed=2)).any() == (shares > 1)


def test_the_layouts_are_as_documented():
    value = np.array([0x11223344, 0x55667788], "<u4").view(np.uint8)
    a0, a1, b0, b1 = shared(Interleaved(word=4), 2, value).view("<u4").tolist()
    assert (a0 ^ a1, b0 ^ b1) == (0x11223344, 0x55667788)
    a0, _, a1, _ = shared(Rotated(5), 2, value).view("<u4").tolist()
    assert a0 ^ (a1 >> 5 | a1 << 27) & 0xFFFFFFFF == 0x11223344
    stored = shared(Modular(3329, word=2), 2, np.full((50_000, 1), 3000, "<u2").view(np.uint8))
    assert (stored.view("<u2").sum(axis=1) % 3329 == 3000).all()
    assert set(stored.view("<u2")[:, 1].tolist()) == set(range(3329))


@pytest.mark.parametrize(("signed", "value"), [(None, 3325), (False, (65536 - 4) % 3329)])
def test_returned_shares_need_not_be_reduced(signed, value):
    stored = np.array([-3333, 3329], "<i2").view(np.uint8)
    assert Modular(3329, word=2, signed=signed).join(stored, 2).view("<u2").tolist() == [value]


@pytest.mark.parametrize("sharing", BINARY, ids=str)
@pytest.mark.parametrize("shares", [2, 3])
def test_a_value_bit_without_a_carry_is_cancelled_by_the_masks_that_name_it(sharing, shares):
    roles, others = scheme(sharing).roles(16, shares)
    fixed = np.tile(drawn(sharing, 1), (200, 1))
    bits = np.unpackbits(shared(sharing, shares, fixed), axis=1, bitorder="little")
    masks = np.isin(roles, [Role.MASK, Role.CARRYING])
    assert (np.abs(bits[:, masks].mean(axis=0) - 0.5) < 0.2).all()
    assert not bits[:, roles == Role.INDEPENDENT].any()
    for bit in np.flatnonzero(roles == Role.VALUE):
        mine = np.flatnonzero(masks & (others == bit))
        assert len(mine) == shares - 1
        if (roles[mine] == Role.MASK).all():
            assert len(set(bits[:, [bit, *mine]].sum(axis=1) % 2)) == 1
        else:
            assert (others[mine - 1] == bit - 1).all()


@pytest.mark.parametrize("sharing", OTHERS, ids=str)
def test_no_proof_takes_a_biased_mask_for_a_uniform_one(sharing):
    assert set(sharing.roles(16, 2)[0]) == {Role.VALUE, Role.INDEPENDENT}


def pad(value, rng):
    mask = rng.randbytes(len(value))
    return mask + bytes(a ^ b for a, b in zip(value, mask, strict=True))


def unpad(stored):
    return bytes(a ^ b for a, b in zip(stored, stored[len(stored) // 2 :], strict=False))


def test_a_custom_sharing_has_fresh_masks_or_the_same_ones():
    custom, values = Custom(pad, unpad), np.zeros((9, 4), np.uint8)
    assert len(np.unique(shared(custom, 2, values), axis=0)) == 9
    assert len(np.unique(custom.split(values, 2, None), axis=0)) == 1


def layout(*arguments):
    return Layout(Operation("f", Call("f", [Output("z", 4), *arguments]), dict, 4), 2)


@pytest.mark.parametrize(
    ("describe", "message"),
    [
        (lambda: Input("x", 8, "mod3329"), "unknown sharing 'mod3329'.*Modular"),
        (lambda: Output("x", 8, Interleaved), "unknown sharing"),
        (lambda: InOut("x", 8, becomes="Boolean"), "unknown sharing"),
        (lambda: Input("x", 6, Interleaved(4)), "not whole words of 4"),
        (lambda: Input("x", 10**9), "from 0 to 131,072 bytes"),
        (lambda: Modular(3329, word=1), "from 2 to 256"),
        (lambda: Rotated(1, word=3), "1, 2, 4 or 8"),
        (lambda: Interleaved(2, "arithmetic"), "multiple of 4"),
        (lambda: Interleaved(2, "none"), "of= takes"),
        (lambda: Call("f", [2]), "argument 2.*Constant"),
        (lambda: Call("f", [Constant(1, bits=64)] * 9), "more than 16 argument words"),
        (lambda: layout(Length("gone")), "no input gone"),
        (lambda: layout(InOut("x", 4, becomes="none")), "differ in size"),
        (lambda: layout(Input("x", 4, Custom(pad, lambda s: s[:4]))), "does not undo"),
        (lambda: layout(Input("x", 4, Custom(lambda *_: os.urandom(8), unpad))), "from `rng`"),
        (lambda: layout(Input("x", 4, Custom(lambda *_: 7, unpad))), "in x, its `share` failed"),
        (lambda: argument_words([Word("n")], [2**32]), "not a number of 32"),
    ],
)
def test_a_wrong_description_is_refused(describe, message):
    with pytest.raises(TesseraError, match=message):
        describe()
