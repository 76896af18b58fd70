"""Mends a program for another core, by never letting its registers reveal a secret together.

Nothing is known of such a core. Its multiplexers may switch between any two registers, and its idle
units follow the operands of every instruction. So a value is parked in RAM, or cleared if it is no
longer needed, before one arrives that it must not meet.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tessera.lab.blame import OTHER_PATHS
from tessera.repair import feedback, hazards, homes, joins, liveness
from tessera.repair.code import FOUND, LEFT, Block, Line, Step, Symbol, Unit
from tessera.repair.company import Company
from tessera.repair.decoding import RS1, SP, ZERO
from tessera.repair.hazards import Context
from tessera.repair.homes import Homes
from tessera.repair.joins import Join
from tessera.repair.values import Values, Visit
from tessera.results.leakage import Leak

# Where a leak outlives a round, so many lines before it run with only their operands in the core.
_REACHES = 1, 8, 64, 2**31
_HOPELESS = (
    "It leaks even with all other registers parked. Either the operands of one instruction reveal "
    "a secret together, or registers do at a call to or from other code, where none can be parked: "
    "refresh an operand, or pass the shares in memory."
)
_PARKABLE = frozenset(range(32)) - {ZERO, SP}


class Parking:
    """The remedies on another core. Each round starts again from the original lines."""

    def __init__(self, units: Sequence[Unit], values: Values) -> None:
        self._values, self._needed = values, liveness.needed_after(units)
        self._joins = joins.find(units)
        self._original = {block: list(block.lines) for block in self._needed}
        self._reach: dict[Step, int] = {}
        self._runs: Mapping[Block, Sequence[Context]] = {}
        for unit in units:
            unit.declarations.append(homes.DECLARATION)

    def mend(self, visits: Sequence[Visit]) -> None:
        """Change the blocks in place."""
        self._runs = self._runs or hazards.contexts(visits)
        bare = self._bare()
        entering: dict[Block, tuple[frozenset[int], frozenset[int]]] = {}
        leaving: dict[Block, frozenset[int]] = {}
        for join in self._joins:
            present, parked = self._at(join, bare)
            entering |= dict.fromkeys(join.entering, (present, parked))
            leaving |= dict.fromkeys(join.leaving, parked)
        for block, lines in self._original.items():
            runs = self._runs.get(block, [])
            if lines:
                valet = _Valet(lines, self._needed[block], self._values, runs, bare)
                block.lines = valet.run(*entering[block], leaving[block])

    def _bare(self) -> set[Step]:
        return {
            each.step
            for lines in self._original.values()
            for at, line in enumerate(lines)
            if (reach := self._reach.get(line.step))
            for each in lines[max(at - reach, 0) : at + 2]
        }

    def _at(self, join: Join, bare: set[Step]) -> tuple[frozenset[int], frozenset[int]]:
        """Return the registers that may hold something at a join, and those that are parked."""
        blocks = [(self._original[b], self._needed[b]) for b in join.entering]
        # A block without lines cannot park or fetch, so it leaves as it was entered.
        if join.open or not all(self._original[b] for b in (*join.entering, *join.leaving)):
            return _PARKABLE, frozenset()
        runs = [run for block in join.entering for run in self._runs.get(block, [])]
        live = _PARKABLE & frozenset[int]().union(*(liveness.before(*b)[0] for b in blocks))
        varying = [each for each in sorted(live) if any(run[None, each] for run in runs)]
        ends = [self._original[block][-1] for block in join.leaving]
        used = {r for end in ends if end.step.shape.kind.ends_block for r in end.reads | end.writes}
        strict = any(line.step in bare for line in (*ends, *(lines[0] for lines, _ in blocks)))
        company = Company(self._values, runs)
        kept: list[int] = []
        for register in sorted(varying, key=lambda each: each not in used):
            admitted = not strict and company.admits((None, register), [(None, r) for r in kept])
            if admitted or register in used:
                kept.append(register)
        return live, frozenset(varying) - set(kept)

    def tighten(self, leaks: Sequence[Leak], steps: Mapping[int, Step]) -> list[Leak]:
        """Return the leaks against which nothing more can be demanded."""
        tried, hopeless = dict(self._reach), []
        everything = [line.step for lines in self._original.values() for line in lines]
        for leak in leaks:
            vague = leak.advice == OTHER_PATHS
            named = everything if vague else [e.serves or e for e in feedback.named(leak, steps)]
            least = min((tried.get(each, 0) for each in named), default=_REACHES[-1])
            if reach := next((each for each in _REACHES if each > least), None):
                self._reach |= {each: max(reach, self._reach.get(each, 0)) for each in named}
            else:
                advice = OTHER_PATHS if vague else _HOPELESS if named else feedback.OUTSIDE
                hopeless.append(feedback.in_original(leak, steps, advice))
        return hopeless


class _Valet:
    """Follows one block.

    `_held` are the values that vary and are in the core, `_parked` those that are only in their
    homes, and `_at_home` all that is in the homes. Any other home is zero.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        needed: frozenset[int],
        values: Values,
        runs: Sequence[Context],
        bare: set[Step],
    ) -> None:
        self._lines, self._values, self._runs, self._bare = lines, values, runs, bare
        self._live = liveness.before(lines, needed)
        self._uses = defaultdict(list)
        for index, line in enumerate(lines):
            for register in line.reads | line.writes:
                self._uses[register].append(index)
        self._homes, self._index = Homes(lines[0].step), 0
        self._company = Company(values, runs)
        self._held: dict[int, Symbol] = {}
        self._parked: dict[int, Symbol] = {}
        self._at_home: dict[int, Symbol] = {}

    def run(
        self, present: frozenset[int], parked: frozenset[int], to_park: frozenset[int]
    ) -> list[Line]:
        """Return the lines, given the registers that are parked before and after them."""
        self._parked = {register: (None, register) for register in sorted(parked)}
        self._at_home = dict(self._parked)
        for register in sorted(present - parked):
            self._hold(register, (None, register))
        for symbol in self._held.values():
            self._company.include(symbol)
        for index, line in enumerate(self._lines):
            self._index, self._homes.served = index, line.step
            self._prepare(line)
            if line.step.shape.kind.ends_block:
                self._leave(to_park)
                return [*self._homes.lines, line]
            self._homes.keep(line)
            for register in line.writes:
                self._parked.pop(register, None)
                self._hold(register, (line.step, 0))
        self._index += 1
        self._leave(to_park)
        return self._homes.lines

    def _varies(self, symbol: Symbol) -> bool:
        return any(run.get(symbol) for run in self._runs)

    def _hold(self, register: int, symbol: Symbol) -> None:
        self._held.pop(register, None)
        if self._varies(symbol) and register in _PARKABLE:
            self._held[register] = symbol

    def _next_use(self, register: int) -> int:
        uses = [*self._uses[register], len(self._lines)]
        return uses[bisect_left(uses, self._index)]

    @property
    def _moves(self) -> Homes:
        """The writer, told which registers it may use: first those that stay free longest."""
        free = _PARKABLE - self._live[self._index] | set(self._parked)
        self._homes.spare = sorted(free - set(self._held), key=lambda r: (-self._next_use(r), r))
        return self._homes

    def _prepare(self, line: Line) -> None:
        step, fetched = line.step, sorted(line.reads & set(self._parked))
        arriving = [*(self._parked[each] for each in fetched), (step, FOUND), (step, 0)]
        arriving = list(filter(self._varies, arriving))
        beside = list(self._held.values())
        if step in self._bare:
            self._evict(set(self._held) - line.reads, flush=True)
            self._make_room(line, arriving)
        elif not all(self._company.admits(each, beside) for each in arriving):
            self._make_room(line, arriving)
        for register in fetched:
            self._fetch(register)
        replaces = self._varies((step, FOUND)) and self._varies((step, LEFT))
        if replaces and (step in self._bare or self._conflict((step, FOUND), (step, LEFT))):
            zero = Step(step.text, step.shape, step.place, step.offset, serves=step)
            added = Line(zero, (0, line.registers[RS1], ZERO))
            self._homes.keep(added.changed(homes.CLEARED, hazards.Hazard.STORED.value))

    def _conflict(self, one: Symbol, other: Symbol) -> bool:
        company = Company(self._values, self._runs)
        company.include(one)
        return not company.admits(other, [one])

    def _make_room(self, line: Line, arriving: Sequence[Symbol]) -> None:
        """Keep what is needed soonest, as far as that is safe."""
        self._company = Company(self._values, self._runs)
        for symbol in (*arriving, *(self._held[r] for r in line.reads & set(self._held))):
            self._company.include(symbol)
        live = self._live[self._index]
        self._evict(
            register
            for register in sorted(set(self._held) - line.reads, key=self._next_use)
            if register not in live or not self._company.admits(self._held[register], arriving)
        )

    def _evict(self, registers: Iterable[int], *, flush: bool = False) -> None:
        live = self._live[self._index]
        ordered = sorted(registers, key=lambda each: (each in live, each))
        for register in ordered:
            if register in live:
                self._park(register, flush=flush)
            else:
                del self._held[register]
                self._homes.clear(register)
        if flush:
            self._moves.flush()

    def _park(self, register: int, *, flush: bool = False) -> None:
        # A value that was not seen to vary has no name.
        symbol = self._held.get(register, (None, object()))
        if (old := self._at_home.get(register)) != symbol:
            if flush:
                self._moves.flush()
            if old and (flush or self._conflict(old, symbol)):
                self._moves.wipe(register)
            self._moves.store(register)
        self._held.pop(register, None)
        self._parked[register] = self._at_home[register] = symbol
        self._homes.clear(register)

    def _fetch(self, register: int) -> None:
        self._moves.fetch(register)
        self._hold(register, self._parked.pop(register))

    def _leave(self, to_park: frozenset[int]) -> None:
        live = self._live[self._index]
        self._evict(set(self._held) - live)
        for register in sorted(to_park & live - set(self._parked)):
            self._park(register)
        for register in sorted(live & set(self._parked) - to_park):
            self._fetch(register)
        for register in sorted(set(self._at_home) - (to_park & live)):
            self._moves.wipe(register)
