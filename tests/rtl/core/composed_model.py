"""A model of docs/hardware/composed-cores.md. It knows no pipeline and no banks.

The other harts run only when hart 0 waits for them, so they must not share data with it.
"""

import copy
import operator

from tessera.elf import RAM_BASE
from tests.rtl.core import model
from tests.rtl.core.model import (
    CSR_ACCESSES,
    ONES,
    Cause,
    MismatchError,
    Model,
    TrapError,
    field,
    signed,
)

COMPOSE, MODE, START = 0x7C0, 0x7C1, 0x7C3
WIDE, SIMD, REDUNDANT = range(3)
MODES = {"wide": WIDE, "simd": SIMD, "redundant": REDUNDANT}
TDMA = 0x0300_0000

# Programs append words that are written once to a log, which this register points to.
LOG = 29

NARROW_ACCESSES = {*model.LOADS, *model.STORES} - {"lw", "sw"}
WITHOUT_OPERANDS = {"fence", "fence.i", "wfi", "ecall", "ebreak"}
SIGN_EXTENDED = {"lui", "auipc", "jal", "jalr"}
REGISTER_FORM = {row[2]: name for name, row in model.ARITHMETIC.items() if row[2]}


def wide_operations(bits):
    """What each computation and branch makes of two unsigned numbers of so many bits."""

    def s(value):
        return signed(value, bits)

    any_width = ("add", "sub", "sltu", "xor", "or", "and", "andn", "orn", "xnor", "mul")
    return {name: model.ARITHMETIC[name][3] for name in any_width} | {
        "sll": lambda a, b: a << b % bits,
        "srl": lambda a, b: a >> b % bits,
        "sra": lambda a, b: s(a) >> b % bits,
        "rol": lambda a, b: (a << bits | a) >> -b % bits,
        "ror": lambda a, b: (a << bits | a) >> b % bits,
        "slt": lambda a, b: s(a) < s(b),
        "mulh": lambda a, b: s(a) * s(b) >> bits,
        "mulhsu": lambda a, b: s(a) * b >> bits,
        "mulhu": lambda a, b: a * b >> bits,
        "beq": operator.eq,
        "bne": operator.ne,
        "blt": lambda a, b: s(a) < s(b),
        "bge": lambda a, b: s(a) >= s(b),
        "bltu": operator.lt,
        "bgeu": operator.ge,
    }


class Follower(Model):
    """A hart other than hart 0."""

    def __init__(self, leader, number):
        super().__init__(b"", leader.extensions - {"base"})
        self.ram, self.csrs[model.MHARTID] = leader.ram, number
        self.idle, self.offered = True, False

    def execute(self):
        if self.form.name == "csrrwi" and self.word >> 20 == COMPOSE:
            self.offered = self.rs1 != 0
        else:
            super().execute()

    def run_until_offered(self):
        while not (self.idle or self.offered):
            self.step({})


class Machine(Model):
    """Hart 0, and the harts that it composes.

    `final_ram` is the RTL's: the random words of the upper lanes are taken from its log, and all
    else in the log is checked against it as soon as it is stored.
    """

    def __init__(self, memory, extensions, harts, final_ram, log):
        super().__init__(memory, extensions)
        self.csrs |= {COMPOSE: 0, MODE: WIDE}
        self.csrs[model.EXTENSIONS] |= harts.bit_length() - 1 << 5
        self.harts = [self, *(Follower(self, number) for number in range(1, harts))]
        self.final_ram, self.log, self.seen = final_ram, log, set()

    @property
    def lanes(self):
        return self.harts[: self.csrs[COMPOSE]]

    def step(self, observed):
        super().step(observed)
        if self.trapped:
            self.release()

    def release(self):
        for hart in self.lanes[1:]:
            hart.offered = False
        self.csrs[COMPOSE] = 0

    def execute(self):
        name, mode = self.form.name, self.csrs[MODE]
        if name == "csrrwi" and self.word >> 20 in (COMPOSE, MODE):
            self.configure(self.word >> 20, self.rs1)
        elif name == "csrrw" and self.word >> 20 == START and not self.lanes:
            hart = self.harts[self.x[self.rs1] % 4]
            hart.pc, hart.idle = self.x[self.rs1] & ~3, False
        elif not self.lanes:
            if name != "sw" or self.x[self.rs1] != TDMA:
                super().execute()
        else:
            self.refuse(name == "mret" or (mode != REDUNDANT and name in NARROW_ACCESSES))
            (self.wide, self.simd, self.redundant)[mode](name)
            self.seen.add(name)

    def refuse(self, condition):
        if condition:
            raise TrapError(Cause.ILLEGAL, self.word)

    def configure(self, number, value):
        if number == COMPOSE and value == 0:
            self.release()
            return
        allowed = MODES.values() if number == MODE else {2, 4} & {2, len(self.harts)}
        if self.lanes or value not in allowed:
            raise TrapError(Cause.ILLEGAL, 0)
        self.csrs[number] = value
        for hart in self.lanes[1:]:
            hart.run_until_offered()

    def spread(self, register, words):
        """Write a word in each lane."""
        self.write(register, words[0])
        for hart, word in zip(self.lanes[1:], words[1:], strict=True):
            hart.x[register] = word & ONES if register else 0

    def broadcast(self, upper):
        """Run on hart 0, and give the other lanes a function of its result."""
        self.form.execute(self)
        for register, value in list(self.writes.items()):
            self.spread(register, [value, *[upper(value)] * (len(self.lanes) - 1)])

    def redundant(self, _name):
        self.broadcast(lambda value: value)

    def simd(self, name):
        if name in ("lw", "sw"):
            self.access(name)
        elif self.form.pure:
            self.form.execute(self)
            for number, hart in enumerate(self.lanes[1:], 1):
                lane = copy.copy(self)
                word = self.logged(self.x[LOG] + 4 * number)
                lane.x, lane.writes = hart.x, {}
                lane.observed = dict.fromkeys((self.rd, self.rd + 1), word)
                self.form.execute(lane)
                for register, value in lane.writes.items():
                    hart.x[register] = value
        else:
            self.broadcast(lambda value: value)
            if name in CSR_ACCESSES and self.word >> 20 == model.MHARTID:
                self.spread(self.rd, range(len(self.lanes)))

    def wide(self, name):
        operation = wide_operations(32 * len(self.lanes)).get(REGISTER_FORM.get(name, name))
        if name in ("lw", "sw"):
            self.access(name)
        elif name in SIGN_EXTENDED:
            self.broadcast(lambda value: -(value >> 31))
        elif name in CSR_ACCESSES or name in WITHOUT_OPERANDS:
            self.broadcast(lambda _: 0)
        elif name in model.BRANCHES:
            if operation(self.number(self.rs1), self.number(self.rs2)):
                model.branch(lambda *_: True, self)
        else:
            self.refuse(not operation)
            immediate = signed(self.word >> 20, 12) % (1 << 32 * len(self.lanes))
            b = {"R": self.number(self.rs2), "5": self.rs2, "I": immediate}[self.form.operands[2]]
            result = operation(self.number(self.rs1), b)
            self.spread(self.rd, [field(result, 32 * i, 32) for i in range(len(self.lanes))])

    def number(self, register):
        return sum(hart.x[register] << 32 * i for i, hart in enumerate(self.lanes))

    def logged(self, address):
        return int.from_bytes(self.final_ram[address - RAM_BASE : address - RAM_BASE + 4], "little")

    def access(self, name):
        offset = self.word >> 20 if name == "lw" else self.word >> 25 << 5 | self.rd
        address = self.x[self.rs1] + signed(offset, 12) & ONES
        misaligned = Cause.LOAD_MISALIGNED if name == "lw" else Cause.STORE_MISALIGNED
        try:
            spans = [
                self.span(address + 4 * i, 4, misaligned, Cause(misaligned + 1))
                for i in range(len(self.lanes))
            ]
        except TrapError as trap:
            raise TrapError(trap.args[0], address) from None
        if name == "lw":
            self.spread(self.rd, [int.from_bytes(self.ram[span], "little") for span in spans])
            return
        for i, (hart, span) in enumerate(zip(self.lanes, spans, strict=True)):
            word = hart.x[self.rs2]
            self.ram[span] = word.to_bytes(4, "little")
            if address in self.log and self.final_ram[span] != self.ram[span]:
                raise MismatchError(
                    f"{self.pc:#x} logs x{self.rs2} of lane {i}: "
                    f"model {word:08x}, core {self.logged(address + 4 * i):08x}"
                )
