"""Says which registers an instruction reads and writes, and how it may be moved."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from tessera.firmware.disassembly import XMASK, XMASK2, XSKIVA, custom_instruction

ZERO, RA, SP, GP, TP = range(5)
RD, RS1, RS2 = range(3)
_POSITIONS = 7, 15, 20


class Kind(Enum):
    """Those up to `STORE` may be moved, and those from `BRANCH` on end a block."""

    PLAIN = auto()
    LOAD = auto()
    STORE = auto()
    FIXED = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    UNKNOWN = auto()

    @property
    def movable(self) -> bool:
        """Whether only its registers and memory tie it to its place."""
        return self.value <= Kind.STORE.value

    @property
    def ends_block(self) -> bool:
        """Whether control may go elsewhere."""
        return self.value >= Kind.BRANCH.value


@dataclass(frozen=True)
class Shape:
    """`widths` are the registers that rd, rs1 and rs2 each name: none, one or a pair.

    A `late` result stalls a reader right behind it. A load or store moves `size` bytes.
    """

    kind: Kind
    widths: tuple[int, int, int]
    late: bool = False
    multiplies: bool = False
    commutes: bool = False
    masked: bool = False
    size: int = 0


_BY_OPCODE = {
    0x13: Shape(Kind.PLAIN, (1, 1, 0)),
    0x17: Shape(Kind.PLAIN, (1, 0, 0)),
    0x37: Shape(Kind.PLAIN, (1, 0, 0)),
    0x0F: Shape(Kind.FIXED, (0, 0, 0)),
    0x63: Shape(Kind.BRANCH, (0, 1, 1)),
}
# By funct7 and funct3: add, xor, or, and, xnor, mul, mulh and mulhu
_COMMUTING = {(0, 0), (0, 4), (0, 6), (0, 7), (0x20, 4), (1, 0), (1, 1), (1, 3)}
_LATE_MASKED = ("and", "andn", "ior", "add", "sub", "add2", "sub2", "mul", "sqrmul", "a2b", "b2a")
_COMMUTING_MASKED = ("and", "ior", "xor", "add", "add2", "mul")


def registers(word: int) -> tuple[int, int, int]:
    """Return the fields rd, rs1 and rs2."""
    rd, rs1, rs2 = (word >> position & 31 for position in _POSITIONS)
    return rd, rs1, rs2


def offset(word: int) -> int:
    """Return the offset of a load, a store, a branch or a jal."""

    def bits(*fields: tuple[int, int, int]) -> int:
        value = sum((word >> low & (1 << count) - 1) << to for low, count, to in fields)
        return value - (word >> 31 << max(count + to for _, count, to in fields))

    return {
        0x23: bits((7, 5, 0), (25, 6, 5)),
        0x63: bits((8, 4, 1), (25, 6, 5), (7, 1, 11)),
        0x6F: bits((21, 10, 1), (20, 1, 11), (12, 8, 12)),
    }.get(word & 0x7F, bits((20, 11, 0)))


@cache
def shape(word: int) -> Shape:
    """Describe an instruction."""
    opcode, funct3, funct7 = word & 0x7F, word >> 12 & 7, word >> 25
    rd, rs1, _ = registers(word)
    if text := custom_instruction(word):
        return _custom(text.split()[0])
    match opcode:
        case 0x03:
            return Shape(Kind.LOAD, (1, 1, 0), late=True, size=1 << (funct3 & 3))
        case 0x23:
            return Shape(Kind.STORE, (0, 1, 1), size=1 << (funct3 & 3))
        case 0x33:
            product, commutes = funct7 == 1 and funct3 < 4, (funct7, funct3) in _COMMUTING
            return Shape(Kind.PLAIN, (1, 1, 1), product, funct7 == 1, commutes)
        case 0x6F:
            return Shape(linking(rd), (1, 0, 0))
        case 0x67:
            returns = (rd, rs1, offset(word)) == (ZERO, RA, 0)
            kind = Kind.RETURN if returns else Kind.CALL if rd == RA else Kind.UNKNOWN
            return Shape(kind, (1, 1, 0))
        case 0x73 if funct3:
            return Shape(Kind.FIXED, (1, int(funct3 < 4), 0))
    return _BY_OPCODE.get(opcode, Shape(Kind.UNKNOWN, (0, 0, 0)))


def linking(rd: int) -> Kind:
    """Name a jump to a label by where it leaves its return address."""
    return {ZERO: Kind.JUMP, RA: Kind.CALL}.get(rd, Kind.UNKNOWN)


def _custom(name: str) -> Shape:
    if name == "suband":
        return Shape(Kind.PLAIN, (1, 1, 1), late=True, multiplies=True)
    kinds = (XMASK | XMASK2 | XSKIVA)[name][1].ljust(3)
    rd, rs1, rs2 = ({"P": 2, "R": 1}.get(kind, 0) for kind in kinds[:3])
    masked, operation = name.startswith("mask."), name.rpartition(".")[2]
    return Shape(
        # The assembler refuses a subrot in place, which another register could bring about.
        Kind.FIXED if name == "subrot" else Kind.PLAIN,
        (rd, rs1, rs2),
        late=masked and operation in _LATE_MASKED and not name.startswith("mask.a."),
        commutes=masked and operation in _COMMUTING_MASKED,
        masked=masked,
    )
