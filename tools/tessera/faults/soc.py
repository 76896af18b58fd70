"""Our SoC as faults see it: every flip-flop and word of its netlist, generators included."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from tessera.gates import build
from tessera.gates.faults import FINISHED, POKE, Injection, Runs
from tessera.gates.soc import Soc
from tessera.simulator.loading import KEPT
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.toolchain import rtl

WORD = 0xFFFFFFFF
A0 = 10

# cycle, target, keep, flip
Poke = tuple[int, int, int, int]


def runs_of(pokes: Sequence[Iterable[Poke]], spans: Sequence[int] | None = None) -> Runs:
    """Pack the pokes of each of some runs."""
    rows = [(run, *poke) for run, each in enumerate(pokes) for poke in each]
    packed = np.array(rows, np.int64).astype(np.uint32).reshape(-1).view(POKE)
    return Runs(packed, np.array(spans or [0] * len(pokes), np.uint32))


def as_row(bits: Array) -> Array:
    """Pack a bit for each flip-flop."""
    padded = np.pad(bits.astype(np.uint8), (0, -len(bits) % 64))
    return np.packbits(padded, bitorder="little").view(np.uint64)


class FaultSoc(Soc):
    """A target is a flip-flop, then an input, which keeps its value, and then a word of memory.

    `names` has the signal and the bit of each flip-flop.
    """

    def __init__(self, build_folder: Path, config: str) -> None:
        self.library = build.build_engine(build_folder, "faults")
        super().__init__(build.build_netlist(build_folder, config, whole=True), config)
        signals, own = self.netlist.signals, self.netlist.tables["flops"]
        names = dict.fromkeys([self._facts["seed"], *(name for name, *_ in self._facts["reset"])])
        inputs = np.concatenate([signals[name] for name in names])
        self._flops = np.concatenate([own, np.column_stack([inputs, inputs])])
        self._target = {net: number for number, net in enumerate(self._flops[:, 0].tolist())}
        self.names = [self.netlist.nearest(net)[:2] for net in own[:, 0].tolist()]
        self.first_word = len(self._flops)
        self.hart_scopes = [rtl.scope("hart", number) for number in range(self.harts)]
        self.bank_scopes = [rtl.scope("ram", number) for number in range(self.harts)]

    def pokes(self, cycle: int, signal: str, keep: int, flip: int) -> list[Poke]:
        """Change a signal, as far as its bits are flip-flops. Those beyond 32 are not kept."""
        return [
            (cycle, self._target[net], keep >> bit & 1, flip >> bit & 1)
            for bit, net in enumerate(self.netlist.signals[signal].tolist())
            if net in self._target and (flip | ~keep) >> bit & 1
        ]

    def word_poke(self, cycle: int, word: int, keep: int, flip: int) -> Poke:
        """Change a word of RAM."""
        return cycle, self.first_word + int(self.ram[word]), keep, flip

    def targets(self, pattern: str) -> Array:
        """Return the flip-flops of the signals that match, in the order of their names."""
        matching = {name for name, _ in self.names if re.fullmatch(pattern, name)}
        found = (number for number, (name, _) in enumerate(self.names) if name in matching)
        return np.array(sorted(found, key=self.names.__getitem__), np.uint32)

    def idle(self, varying: Array) -> Array:
        """Choose flip-flops that faults will seldom change, from those that a run did not.

        In a word of data one bit may stay by chance, so all must. Registers would save no gates.
        """
        still = ~np.unpackbits(varying.view(np.uint8), bitorder="little").astype(bool)
        for name, nets in self.netlist.signals.items():
            if len(nets) in (30, 32, 64) and (name in self._signals or name in self.registers):
                own = [self._target[net] for net in nets.tolist() if net in self._target]
                still[own] &= still[own].all() and name not in self.registers
        return as_row(still[: self.first_word])

    @cached_property
    def _signals(self) -> set[str]:
        return {name for name, _ in self.names}

    @cached_property
    def _constants(self) -> dict[str, Array]:
        signals = self.netlist.signals
        checker = (signals.get(rtl.signal(role), [0])[0] for role in ("differs", "mismatch"))
        events = [self.trigger, self.role("advance")[0], self.role("trap")[0]]
        events += [self._net(self._facts["failed"]), *checker]
        result = self.role("register", bank=A0 % 2, pair=A0 // 2)
        return {
            **self.netlist.tables,
            "flops": self._flops,
            "nets": np.array([len(self.netlist.probes)], np.uint32),
            "signals": np.array([*events, *result], np.uint32),
            "inputs": as_row(np.arange(self.first_word) >= len(self.names)),
            "writable": np.ones(len(self.blank().words), np.uint8),
            "analysed": np.zeros(1, np.uint32),
            "result": np.zeros(1, np.uint32),
        }

    def job(self, tables: Mapping[str, Array]) -> Injection:
        """Complete the tables of some runs."""
        return Injection(self.library, {**self._constants, **tables})

    def boot(self, words: Array, seed: bytes, cycle_limit: int) -> tuple[Array, Array]:
        """Return the flip-flops and the memory a cycle after the trigger first rises."""
        pokes, cycle = self.pokes(0, self._facts["seed"], 0, int.from_bytes(seed, "little")), 0
        for name, value, cycles in self._facts["reset"]:
            pokes += self.pokes(cycle, name, 0, value)
            cycle += cycles
        blank = as_row(np.zeros(self.first_word))
        plan = np.array([0, 0, 1, min(cycle_limit, 2**31)], np.uint32)
        job = self.job({"words": words, "states": blank, "inputs": blank, "plan": plan})
        found = job(runs_of([pokes]), KEPT, recording=True)
        if found["outcomes"]["ending"][0] != FINISHED:
            raise TesseraError("the harness did not start the operation")
        return found["last_state"], found["last_words"]
