"""Each Xmask instruction alone, between the loads of its operands and the stores of its result.

A suffix names a second operand that depends on the first: `.same` is the same pair, `.inverted`
has share 0 inverted, and `.rotated` has both shares rotated. Neither is remasked.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial

from tessera.spec import Call, Cipher, Input, Operation, Output, Sharing, Values

Unary = Callable[[int], int]
Binary = Callable[[int, int], int]

DISTANCE = 8  # as in xmask.S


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
    """Describe the function of xmask.S that has the name, given what it does to plain words."""

    def model(**values: bytes) -> Values:
        words = [int.from_bytes(values[each.name], "little") for each in inputs]
        return {"z": (function(*words) % 2**32).to_bytes(4, "little")}

    call = Call("xmask_" + name.replace(".", "_"), [Output("z", 4, result), *inputs])
    plain = "none" in (result, inputs[0].sharing)
    return Operation(name, call, model, bytes=4, handles_plain=plain)


def dependent(function: Binary, derive: Unary, x: int) -> int:
    """Apply a function to a word and another that is derived from it."""
    return function(x, derive(x))


def binary(name: str, function: Binary, sharing: Sharing) -> Iterator[Operation]:
    """Yield an instruction with independent operands, then with the dependent ones it allows."""
    x, y = Input("x", 4, sharing), Input("y", 4, sharing)
    yield operation(name, function, sharing, x, y)
    forms: dict[str, Unary] = {"same": operator.pos}
    if sharing == "boolean":
        forms |= {"inverted": operator.invert, "rotated": rotate}
    for form, derive in forms.items():
        yield operation(f"{name}.{form}", partial(dependent, function, derive), sharing, x)


BOOLEAN, ARITHMETIC, PLAIN = Input("x", 4), Input("x", 4, "arithmetic"), Input("x", 4, "none")
MATRIX = Input("matrix", 8, "none", secret=False)

CIPHER = Cipher(
    [
        operation("b2a", operator.pos, "arithmetic", BOOLEAN),
        operation("a2b", operator.pos, "boolean", ARITHMETIC),
        operation("b.mask", operator.pos, "boolean", PLAIN),
        operation("a.mask", operator.pos, "arithmetic", PLAIN),
        operation("b.unmask", operator.pos, "none", BOOLEAN),
        operation("a.unmask", operator.pos, "none", ARITHMETIC),
        operation("b.remask", operator.pos, "boolean", BOOLEAN),
        operation("a.remask", operator.pos, "arithmetic", ARITHMETIC),
        operation("b.not", operator.invert, "boolean", BOOLEAN),
        *binary("b.and", operator.and_, "boolean"),
        *binary("b.ior", operator.or_, "boolean"),
        *binary("b.xor", operator.xor, "boolean"),
        *binary("b.add", operator.add, "boolean"),
        *binary("b.sub", operator.sub, "boolean"),
        operation("b.slli", lambda x: x << DISTANCE, "boolean", BOOLEAN),
        operation("b.srli", lambda x: x >> DISTANCE, "boolean", BOOLEAN),
        operation("b.rori", rotate, "boolean", BOOLEAN),
        *binary("a.add", operator.add, "arithmetic"),
        *binary("a.sub", operator.sub, "arithmetic"),
        *binary("f.mul", multiply, "boolean"),
        operation("f.sqr", lambda x: multiply(x, x), "boolean", BOOLEAN),
        operation("f.aff", transform, "boolean", BOOLEAN, MATRIX),
    ],
    headline=False,
)
