"""An instruction-set model of the core. It follows the specifications, and knows no pipeline.

An instruction is a row of FORMS, from which the random programs are drawn as well.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, partial, reduce

from tessera.elf import RAM_BASE, RAM_BYTES
from tests.rtl.core import xskiva_model

ONES = 0xFFFF_FFFF
EXTENSION_BITS = {"xmask": 1, "field": 2, "masks-off": 4, "xskiva": 8, "tdma": 16}
EXTENSION_BITS |= {"xmask2": 0x400, "field2": 0}

MSTATUS, MISA, MIE, MTVEC = 0x300, 0x301, 0x304, 0x305
MSCRATCH, MEPC, MCAUSE, MTVAL, MIP = range(0x340, 0x345)
MINSTRET, MINSTRETH, INSTRET, INSTRETH = 0xB02, 0xB82, 0xC02, 0xC82
CYCLE, MHARTID, MASKS_OFF, EXTENSIONS, RANDOM_WORDS = 0xC00, 0xF14, 0x7C2, 0xFC0, 0xFC1

WRITABLE_BITS = {MSTATUS: 0x88, MTVEC: ~3, MEPC: ~3, MCAUSE: 31, MASKS_OFF: 1}
WRITABLE_BITS |= dict.fromkeys((MSCRATCH, MTVAL, MINSTRET, MINSTRETH), ONES)


class Cause(IntEnum):
    FETCH_MISALIGNED = 0
    FETCH_FAULT = 1
    ILLEGAL = 2
    BREAKPOINT = 3
    LOAD_MISALIGNED = 4
    LOAD_FAULT = 5
    STORE_MISALIGNED = 6
    STORE_FAULT = 7
    ECALL = 11


class TrapError(Exception):
    """Ends an instruction, with the values of mcause and mtval."""


class MismatchError(AssertionError):
    """The core did something that the model does not allow."""


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def field(word, low, bits):
    return word >> low & ((1 << bits) - 1)


# The bits that each kind of operand may set, from the low end of its field: a register, a pair,
# a five-bit number, a twelve-bit number, the rest of the word above rd, and a pair with a five-bit
# number above it.
OPERAND_BITS = {"-": 0, "R": 31, "P": 30, "5": 31, "I": 0xFFF, "U": 0xFFFFF, "Q": 0x3FE}


@dataclass(frozen=True)
class Form:
    """An instruction. `operands` has the kinds of rd, rs1 and rs2; a `pure` one only computes."""

    name: str
    match: int
    operands: str
    execute: Callable
    extension: str = "base"
    pure: bool = False

    def encode(self, rd=0, rs1=0, rs2=0):
        places = (7, 12 if "U" in self.operands else 15, 20)
        fields = zip(self.operands, (rd, rs1, rs2), places, strict=True)
        return self.match | sum((value & OPERAND_BITS[kind]) << at for kind, value, at in fields)


class Model:
    """One hart and its RAM. `step` leaves the instruction's effects in `trapped` and `writes`."""

    def __init__(self, memory, extensions):
        self.extensions = frozenset({"base", *extensions})
        self.ram = bytearray(memory.ljust(RAM_BYTES, b"\0"))
        self.pc, self.x = RAM_BASE, [0] * 32
        self.csrs = dict.fromkeys((*WRITABLE_BITS, MIE, MIP, MHARTID, CYCLE, RANDOM_WORDS), 0)
        self.csrs[MSTATUS] = 3 << 11
        self.csrs[MISA] = 1 << 30 | sum(
            1 << ord(letter) - ord("A") for letter in ("IMX" if extensions else "IM")
        )
        self.csrs[EXTENSIONS] = sum(EXTENSION_BITS[name] for name in extensions)
        if "masks-off" not in extensions:
            del self.csrs[MASKS_OFF]
        self.masks = set()

    def step(self, observed):
        """Run one instruction. What no model can predict comes from the `observed` writes."""
        self.observed, self.writes, self.trapped = observed, {}, False
        self.word = self.form = None
        self.next_pc, self.counts = self.pc + 4, True
        try:
            self.word = self.load(self.pc, 4, Cause.FETCH_MISALIGNED, Cause.FETCH_FAULT)
            self.rd, self.rs1, self.rs2 = (field(self.word, at, 5) for at in (7, 15, 20))
            self.form = decode(self.word, self.extensions)
            if not self.form:
                raise TrapError(Cause.ILLEGAL, self.word)
            self.execute()
        except TrapError as trap:
            self.trapped, self.next_pc = True, self.csrs[MTVEC]
            self.csrs[MEPC], (self.csrs[MCAUSE], self.csrs[MTVAL]) = self.pc, trap.args
            self.write_csr(MSTATUS, (self.csrs[MSTATUS] & 8) << 4)
        else:
            count = (self.csrs[MINSTRETH] << 32 | self.csrs[MINSTRET]) + self.counts
            self.csrs[MINSTRET], self.csrs[MINSTRETH] = count & ONES, count >> 32 & ONES
        self.pc = self.next_pc
        for register, value in self.writes.items():
            self.x[register] = value

    def execute(self):
        self.form.execute(self)

    def write(self, register, value):
        if register:
            self.writes[register] = value & ONES

    def write_csr(self, number, value):
        bits = WRITABLE_BITS.get(number, 0)
        self.csrs[number] = self.csrs[number] & ~bits | value & bits
        self.counts = number not in (MINSTRET, MINSTRETH)

    def span(self, address, size, misaligned, fault):
        address &= ONES
        if address % size:
            raise TrapError(misaligned, address)
        if not 0 <= address - RAM_BASE < RAM_BYTES:
            raise TrapError(fault, address)
        return slice(address - RAM_BASE, address - RAM_BASE + size)

    def load(self, address, size, misaligned=Cause.LOAD_MISALIGNED, fault=Cause.LOAD_FAULT):
        return int.from_bytes(self.ram[self.span(address, size, misaligned, fault)], "little")

    def jump(self, target):
        if target % 4:
            raise TrapError(Cause.FETCH_MISALIGNED, target & ONES)
        self.next_pc = target & ONES

    def operand(self, kind, number, combine=None):
        if kind in "PQ":
            return combine(self.x[number & ~1], self.x[number | 1])
        if kind == "I":
            return signed(self.word >> 20, 12) & ONES
        return self.x[number] if kind == "R" else number

    def fresh_word(self, register):
        """Adopt a random word from the core, unless it has shown the same one before."""
        word = self.observed.get(register, 0)
        if register and not self.csrs.get(MASKS_OFF):
            if word in self.masks:
                raise MismatchError(f"{self.form.name} at {self.pc:#x}: {word:#x} is not fresh")
            self.masks.add(word)
        return word


@cache
def decode(word, extensions):
    """Return the form of a word, or None if it is illegal."""
    for fixed, form in _patterns(extensions):
        if word & fixed == form.match:
            return form
    return None


@cache
def _patterns(extensions):
    forms = (form for form in FORMS.values() if form.extension in extensions)
    return [(~form.encode(-1, -1, -1) | form.match, form) for form in forms]


def computation(name, match, operands, function, extension="base"):
    """A form that writes a function of its two sources to one register."""

    def execute(m):
        m.write(m.rd, function(m.operand(operands[1], m.rs1), m.operand(operands[2], m.rs2)))

    return Form(name, match, operands, execute, extension, pure=True)


def rotate_right(a, b):
    return (a << 32 | a) >> b % 32


def permutation(source):
    """The function whose result has bit `source(i)` of its operand in bit i."""
    return lambda a, _: sum((a >> source(i) & 1) << i for i in range(32))


_zip = permutation(lambda i: i // 2 + i % 2 * 16)
_unzip = permutation(lambda i: i % 16 * 2 + i // 16)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else -1


# name: funct7, funct3, the name of the form with an immediate, the function
ARITHMETIC = {
    "add": (0x00, 0, "addi", operator.add),
    "sub": (0x20, 0, None, operator.sub),
    "sll": (0x00, 1, "slli", lambda a, b: a << b % 32),
    "slt": (0x00, 2, "slti", lambda a, b: signed(a) < signed(b)),
    "sltu": (0x00, 3, "sltiu", operator.lt),
    "xor": (0x00, 4, "xori", operator.xor),
    "srl": (0x00, 5, "srli", lambda a, b: a >> b % 32),
    "sra": (0x20, 5, "srai", lambda a, b: signed(a) >> b % 32),
    "or": (0x00, 6, "ori", operator.or_),
    "and": (0x00, 7, "andi", operator.and_),
    "mul": (0x01, 0, None, operator.mul),
    "mulh": (0x01, 1, None, lambda a, b: signed(a) * signed(b) >> 32),
    "mulhsu": (0x01, 2, None, lambda a, b: signed(a) * b >> 32),
    "mulhu": (0x01, 3, None, lambda a, b: a * b >> 32),
    "div": (0x01, 4, None, lambda a, b: quotient(signed(a), signed(b))),
    "divu": (0x01, 5, None, quotient),
    "rem": (0x01, 6, None, lambda a, b: a - b * quotient(signed(a), signed(b))),
    "remu": (0x01, 7, None, lambda a, b: a - b * quotient(a, b)),
    "rol": (0x30, 1, None, lambda a, b: rotate_right(a, -b)),
    "ror": (0x30, 5, "rori", rotate_right),
    "andn": (0x20, 7, None, lambda a, b: a & ~b),
    "orn": (0x20, 6, None, lambda a, b: a | ~b),
    "xnor": (0x20, 4, None, lambda a, b: ~(a ^ b)),
    "pack": (0x04, 4, None, lambda a, b: b << 16 | a & 0xFFFF),
    "packh": (0x04, 7, None, lambda a, b: (b & 0xFF) << 8 | a & 0xFF),
}
BRANCHES = {
    "beq": (0, operator.eq),
    "bne": (1, operator.ne),
    "blt": (4, lambda a, b: signed(a) < signed(b)),
    "bge": (5, lambda a, b: signed(a) >= signed(b)),
    "bltu": (6, operator.lt),
    "bgeu": (7, operator.ge),
}
LOADS = {"lb": 0, "lh": 1, "lw": 2, "lbu": 4, "lhu": 5}
STORES = {"sb": 0, "sh": 1, "sw": 2}
CSR_ACCESSES = {"csrrw": 1, "csrrs": 2, "csrrc": 3, "csrrwi": 5, "csrrsi": 6, "csrrci": 7}


def branch(condition, m):
    w = m.word
    offset = w >> 31 << 12 | field(w, 7, 1) << 11 | field(w, 25, 6) << 5 | field(w, 8, 4) << 1
    if condition(m.x[m.rs1], m.x[m.rs2]):
        m.jump(m.pc + signed(offset, 13))


def _jal(m):
    w = m.word
    offset = w >> 31 << 20 | w & 0xFF000 | field(w, 20, 1) << 11 | field(w, 21, 10) << 1
    m.jump(m.pc + signed(offset, 21))
    m.write(m.rd, m.pc + 4)


def _jalr(m):
    m.jump(m.x[m.rs1] + signed(m.word >> 20, 12) & ~1)
    m.write(m.rd, m.pc + 4)


def _load(funct3, m):
    size = 1 << funct3 % 4
    value = m.load(m.x[m.rs1] + signed(m.word >> 20, 12), size)
    m.write(m.rd, value if funct3 & 4 else signed(value, 8 * size))


def _store(funct3, m):
    size, address = 1 << funct3, m.x[m.rs1] + signed(m.word >> 25 << 5 | m.rd, 12)
    span = m.span(address, size, Cause.STORE_MISALIGNED, Cause.STORE_FAULT)
    m.ram[span] = m.x[m.rs2].to_bytes(4, "little")[:size]


def _csr(funct3, m):
    number, kind = m.word >> 20, funct3 % 4
    writes = kind == 1 or m.rs1 != 0
    stored = {INSTRET: MINSTRET, INSTRETH: MINSTRETH}.get(number, number)
    if stored not in m.csrs or (writes and number >> 10 == 3):
        raise TrapError(Cause.ILLEGAL, 0)  # the specification allows zero or the word
    old, source = m.csrs[stored], m.rs1 if funct3 & 4 else m.x[m.rs1]
    if number == CYCLE or (number == RANDOM_WORDS and "xmask" in m.extensions):
        # These depend on the pipeline, but never go back.
        old = m.csrs[number] = max(old, m.observed.get(m.rd, 0))
    if writes:
        m.write_csr(number, (source, old | source, old & ~source)[kind - 1])
    m.write(m.rd, old)


def _ecall(m):
    raise TrapError(Cause.ECALL, 0)


def _ebreak(m):
    raise TrapError(Cause.BREAKPOINT, 0)


def _mret(m):
    m.write_csr(MSTATUS, 0x80 | m.csrs[MSTATUS] >> 4 & 8)
    m.jump(m.csrs[MEPC])


def _base_forms():
    for name, (funct7, funct3, immediate, function) in ARITHMETIC.items():
        match = funct7 << 25 | funct3 << 12
        yield computation(name, match | 0x33, "RRR", function)
        if immediate:
            yield computation(
                immediate, match | 0x13, "RR5" if funct3 % 4 == 1 else "RRI", function
            )
    yield computation("brev8", 0x68705013, "RR-", permutation(lambda i: i ^ 7))
    yield computation("rev8", 0x69805013, "RR-", permutation(lambda i: i ^ 24))
    yield computation("zip", 0x08F01013, "RR-", _zip)
    yield computation("unzip", 0x08F05013, "RR-", _unzip)
    yield Form("lui", 0x37, "RU-", lambda m: m.write(m.rd, m.word & ~0xFFF), pure=True)
    yield Form("auipc", 0x17, "RU-", lambda m: m.write(m.rd, m.pc + (m.word & ~0xFFF)), pure=True)
    yield Form("jal", 0x6F, "RU-", _jal)
    yield Form("jalr", 0x67, "RRI", _jalr)
    for name, (funct3, condition) in BRANCHES.items():
        yield Form(name, funct3 << 12 | 0x63, "5RI", partial(branch, condition))
    for names, opcode, operands, execute in (
        (LOADS, 0x03, "RRI", _load),
        (STORES, 0x23, "5RI", _store),
        (CSR_ACCESSES, 0x73, "RRI", _csr),
    ):
        for name, funct3 in names.items():
            yield Form(name, funct3 << 12 | opcode, operands, partial(execute, funct3))
    yield Form("fence", 0x000F, "55I", lambda m: None, pure=True)
    yield Form("fence.i", 0x100F, "55I", lambda m: None, pure=True)
    yield Form("wfi", 0x10500073, "---", lambda m: None, pure=True)
    yield Form("ecall", 0x00000073, "---", _ecall)
    yield Form("ebreak", 0x00100073, "---", _ebreak)
    yield Form("mret", 0x30200073, "---", _mret)


# A sharing is how two shares give the value, and how the value and share 1 give share 0.
BOOLEAN = (operator.xor, operator.xor)
MODULAR = (lambda x0, x1: x0 - x1 & ONES, operator.add)


def masked(name, match, operands, function=lambda x, _: x, source=BOOLEAN, result=None):
    """A form defined on unmasked values. The core chooses share 1, which settles share 0."""

    def execute(m):
        x = m.operand(operands[1], m.rs1, source[0])
        y = m.operand(operands[2], m.rs2, _join if name == "f.aff" else source[0])
        if operands[0] == "R":
            m.write(m.rd, function(x, y))
        else:
            share1 = m.fresh_word(m.rd + 1)
            m.write(m.rd, (result or source)[1](function(x, y), share1))
            m.write(m.rd + 1, share1)

    extension = "field" if name.startswith("f.") else "xmask"
    return Form(f"mask.{name}", match, operands, execute, extension, pure=True)


def _join(low, high):
    return high << 32 | low


def _share_by_share(function, m):
    for share in (0, 1):
        m.write(m.rd + share, function(m.x[m.rs1 + share], m.x[m.rs2 + share]))


def _combine(byte, images):
    return reduce(operator.xor, (image for i, image in enumerate(images) if byte >> i & 1), 0)


def _byte_product(a, b):
    multiples = [b]
    for _ in range(7):
        multiples.append(multiples[-1] << 1 ^ (multiples[-1] >> 7) * 0x11B)
    return _combine(a, multiples)


def _field_product(x, y):
    return sum(_byte_product(field(x, at, 8), field(y, at, 8)) << at for at in (0, 8, 16, 24))


def _linear_map(x, matrix):
    return sum(_combine(x >> at, matrix.to_bytes(8, "little")) << at for at in (0, 8, 16, 24))


def _rbgsamp(m):
    m.write(m.rd, 0 if m.csrs.get(MASKS_OFF) else m.fresh_word(m.rd))


def _xmask_forms():
    yield masked("b2a", 0x0000005B, "PP-", result=MODULAR)
    yield masked("a2b", 0x0000805B, "PP-", source=MODULAR, result=BOOLEAN)
    yield masked("b.mask", 0x0020005B, "PR-")
    yield masked("a.mask", 0x0040005B, "PR-", source=MODULAR)
    yield masked("b.unmask", 0x0030005B, "RP-")
    yield masked("a.unmask", 0x0050005B, "RP-", source=MODULAR)
    yield masked("b.remask", 0x0030805B, "PP-")
    yield masked("a.remask", 0x0050805B, "PP-", source=MODULAR)
    yield masked("b.not", 0x8000205B, "PP-", lambda x, _: ~x)
    yield masked("b.and", 0x8000705B, "PPP", operator.and_)
    yield masked("b.ior", 0x8000605B, "PPP", operator.or_)
    yield masked("b.xor", 0x8000405B, "PPP", operator.xor)
    yield masked("b.add", 0x8000005B, "PPP", operator.add)
    yield masked("b.sub", 0x8000105B, "PPP", operator.sub)
    yield masked("b.slli", 0xC000005B, "PP5", operator.lshift)
    yield masked("b.srli", 0xC000105B, "PP5", operator.rshift)
    yield masked("b.rori", 0xC000205B, "PP5", rotate_right)
    yield masked("f.mul", 0xE000005B, "PPP", _field_product)
    yield masked("f.sqr", 0xF000205B, "PP-", lambda x, _: _field_product(x, x))
    yield masked("f.aff", 0xE000205B, "PPP", _linear_map)
    for name, match, function in (
        ("mask.a.add", 0x4000005B, operator.add),
        ("mask.a.sub", 0x4000105B, operator.sub),
    ):
        yield Form(name, match, "PPP", partial(_share_by_share, function), "xmask", pure=True)
    yield Form("rbgsamp", 0x00500073, "R--", _rbgsamp, "xmask", pure=True)


def _rotating(function, m):
    distance = field(m.word, 25, 5)
    masked("", 0, "PPQ", lambda x, y: function(x, y, distance)).execute(m)


def _by_halves(function, x, y):
    x, y = _unzip(x, 0), _unzip(y, 0)
    return _zip(function(x >> 16, y >> 16) << 16 & ONES | function(x, y) & 0xFFFF, 0)


def _pack(first, x, y):
    return int.from_bytes(_join(x, y).to_bytes(8, "little")[first::2], "little")


def _repeated(function, times, x, y):
    return reduce(lambda value, _: function(value, value), range(times), x)


def _power_product(squarings, x, y):
    return _field_product(_repeated(_field_product, squarings, x, y), y)


def _xmask2_forms():
    for name, match, function in (
        ("mask.b.rorxor", 0x0000305B, lambda x, y, n: rotate_right(x, n) ^ y),
        ("mask.b.xorror", 0x4000305B, lambda x, y, n: rotate_right(x ^ y, n)),
    ):
        yield Form(name, match, "PPQ", partial(_rotating, function), "xmask2", pure=True)
    forms = [
        masked("b.andn", 0x8000505B, "PPP", lambda x, y: x & ~y),
        masked("b.add2", 0x8400505B, "PPP", partial(_by_halves, operator.add)),
        masked("b.sub2", 0x8600505B, "PPP", partial(_by_halves, operator.sub)),
        masked("b.packe", 0x8800505B, "PPP", partial(_pack, 0)),
        masked("b.packo", 0x8A00505B, "PPP", partial(_pack, 1)),
    ]
    for n in (1, 2):
        for name, match, function in (("unzip", 0xC000505B, _unzip), ("zip", 0xC200505B, _zip)):
            forms += [
                masked(f"b.{name} {n}", match | n << 20, "PP-", partial(_repeated, function, n))
            ]
    yield from (replace(form, extension="xmask2") for form in forms)
    for n in (1, 2, 3):
        form = masked(f"f.sqrmul {n}", 0xE000305B | n << 25, "PPP", partial(_power_product, n))
        yield replace(form, extension="field2")


def _xskiva_forms():
    for name, operation in xskiva_model.operations(32).items():
        operands = "RRR" if operation.imm is None else "RR-"
        yield computation(name, operation.match, operands, operation, "xskiva")


_CUSTOM = *_xmask_forms(), *_xmask2_forms(), *_xskiva_forms()
FORMS = {form.name: form for form in (*_base_forms(), *_CUSTOM)}
