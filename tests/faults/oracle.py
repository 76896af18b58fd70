"""Repeats runs with faults on the RTL under Verilator, and compares them with the gate engine's."""

import re
from collections import defaultdict
from ctypes import c_char_p, c_int, c_size_t, c_void_p, create_string_buffer

import numpy as np

from tessera.faults.soc import runs_of
from tessera.gates.faults import FINISHED, HUNG, MISMATCHED, REJOINED, TRAPPED
from tessera.simulator import loading
from tessera.simulator.loading import KEPT, address
from tessera.toolchain import rtl, verilator

FUNCTIONS = {
    "oracle_signal": (c_void_p, c_void_p, c_char_p, c_char_p, c_size_t),
    "oracle_word": (c_void_p, c_void_p, c_size_t),
    "oracle_boot": (None, c_void_p, c_size_t, c_char_p, c_size_t),
    "oracle_run": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
}
FLIP_FLOP = re.compile(r"(.*)\.(\w+_q)(?:\[(\d+)\])?")


class Oracle:
    def __init__(self, reference):
        self.reference, config = reference, reference.session.config
        folder = reference.board.build / "simulators" / f"{config}-oracle"
        parameters = rtl.config(config).assignments
        verilator.build(
            "the oracle", "tests/faults/oracle.mk", folder, folder.parent, PARAMETERS=parameters
        )
        code = (folder / "oracle.so").read_bytes()
        self.library = library = loading.load(code, {**loading.FUNCTIONS, **FUNCTIONS}, KEPT)
        self.sim = sim = library.sim_new()
        size, arena = library.sim_ram_bytes(sim), reference.arena.tobytes()
        library.sim_write(sim, 0, reference.memory.ljust(size, b"\0"), size)
        library.sim_reset(sim, reference.seed)
        library.oracle_boot(sim, 4 * reference.arena_word, arena, len(arena))

        # Synthesis makes one flip-flop of those that are always equal.
        self.bits, signals = defaultdict(list), reference.soc.netlist.signals
        for name, nets in signals.items():
            if found := FLIP_FLOP.fullmatch(name):
                scope, own, index = found.groups()
                element = int(index or 0) - bool(index and f"{scope}.{own}[0]" not in signals)
                for bit, net in enumerate(nets.tolist()):
                    self.bits[net].append((scope.encode(), own.encode(), element, bit))

    def knows(self, fault):
        """The few flip-flops that are ports of their modules are not public."""
        soc = self.reference.soc
        return all(
            t >= soc.first_word or soc.netlist.flip_flops[t] in self.bits
            for _, t, *_ in fault.pokes
        )

    def _bytes(self, cycle, target, keep, flip):
        soc, cycle = self.reference.soc, cycle + self.reference.lead
        if target >= soc.first_word:
            word = int(np.argmax(soc.ram == target - soc.first_word))
            first = self.library.oracle_word(self.sim, word)
            return [(cycle, first + n, keep >> 8 * n & 255, flip >> 8 * n & 255) for n in range(4)]
        return [
            (
                cycle,
                self.library.oracle_signal(self.sim, *signal) + bit // 8,
                255 ^ (~keep & 1) << bit % 8,
                (flip & 1) << bit % 8,
            )
            for *signal, bit in self.bits[soc.netlist.flip_flops[target]]
        ]

    def run(self, fault):
        """Return the ending, the result, and the stored outputs."""
        reference, before = self.reference, 2 * len(self.reference.operation.before)
        pokes = sorted((b for poke in fault.pokes for b in self._bytes(*poke)), key=lambda b: b[0])
        edges = before + 1, 2 * len(reference.operation.calls) - 1
        plan = [*edges, reference.lead + reference.limit, fault.span, reference.result % 2**32]
        pokes, plan = np.array(pokes, np.uint64), np.array(plan, np.uint32)
        ending = self.library.oracle_run(self.sim, address(pokes), len(pokes), address(plan))
        arena = create_string_buffer(len(reference.arena))
        self.library.sim_read(self.sim, 4 * reference.arena_word, arena, len(arena))
        return ending, plan[4], np.frombuffer(arena.raw, np.uint32)[reference.judge.words]


def disagreements(reference, faults, theirs=None):
    """Name the faults whose ending, result or stored outputs differ. Verilator gets `theirs`."""
    oracle = Oracle(reference)
    pairs = [
        pair
        for pair in zip(faults, theirs or faults, strict=True)
        if pair[0].pokes and oracle.knows(pair[0])
    ]
    assert len(pairs) > 0.9 * len(faults)
    runs = runs_of([fault.pokes for fault, _ in pairs], [fault.span for fault, _ in pairs])
    found = reference.job()(reference.timed(runs), KEPT)
    differing = []
    for (fault, other), end, stored in zip(
        pairs, found["outcomes"], reference.outputs(found), strict=True
    ):
        ending, result, words = oracle.run(other)
        same = ending == (FINISHED if end["ending"] == REJOINED else end["ending"])
        if ending not in (TRAPPED, HUNG):
            same &= words.tobytes() == stored.tobytes() and (
                ending == MISMATCHED or result == end["result"]
            )
        differing += [] if same else [fault.what]
    oracle.library.sim_delete(oracle.sim)
    return differing


def assert_agrees(reference, faults):
    assert disagreements(reference, faults) == []
