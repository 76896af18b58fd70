"""The Xskiva instructions for words of 32 or 64 bits, one bit at a time, as specified."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

OPCODE = 0x0B


@dataclass(frozen=True)
class Operation:
    """A mnemonic with one of its immediates, if it takes any. `bit(a, b, i)` is a result bit."""

    mnemonic: str
    imm: int | None
    match: int
    width: int
    bit: Callable

    @property
    def name(self):
        return self.mnemonic if self.imm is None else f"{self.mnemonic} {self.imm}"

    def __call__(self, a, b):
        a, b = ([word >> i & 1 for i in range(self.width)] for word in (a, b))
        return sum(self.bit(a, b, i) << i for i in range(self.width))


def _subrot(group, a, _, i):
    return a[i - i % group + (i - 1) % group]


def _red(imm, high, a, _, i):
    copies = 1 << imm.bit_length() - 1
    bits = len(a) // copies
    return a[((imm - copies & ~1) + high) * bits + i % bits] ^ (imm & i // bits & 1)


def _ftchk(copies, inverted_input, inverted_result, a, _, i):
    bits = len(a) // copies
    values = {a[copy * bits + i % bits] ^ (inverted_input & copy) for copy in range(copies)}
    return (len(values) > 1) ^ (inverted_result & i // bits)


def _logic(kind, bits, a, b, i):
    """An odd field holds the complement of both operands and of the result."""
    odd = i // bits % 2
    x, y = a[i] ^ odd, b[i] ^ odd
    return (x & y, x ^ y, x ^ y ^ 1)[kind] ^ odd


def _tr2(high, a, b, i):
    return (b, a)[i % 2][i // 2 + high * len(a) // 2]


def _invtr2(high, a, b, i):
    upper, position = divmod(i, len(a) // 2)
    return (b, a)[upper][2 * position + high]


@cache
def operations(width):
    """Every legal form, by name."""
    found = []

    def immediate(mnemonic, funct3, imm, *bit):
        match = imm << 20 | funct3 << 12 | OPCODE
        found.append(Operation(mnemonic, imm, match, width, partial(*bit)))

    def binary(mnemonic, funct3, funct7, *bit):
        match = funct7 << 25 | funct3 << 12 | OPCODE
        found.append(Operation(mnemonic, None, match, width, partial(*bit)))

    sizes, input_flag, result_flag = {32: ((2, 4), 1, 8), 64: ((2, 4, 8), 16, 1)}[width]
    for index, size in enumerate(sizes):
        immediate("subrot", 0, size, _subrot, size)
        for imm in range(size, 2 * size):
            immediate("redl", 1, imm, _red, imm, 0)
            immediate("redh", 2, imm, _red, imm, 1)
        for before, after in ((0, 0), (0, 1), (1, 0), (1, 1)):
            imm = size + before * input_flag + after * result_flag
            immediate("ftchk", 3, imm, _ftchk, size, before, after)
        for kind, name in enumerate(("andc", "xorc", "xnorc")):
            binary(f"{name}{4 * size}", 4, index << 4 | kind, _logic, kind, 4 * size)
    for high, suffix in enumerate("lh"):
        binary(f"tr2{suffix}", 5, high << 4, _tr2, high)
        binary(f"invtr2{suffix}", 5, high << 4 | 1, _invtr2, high)
    return {operation.name: operation for operation in found}
