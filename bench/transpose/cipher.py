"""Conversions to slice words and back, in the T-DMA's layout. `NxK` is K bits of N words."""

from collections.abc import Iterator

import numpy as np

from tessera.slices import Slicing, to_slices
from tessera.spec import Call, Cipher, Input, Operation, Output, State, Values, Word

SIZES = (2, 4, 8, 16, 32)
REVERSE, COMPLEMENTARY = 1, 2  # as in tdma.h


def fixed(count: int, bits: int) -> Operation:
    """Describe the transposition of `bits` bits of `count` words."""

    def model(items: bytes) -> Values:
        slices = to_slices(np.frombuffer(items, "<u4").reshape(count, 1), bits, Slicing())
        return {"slices": slices.tobytes(), "result": 0}

    name = f"{count}x{bits}"
    call = Call(f"transpose_{name}", [Output("slices", 4 * bits), Input("items", 4 * count)])
    return Operation(name, call, model, bytes=-(-count * bits // 8), handles_plain=True)


def protected() -> Iterator[Operation]:
    """Describe 32 items of 128 bits, to two shares in two complementary copies and back.

    The masks are random, so a round trip checks each direction.
    """

    def model(items: bytes, **_: int) -> Values:
        return {"opened": items, "result": 0}

    size = 32 * 16
    slices, shape = State("slices", 4 * size), Word("shape", 1 << 30 | 1 << 28 | 128 << 16 | 32)
    forward, reverse = Word("forward", COMPLEMENTARY), Word("reverse", COMPLEMENTARY | REVERSE)
    there = Call("transpose_run", [slices, Input("items", size), shape, forward])
    back = Call("transpose_run", [Output("opened", size), slices, shape, reverse])
    yield Operation("to-d2r2", there, model, size, after=[back], handles_plain=True)
    yield Operation("from-d2r2", back, model, size, before=[there], handles_plain=True)


CIPHER = Cipher(
    [*(fixed(k, k) for k in SIZES), *(fixed(1, k) for k in SIZES), *protected()], headline=False
)
