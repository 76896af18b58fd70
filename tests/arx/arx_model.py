"""The ARX element's instructions as docs/hardware/arx.md gives them, one lane at a time."""

import operator

HALT = 1
OPERATIONS = {1: operator.add, 2: operator.sub, 3: operator.xor, 4: operator.and_, 5: operator.or_}
WIDTHS = (16, 32, 64)


def encode(operation, width, rotation, destination, a, b):
    lanes = WIDTHS.index(width)
    return operation << 29 | lanes << 27 | rotation << 21 | destination << 14 | a << 7 | b


def is_legal(word):
    lanes = word >> 27 & 3
    return word >> 29 in OPERATIONS and lanes < 3 and word >> 21 & 63 < WIDTHS[lanes]


def combine(operation, width, a, b):
    ones = (1 << width) - 1
    return sum(
        (OPERATIONS[operation](a >> low & ones, b >> low & ones) & ones) << low
        for low in range(0, 64, width)
    )


def rotate(value, width, rotation):
    ones = (1 << width) - 1
    lanes = {low: value >> low & ones for low in range(0, 64, width)}
    return sum(((x << rotation | x >> width - rotation) & ones) << low for low, x in lanes.items())


def execute(words, data):
    """Return the data memory as the first halt or illegal word finds it."""
    data = list(data)
    for word in words:
        if not is_legal(word):
            break
        width = WIDTHS[word >> 27 & 3]
        value = combine(word >> 29, width, data[word >> 7 & 127], data[word & 127])
        data[word >> 14 & 127] = rotate(value, width, word >> 21 & 63)
    return data
