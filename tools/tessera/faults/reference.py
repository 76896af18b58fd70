"""The operation under attack, and its run without a fault."""

from collections.abc import Mapping
from functools import cached_property, partial

import numpy as np

from tessera.boards import Board
from tessera.elf import RAM_BASE
from tessera.faults.history import WATCHED, History
from tessera.faults.outcomes import Judge
from tessera.faults.soc import WORD, FaultSoc, Poke, runs_of
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import Layout
from tessera.gates.faults import FINISHED, GRID, REJOINED, Injection, Runs
from tessera.simulator.loading import KEPT
from tessera.simulator.soc import SEED_BYTES
from tessera.spec import InOut, Operation, Output, State, Values
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.target import session
from tessera.target.harness import pack_calls
from tessera.target.session import Session
from tessera.toolchain import rtl

# A word is data if it differs in any of this many runs on other inputs.
_OTHER_RUNS = 3
# A run has hung after twice the cycles, and so many more.
_GRACE = 1_000
# The analysis keeps every state of a run, which limits its length.
_MOST_ANALYSED = 150_000


class Reference:
    """One operation on seeded inputs, whose answer has been checked on the RTL and on the gates.

    Cycles count from the trigger for its call, which the engine's own count reaches at `lead`.
    Only if it is `analysed` do runs end when they are dead, and not just when they rejoin it.
    """

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        operation: Operation,
        *,
        analysed: bool = False,
    ) -> None:
        self.board, self.implementation, self.operation = board, implementation, operation
        self.name = f"{implementation.name} {operation.name}"
        with Session(board, implementation) as self.session:
            self.image, self.rng = self.session.image, self.session.rng
            self.inputs = session.draw_inputs(implementation, operation, self.rng)
            self.expected = session.host_call(implementation, operation.model, self.inputs)
            self.session.check(operation, self.inputs)
        self.soc = FaultSoc(board.build, self.session.config)
        self.layout = Layout(operation, implementation.shares, self.inputs)
        self.arena = self.rng.integers(0, 256, self.layout.size, np.uint8)
        self.arena, self.seed = self.filled(self.inputs), self.rng.bytes(SEED_BYTES)
        self.arena_word = (self.image.address("harness_arena") - RAM_BASE) // 4
        self.judge = Judge(self.layout, self.arena)
        with progress.working(f"Running {self.name} without a fault"):
            self._record(analysed and self.session.last_run < _MOST_ANALYSED)

    def filled(self, inputs: Values) -> Array:
        """Return the arena with fresh shares of some inputs."""
        arena = self.arena.copy()
        arrays = {i.name: np.frombuffer(inputs[i.name], np.uint8) for i in self.operation.inputs}
        self.layout.fill(arena, arrays, self.rng)
        return arena

    @property
    def memory(self) -> bytes:
        """The image, with the calls in its harness."""
        at = self.image.address("harness_script") - RAM_BASE
        script = pack_calls([*self.layout.calls(self.image), [0]])
        return self.image.memory[:at] + script + self.image.memory[at + len(script) :]

    def _record(self, analysed: bool) -> None:
        soc, before = self.soc, 2 * len(self.operation.before)
        loaded = soc.written(soc.blank(), 0, self.memory).words
        state, words = soc.boot(loaded, self.seed, self.image.boot_cycles)
        words, arena = words.copy(), self.arena.view(np.uint32)
        words[soc.ram[self.arena_word :][: len(arena)]] = arena
        edges = before + 1, 2 * len(self.operation.calls) - 1
        self._tables = {
            "words": words,
            "states": state,
            "observed": soc.ram[self.arena_word + self.judge.words].astype(np.uint32),
            "plan": np.array([1, *edges, 2 * self.session.last_run + _GRACE], np.uint32),
        }
        (shown,), found = self._follow(
            runs_of([[]]), self._watched, analysed=np.array([analysed], np.uint32)
        )
        (end,) = found["outcomes"]
        if end["ending"] != FINISHED:
            raise TesseraError(f"{self.name} does not finish on the gates")
        self.stored = found["outputs"].view(np.uint8)
        self.result, self.output = (
            int(np.int32(end["result"])),
            self.judge.opened(self.stored) or {},
        )
        session.compare(self.expected, {**self.output, "result": self.result})

        # The state is that of one cycle after the first trigger.
        self.lead = int(found["edges"][before - 1]) if before else -1
        self.cycles = int(found["edges"][-1]) - self.lead
        self.limit = 2 * self.cycles + _GRACE
        self.history = self._history(shown)
        self._tables |= {name: found[name] for name in ("states", "written", "edges")}
        self._tables["plan"][-1] = self.lead + self.limit
        self._tables["result"] = np.array([end["result"]], np.uint32)
        self._tables["idle"] = soc.idle(found["varying"])
        self._tables["writable"] = self._writable(found["written"].reshape(-1, 4)[:, 1])
        self._analysis = {name: found[name] for name in ("live", "needs")}

    def _writable(self, written: Array) -> Array:
        """A call may write its outputs, what it does without a fault, and the stack below those."""
        ram, words = self.soc.ram, np.zeros(len(self._tables["words"]), np.uint8)
        words[written] = 1
        for each in self.operation.arguments:
            if isinstance(each, Output | InOut | State):
                span = self.layout.spans[each.name]
                words[ram[self.arena_word :][span.start // 4 : -(-span.stop // 4)]] = 1
        top = int(self.history.shown["sp"][self.history.retired[0]])
        words[ram[(self.image.address("__heap_start") - RAM_BASE) // 4 : (top - RAM_BASE) // 4]] = 1
        return words

    @cached_property
    def _watched(self) -> dict[str, Array]:
        signals, hart = self.soc.netlist.signals, self.soc.hart_scopes[0]
        found = {name: signals.get(hart + name, np.zeros(0, np.uint32)) for name in WATCHED}
        return found | {"sp": self.soc.role("register", bank=0, pair=1)}

    def _history(self, shown: Mapping[str, Array]) -> History:
        timed = {
            name: np.concatenate([values[:1], values])[self.lead + 1 :]
            for name, values in shown.items()
        }
        return History.of(timed, self.image.address(self.operation.call.function))

    def _follow(
        self, runs: Runs, signals: Mapping[str, Array], **more: Array
    ) -> tuple[list[dict[str, Array]], dict[str, Array]]:
        nets = [np.pad(each, (0, 32 - len(each))) for each in signals.values()]
        watches = np.concatenate([*nets, np.zeros(64 - 32 * (len(nets) % 2), np.uint32)])
        job = self.soc.job({**self._tables, "watches": watches.astype(np.uint32), **more})
        found = job(runs, KEPT, recording=True)
        shown = found["watched"].view(np.uint32).reshape(-1, len(runs.spans), len(watches) // 32)
        return [dict(zip(signals, each.T, strict=False)) for each in shown.swapaxes(0, 1)], found

    def follow(
        self, runs: Runs, signals: Mapping[str, Array], until: int | None = None
    ) -> tuple[list[dict[str, Array]], dict[str, Array]]:
        """Make a few runs to their ends, or a little past a cycle.

        Return for each what some signals of up to 32 bits showed, from its `first_cycle` on.
        """
        plan = self._tables["plan"].copy()
        plan[-1] = self.lead + min(until or self.limit, self.limit)
        return self._follow(self.timed(runs), signals, plan=plan)

    def first_cycle(self, fault: int) -> int:
        """Return the cycle at which a run with a fault starts."""
        return min(fault + self.lead, self.cycles + self.lead) // GRID * GRID - self.lead

    def timed(self, runs: Runs) -> Runs:
        """Give runs the engine's count of cycles."""
        pokes = runs.pokes.copy()
        pokes["cycle"] += np.uint32(self.lead % 2**32)
        return Runs(pokes, runs.spans)

    def job(self, *, dead_ends: bool = True) -> Injection:
        """Return what makes `timed` runs."""
        return self.soc.job(self._tables | (self._analysis if dead_ends else {}))

    def outputs(self, found: Mapping[str, Array]) -> Array:
        """Return the stored outputs of each run. Those of one that crashed mean nothing."""
        ends, kept = found["outcomes"], found["outputs"].view(np.uint8)
        rows = np.concatenate([kept, self.stored]).reshape(-1, max(len(self.stored), 1))
        if not len(self.stored):
            return np.zeros((len(ends), 0), np.uint8)
        return np.asarray(
            rows[np.where(ends["ending"] == REJOINED, -1, ends["output"].astype(int))]
        )

    def other_inputs(self, inputs: Values) -> list[Poke]:
        """Return the pokes that give a run fresh shares of some inputs, and other random bits."""
        words, own = self.filled(inputs).view(np.uint32), self.arena.view(np.uint32)
        pokes = [
            self.soc.word_poke(-self.lead, self.arena_word + at, 0, int(words[at]))
            for at in np.flatnonzero(words != own).tolist()
        ]
        flips = self._generators[self.rng.integers(2, size=len(self._generators)) == 1]
        return pokes + [(-self.lead, target, WORD, 1) for target in flips.tolist()]

    @cached_property
    def _generators(self) -> Array:
        return self.soc.targets(rtl.signal("generator"))

    @cached_property
    def data(self) -> Array:
        """Say, by bank and instruction, which results depend on the inputs or on masks."""
        draw = partial(session.draw_inputs, self.implementation, self.operation, self.rng)
        runs = runs_of([self.other_inputs(draw()) for _ in range(_OTHER_RUNS)])
        others = list(map(self._history, self.follow(runs, self._watched)[0]))
        if not all(np.array_equal(each.pc, self.history.pc) for each in others):
            raise TesseraError("its path depends on its inputs, so its data cannot be told apart")
        return np.asarray(np.any([e.written != self.history.written for e in others], axis=0))
