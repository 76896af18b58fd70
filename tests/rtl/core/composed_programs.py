"""Seeded random programs for composed cores.

The trace shows lane 0 alone, so the programs store many of their results in a log. The trap handler
composes again. Between two compositions every hart computes on the registers that its lane uses.
"""

import random
import struct
from pathlib import Path

from tessera.elf import RAM_BASE, RAM_BYTES, Image
from tests.rtl.core import model
from tests.rtl.core.composed_model import (
    COMPOSE,
    LOG,
    MODE,
    REDUNDANT,
    REGISTER_FORM,
    SIMD,
    START,
    TDMA,
    WIDE,
    wide_operations,
)
from tests.rtl.core.model import ONES
from tests.rtl.core.random_programs import (
    BASE,
    CORNERS,
    DATA,
    EXIT,
    HANDLER,
    PURE,
    Loop,
    Program,
    branch,
    constant,
    jal,
    op,
    store,
)

# Registers that no loop computes on: the two tables, and one that may differ between the lanes.
VALUES, SINGLE_BITS, SCRATCH = 27, 28, 31
TABLES = RAM_BASE + 0x8000
LOG_AREA = range(RAM_BASE + 0xA000, RAM_BASE + 0x1A000)
# What the harts left out and the T-DMA write is not modelled.
COUNTERS, SLICES = LOG_AREA.stop, LOG_AREA.stop + 0x100
UNMODELLED = slice(COUNTERS - RAM_BASE, DATA - RAM_BASE - 0x100)
ITEMS = 4096

CUSTOM = [form for form in PURE if form.extension in ("xmask", "field", "xskiva")]
WIDE_FORMS = [f for f in BASE if REGISTER_FORM.get(f.name, f.name) in wide_operations(64)]
SHIFTS = ("sll", "srl", "sra", "rol", "ror")


def set_csr(number, value):
    return op("csrrwi", 0, value, number)


def log(*registers):
    stores = [store("sw", register, LOG, 16 * i) for i, register in enumerate(registers)]
    return [*stores, op("addi", LOG, LOG, 16 * len(registers))]


class ComposedLoop(Loop):
    def __init__(self, rng, mode, lanes, pool):
        self.rng, self.mode, self.lanes, self.pool = rng, mode, lanes, pool
        self.base, self.counter = rng.sample([r for r in range(2, VALUES) if r not in pool], 2)

    def weights(self):
        weights = super().weights()
        del weights[self.jump_unmapped], weights[self.modify_code], weights[self.add_and_divide]
        return weights | {
            self.load_value: 8,
            self.compare_neighbours: 4,
            self.carry: 1,
            self.access_last_words: 0.5,
            self.recompose: 2,
            self.read_or_misuse_csr: 0.5,
            self.log_all: 2,
        }

    def compute(self):
        kinds = (*[WIDE_FORMS] * 10, BASE, CUSTOM) if self.mode == WIDE else (BASE, CUSTOM)
        form = self.rng.choice(self.rng.choice(kinds))
        word = self.instance(form)
        rd = model.field(word, 7, 5)
        if form.extension in ("xmask", "field"):
            # The model learns the random words from the first entry.
            return [word, *(log(rd + 1, rd) if form.operands[0] == "P" else log(rd))]
        return [word, *self.rng.choice(([], log(rd)))]

    def set_value(self):
        return constant(self.register(), self.rng.choice((*CORNERS, self.rng.getrandbits(32))))

    def load_value(self, rd=None, table=VALUES):
        return [op("lw", rd or self.register(), table, self.rng.randrange(0, 2032, 4))]

    def compare_neighbours(self):
        """Compare two numbers that differ in at most one bit, of any lane."""
        a, b = self.rng.sample([r for r in self.pool if r], 2)
        words = [*self.load_value(a), *self.load_value(b, SINGLE_BITS), op("xor", b, b, a)]
        name = self.rng.choice(("slt", "sltu", "sub", *model.BRANCHES))
        if name in model.BRANCHES:
            return [*words, lambda offset: branch(name, a, b, offset)]
        return [*words, op(name, b, a, b), *log(b)]

    def carry(self):
        """Add one bit to all ones, or take it from zero."""
        a, b = self.rng.sample([r for r in self.pool if r], 2)
        name, start = self.rng.choice((("add", -1), ("sub", 0)))
        return [
            op("addi", a, 0, start),
            *self.load_value(b, SINGLE_BITS),
            op(name, a, a, b),
            *log(a),
        ]

    def access(self, base=None, reach=16):
        if self.mode == REDUNDANT or self.sometimes(True):
            return super().access(base, reach)
        offset = self.rng.randrange(-reach, reach + 4, 4)
        register, base = self.register(), base or self.base
        return [
            self.rng.choice((op("lw", register, base, offset), store("sw", register, base, offset)))
        ]

    def access_last_words(self):
        pointer = self.pointer()
        return constant(pointer, RAM_BASE + RAM_BYTES - 8) + self.access(pointer, reach=8)

    def access_unmapped(self):
        pointer, address = self.pointer(), self.rng.choice((0, RAM_BASE - 4, ONES - 3))
        return constant(pointer, address) + self.access(pointer, reach=0)

    def copy(self, rd, rs):
        product = [op("addi", SCRATCH, 0, 1), op("mul", rd, rs, SCRATCH)]
        words = self.rng.choice((product, super().copy(rd, rs)))
        return product if self.mode == WIDE and words == [op("remu", rd, rs, 0)] else words

    def alone(self):
        """What a hart does by itself. It keeps redundant lanes equal."""
        rd = SCRATCH if self.mode == REDUNDANT else self.register()
        name = self.rng.choice(("add", "xor", "mul", "divu", "lw"))
        if name == "lw":
            return [op("lw", rd, VALUES, self.rng.randrange(0, 2032, 4))]
        return [op(name, rd, self.register(), self.register())]

    def recompose(self):
        between = [word for _ in range(self.rng.randrange(3)) for word in self.alone()]
        return [set_csr(COMPOSE, 0), *between, set_csr(COMPOSE, self.lanes)]

    def read_or_misuse_csr(self):
        number = self.rng.choice((COMPOSE, MODE))
        return [self.rng.choice((op("csrrs", self.register(), 0, number), set_csr(number, 2)))]

    def log_all(self):
        return log(*self.pool)

    def sweep(self):
        """Shift and rotate by every distance."""
        a, b, distance = self.rng.sample([r for r in self.pool if r], 3)
        body = self.load_value(a)
        for name in SHIFTS:
            body += [op(name, b, a, distance), *log(b)]
        body += [op("addi", distance, distance, -1)]
        words = [op("addi", distance, 0, 32 * self.lanes + 1), *body]
        words.append(branch("bge", distance, 0, -4 * len(body)))
        for name in ("slli", "srli", "srai", "rori"):
            for immediate in range(32):
                words += [*self.load_value(a), op(name, b, a, immediate), *log(b)]
        return words


def set_registers(rng):
    words = [word for r in range(1, 32) for word in constant(r, rng.getrandbits(32))]
    for register, value in ((VALUES, TABLES), (SINGLE_BITS, TABLES + 2048), (LOG, LOG_AREA.start)):
        words += constant(register, value)
    return words


def follower(loop, registers):
    body = []
    for _ in range(8):
        body += [set_csr(COMPOSE, 1), *loop.alone(), *loop.alone()]
    return [*registers, *body, jal(0, -4 * len(body))]


def contender(hart):
    """Count for ever in a word of every bank, and in a register that goes to a fifth word."""
    body = [op("addi", 3, 3, 1), store("sw", 3, 1, 16)]
    for offset in range(0, 16, 4):
        body += [op("lw", 2, 1, offset), op("addi", 2, 2, 1), store("sw", 2, 1, offset)]
    return [*constant(1, COUNTERS + 32 * hart), op("addi", 3), *body, jal(0, -4 * len(body))]


def start_transfer():
    words = constant(1, TDMA)
    for offset, value in ((0, RAM_BASE), (4, 32 << 16 | ITEMS), (8, 0), (16, SLICES)):
        words += [*constant(2, value), store("sw", 2, 1, offset)]
    return words


def tables(rng):
    def word():
        return rng.choice((0, ONES, ONES, rng.choice(CORNERS), *[rng.getrandbits(32)] * 3))

    bits = [0 if i % 5 else 1 << rng.choice((0, 31, rng.randrange(32))) for i in range(512)]
    return struct.pack("<1024I", *(word() for _ in range(512)), *bits)


def generate(seed, mode, lanes, contenders=(), transfer=False, sweep=False):
    """A program for so many lanes, beside which some harts and the T-DMA may use the RAM."""
    rng = random.Random(seed)
    pool = [pair + share for pair in rng.sample(range(0, VALUES - 1, 2), 3) for share in (0, 1)]

    def loop():
        return ComposedLoop(rng, mode, lanes, pool)

    def registers():
        return set_registers(random.Random(seed) if mode == REDUNDANT else rng)

    words = [0, *(op("csrrs", SCRATCH, 0, csr) for csr in (model.MCAUSE, model.MTVAL, COMPOSE))]
    words += [
        set_csr(COMPOSE, lanes),
        op("csrrs", SCRATCH, 0, model.MEPC),
        op("jalr", 0, SCRATCH, 4),
    ]
    starts = []
    for hart in (*range(1, lanes), *contenders):
        starts += [*constant(1, RAM_BASE + 4 * len(words) + hart), op("csrrw", 0, 1, START)]
        words += follower(loop(), registers()) if hart < lanes else contender(hart)
    words[0] = jal(0, 4 * len(words))
    words += constant(1, HANDLER)
    words += [op("csrrw", 0, 1, c) for c in (model.MTVEC, model.MSCRATCH, model.MEPC, model.MTVAL)]
    words += [*starts, op("rbgsamp"), *(start_transfer() if transfer else []), *registers()]
    words += [set_csr(MODE, mode), set_csr(COMPOSE, lanes)]
    words += loop().sweep() if sweep else [w for _ in range(20) for w in loop().words()]
    words += [set_csr(COMPOSE, 0), set_csr(MODE, SIMD), set_csr(COMPOSE, lanes)]
    words += [*log(*range(32)), set_csr(COMPOSE, 0)]
    end = RAM_BASE + 4 * len(words)
    words += [*constant(1, EXIT), op("addi"), op("addi"), store("sw", 0, 1, 0), jal(0, 0)]
    memory = struct.pack(f"<{len(words)}I", *words).ljust(TABLES - RAM_BASE, b"\0") + tables(rng)
    memory = memory.ljust(DATA - RAM_BASE, b"\0") + rng.randbytes(4096)
    return Program(Image(Path(f"composed-{seed}"), memory, {}), end)
