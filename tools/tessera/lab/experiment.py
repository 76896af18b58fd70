"""One operation on the gates of the SoC, ready to be run for any number of traces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from tessera.boards import Board
from tessera.elf import RAM_BASE
from tessera.firmware.implementation import Implementation
from tessera.gates.engine import Folder, Traces
from tessera.gates.jobs import Recipe, read_words
from tessera.gates.soc import FOREVER, GateSoc, State
from tessera.lab import openings, pilot
from tessera.lab.pilot import Pilot, WrongGuessError
from tessera.lab.stimuli import Fill, Plain, Stimuli
from tessera.lab.timeline import Timeline, watches
from tessera.spec import Operation
from tessera.support import patterns, progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.target import trials
from tessera.target.harness import pack_calls
from tessera.target.session import Session

WHOLE = range(FOREVER)

# The secrets and the public inputs of the first pilot traces, whose outputs are always verified.
# The first of all is the reference, and the rest of the pilot is random.
_VERIFIED = [(Fill.SEEDED, Fill.SEEDED), (Fill.ZEROS, Fill.ZEROS), (Fill.ONES, Fill.ONES)]
_VERIFIED += [(Fill.RANDOM, Fill.RANDOM)] * 3

# A call may take so many times as long as on the RTL, and so many cycles more.
_SLOWEST, _GRACE = 16, 20_000
_MOST_ON_RTL = 64

Value = TypeVar("Value")


class Experiment:
    """An operation that gave right answers, on the RTL and on the gates.

    `cycles` is the length of its call, `rows` about the bits that a trace's state needs, and
    `operations` about what a trace takes without its tests. A leakage test makes so many `calls`.
    Unless it is `whole`, the instructions that open public values are `withheld` from those.
    """

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        operation: Operation,
        *,
        masks: bool = True,
        whole: bool = False,
    ) -> None:
        board.require_simulator("this campaign")
        self.board, self.implementation, self.operation = board, implementation, operation
        self.masks, self.name = masks, f"{implementation.name} {operation.name}"
        self.stimuli = Stimuli(implementation, operation, board.seed, masks=masks)
        self._measured, self.calls = len(operation.before), 1 + operation.repeatable
        with Session(board, implementation) as session:
            session.check(operation, self.stimuli.inputs.fixed)
            self.session, self.image = session, session.image
            self.soc = GateSoc(board.build, board.soc(session.config))
            self._arena = self.image.address("harness_arena") - RAM_BASE
            self._limit = _SLOWEST * session.longest_call + _GRACE
            with progress.working(f"Folding {self.name}"):
                loaded = self.soc.written(self.soc.blank(), 0, self.image.memory)
                booting = board.cycle_limit if board.core else self.image.boot_cycles
                self._start = self.soc.boot(self._scripted(loaded, [0]), booting)
                self._survey()
                self.withheld = {} if whole else openings.withheld(session, operation)
        for pc, word in self.withheld.items():
            self._start = self.soc.written(self._start, pc - RAM_BASE, word.to_bytes(4, "little"))
            self._timelines.clear()  # A constant waits for no load.

    def _scripted(self, state: State, calls: Sequence[int]) -> State:
        known = self.stimuli.layout.calls(self.image)
        script = pack_calls([*(known[index] for index in calls), [0]])
        return self.soc.written(state, self.image.address("harness_script") - RAM_BASE, script)

    def _survey(self) -> None:
        stimuli, piloted = self.stimuli, 64 * pilot.WORDS
        checked = max(trials.affordable(self.session), len(_VERIFIED))
        rng, count, plain = stimuli.generator("pilot"), max(piloted, checked), {}
        for each in self.operation.inputs:
            known = [stimuli.fill(each, fills[not each.secret], 1, rng) for fills in _VERIFIED]
            rest = stimuli.fill(each, Fill.RANDOM, count - len(known), rng)
            plain[each.name] = np.concatenate([*known, rest])
        stimuli.inputs.prepare(plain, count)
        stimulus = stimuli.shared(
            {n: np.tile(rows, (2, 1)) for n, rows in plain.items()}, count, rng
        )
        self.pilot = Pilot(stimulus.inputs[0, :piloted], stimulus.keys[0, : pilot.WORDS])

        observer = {"watches": watches(self.soc)}
        folder = Folder(self.soc.engine, self._tables(observer, WHOLE, 1, to_the_end=True))
        traces = Traces(self.soc.engine, stimulus)
        self.rows = self.operations = 0
        try:
            for window in folder:
                traces.count_ones(window, np.zeros(0, np.uint64))
                self.rows = max(self.rows, window.rows)
                self.operations += window.size
        except ChildProcessError:
            self._check_on_rtl(plain, range(piloted))
            raise
        self._timelines: dict[int, Timeline] = {1: Timeline(self.image, folder.watched)}
        self.length = folder.lengths[2 * self._measured]
        self.cycles = int(self.length["most"])
        memory = read_words(folder, traces, self.visible_words)
        broken = traces.read(folder.locate_broken())[0, 0, :checked].astype(bool)
        self._check_on_rtl(plain, np.flatnonzero(broken)[:_MOST_ON_RTL].tolist())
        for trace in np.flatnonzero(~broken).tolist():
            with trials.naming_inputs(stimuli.inputs.values(plain, trace)):
                self.verify(plain, trace, stimulus.inputs[0, trace], memory[0, trace])

    def _check_on_rtl(self, plain: Plain, traces: Iterable[int]) -> None:
        """The RTL says why a trace did not end, or went another way than the pilot's."""
        inputs = (self.stimuli.inputs.values(plain, trace) for trace in traces)
        trials.check_all(self.session, self.operation, inputs)

    @cached_property
    def _visible(self) -> Array:
        spans = self.stimuli.layout.visible()
        return np.array(sorted({n // 4 for span in spans for n in range(span.start, span.stop)}))

    @property
    def visible_words(self) -> Array:
        """The words of memory that hold the inputs and the outputs."""
        return np.asarray(self.soc.ram[self._arena // 4 + self._visible])

    def verify(self, plain: Plain, trace: int, shares: Array, memory: Array) -> dict[str, bytes]:
        """Return a trace's outputs from its visible words, after comparing them with the model."""
        layout = self.stimuli.layout
        before, after = np.zeros((2, layout.size), np.uint8)
        before[layout.input_bytes] = shares
        after.view(np.uint32)[self._visible] = np.ascontiguousarray(memory).view(np.uint32)
        try:
            outputs = layout.outputs(before, after)
            self.stimuli.inputs.verify(plain, trace, outputs)
        except TesseraError as error:
            raise type(error)(f"{self.name}: {error}") from error
        return outputs

    def recipe(
        self, observer: Mapping[str, Array], window: range, calls: int, *, to_the_end: bool = False
    ) -> Recipe:
        """Describe a run that observes a window in each of so many calls on the same shares.

        It stops after the last observed cycle, unless it goes `to_the_end` of the operation.
        """
        tables = self._tables(observer, window, calls, to_the_end=to_the_end)
        parts = (part for name, table in sorted(tables.items()) for part in (name, table.tobytes()))
        return Recipe(self.soc.library, tables, fingerprint(self.soc.library, *parts), self.rows)

    def _tables(
        self, observer: Mapping[str, Array], window: range, calls: int, *, to_the_end: bool
    ) -> dict[str, Array]:
        after = range(self._measured + 1, len(self.operation.calls)) if to_the_end else ()
        script = [*range(self._measured), *[self._measured] * calls, *after]
        phases = [(0, 0, 0)] * (2 * len(script) - 1)
        for call in range(calls):
            last = call == calls - 1 and not to_the_end
            phases[2 * (self._measured + call)] = window.start, window.stop, last
        offsets = self._arena + self.stimuli.layout.input_bytes
        return {
            **self.soc.tables(self._scripted(self._start, script), phases, self._limit),
            **self.pilot.tables(masks=self.masks),
            "inputs": self.soc.places(offsets),
            **observer,
        }

    def call_of(self, phase: int) -> int:
        """Say which of the calls on the same shares a phase is, counting from 1."""
        return phase // 2 - self._measured + 1

    def timeline(self, call: int = 1) -> Timeline:
        """Return the reference trace of the first call, or of the one after it."""
        if call not in self._timelines:
            observer = {"watches": watches(self.soc)}
            tables = self._tables(observer, WHOLE, call, to_the_end=False)
            tables["phases"][:-1] = 0
            folder = Folder(self.soc.engine, tables)
            for _ in folder:
                pass
            self._timelines[call] = Timeline(self.image, folder.watched)
        return self._timelines[call]

    def window(self, text: str | None) -> range:
        """Read FIRST:END, or a function's name: all its cycles, on any path and in either call."""
        if not str(text or ":").replace(".", "_").isidentifier():
            return patterns.window(text or ":", self.cycles)
        timelines = [self.timeline(1 + call) for call in range(self.calls)]
        known = dict.fromkeys(name for each in timelines for name in each.function_names())
        if text not in known:
            raise TesseraError(f"the call runs no function {text}; choose from: {', '.join(known)}")
        spans = [span for each in timelines if (span := each.span(text))]
        first = min(self.cycles - 1, *(span.start for span in spans))
        return range(self.cycles)[first : max(span.stop for span in spans)]

    def following(self, campaign: Callable[[], Value]) -> Value:
        """Run a campaign, with a larger pilot for as long as it finds that it needs one."""
        while True:
            try:
                return campaign()
            except WrongGuessError as error:
                self.pilot, self._timelines = error.args[0], {}
