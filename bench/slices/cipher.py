"""The gadgets of sliced.inc on one slice word, each timed without its loads, store and return."""

import operator
from collections.abc import Callable

from tessera.compiler.protection import Protection
from tessera.spec import Argument, Call, Cipher, Input, Operation, Output, Slices, Values


def describe(variant: str) -> Cipher:
    """Describe a variant such as d2r2-direct. An item is a byte, of which one bit counts."""
    protection = Protection.named(f"{variant[:4]}t1{variant[4:]}")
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
    if protection.copies > 1:
        gates["nina"] = operator.and_
    return Cipher([operation(name, gate) for name, gate in gates.items()], headline=False)


CIPHER = describe
