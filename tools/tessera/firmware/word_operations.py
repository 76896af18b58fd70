"""Describes operations on single words, which `bench/frame.inc` wraps in loads and stores."""

import operator
from collections.abc import Callable, Iterator
from functools import partial

from tessera.spec import Call, Input, Operation, Output, Sharing, Values

Unary = Callable[[int], int]
Binary = Callable[[int, int], int]

DISTANCE = 8  # as in frame.inc
BOOLEAN, ARITHMETIC, PLAIN = Input("x", 4), Input("x", 4, "arithmetic"), Input("x", 4, "none")
MATRIX = Input("matrix", 8, "none", secret=False)


def rotate(x: int) -> int:
    """Rotate right by the distance of all the shifts."""
    return x >> DISTANCE | x << 32 - DISTANCE


def multiply(x: int, y: int) -> int:
    """Multiply four pairs of bytes in the field of AES."""
    product = 0
    for bit in range(8):
        product ^= x & (y >> bit & 0x01010101) * 0xFF
        x = (x & 0x7F7F7F7F) << 1 ^ (x >> 7 & 0x01010101) * 0x1B
    return product


def transform(x: int, matrix: int) -> int:
    """Apply to each byte the matrix whose byte i is the image of bit i."""
    image = 0
    for bit in range(8):
        image ^= (x >> bit & 0x01010101) * (matrix >> 8 * bit & 0xFF)
    return image


def operation(name: str, function: Unary | Binary, result: Sharing, *inputs: Input) -> Operation:
    """Describe the function `word_<name>`, given what it does to plain words."""

    def model(**values: bytes) -> Values:
        words = [int.from_bytes(values[each.name], "little") for each in inputs]
        return {"z": (function(*words) % 2**32).to_bytes(4, "little")}

    call = Call("word_" + name.replace(".", "_"), [Output("z", 4, result), *inputs])
    plain = "none" in (result, inputs[0].sharing)
    return Operation(name, call, model, bytes=4, handles_plain=plain)


def dependent(function: Binary, derive: Unary, x: int) -> int:
    """Apply a function to a word and another that is derived from it."""
    return function(x, derive(x))


def binary(name: str, function: Binary, sharing: Sharing, *forms: str) -> Iterator[Operation]:
    """Yield an operation on independent operands, then on each form of dependent ones.

    In `same`, y is the registers of x. `inverted` has share 0 inverted, `rotated` has both shares
    rotated, and `shared` is another value under the mask of x.
    """
    x, y = Input("x", 4, sharing), Input("y", 4, sharing)
    derive: dict[str, Unary] = {
        "same": operator.pos,
        "inverted": operator.invert,
        "rotated": rotate,
    }
    yield operation(name, function, sharing, x, y)
    for form in forms:
        if form == "shared":
            yield operation(f"{name}.{form}", function, sharing, x, y)
        else:
            on_x = partial(dependent, function, derive[form])
            yield operation(f"{name}.{form}", on_x, sharing, x)
