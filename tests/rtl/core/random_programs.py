"""Seeded random programs that always end, dense in hazards, changes of flow and traps.

A program is a series of short loops. Each works on two or three register pairs, so that most
instructions depend on the ones just before. A loop's body is a list of snippets; jumps go forward,
to the start of a snippet, and the trap handler resumes after the instruction that trapped.
"""

import random
import struct
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tessera.elf import RAM_BASE, RAM_BYTES, Image
from tests.rtl.core import model
from tests.rtl.core.model import FORMS, field

EXIT = 0x1000_000C
HANDLER = RAM_BASE + 4
DATA = RAM_BASE + RAM_BYTES - 4096
UNMAPPED = (0, 0x4000_0000, RAM_BASE - 4, RAM_BASE + RAM_BYTES, 0xC000_0000, 0xFFFF_FFFC)
CORNERS = (0, 1, 2, 31, 32, 0x80, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE, 0xFFFF_FFFF)
LINK = 1  # where the handler resumes after a jump to an unmapped address

PURE = [form for form in FORMS.values() if form.pure]
BASE = [form for form in PURE if form.extension == "base"]
CUSTOM = [form for form in PURE if form.extension != "base"]
ALL_EXTENSIONS = frozenset(form.extension for form in FORMS.values())
CSRS = (
    *(model.MSTATUS, model.MISA, model.MIE, model.MIP, model.MSCRATCH, model.MEPC, model.MTVAL),
    *(model.MINSTRET, model.MINSTRETH, model.INSTRET, model.INSTRETH, model.CYCLE, model.MHARTID),
    *(model.MASKS_OFF, model.EXTENSIONS, model.RANDOM_WORDS, 0x001, 0x180),
)


@dataclass(frozen=True)
class Program:
    """An image, and the address of the code that writes the exit register."""

    image: Image
    end: int


def op(name, *operands):
    return FORMS[name].encode(*operands)


def constant(rd, value):
    return [op("lui", rd, value + 0x800 >> 12), op("addi", rd, rd, value)]


def store(name, source, base, offset):
    return op(name, offset, base, offset & ~31 | source)


def branch(name, rs1, rs2, offset):
    high = field(offset, 12, 1) << 11 | field(offset, 5, 6) << 5
    return op(name, offset & 30 | field(offset, 11, 1), rs1, high | rs2)


def jal(rd, offset):
    high = field(offset, 20, 1) << 19 | field(offset, 1, 10) << 9 | field(offset, 11, 1) << 8
    return op("jal", rd, high | field(offset, 12, 8))


def handler(t):
    """Show the trap's CSRs in register t, and leave every register as it was."""
    return [
        op("csrrw", t, t, model.MSCRATCH),
        *(op("csrrs", t, 0, csr) for csr in (model.MSTATUS, model.MTVAL, model.MCAUSE)),
        op("addi", t, t, -model.Cause.FETCH_FAULT),
        branch("bne", t, 0, 16),
        op("csrrw", t, LINK, model.MEPC),
        op("csrrw", t, t, model.MSCRATCH),
        op("mret"),
        op("csrrs", t, 0, model.MEPC),
        op("addi", t, t, 4),
        op("csrrw", 0, t, model.MEPC),
        op("csrrw", t, t, model.MSCRATCH),
        op("mret"),
    ]


class Loop:
    """One loop. A snippet's last word may be a function of the distance to a later snippet."""

    def __init__(self, rng):
        self.rng = rng
        pairs = rng.sample(range(0, 32, 2), rng.choice((2, 3)))
        self.pool = [pair + share for pair in pairs for share in (0, 1)]
        self.base, self.counter = rng.sample([r for r in range(2, 32) if r not in self.pool], 2)

    def weights(self):
        return {
            self.compute: 24,
            self.add_and_divide: 1,
            self.set_value: 3,
            self.access: 6,
            self.access_through_pointer: 2,
            self.access_unmapped: 0.5,
            self.branch: 4,
            self.jump: 1,
            self.jump_through_register: 1,
            self.jump_unmapped: 0.3,
            self.return_from_trap: 0.3,
            self.access_csr: 2,
            self.illegal: 1.5,
            self.call_environment: 0.3,
            self.modify_code: 0.5,
        }

    def words(self):
        rng, weights = self.rng, self.weights()
        snippets = [make() for make in rng.choices(list(weights), list(weights.values()), k=30)]
        body = []
        for index, (*first, last) in enumerate(snippets):
            if callable(last):
                skipped = snippets[index + 1 :][: rng.randrange(4)]
                last = last(4 + 4 * sum(map(len, skipped)))
            body += [*first, last]
        body.append(op("addi", self.counter, self.counter, -1))
        return [
            *constant(self.base, DATA + rng.randrange(64, 4032, 4)),
            op("addi", self.counter, 0, rng.choice((1, 1, 2))),
            *body,
            branch("bne", self.counter, 0, -4 * len(body)),
        ]

    def register(self):
        return self.rng.choice(self.pool)

    def pointer(self):
        return self.rng.choice([r for r in self.pool if r])

    def sometimes(self, value):
        return value if self.rng.random() < 0.1 else 0

    def instance(self, form):
        return form.encode(*map(self.operand, form.operands))

    def operand(self, kind):
        bits = self.rng.getrandbits(20)
        return bits << 5 | self.register() if kind in "RPQ" else bits

    def compute(self):
        return [self.instance(self.rng.choice(self.rng.choice((BASE, CUSTOM))))]

    def add_and_divide(self):
        """The sum is ready while the division holds the pipeline."""
        addition = self.instance(FORMS[self.rng.choice(("mask.b.sub", "mask.b.add2"))])
        fill = [op("addi")] * self.rng.randrange(3)
        return [addition, *fill, op("divu", self.rng.choice((0, self.register())), self.base, 0)]

    def set_value(self):
        rd, value = self.register(), self.rng.choice((*CORNERS, self.rng.getrandbits(32)))
        masking = op(self.rng.choice(("mask.b.mask", "mask.a.mask")), rd, rd)
        return [*constant(rd, value), masking][: self.rng.choice((2, 2, 3))]

    def access(self, base=None, reach=8):
        name, funct3 = self.rng.choice([*model.LOADS.items(), *model.STORES.items()])
        offset = self.rng.randrange(-reach, reach + 4, 1 << funct3 % 4) + self.sometimes(1)
        if name in model.STORES:
            return [store(name, self.register(), base or self.base, offset)]
        return [op(name, self.register(), base or self.base, offset)]

    def copy(self, rd, rs):
        """Move a value through one of the units, so that the next instruction waits for it."""
        return self.rng.choice(
            (
                [op("addi", rd, rs, 0)],
                [store("sw", rs, self.base, 16), op("lw", rd, self.base, 16)],
                [op("remu", rd, rs, 0)],
                [op("csrrw", 0, rs, model.MSCRATCH), op("csrrs", rd, 0, model.MSCRATCH)],
            )
        )

    def access_through_pointer(self):
        pointer = self.pointer()
        return self.copy(pointer, self.base) + self.access(pointer)

    def access_unmapped(self):
        pointer, address = self.pointer(), self.rng.choice(UNMAPPED)
        return constant(pointer, address) + self.access(pointer, reach=0)

    def branch(self):
        name, skew = self.rng.choice(list(model.BRANCHES)), self.sometimes(2)
        return [lambda offset: branch(name, self.register(), self.register(), offset + skew)]

    def jump(self):
        return [lambda offset: jal(self.register(), offset + self.sometimes(2))]

    def jump_through_register(self):
        pointer, skew = self.pointer(), self.rng.randrange(2) + self.sometimes(2)
        words = [op("auipc", pointer), *self.rng.choice(([], self.copy(pointer, pointer)))]
        jalr = partial(op, "jalr", self.register(), pointer)
        return [*words, lambda offset: jalr(4 * len(words) + offset + skew)]

    def jump_unmapped(self):
        pointer = self.pointer()
        return [*constant(pointer, self.rng.choice(UNMAPPED)), op("jalr", LINK, pointer)]

    def return_from_trap(self):
        t = self.pointer()
        return [op("auipc", t), op("addi", t, t, 16), op("csrrw", 0, t, model.MEPC), op("mret")]

    def access_csr(self):
        name, source = self.rng.choice(list(model.CSR_ACCESSES)), self.register()
        return [op(name, self.register(), self.rng.choice((0, source)), self.rng.choice(CSRS))]

    def illegal(self):
        """A word that is one or two bits away from an instruction."""
        while True:
            word = self.instance(self.rng.choice(self.rng.choice((CUSTOM, list(FORMS.values())))))
            for bit in self.rng.sample(range(32), self.rng.choice((1, 2))):
                word ^= 1 << bit
            if not model.decode(word, ALL_EXTENSIONS):
                return [word]

    def call_environment(self):
        return [op(self.rng.choice(("ecall", "ebreak")))]

    def modify_code(self):
        address, word = self.rng.sample([r for r in self.pool if r], 2)
        return [
            *constant(word, *self.compute()),
            op("auipc", address),
            store("sw", word, address, 12),
            op("fence.i"),
            *self.compute(),
        ]


def generate(seed, loops=40):
    """The same program suits every configuration: an instruction that is not built in traps."""
    rng = random.Random(seed)
    trap_code = handler(rng.randrange(2, 32))
    words = [jal(0, 4 + 4 * len(trap_code)), *trap_code, *constant(1, HANDLER)]
    words += [
        op("csrrw", 0, 1, csr) for csr in (model.MTVEC, model.MSCRATCH, model.MEPC, model.MTVAL)
    ]
    for register in range(1, 32):
        words += constant(register, rng.getrandbits(32))
    for _ in range(loops):
        words += Loop(rng).words()
    # Read every register, since the trace shows only what was meant to be written.
    words += [op("addi", register, register, 0) for register in range(1, 32)]
    end = RAM_BASE + 4 * len(words)
    words += [*constant(1, EXIT), op("addi"), op("addi"), store("sw", 0, 1, 0), jal(0, 0)]
    code = struct.pack(f"<{len(words)}I", *words)
    memory = code.ljust(DATA - RAM_BASE, b"\0") + rng.randbytes(4096)
    return Program(Image(Path(f"random-{seed}"), memory, {}), end)
