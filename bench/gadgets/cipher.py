"""The operations of Table 3 of Gao et al., each timed without its loads, stores and return.

Those with a suffix have dependent operands: see `tessera.firmware.word_operations.binary`.
"""

import operator
from dataclasses import replace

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
from tessera.spec import Call, Cipher

DEPENDENT = ("same", "shared")
OPERATIONS = [
    operation("b2a", operator.pos, "arithmetic", BOOLEAN),
    operation("a2b", operator.pos, "boolean", ARITHMETIC),
    operation("mask", operator.pos, "boolean", PLAIN),
    operation("unmask", operator.pos, "none", BOOLEAN),
    operation("remask", operator.pos, "boolean", BOOLEAN),
    operation("not", operator.invert, "boolean", BOOLEAN),
    *binary("and", operator.and_, "boolean", *DEPENDENT),
    *binary("ior", operator.or_, "boolean", *DEPENDENT),
    *binary("xor", operator.xor, "boolean"),
    operation("sll", lambda x: x << DISTANCE, "boolean", BOOLEAN),
    operation("srl", lambda x: x >> DISTANCE, "boolean", BOOLEAN),
    operation("ror", rotate, "boolean", BOOLEAN),
    *binary("add", operator.add, "boolean", *DEPENDENT),
    *binary("sub", operator.sub, "boolean", *DEPENDENT),
    operation("a.mask", operator.pos, "arithmetic", PLAIN),
    operation("a.unmask", operator.pos, "none", ARITHMETIC),
    operation("a.remask", operator.pos, "arithmetic", ARITHMETIC),
    *binary("a.add", operator.add, "arithmetic"),
    *binary("a.sub", operator.sub, "arithmetic"),
    operation("f.sqr", lambda x: multiply(x, x), "boolean", BOOLEAN),
    *binary("f.mul", multiply, "boolean", *DEPENDENT),
    operation("f.aff", transform, "boolean", BOOLEAN, MATRIX),
]

CIPHER = Cipher(
    [
        replace(each, overhead=Call(f"{each.call.function}_overhead", each.call.arguments))
        for each in OPERATIONS
    ],
    headline=False,
)
