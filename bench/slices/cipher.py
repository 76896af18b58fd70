"""The gadgets of sliced.inc on one slice word, each timed without its loads, store and return."""

import operator
import re
from collections.abc import Callable

from tessera.compiler.protection import Protection
from tessera.spec import Argument, Call, Cipher, Input, Operation, Output, Slices, Values


def describe(variant: str) -> Cipher:
    """Describe a variant such as d2r2-direct or fused-d4r1. An item is the low bit of a byte."""
    protection = Protection.named(re.sub(r"(r\d)", r"\1t1", variant))
    size, sharing = protection.lanes, Slices(protection, bits=1)

    def operation(name: str, gate: Callable[[int, int], int]) -> Operation:
        def model(a: bytes, b: bytes) -> Values:
            return {"z": bytes(gate(x, y) & 1 for x, y in zip(a, b, strict=True)), "result": 0}

        arguments: list[Argument] = [
            Output("z", size, sharing),
            *(Input(each, size, sharing) for each in "ab"),
        ]
        call, overhead = Call(f"slices_{name}", arguments), Call("slices_overhead", arguments)
        return Operation(name, call, model, bytes=-(-size // 8), overhead=overhead)

    gates = {"and": operator.and_, "refresh": lambda a, _: a, "chain": operator.or_}
    if protection.fused:
        del gates["refresh"]
    elif protection.copies > 1:
        gates["nina"] = operator.and_
    return Cipher([operation(name, gate) for name, gate in gates.items()], headline=False)


CIPHER = describe
