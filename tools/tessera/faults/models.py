"""The fault models: every place at which each can strike, and the pokes that make one fault."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tessera.faults.injector import Poke
from tessera.faults.reference import Reference
from tessera.firmware.disassembly import REGISTERS
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.toolchain import rtl

_WORD, _NOP, _LOAD = 0xFFFFFFFF, 0x00000013, 0x03
_OPERANDS = {"a": ["masked_x"], "b": ["masked_y", "masked_matrix"]}  # by read port
_DECODED = "decoded", "decoded_immediate", "decoded_reads", "decoded_waits"
_LONGEST_DELAY, _SLOTS = 32, (0, 1)

# The bits to keep and the bits to flip
Damage = tuple[int, int]
# What `numpy.random.default_rng` takes
Seed = Sequence[int] | np.random.Generator


@dataclass(frozen=True)
class Fault:
    """One fault. `instruction` is its number in the history of the reference run."""

    instruction: int
    what: str
    pokes: list[Poke]


class Model(ABC):
    """`count` places within a window of cycles. If they are not `exact`, each has many faults."""

    count: int
    exact = True

    @abstractmethod
    def fault(self, place: int, seed: Seed) -> Fault:
        """Return the fault at a place."""


def _always(cycle: int, cell: int, keep: int, flip: int) -> Poke:
    return int(cycle), cell, 0, 0, keep, flip


class Skip(Model):
    """An instruction becomes a nop as it is fetched: by one of them, if harts are redundant."""

    def __init__(self, reference: Reference, instructions: Array) -> None:
        self._subject = reference
        self._instructions = np.repeat(instructions, reference.history.copies[instructions])
        self.count = len(self._instructions)

    def fault(self, place: int, seed: Seed) -> Fault:
        reference, instruction = self._subject, int(self._instructions[place])
        if reference.history.copies[instruction] == 1:
            return Fault(instruction, "skipped", [self._at_ram(instruction)])
        hart = place - int(self._instructions.searchsorted(instruction))
        cycle = reference.history.fetched[instruction] + 1
        pokes = [
            _always(cycle, reference.cells[reference.harts[hart] + name], 0, value)
            for name, value in self._decoded_nop.items()
        ]
        return Fault(instruction, f"skipped by hart {hart}", pokes)

    def _at_ram(self, instruction: int) -> Poke:
        reference, history = self._subject, self._subject.history
        bank = reference.ram_banks[history.pc[instruction] // 4 % len(reference.ram_banks)]
        cell = reference.cells[bank + rtl.signal("ram_instruction")]
        return _always(history.fetched[instruction], cell, 0, _NOP)

    @cached_property
    def _decoded_nop(self) -> dict[str, int]:
        """A hart's instruction register holds a decoded word, so let the RTL decode a nop."""
        reference, first = self._subject, self._subject.harts[0]
        poke = self._at_ram(int(reference.history.copies.argmax()))
        return {
            name.removeprefix(first): reference.injector.after(poke, cell)
            for name, cell in reference.cells.items()
            if name.startswith(tuple(first + rtl.signal(role) for role in _DECODED))
        }


class Flip(Model):
    """One bit of some flip-flops is inverted in one cycle."""

    def __init__(
        self, reference: Reference, instructions: Array, bits: list[tuple[str, int]]
    ) -> None:
        retired = reference.history.retired
        self._subject, self._bits = reference, bits
        self._cycles = range(retired[instructions[0]], retired[instructions[-1]] + 1)
        self.count = len(self._cycles) * len(bits)

    def fault(self, place: int, seed: Seed) -> Fault:
        cycle, (name, bit) = (
            self._cycles[place // len(self._bits)],
            self._bits[place % len(self._bits)],
        )
        instruction = int(self._subject.history.retired.searchsorted(cycle))
        poke = _always(cycle, self._subject.cells[name], _WORD, 1 << bit)
        return Fault(instruction, f"bit {bit} of {name} in cycle {cycle}", [poke])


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
        if (reference.history.lanes[instructions] > 1).any():
            raise TesseraError(
                "the models of data cannot follow words through wide or SIMD lanes; "
                "use skip, flip or pc"
            )
        self._subject, self._damage = reference, damage
        self._banks, places = np.nonzero(reference.data[:, instructions])
        order = np.argsort(places, kind="stable")
        self._banks, self._instructions = self._banks[order], instructions[places[order]]
        self.count = len(order)

    def fault(self, place: int, seed: Seed) -> Fault:
        reference, history, rng = self._subject, self._subject.history, np.random.default_rng(seed)
        instruction, bank = int(self._instructions[place]), int(self._banks[place])
        cycle, (keep, flip) = int(history.completed[instruction]), self._damage(rng)
        how = f"XOR {flip:#010x}" if keep else f"set to {flip:#010x}"
        hart, whose = reference.harts[0], ""
        if (copies := history.copies[instruction]) > 1:
            number = int(rng.integers(copies))
            hart, whose = reference.harts[number], f"hart {number}'s "
        elif reference.image.word(int(history.pc[instruction])) & 0x7F == _LOAD and rng.integers(2):
            cell = len(reference.cells) + int(history.ram_word[instruction])
            return Fault(instruction, f"the word in RAM {how}", [_always(cycle, cell, keep, flip)])

        pair = int(history.destination[instruction]) >> 2
        what = f"{whose}{REGISTERS[2 * pair + bank]} {how}"
        value = int(history.written[bank, instruction])
        delay = int(rng.integers(3, _LONGEST_DELAY)) if rng.integers(4) == 0 else 0
        if delay and self._still_there(instruction, bank, cycle + delay):
            cell = reference.cells[hart + rtl.signal("register", bank=bank, pair=pair)]
            poke = cycle + delay, cell, _WORD, value, keep, flip
            return Fault(instruction, f"{what}, {delay} cycles later", [poke])
        # A new result is on its way to the register, and may have been forwarded to an operand.
        pokes = [
            (cycle + age, reference.cells[hart + name], _WORD, value, keep, flip)
            for age, role in ((1, "in_memory"), (2, "in_writeback"))
            for name in (
                *(rtl.signal(role, bank=bank, slot=slot) for slot in _SLOTS),
                *self._readers(instruction, bank, cycle + age - 1),
            )
        ]
        return Fault(instruction, what, pokes)

    def _readers(self, writer: int, bank: int, cycle: int) -> Iterator[str]:
        """Name the operand registers that take a result in a cycle, and not its equals."""
        history = self._subject.history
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
        history = self._subject.history
        end = int(history.retired.searchsorted(cycle))
        later, own = history.destination[instruction + 1 : end], history.destination[instruction]
        return end < len(history.retired) and not _same(later, own, bank)


def _same(references: Iterable[int], register: int, bank: int) -> bool:
    """Say whether any reg_ref_t names one bank's half of a pair."""
    pair = int(register) >> 2
    return any(each >> 2 == pair and each >> bank & 1 for each in map(int, references))


def _bits(count: int) -> Callable[[np.random.Generator], Damage]:
    return lambda rng: (_WORD, sum(1 << int(bit) for bit in rng.choice(32, count, replace=False)))


def _field(width: int) -> Callable[[np.random.Generator], Damage]:
    return lambda rng: (
        _WORD,
        int(rng.integers(1, 1 << width)) << width * int(rng.integers(32 // width)),
    )


DAMAGE: dict[str, Callable[[np.random.Generator], Damage]] = {
    "data": _bits(1),
    "bits2": _bits(2),
    "byte": _field(8),
    "halfword": _field(16),
    "word": _field(32),
    "stuck0": lambda _: (0, 0),
    "stuck1": lambda _: (0, _WORD),
}
NAMES = ("skip", "flip", *DAMAGE, "pc")


def core_bits(reference: Reference) -> list[tuple[str, int]]:
    """List every core's flip-flops, by name: each flavour of simulator numbers its cells anew."""
    cores = (name for name in reference.widths if name.startswith(tuple(reference.harts)))
    names = sorted(name for name in cores if re.search(r"_q(\[|$)", name))
    return [(name, bit) for name in names for bit in range(reference.widths[name])]


def model(name: str, reference: Reference, instructions: Array) -> Model:
    """Return a model by its name, for some instructions of the reference run."""
    if name == "skip":
        return Skip(reference, instructions)
    if name in DAMAGE:
        return Data(reference, instructions, DAMAGE[name])
    if name == "pc":
        # A higher bit would leave RAM, and only ever trap.
        within = range(2, 1 + reference.ram_words.bit_length())
        bits = [(hart + rtl.signal("fetch_pc"), bit) for hart in reference.harts for bit in within]
    else:
        bits = core_bits(reference)
    return Flip(reference, instructions, bits)
