"""Each Xmask instruction alone, between the loads of its operands and the stores of its result.

Those with a suffix have dependent operands: see `tessera.firmware.word_operations.binary`.
"""

import operator

from tessera.firmware.word_operations import (
    ARITHMETIC,
    BOOLEAN,
    DISTANCE,
    MATRIX,
    PLAIN,
    binary,
    multiply,
    operation,
    rotate,
    transform,
)
from tessera.spec import Cipher

DEPENDENT = ("same", "inverted", "rotated")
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
        *binary("b.and", operator.and_, "boolean", *DEPENDENT),
        *binary("b.ior", operator.or_, "boolean", *DEPENDENT),
        *binary("b.xor", operator.xor, "boolean", *DEPENDENT),
        *binary("b.add", operator.add, "boolean", *DEPENDENT),
        *binary("b.sub", operator.sub, "boolean", *DEPENDENT),
        operation("b.slli", lambda x: x << DISTANCE, "boolean", BOOLEAN),
        operation("b.srli", lambda x: x >> DISTANCE, "boolean", BOOLEAN),
        operation("b.rori", rotate, "boolean", BOOLEAN),
        *binary("a.add", operator.add, "arithmetic", "same"),
        *binary("a.sub", operator.sub, "arithmetic", "same"),
        *binary("f.mul", multiply, "boolean", *DEPENDENT),
        operation("f.sqr", lambda x: multiply(x, x), "boolean", BOOLEAN),
        operation("f.aff", transform, "boolean", BOOLEAN, MATRIX),
    ],
    headline=False,
)
