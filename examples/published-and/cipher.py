"""A two-share AND on a slice word, in an order that leaks here: see docs/guide/masked-code.md."""

from tessera.compiler.protection import Protection
from tessera.spec import Argument, Call, Cipher, Input, Operation, Output, Slices, Values

LANES, WORD = 16, Slices(Protection(shares=2), bits=1)


def model(a: bytes, b: bytes) -> Values:
    """Multiply the lowest bits of each lane's bytes."""
    return {"z": bytes(x & y & 1 for x, y in zip(a, b, strict=True))}


ARGUMENTS: list[Argument] = [
    Output("z", LANES, WORD),
    Input("a", LANES, WORD),
    Input("b", LANES, WORD),
]
CIPHER = Cipher([Operation("and", Call("published_and", ARGUMENTS), model, bytes=2)])
