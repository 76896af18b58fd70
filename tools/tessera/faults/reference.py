"""The operation under attack: its run without a fault, and the verdict on a run with one."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from tessera.boards import Board
from tessera.faults import harts
from tessera.faults.injector import FINISHED, MISMATCHED, REJOINED, Injection, Injector
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import Layout
from tessera.firmware.shares import DisagreementError
from tessera.simulator.paused import KEPT
from tessera.simulator.pipeline import completions
from tessera.simulator.soc import SEED_BYTES
from tessera.spec import Operation, Values
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.target import session
from tessera.target.session import Session
from tessera.toolchain import rtl

_WATCHED = [
    *map(rtl.signal, ("execute_pc", "retire", "advance", "destination", "summing")),
    *(rtl.signal("in_writeback", bank=bank, slot=slot) for slot in (0, 1) for bank in (0, 1)),
    rtl.signal("address"),
    *(rtl.signal("next_source", port=port) for port in (0, 1)),
    *(rtl.signal("base_banks", port=port) for port in "ab"),
]

# A word is data if it differs in any of this many runs on other inputs.
_OTHER_RUNS = 3


class FaultOutcome(IntEnum):
    """How a run with a fault ended."""

    NO_EFFECT = 0
    DETECTED_UNCHANGED = 1
    DETECTED_CHANGED = 2
    CRASHED = 3
    UNDETECTED_WRONG = 4


@dataclass(frozen=True)
class History:
    """The instructions of the call, in order, on hart 0. `written` is by bank."""

    pc: Array
    fetched: Array  # the cycle in which each left the fetch stage
    issued: Array  # and the decode stage
    retired: Array
    completed: Array  # later for a detached addition: when its sum was in the execute stage
    destination: Array  # reg_ref_t of rtl/core/core_pkg.sv
    sources: Array  # the same, by port
    base_banks: Array  # by port, the banks that are read for the base units
    written: Array
    ram_word: Array
    copies: Array  # the redundant harts that run each, or 1
    lanes: Array  # the same in wide and SIMD mode


class Reference:
    """One operation on seeded inputs, whose answer has been checked."""

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        operation: Operation,
        waves: bool = False,
    ) -> None:
        self.session = checked = Session(board, implementation)
        self.board, self.implementation, self.operation = board, checked.implementation, operation
        self.image, self._rng = checked.image, checked.rng
        self.inputs = session.draw_inputs(implementation, operation, self._rng)
        self.expected = session.host_call(implementation, operation.model, self.inputs)
        self.layout = Layout(operation, implementation.shares, self.inputs)
        workload = checked.workload(self.layout, "faults-waves" if waves else "faults")
        self.injector = Injector(workload, KEPT)
        self.widths = self.injector.cells()
        self.cells = {name: number for number, name in enumerate(self.widths)}
        self.harts, self.ram_banks = harts.harts(self.cells), harts.ram_banks(self.cells)
        row_bits = self.widths[self.ram_banks[0] + rtl.signal("ram_address")]
        self.ram_words = len(self.ram_banks) << row_bits
        outputs = [self.layout.spans[each.name] for each in operation.outputs]
        self.job = Injection(workload, *self._stimulus(self.inputs), outputs)
        self.history = self._record(self.injector, self.job.arena, self.job.seed)

        _, result, _ = self.injector.run([])
        clean = self.injector.read(outputs)
        self.output = self._open(clean)
        if self._is_alarm(result):
            raise TesseraError(f"the run without a fault raised an alarm: it returned {result}")
        session.compare(self.expected, {**self.output, "result": result})
        # Without shares or copies, an output is stored in one way only and need not be opened.
        unique = len(clean) == sum(map(len, self.output.values()))
        # Most runs end in the right output or in the same wiped one.
        self._changed = lru_cache(8)(
            lambda stored: stored != clean if unique else self.opened(stored) != self.output
        )

    def _stimulus(self, inputs: Values) -> tuple[bytes, bytes]:
        arena = self._rng.integers(0, 256, self.layout.size, np.uint8)
        arrays = {i.name: np.frombuffer(inputs[i.name], np.uint8) for i in self.operation.inputs}
        self.layout.fill(arena, arrays, self._rng)
        return arena.tobytes(), self._rng.bytes(SEED_BYTES)

    def _record(self, injector: Injector, arena: bytes, seed: bytes) -> History:
        injector.prepare(arena, seed)
        watched = injector.watch([self.cells[self.harts[0] + name] for name in _WATCHED])
        pc, retire, advance, destination, summing = watched[:5]
        slot_0, slot_1, (address,), sources, base_banks = np.split(watched[5:], [2, 4, 5, 7])
        retired = np.flatnonzero(retire)
        first = int(np.argmax(pc[retired] == self.image.address(self.operation.call.function)))
        back = pc[retired[first:]] == pc[retired[first - 1]] + 4
        retired = retired[first : first + int(back.argmax())]
        # An instruction moves on with each advance: into decode, and then into execute.
        advances = np.flatnonzero(advance)
        fetched, issued = (advances[np.searchsorted(advances, retired) - n] for n in (2, 1))
        completed = completions(summing)[retired]
        copies, lanes = harts.composition(injector, self.cells)
        return History(
            pc=pc[retired],
            fetched=fetched,
            issued=issued,
            retired=retired,
            completed=completed,
            destination=destination[completed + 2],
            sources=sources[:, issued - 1],
            base_banks=base_banks[:, issued],
            written=(slot_0 | slot_1)[:, completed + 2],
            ram_word=address[retired] // 4 % self.ram_words,
            copies=np.minimum(copies[fetched], copies[retired]),
            lanes=lanes[retired],
        )

    @cached_property
    def data(self) -> Array:
        """Say, by bank and instruction, which results depend on the inputs or on masks."""
        history, injector = self.history, Injector(self.job.workload, KEPT)
        varies = np.zeros(history.written.shape, bool)
        for _ in range(_OTHER_RUNS):
            inputs = session.draw_inputs(self.implementation, self.operation, self._rng)
            other = self._record(injector, *self._stimulus(inputs))
            if not np.array_equal(other.pc, history.pc):
                raise TesseraError(
                    "its path depends on its inputs, so its data cannot be told apart"
                )
            varies |= other.written != history.written
        return varies

    def _open(self, stored: bytes) -> dict[str, bytes]:
        arena, stream = np.zeros(self.layout.size, np.uint8), np.frombuffer(stored, np.uint8)
        for span in self.job.outputs:
            arena[span], stream = np.split(stream, [span.stop - span.start])
        return self.layout.outputs(arena, arena)

    def opened(self, stored: bytes) -> dict[str, bytes] | None:
        """Return the plain outputs, or None if their copies disagree."""
        try:
            return self._open(stored)
        except DisagreementError:
            return None

    def _is_alarm(self, result: int) -> bool:
        return result != 0 and self.expected.get("result") == 0

    def judge(self, ending: int, result: int, stored: bytes) -> FaultOutcome:
        """Classify a run. A function reports a fault by returning other than an expected 0."""
        if ending not in (FINISHED, MISMATCHED):
            return FaultOutcome.NO_EFFECT if ending == REJOINED else FaultOutcome.CRASHED
        changed = self._changed(stored)
        if ending == MISMATCHED or self._is_alarm(result):
            return FaultOutcome.DETECTED_CHANGED if changed else FaultOutcome.DETECTED_UNCHANGED
        wrong = changed or result != self.expected.get("result", result)
        return FaultOutcome.UNDETECTED_WRONG if wrong else FaultOutcome.NO_EFFECT
