"""Pi-Cipher's star operation and permutation, version 2 (Gligoroski et al.).

A chunk is four words of 16, 32 or 64 bits. In memory, words are little-endian.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from tessera.families import with_arx
from tessera.spec import Answer, Call, Cipher, Input, Operation, Output, Record, Values

WIDTHS = (16, 32, 64)
PASSES = 6
MU_ROTATIONS = {16: (1, 4, 9, 11), 32: (5, 11, 17, 23), 64: (7, 19, 31, 53)}
NU_ROTATIONS = {16: (2, 5, 7, 13), 32: (3, 10, 19, 29), 64: (11, 23, 37, 59)}
BALANCED_BYTES = bytes(byte for byte in range(255, -1, -1) if byte.bit_count() == 4)

Words = Sequence[int]


def constants(width: int, index: int) -> Words:
    """Return a chunk of the repeated balanced bytes: 0 is mu's, 1 is nu's, and 2 + j is C_j."""
    size = width // 8
    stream = bytes(islice(cycle(BALANCED_BYTES), 4 * size * index, 4 * size * (index + 1)))
    return [int.from_bytes(stream[size * i : size * (i + 1)], "big") for i in range(4)]


def _rotated_sums(width: int, addends: Words, sums: Words, rotations: Words) -> Words:
    mask = 2**width - 1
    totals = [addend + each & mask for addend, each in zip(addends, sums, strict=True)]
    return [(t << n | t >> width - n) & mask for t, n in zip(totals, rotations, strict=True)]


def mu(width: int, x: Words) -> Words:
    """Transform the left operand."""
    sums = x[0] + x[1] + x[2], x[0] + x[1] + x[3], x[0] + x[2] + x[3], x[1] + x[2] + x[3]
    t0, t1, t2, t3 = _rotated_sums(width, constants(width, 0), sums, MU_ROTATIONS[width])
    return t0 ^ t1 ^ t3, t0 ^ t1 ^ t2, t1 ^ t2 ^ t3, t0 ^ t2 ^ t3


def nu(width: int, y: Words) -> Words:
    """Transform the right operand."""
    sums = y[0] + y[2] + y[3], y[1] + y[2] + y[3], y[0] + y[1] + y[2], y[0] + y[1] + y[3]
    t0, t1, t2, t3 = _rotated_sums(width, constants(width, 1), sums, NU_ROTATIONS[width])
    return t1 ^ t2 ^ t3, t0 ^ t2 ^ t3, t0 ^ t1 ^ t3, t0 ^ t1 ^ t2


def star(width: int, x: Words, y: Words) -> Words:
    """Return the chunk x * y."""
    z3, z0, z1, z2 = ((a + b) % 2**width for a, b in zip(mu(width, x), nu(width, y), strict=True))
    return [z0, z1, z2, z3]


def permute(width: int, state: Words) -> Words:
    """Permute sixteen words."""
    chunks = [state[4 * k : 4 * k + 4] for k in range(4)]
    for j in range(PASSES):
        t = constants(width, 2 + j)
        if j % 2 == 0:
            for k in 0, 1, 2, 3:
                t = chunks[k] = star(width, t, chunks[k])
        else:
            for k in 3, 2, 1, 0:
                t = chunks[k] = star(width, chunks[k], t)
    return [word for chunk in chunks for word in chunk]


def pack(width: int, words: Words) -> bytes:
    """Lay words out as in memory."""
    return b"".join(word.to_bytes(width // 8, "little") for word in words)


def unpack(width: int, data: bytes) -> Words:
    """Read words from memory."""
    size = width // 8
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def star_operation(width: int) -> Operation:
    """Describe the star operation, which counts the bytes of its result."""

    def model(x: bytes, y: bytes) -> Values:
        return {"z": pack(width, star(width, unpack(width, x), unpack(width, y)))}

    size = width // 2
    call = Call(f"pi_star{width}", [Output("z", size), Input("x", size), Input("y", size)])
    return Operation(f"star{width}", call, model, size)


def permute_operation(width: int) -> Operation:
    """Describe the permutation."""

    def model(state: bytes) -> Values:
        return {"permuted": pack(width, permute(width, unpack(width, state)))}

    size = 2 * width
    call = Call(f"pi_permute{width}", [Output("permuted", size), Input("state", size)])
    return Operation(f"permute{width}", call, model, size)


def known_answers(record: Record) -> Iterator[Answer]:
    """Check one operation. The input of a star is the words of x, then those of y."""
    fields = ("op", "width", "input_words", "output_words")
    record.allow_only(*fields, why="expected " + ", ".join(fields))
    operation = record.choice("op", ("star", "permute"))
    width = int(record.choice("width", [str(each) for each in WIDTHS]))

    def words(name: str, count: int) -> bytes:
        return pack(width, record.words(name, bits=width, count=count))

    if operation == "star":
        both = words("input_words", 8)
        inputs = {"x": both[: width // 2], "y": both[width // 2 :]}
        yield Answer(f"star{width}", inputs, {"z": words("output_words", 4)})
    else:
        inputs = {"state": words("input_words", 16)}
        yield Answer(f"permute{width}", inputs, {"permuted": words("output_words", 16)})


CIPHER = with_arx(
    Cipher(
        operations=[*map(star_operation, WIDTHS), *map(permute_operation, WIDTHS)],
        known_answers=known_answers,
        headline=False,
    )
)
