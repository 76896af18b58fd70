"""The reference trace of a call: which instruction was in which stage, and who had called it."""

from functools import cached_property

import numpy as np

from tessera.elf import Image, Location
from tessera.gates.soc import GateSoc
from tessera.lab.stages import Stage
from tessera.simulator.pipeline import completions
from tessera.support.arrays import Array

_WORDS = "decode_pc", "execute_pc", "address"
_BRANCH, _JALR, _JAL, _STORE = 0x63, 0x67, 0x6F, 0x23
# A branch has steered the pipeline this many cycles after it executed.
_STEERING = 4


def watches(soc: GateSoc) -> Array:
    """Return the nets of hart 0 that a timeline needs, as words."""
    # Another core's instruction is at work in every cycle, and has its address in only one.
    always = np.ones(1, np.uint32)
    accessing, busy = (soc.role("accessing"), always) if soc.core else (always, soc.role("busy"))
    flags = [accessing, soc.role("retire"), busy, soc.role("summing")]
    words = [*map(soc.role, _WORDS), np.concatenate(flags)]
    return np.array([np.pad(word, (0, 32 - len(word))) for word in words], np.uint32)


class Timeline:
    """Where traces take different ways, it follows one of them."""

    def __init__(self, image: Image, watched: Array) -> None:
        self.image = image
        self._decode, execute, address, flags = watched[:, 0].reshape(-1, len(_WORDS) + 1).T
        self._address = address[np.maximum.accumulate(np.arange(len(flags)) * (flags & 1))]
        flags = flags >> 1
        # The first cycle in which the pilot traces are at different instructions
        varying = watched[:, 1].reshape(-1, len(_WORDS) + 1)[:, :2].any(axis=1)
        self.parts_at = int(np.append(varying, True).argmax())
        self._retired = flags & 1 == 1
        # A bubble stands for the last instruction before it.
        occupied = np.where(flags & 3, np.arange(len(execute)), 0)
        source = np.maximum.accumulate(occupied)
        self._issued, self._completed = execute, (completed := completions(flags >> 2))
        detached = np.flatnonzero(completed != np.arange(len(execute)))
        source[completed[detached]] = detached
        self._execute = execute[source]

    def __len__(self) -> int:
        return len(self._execute)

    def executed(self, stage: Stage, cycle: int) -> int:
        """Return the cycle in which the instruction of a stage executes."""
        if stage is Stage.DECODE and cycle < len(self):
            # It may wait for the one before, and a squashed one never executes.
            ahead = self._execute[cycle + 1 : cycle + 40] == self._decode[cycle]
            return cycle + 1 + int(ahead.argmax()) if len(ahead) else cycle
        return min(max(cycle - stage, 0), len(self) - 1)

    def pc(self, stage: Stage, cycle: int) -> int:
        """Return the address of the instruction in a stage."""
        if stage is Stage.DECODE:
            return int(self._decode[min(max(cycle, 0), len(self) - 1)])
        return int(self._execute[self.executed(stage, cycle)])

    def address(self, cycle: int) -> int:
        """Return the address that the instruction in execute loads or stores."""
        return int(self._address[min(cycle, len(self) - 1)])

    def retirements(self) -> list[tuple[int, int, int]]:
        """List each instruction's cycle, its address, and the cycle in which it has its result."""
        cycles = np.flatnonzero(self._retired)
        columns = cycles, self._issued[cycles], self._completed[cycles]
        return list(zip(*(each.tolist() for each in columns), strict=True))

    def last_store(self, address: int, end: int) -> int | None:
        """Return the last cycle before `end` that stored to the word at an address."""
        cycles = np.flatnonzero((self._address[:end] >> 2 == address >> 2) & self._retired[:end])
        return next((c for c in cycles[::-1].tolist() if self._opcode(c) == _STORE), None)

    def steering(self, cycle: int) -> int:
        """Return the cycle of the branch that steered the program in a cycle."""
        cycle = min(cycle, len(self) - 1)
        recent = range(cycle, max(cycle - _STEERING, -1), -1)
        return next((c for c in recent if self._opcode(c) in (_BRANCH, _JALR)), max(cycle - 1, 0))

    def _opcode(self, cycle: int) -> int:
        return self.image.word(int(self._execute[cycle])) & 0x7F

    @cached_property
    def inlined(self) -> dict[int, list[Location]]:
        """The places of every instruction."""
        return self.image.inlined(np.union1d(self._execute, self._decode).tolist())

    @cached_property
    def _stacks(self) -> tuple[list[int], list[tuple[int, ...]]]:
        """The cycles at which the calls in progress change, and the addresses of those calls."""
        words = {pc: self.image.word(pc) for pc in np.unique(self._execute).tolist()}
        calls = {pc for pc, w in words.items() if w & 0x7F in (_JAL, _JALR) and w >> 7 & 31}
        notable = np.isin(self._execute, [*calls, *(pc + 4 for pc in calls)]) & self._retired
        cycles: list[int] = [0]
        stacks: list[tuple[int, ...]] = [()]
        for cycle in np.flatnonzero(notable).tolist():
            pc, stack = int(self._execute[cycle]), stacks[-1]
            if pc - 4 in stack:
                stack = stack[stack.index(pc - 4) + 1 :]
                cycles.append(cycle)
                stacks.append(stack)
            if pc in calls:
                cycles.append(cycle + 1)
                stacks.append((pc, *stack))
        return cycles, stacks

    def chain(self, pc: int, cycle: int) -> list[Location]:
        """Return an instruction's place, and then those that inlined or called it in a cycle."""
        cycles, stacks = self._stacks
        calls = stacks[int(np.searchsorted(cycles, cycle, side="right")) - 1]
        # The outermost call is the harness's.
        return [place for each in (pc, *calls[:-1]) for place in self.inlined[each]]

    def functions(self, window: range) -> list[str]:
        """Name the function that runs in each cycle."""
        addresses = self._execute[window.start : window.stop].tolist()
        return [self.inlined[pc][0].function for pc in addresses]

    def first_at(self, address: int | None) -> int | None:
        """Return the cycle in which the instruction at an address first retires."""
        cycles = np.flatnonzero((self._execute == address) & self._retired)
        return int(cycles[0]) if len(cycles) else None

    def function_names(self) -> list[str]:
        """Name the functions that run, inlined ones too."""
        known = dict.fromkeys(p.function for chain in self.inlined.values() for p in chain)
        return [name for name in known if name != "timed_call" and " " not in name]

    def span(self, function: str) -> range:
        """Return the cycles in which any trace may have a function in the pipeline."""
        inside = [
            pc for pc, chain in self.inlined.items() if function in (p.function for p in chain)
        ]
        cycles = np.flatnonzero(np.isin(self._execute, inside)).tolist()
        if self.parts_at < len(self):
            cycles += [self.parts_at, len(self)]
        if not cycles:
            return range(0)
        return range(max(min(cycles) + min(Stage), 0), min(max(cycles) + max(Stage) + 1, len(self)))
