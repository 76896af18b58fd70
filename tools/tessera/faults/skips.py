"""The models in which instructions become nops."""

from functools import cached_property

import numpy as np

from tessera.faults.model import Fault, Model
from tessera.faults.reference import Reference
from tessera.faults.soc import Poke, runs_of
from tessera.support.arrays import Array
from tessera.toolchain import rtl

_NOP = 0x00000013
_DECODED = "decoded", "decoded_immediate", "decoded_reads", "decoded_waits"
_BURSTS = 2, 3, 4


class _Skipping(Model):
    def _at_ram(self, cycle: int, pc: int | None = None) -> list[Poke]:
        """Without an address, any bank may be the one."""
        soc = self.reference.soc
        banks = soc.bank_scopes if pc is None else [soc.bank_scopes[pc // 4 % soc.harts]]
        signal = rtl.signal("ram_instruction")
        return [poke for bank in banks for poke in soc.pokes(cycle, bank + signal, 0, _NOP)]

    def _at_hart(self, cycle: int, hart: int) -> list[Poke]:
        soc = self.reference.soc
        return [
            poke
            for name, value in self._decoded_nop.items()
            for poke in soc.pokes(cycle + 1, soc.hart_scopes[hart] + name, 0, value)
        ]

    @cached_property
    def _decoded_nop(self) -> dict[str, int]:
        """A hart's instruction register holds a decoded word, so let the netlist decode a nop."""
        reference, hart = self.reference, self.reference.soc.hart_scopes[0]
        cycle = int(reference.history.fetched[reference.history.copies.argmax()])
        prefixes = tuple(hart + rtl.signal(role) for role in _DECODED)
        signals = {
            n: nets for n, nets in reference.soc.netlist.signals.items() if n.startswith(prefixes)
        }
        words = {
            f"{at} {name}": nets[at : at + 32]
            for name, nets in signals.items()
            for at in range(0, len(nets), 32)
        }
        (shown,), _ = reference.follow(runs_of([self._at_ram(cycle)]), words, cycle + 1)
        values = dict.fromkeys(signals, 0)
        for key, word in shown.items():
            at, name = key.split()
            values[name] |= int(word[cycle + 1 - reference.first_cycle(cycle)]) << int(at)
        return {name.removeprefix(hart): value for name, value in values.items()}


class Skip(_Skipping):
    """An instruction becomes a nop as it is fetched: by one of them, if harts are redundant."""

    def __init__(self, reference: Reference, instructions: Array) -> None:
        super().__init__(reference)
        self._instructions = np.repeat(instructions, reference.history.copies[instructions])
        self._harts = np.arange(len(self._instructions))
        self._harts -= self._instructions.searchsorted(self._instructions)
        self.count = len(self._instructions)

    def instructions(self, places: Array) -> Array:
        return np.asarray(self._instructions[places])

    def fault(self, place: int, number: int) -> Fault:
        history, instruction = self.reference.history, int(self._instructions[place])
        cycle, hart = int(history.fetched[instruction]), int(self._harts[place])
        if history.copies[instruction] == 1:
            return Fault(instruction, "skipped", self._at_ram(cycle, int(history.pc[instruction])))
        return Fault(instruction, f"skipped by hart {hart}", self._at_hart(cycle, hart))

    def followers(self, places: Array, ends: Array, stop: int) -> tuple[Model, Array, Array]:
        second = _SkipInCycle(self.reference, stop)
        cycles = self.reference.history.fetched[self._instructions[places]]
        first = cycles * second.harts + self._harts[places] + 1
        return second, first, np.minimum(ends, stop) * second.harts


class Burst(Skip):
    """The same for two, three and four instructions in a row."""

    def __init__(self, reference: Reference, instructions: Array) -> None:
        super().__init__(reference, instructions)
        self.count *= len(_BURSTS)

    def instructions(self, places: Array) -> Array:
        return super().instructions(places // len(_BURSTS))

    def fault(self, place: int, number: int) -> Fault:
        one, span = super().fault(place // len(_BURSTS), number), _BURSTS[place % len(_BURSTS)]
        alone = self.reference.history.copies[one.instruction] == 1
        pokes = self._at_ram(one.pokes[0][0]) if alone else one.pokes
        return Fault(one.instruction, f"{one.what} with the next {span - 1}", pokes, span)


class _SkipInCycle(_Skipping):
    """After a first fault the path is unknown, so this strikes whatever is fetched in a cycle."""

    def __init__(self, reference: Reference, cycles: int) -> None:
        super().__init__(reference)
        self.harts = int(reference.history.copies.max())
        self.count = cycles * self.harts

    def instructions(self, places: Array) -> Array:
        return self.reference.history.retiring(places // self.harts + 2)

    def fault(self, place: int, number: int) -> Fault:
        (cycle, hart), alone = divmod(place, self.harts), self.harts == 1
        what = f"a skip{'' if alone else f' by hart {hart}'} in cycle {cycle}"
        return Fault(0, what, self._at_ram(cycle) if alone else self._at_hart(cycle, hart))
