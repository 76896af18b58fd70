"""Buffers of slice words, on the host."""

import numpy as np
import pytest

from tessera.compiler.protection import Protection
from tessera.firmware.shares import scheme
from tessera.spec import Slices
from tessera.support.errors import TesseraError


@pytest.mark.parametrize("protection", Protection.every(), ids=lambda each: each.name)
@pytest.mark.parametrize("item", [1, 6, 16])
def test_join_undoes_split_in_every_trace(protection, item):
    rng, sharing = np.random.default_rng(1), Slices(protection)
    values = rng.integers(0, 256, (3, item * protection.lanes), np.uint8)
    words = scheme(sharing).split(values, 1, rng)
    assert words.shape == (3, 32 * item)
    assert (scheme(sharing).join(words, 1) == values).all()


def test_time_copies_have_their_own_masks():
    sharing = Slices(Protection.named("d2r1t2"))
    halves = scheme(sharing).split(np.zeros(32, np.uint8), 2, np.random.default_rng(1)).view("<u2")
    assert (halves[0::2] != halves[1::2]).any()


@pytest.mark.parametrize(
    ("name", "complaint"), [("d2r2t1", "copies in slice word 5"), ("d2r1t2", "time copies")]
)
def test_a_flipped_bit_is_a_disagreement(name, complaint):
    sharing = Slices(Protection.named(name))
    words = scheme(sharing).split(np.zeros(8, np.uint8), 2, np.random.default_rng(1))
    words[4 * 5 + 3] ^= 1
    with pytest.raises(TesseraError, match=complaint):
        scheme(sharing).join(words, 2)


def test_every_lane_needs_an_item():
    with pytest.raises(TesseraError, match="each of 32 lanes"):
        Slices(Protection()).words(16)
