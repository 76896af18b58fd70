"""Gives values their registers. The value to spill is the one needed last (Belady's rule)."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tessera.compiler import graph as g
from tessera.compiler import machine, schedule
from tessera.compiler.graph import Graph, Place
from tessera.compiler.lower import Lowering, Step, Value
from tessera.compiler.machine import Line
from tessera.compiler.protection import Protection
from tessera.compiler.specialise import REGISTER_ARGUMENTS, in_registers

# A register, or a word of the frame
Location = str | int


@dataclass(frozen=True)
class Routine:
    """Finished code. It uses the frame up to word `frame_end`, since nothing is recursive."""

    name: str
    lines: list[Line]
    parameters: list[Location]
    results: list[Location]
    clobbers: frozenset[str]
    frame_end: int


@dataclass(frozen=True)
class Context:
    """What a graph is compiled for. `bases` has the register that points to each area."""

    name: str
    protection: Protection
    registers: Sequence[str]
    bases: Mapping[str, str]
    callees: Mapping[Graph, Routine]
    frame_start: int
    word_bytes: int = 4


def compile_graph(graph: Graph, context: Context) -> Routine:
    """Return the fastest code among several orders of a graph."""
    lowering = Lowering(graph, context.protection)
    attempts: list[tuple[int, Routine]] = []
    for order in schedule.orders(lowering.steps):
        allocator = _Allocator(graph, lowering.homes, order, context)
        # Filling the stalls is slow, and cannot help code that is too long even without them.
        length = machine.length(allocator.run())
        if all(length < cost for cost, _ in attempts):
            routine = allocator.routine()
            attempts.append((machine.cost(routine.lines), routine))
    return min(attempts, key=lambda each: (each[0], len(each[1].clobbers)))[1]


class _Allocator:
    def __init__(
        self, graph: Graph, homes: Mapping[Value, Place], steps: list[Step], context: Context
    ) -> None:
        self._context, self._steps = context, steps
        self._lines: list[Line] = []
        self._homes = dict(homes)
        self._register: dict[Value, str] = {}
        self._free = list(context.registers)
        self._slots: list[int] = []
        self._spilled: set[Value] = set()
        callees = [context.callees[each] for each in {step.callee for step in steps if step.callee}]
        self._clobbers = {register for callee in callees for register in callee.clobbers}
        self._contested = frozenset(self._clobbers)
        self._frame_end = max([context.frame_start, *(callee.frame_end for callee in callees)])
        self._return_slot = self._slot()

        self._is_routine = g.RETURNED in graph.areas
        enough = len(context.registers) >= REGISTER_ARGUMENTS
        narrow = self._is_routine and in_registers(graph) and enough
        self._parameters: list[Location] = []
        for value, (area, _) in homes.items():
            if area == g.PARAMETER and narrow:
                self._parameters.append(self._claim(value, self._free[0]))
                del self._homes[value]
            elif area == g.PARAMETER:
                self._parameters.append(slot := self._slot())
                self._homes[value] = g.FRAME, slot
        self._result_slots = [self._slot() for _ in graph.stores if self._is_routine and not narrow]
        self._results: list[Location] = list(self._result_slots)
        returned = sorted((s.place, s.sources[0]) for s in steps if narrow and s.place)
        self._returned = tuple(value for _, value in returned)
        if narrow:
            self._steps = [*(s for s in steps if not s.place), Step("return", (), self._returned)]

        self._uses: dict[Value, deque[int]] = defaultdict(deque)
        for time, step in enumerate(self._steps):
            for value in dict.fromkeys(step.sources):
                self._uses[value].append(time)

    def run(self) -> list[Line]:
        """Turn the steps into lines."""
        for step in self._steps:
            if step.callee:
                self._call(step, self._context.callees[step.callee])
            elif step.op == "return":
                self._results += self._fetch(step.sources)
            else:
                self._compute(step)
        return self._lines

    def routine(self) -> Routine:
        """Finish the lines of `run`."""
        lines = self._lines
        machine.fill_load_delays(lines)
        if any(line.op == "jal" or line.far or line.result == "ra" for line in lines):
            lines = self._keeping_return_address(lines)
        # A skipped return would run on into the next routine.
        lines += [Line("ret")] * self._context.protection.time_copies
        name, clobbers = self._context.name, frozenset(self._clobbers)
        return Routine(name, lines, self._parameters, self._results, clobbers, self._frame_end)

    def _keeping_return_address(self, lines: list[Line]) -> list[Line]:
        offset = self._context.word_bytes * self._return_slot
        save = [Line("sw", None, ("ra", "sp"), offset)]
        if save[0].far:
            # A far store would go through ra itself, so a register lends its place for a moment.
            spare = self._context.registers[-1]
            save = [Line("sw", None, (spare, "sp"), 0), Line("mv", spare, ("ra",))]
            save += [Line("sw", None, (spare, "sp"), offset), Line("lw", spare, ("sp",), 0)]
        return [*save, *lines, Line("lw", "ra", ("sp",), offset)]

    def _slot(self) -> int:
        if self._slots:
            return self._slots.pop()
        self._frame_end += 1
        return self._frame_end - 1

    def _access(self, op: str, register: str, place: Place) -> None:
        base = "sp" if place[0] == g.FRAME else self._context.bases[place[0]]
        result, sources = (register, (base,)) if op == "lw" else (None, (register, base))
        self._lines.append(Line(op, result, sources, self._context.word_bytes * place[1]))

    def _claim(self, value: Value, register: str) -> str:
        self._free.remove(register)
        self._register[value] = register
        self._clobbers.add(register)
        return register

    def _release(self, value: Value) -> None:
        self._free.append(self._register.pop(value))

    def _spill(self, value: Value) -> None:
        if value not in self._homes:
            self._homes[value] = g.FRAME, self._slot()
            self._spilled.add(value)
            self._access("sw", self._register[value], self._homes[value])

    def _allocate(self, value: Value, keep: Sequence[Value] = ()) -> str:
        if not self._free:
            uses, homes = self._uses, self._homes
            needed = {v: uses[v][0] + 8 * (v in homes) for v in self._register if v not in keep}
            victim = max(needed, key=needed.__getitem__)
            self._spill(victim)
            self._release(victim)
        return self._claim(value, self._choice(value))

    def _choice(self, value: Value) -> str:
        """Prefer where a call wants the value. A routine reuses registers, to clobber few; a cycle
        takes the longest free, which lets its loads move up."""
        step = self._steps[self._uses[value][0]] if self._uses.get(value) else None
        if step and step.callee:
            wanted = self._context.callees[step.callee].parameters[step.sources.index(value)]
            if wanted in self._free:
                return str(wanted)
        if self._is_routine:
            return min(self._free, key=self._context.registers.index)
        return next((each for each in self._free if each not in self._contested), self._free[0])

    def _fetch(self, values: Sequence[Value]) -> tuple[str, ...]:
        for value in values:
            if value not in self._register:
                self._access("lw", self._allocate(value, values), self._homes[value])
        return tuple(self._register[value] for value in values)

    def _used(self, values: Sequence[Value]) -> None:
        for value in dict.fromkeys(values):
            self._uses[value].popleft()
            if not self._uses[value]:
                if value in self._register:
                    self._release(value)
                if value in self._spilled:
                    self._slots.append(self._homes[value][1])

    def _compute(self, step: Step) -> None:
        sources = self._fetch(step.sources)
        self._used(step.sources)
        if step.place:
            area, word = step.place
            place = (g.FRAME, self._result_slots[word]) if area == g.RETURNED else step.place
            self._access("sw", sources[0], place)
            self._homes.setdefault(step.sources[0], place)
            return
        result = self._allocate(step.results[0])
        if step.op == "invert":
            self._lines.append(Line("xor", result, (*sources, machine.FIRST_SHARES)))
        else:
            self._lines.append(Line(step.op, result, sources, step.constant))
        if not self._uses[step.results[0]]:
            self._release(step.results[0])

    def _call(self, step: Step, callee: Routine) -> None:
        arguments = list(zip(callee.parameters, step.sources, strict=True))
        for slot, value in arguments:
            if isinstance(slot, int):
                self._access("sw", self._fetch([value])[0], (g.FRAME, slot))
        by_last_use = sorted(self._register.items(), key=lambda item: self._uses[item[0]][-1])
        for value, register in by_last_use:
            if register in callee.clobbers and len(self._uses[value]) > (value in step.sources):
                self._shelter(value, callee)
        self._pass({to: value for to, value in arguments if isinstance(to, str)})
        self._lines.append(Line("jal", label=callee.name))
        self._used(step.sources)
        for value, register in list(self._register.items()):
            if register in callee.clobbers:
                self._release(value)
        for location, value in zip(callee.results, step.results, strict=True):
            if not self._uses[value]:
                continue
            if isinstance(location, str):
                self._claim(value, location)
            else:
                self._access("lw", self._allocate(value), (g.FRAME, location))

    def _shelter(self, value: Value, callee: Routine) -> None:
        """Keep a value through a call, in a register that the callee leaves alone or in memory."""
        safe = next((each for each in self._free if each not in callee.clobbers), None)
        if safe is None:
            self._spill(value)
        else:
            self._lines.append(Line("mv", safe, (self._register[value],)))
            self._release(value)
            self._claim(value, safe)

    def _pass(self, arguments: Mapping[str, Value]) -> None:
        moves = {to: self._register[v] for to, v in arguments.items() if v in self._register}
        moves = {to: source for to, source in moves.items() if to != source}
        while moves:
            to = next((each for each in moves if each not in moves.values()), None)
            if to is None:
                first = next(iter(moves))
                self._lines.append(Line("mv", "ra", (first,)))
                moves = {t: "ra" if source == first else source for t, source in moves.items()}
            else:
                self._lines.append(Line("mv", to, (moves.pop(to),)))
        for to, value in arguments.items():
            if value not in self._register:
                self._access("lw", to, self._homes[value])
