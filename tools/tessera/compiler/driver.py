"""Builds a circuit's C function, which calls the routine of each cycle in turn.

It has no loop, so there is no round counter to fault. With two time copies, the leading lanes run
cycle n while the trailing ones run cycle n - 1, and each result of theirs is compared.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from tessera.compiler import allocate, composition, machine, specialise
from tessera.compiler import graph as g
from tessera.compiler.allocate import Context, Routine
from tessera.compiler.circuit import Circuit
from tessera.compiler.graph import Graph
from tessera.compiler.machine import FIRST_SHARES, FLAGS, SAVED, Line
from tessera.compiler.protection import Protection
from tessera.compiler.specialise import Cycle
from tessera.support.errors import TesseraError

# An area is the frame, the table or a port; the offset is in words.
Address = tuple[str, int]

# The frame begins with a spare word for the routines, the saved registers and the arguments.
_ARGUMENTS = 1 + len(SAVED)


def _opens(graph: Graph) -> bool:
    return any(v.op is g.Op.OPEN or (v.callee and _opens(v.callee)) for v in graph.vertices)


class Function:
    """The code of a circuit. `words` is the size of each argument in slice words.

    With several `harts` it runs in SIMD mode, and a slice word is a word for each of them.
    """

    def __init__(self, circuit: Circuit, protection: Protection, harts: int = 1) -> None:
        if harts > 1 and protection != Protection():
            raise TesseraError(f"code for {harts} harts takes no protection, not {protection.name}")
        self.harts, self.word_bytes = harts, 4 * harts
        self.name, self.ports, self.protection = circuit.name, circuit.ports, protection
        self.cycles = cycles = specialise.specialise(circuit, protection)
        if protection.shares > 1 and not protection.fused:
            composition.add_refreshes(cycles, staggered=protection.time_copies > 1)
        self._widths = {port.name: len(port.wires) for port in self.ports}
        self.words = {
            name: width * (1 + max(cycle.rows.get(name, 0) for cycle in cycles))
            for name, width in self._widths.items()
        }
        self._outputs = [port.name for port in self.ports if port.output]
        self._compile_routines()

        self._frame_words = max(routine.frame_end for routine in self.routines.values())
        self._state_words = sum(area == g.NEXT for (area, _), _ in cycles[0].graph.stores)
        self._buffers: dict[str, Address] = {}
        self.table: list[int] = []
        self._lines: list[Line] = []
        self._run_cycles()
        self._release_outputs()
        self.lines = [*self._entry(), *self._lines, *self._exit()]

    @property
    def stack_bytes(self) -> int:
        """The size of its frame, which its routines share."""
        return (self.word_bytes * self._frame_words + 15) // 16 * 16

    @property
    def refreshes(self) -> int:
        """The operands of ANDs in its code that composition made it refresh."""
        return sum(len(graph.refreshed) for graph in self.routines)

    @property
    def overlapping(self) -> bool:
        """Whether every input but the arrays is read before any output is written."""
        inputs = {port.name for port in self.ports if not port.output and not port.per_round}
        areas = [set(cycle.graph.areas) for cycle in self.cycles]
        first = next((n for n, used in enumerate(areas) if used & set(self._outputs)), len(areas))
        return not any(used & inputs for used in areas[first:])

    def _compile_routines(self) -> None:
        kinds = list(dict.fromkeys(cycle.graph for cycle in self.cycles))
        registers = machine.free_registers(self.protection, opens=any(map(_opens, kinds)))
        pointers = [registers.pop() for _ in range(max(len(kind.areas) for kind in kinds))]
        self._bases = {kind: dict(zip(kind.areas, pointers, strict=False)) for kind in kinds}
        self.routines: dict[Graph, Routine] = {}

        def visit(graph: Graph) -> None:
            for vertex in graph.vertices:
                if vertex.callee and vertex.callee not in self.routines:
                    visit(vertex.callee)
            name, bases = f"{self.name}.{graph.name}", self._bases.get(graph, {})
            start = _ARGUMENTS + len(self.ports)
            context = Context(
                name, self.protection, registers, bases, self.routines, start, self.word_bytes
            )
            self.routines[graph] = allocate.compile_graph(graph, context)

        for kind in kinds:
            visit(kind)

    def _buffer(self, name: str, words: int) -> Address:
        if name not in self._buffers:
            self._buffers[name] = g.FRAME, self._frame_words
            self._frame_words += words
        return self._buffers[name]

    def _state(self, step: int) -> Address:
        return self._buffer(f"{g.STATE}{step % 2}", self._state_words)

    def _row(self, cycle: Cycle, port: str) -> Address:
        return port, cycle.rows.get(port, 0) * self._widths[port]

    def _point(self, register: str, address: Address) -> None:
        area, word = address
        offset = self.word_bytes * word
        if area == g.TABLE:
            self._lines.append(Line("la", register, label=f"{self.name}.table + {offset}"))
        elif area == g.FRAME:
            self._lines.append(Line("addi", register, ("sp",), offset))
        else:
            slot = _ARGUMENTS + list(self._widths).index(area)
            self._lines.append(Line("lw", register, ("sp",), self.word_bytes * slot))
            if word > 0:
                self._lines.append(Line("addi", register, (register,), offset))

    def _helper(self, name: str, words: int, *addresses: Address) -> None:
        """Call a routine of gadgets/sliced_runtime.inc."""
        if words:
            for number, address in enumerate(addresses):
                self._point(f"a{number}", address)
            # SEC: after a skip, a stale count would write past the buffer.
            counts = [Line("li", "a3", (), words)] * self.protection.time_copies
            self._lines += [*counts, Line("jal", label=f".L{name}")]

    def _run_cycles(self) -> None:
        cycles, delay = self.cycles, self.protection.time_copies - 1
        usual = Counter(cycle.graph for cycle in cycles).most_common(1)[0][0]
        first = next(step for step, cycle in enumerate(cycles) if cycle.graph is usual)
        for step in range(len(cycles) + delay):
            if delay:
                self._staggered(step)
            else:
                self._call(cycles[step], cycles[step], self._state(step), self._state(step + 1), {})
            self._stop_on_fault(step)
            if step == first + delay:
                self._label(f"{self.name}_round_end")

    def _stop_on_fault(self, step: int) -> None:
        """Give up after the cycle in which a fault shows, so that it spreads no further."""
        protection = self.protection
        # Masked code checks its copies in every AND.
        if protection.copies > 1 and protection.shares == 1 and step < len(self.cycles) - 1:
            self._helper("check", self._state_words, self._state(step + 1))
        if protection.copies > 1 and protection.fused:
            self._lines.append(Line("sl_fused_check", "a0"))
        if protection.copies * protection.time_copies > 1:
            self._lines.append(Line("bnez", None, (FLAGS,), label=f".L{self.name}.fault"))

    def _call(
        self, first: Cycle, second: Cycle, state: Address, to: Address, moved: dict[str, Address]
    ) -> None:
        """Run one kind of cycle, with the control bits of each time copy."""
        protection, graph = self.protection, first.graph
        table = g.TABLE, len(self.table) // self.harts
        places = {g.STATE: state, g.NEXT: to, g.TABLE: table, **moved}
        for leading, trailing in zip(first.bits, second.bits, strict=True):
            word = protection.leading * leading | ~protection.leading * trailing
            self.table += [word & protection.first_shares] * self.harts
        for area, register in self._bases[graph].items():
            self._point(register, places.get(area) or self._row(first, area))
        self._lines.append(Line("jal", label=self.routines[graph].name))

    def _staggered(self, step: int) -> None:
        leading = self.cycles[step] if step < len(self.cycles) else None
        trailing = self.cycles[step - 1] if step else None
        old, new, words = self._state(step), self._state(step + 1), self._state_words
        if leading and trailing and leading.graph is trailing.graph:
            self._both(leading, trailing, old, new)
        else:
            spare = self._buffer(g.NEXT, words)
            if trailing:
                self._both(None, trailing, old, spare)
            if leading:
                self._both(leading, None, old, new)
            if leading and trailing:
                # The last cycle leaves no state, and the idle lanes must still hold valid words.
                ahead = old if leading is self.cycles[-1] else new
                self._helper("merge", words, new, ahead, spare)
        if leading and trailing:
            self._helper("compare", words, old, new)

    def _both(
        self, leading: Cycle | None, trailing: Cycle | None, old: Address, new: Address
    ) -> None:
        """Run one kind of cycle for either time copy or both. Each writes its half of an output."""
        present = [cycle for cycle in (leading, trailing) if cycle]
        first, second = present[0], present[-1]
        moved = {}
        for port in (area for area in first.graph.areas if area in self._widths):
            rows = self._row(first, port), self._row(second, port)
            if port in self._outputs or rows[0] != rows[1]:
                moved[port] = self._buffer(port, self._widths[port])
            if port not in self._outputs and port in moved:
                self._helper("merge", self._widths[port], moved[port], *rows)
        self._call(first, second, old, new, moved)
        for port in (port for port in self._outputs if port in moved):
            words = self._widths[port]
            # A row may be written again, so the trailing lanes are compared before that happens.
            if trailing:
                row = self._row(trailing, port)
                self._helper("merge", words, row, row, moved[port])
                self._helper("compare", words, row, row)
            if leading:
                row = self._row(leading, port)
                self._helper("merge", words, row, moved[port], row)

    def _release_outputs(self) -> None:
        protection = self.protection
        if protection.copies > 1:
            for port in self._outputs:
                rows = {self._row(c, port) for c in self.cycles if port in c.graph.areas}
                for row in sorted(rows):
                    self._helper("check", self._widths[port], row)
        good, end = f".L{self.name}.good", f".L{self.name}.end"
        if protection.copies > 1 or protection.time_copies > 1:
            self._lines.append(Line("beqz", None, (FLAGS,), label=good))
            self._label(f".L{self.name}.fault")
            for port in self._outputs:
                self._helper("wipe", self.words[port], (port, 0))
            self._lines += [Line("li", "a0", (), -1), Line("j", label=end)]
            self._label(good)
        self._lines += self._repeated([Line("li", "a0", (), 0)])
        self._label(end)

    def _label(self, name: str) -> None:
        self._lines.append(Line("label", label=name))

    def _repeated(self, lines: Sequence[Line]) -> list[Line]:
        """Do twice what both time copies depend on. No line reads what it writes."""
        return [line for line in lines for _ in range(self.protection.time_copies)]

    @staticmethod
    def _constant(register: str, value: int) -> Iterator[Line]:
        upper, lower = machine.split(value)
        yield Line("lui", "t0", (), upper)
        yield Line("addi", register, ("t0",), lower)

    def _move_stack(self, op: str) -> Iterator[Line]:
        yield from self._constant("t1", self.stack_bytes)
        yield Line("mv", "t0", ("sp",))
        yield Line(op, "sp", ("t0", "t1"))

    def _entry(self) -> list[Line]:
        lines = list(self._move_stack("sub"))
        saved = [*SAVED, *(f"a{number}" for number in range(len(self.ports)))]
        for slot, register in _parted(saved):
            lines.append(Line("sw", None, (register, "sp"), self.word_bytes * slot))
        if self.protection.shares > 1:
            lines += self._constant(FIRST_SHARES, self.protection.first_shares)
        if self.protection.fused and self.protection.copies > 1:
            lines.append(Line("sl_fused_begin"))
        if self.harts > 1:
            lines.append(Line("compose_enter", label=f"COMPOSE_SIMD, {self.harts}, t0"))
        return self._repeated([*lines, Line("li", FLAGS, (), 0)])

    def _exit(self) -> list[Line]:
        """Nothing but the result stays in the frame or in a register, of any hart."""
        step, times = self.word_bytes, self.protection.time_copies
        data = step * (_ARGUMENTS + len(self.ports))
        lines = [Line("wipe_frame", label=f"{data}, {step * self._frame_words}, {step}, {times}")]
        lines.append(Line("sw", None, ("zero", "sp"), 0))
        used = [*machine.UNSAVED[1:], *(SAVED if self.harts > 1 else ())]
        lines += (Line("li", register, (), 0) for register in used)
        if self.harts > 1:
            lines.append(Line("compose_release"))
        for slot, register in _parted(SAVED):
            lines += self._repeated([Line("lw", register, ("sp",), step * slot)])
            lines.append(Line("sw", None, ("zero", "sp"), step * slot))
        return lines + self._repeated([*self._move_stack("add"), Line("ret")])


def _parted(registers: Sequence[str]) -> list[tuple[int, str]]:
    """Give each register its slot. A caller may keep share 0 in even registers and share 1 in odd
    ones, so ra is saved between the two."""
    odd = ("gp", *(f"s{number}" for number in range(1, 12, 2)))
    return sorted(enumerate(registers, 1), key=lambda each: (each[1] in odd, each[1] == "ra"))
