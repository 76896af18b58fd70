"""The models in which a word of data is damaged."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tessera.faults.model import Fault, Model
from tessera.faults.reference import Reference
from tessera.faults.soc import WORD, Poke
from tessera.firmware.disassembly import REGISTERS
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.toolchain import rtl

_LOAD = 0x03
_OPERANDS = {"a": ["masked_x"], "b": ["masked_y", "masked_matrix"]}  # by read port
_LONGEST_DELAY, _SLOTS = 32, (0, 1)

# The bits to keep and the bits to flip
Damage = tuple[int, int]


def _bits(count: int) -> Callable[[np.random.Generator], Damage]:
    return lambda rng: (WORD, sum(1 << int(bit) for bit in rng.choice(32, count, replace=False)))


def _field(width: int) -> Callable[[np.random.Generator], Damage]:
    return lambda rng: (
        WORD,
        int(rng.integers(1, 1 << width)) << width * int(rng.integers(32 // width)),
    )


DAMAGE: dict[str, Callable[[np.random.Generator], Damage]] = {
    "data": _bits(1),
    "bits2": _bits(2),
    "byte": _field(8),
    "halfword": _field(16),
    "word": _field(32),
    "stuck0": lambda _: (0, 0),
    "stuck1": lambda _: (0, WORD),
}


class Data(Model):
    """A word of data is damaged: in RAM before a load, or in the register that it was written to.

    In a register that is at once, or up to 31 cycles later if the word is still there. Redundant
    harts are struck in the registers of one of them, and not in RAM.
    """

    exact = False

    def __init__(
        self,
        reference: Reference,
        instructions: Array,
        damage: Callable[[np.random.Generator], Damage],
    ) -> None:
        super().__init__(reference)
        if (reference.history.lanes[instructions] > 1).any():
            raise TesseraError(
                "the models of data cannot follow words through wide or SIMD lanes; "
                "use skip, flip or pc"
            )
        self._damage = damage
        self._banks, places = np.nonzero(reference.data[:, instructions])
        order = np.argsort(places, kind="stable")
        self._banks, self._instructions = self._banks[order], instructions[places[order]]
        self.count = len(order)

    def instructions(self, places: Array) -> Array:
        return np.asarray(self._instructions[places])

    def fault(self, place: int, number: int) -> Fault:
        reference, history, soc = self.reference, self.reference.history, self.reference.soc
        rng = np.random.default_rng([reference.board.seed, place, number])
        instruction, bank = int(self._instructions[place]), int(self._banks[place])
        cycle, (keep, flip) = int(history.completed[instruction]), self._damage(rng)
        how = f"XOR {flip:#010x}" if keep == WORD else f"AND {keep:#010x}"
        how = how if keep else f"set to {flip:#010x}"
        hart, whose = soc.hart_scopes[0], ""
        if (copies := history.copies[instruction]) > 1:
            chosen = int(rng.integers(copies))
            hart, whose = soc.hart_scopes[chosen], f"hart {chosen}'s "
        elif reference.image.word(int(history.pc[instruction])) & 0x7F == _LOAD and rng.integers(2):
            word = int(history.address[instruction]) // 4 % len(soc.ram)
            poke = soc.word_poke(cycle, word, keep, flip)
            return Fault(instruction, f"the word in RAM {how}", [poke])

        pair = int(history.destination[instruction]) >> 2
        what = f"{whose}{REGISTERS[2 * pair + bank]} {how}"
        delay = int(rng.integers(3, _LONGEST_DELAY)) if rng.integers(4) == 0 else 0
        if delay and self._still_there(instruction, bank, cycle + delay):
            name = hart + rtl.signal("register", bank=bank, pair=pair)
            pokes = soc.pokes(cycle + delay, name, keep, flip)
            return Fault(instruction, f"{what}, {delay} cycles later", pokes)
        return Fault(instruction, what, self._in_flight(instruction, bank, hart, (keep, flip)))

    def _in_flight(self, instruction: int, bank: int, hart: str, damage: Damage) -> list[Poke]:
        """A new result is on its way to the register, and may have been forwarded to an operand."""
        history = self.reference.history
        cycle, value = int(history.completed[instruction]), history.written[bank, instruction]
        stages = []
        for at, role in enumerate(("in_memory", "in_writeback"), cycle + 1):
            second = history.shown[rtl.signal(role, bank=bank, slot=1)][at] != 0
            stages.append(rtl.signal(role, bank=bank, slot=int(second)))
        # A late result is first seen in the second of those.
        age = 1 if value and history.shown[stages[0]][cycle + 1] == value else 2
        names = stages[age - 1], *self._readers(instruction, bank, cycle + age - 1)
        return [
            poke
            for name in names
            if history.shown[name][cycle + age] == value
            for poke in self.reference.soc.pokes(cycle + age, hart + name, *damage)
        ]

    def _readers(self, writer: int, bank: int, cycle: int) -> Iterator[str]:
        """Name the operand registers that take a result in a cycle, and not its equals."""
        history = self.reference.history
        reader = int(history.issued.searchsorted(cycle))
        if reader == len(history.issued) or history.issued[reader] != cycle:
            return
        for port, (letter, masked) in enumerate(_OPERANDS.items()):
            if not _same([history.sources[port, reader]], history.destination[writer], bank):
                continue
            if history.base_banks[port, reader]:
                yield from (rtl.signal("base_operand", port=letter, slot=slot) for slot in _SLOTS)
            else:
                yield from (rtl.signal(role, bank=bank) for role in masked)

    def _still_there(self, instruction: int, bank: int, cycle: int) -> bool:
        history = self.reference.history
        end = int(history.retired.searchsorted(cycle))
        later, own = history.destination[instruction + 1 : end], history.destination[instruction]
        return end < len(history.retired) and not _same(later, own, bank)


def _same(references: Iterable[int], register: int, bank: int) -> bool:
    """Say whether any reg_ref_t names one bank's half of a pair."""
    pair = int(register) >> 2
    return any(each >> 2 == pair and each >> bank & 1 for each in map(int, references))
