"""Says where, in a block as it is now arranged, values that must not meet would meet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from tessera.repair.code import FOUND, LEFT, Block, Line, Step, Symbol
from tessera.repair.decoding import RD, Kind
from tessera.repair.values import Values, Visit

# A block is judged on so many of its runs: more of a short one, and always some.
_LINES_SAMPLED, _FEWEST_VISITS = 1500, 6


class Hazard(Enum):
    """Where two values meet, in the words of a comment."""

    PORT = "shares met on an operand port"
    BUS = "shares met on the bus from RAM"
    UNIT = "shares met in the multiplier"
    REGISTER = "one share overwrote another in a register"
    STORED = "one share overwrote another in RAM"
    GLITCH = "a glitch combined neighbours' values"


# The steps at which the models found a leak: there, any two values that vary must stay apart.
Suspects = set[tuple[Step, Hazard]]
Context = Mapping[Symbol, int]
_AGAIN: Symbol = None, "again"
_WIRES = {"ram": Hazard.BUS, "late": Hazard.BUS}


def contexts(visits: Sequence[Visit]) -> dict[Block, list[Context]]:
    """Give some runs of each block their values, and those found in registers and on wires.

    In a loop of one block, the values of the last turn are there too, with no step.
    """
    found: dict[Block, list[Context]] = defaultdict(list)
    sampled = _sample(visits)
    effects = {block: _effect(block) for block in {each.block for each in visits} if block}
    registers: dict[object, int] = dict.fromkeys(range(32), 0)
    wires: dict[str, int] = {}
    for number, visit in enumerate(visits):
        if not visit.block:
            registers |= {r: v for (_, r), v in visit.values.items() if isinstance(r, int)}
            wires = {}
            continue
        entering = {(None, name): value for name, value in (registers | wires).items()}
        context = entering | visit.values
        if number in sampled:
            if visits[number - 1].block is visit.block:
                context |= {(None, symbol): v for symbol, v in visits[number - 1].values.items()}
                context[_AGAIN] = 0
            found[visit.block].append(context)
        wires = {name: context.get(s, 0) for name, s in visit.block.lines[-1].wires.items()}
        registers |= {name: context.get(s, 0) for name, s in effects[visit.block].items()}
    return found


def _effect(block: Block) -> dict[int, Symbol]:
    return {r: (line.step, r - line.registers[RD]) for line in block.lines for r in line.writes}


def _sample(visits: Sequence[Visit]) -> set[int]:
    """Take runs evenly, and the first after each way into a block."""
    ways: dict[object, int] = {}
    runs = defaultdict(list)
    for number, visit in enumerate(visits):
        if visit.block:
            runs[visit.block].append(number)
            ways.setdefault(tuple(each.block for each in visits[number - 2 : number + 1]), number)
    chosen = set(ways.values())
    for block, numbers in runs.items():
        most = max(_LINES_SAMPLED // len(block.lines), _FEWEST_VISITS)
        # An odd stride meets both turns of a loop that alternates between two shares.
        chosen.update(numbers[:: len(numbers) // most | 1])
    return chosen


class Scene:
    """The hazards of one block. Nothing is known of one that was not seen to run."""

    def __init__(self, values: Values, runs: Sequence[Context], suspects: Suspects) -> None:
        self._values, self._runs, self._suspects = values, runs, suspects
        self._known: dict[tuple[Symbol, Symbol], bool] = {}

    def varies(self, value: Symbol) -> bool:
        """Say whether a value may depend on a secret or a mask."""
        if value == (None, 0) or (value[0] and value[0].serves):
            return False
        return not self._runs or any(_value(run, value) for run in self._runs)

    def _clash(self, one: Symbol, other: Symbol) -> bool:
        if (one, other) not in self._known:
            pairs = ((_value(run, one), _value(run, other)) for run in self._runs)
            differing = (sorted(pair) for pair in pairs if all(pair) and pair[0] != pair[1])
            self._known[one, other] = any(self._values.clash(*pair) for pair in differing)
        return self._known[one, other]

    def _suspect(self, lines: Sequence[Line], hazard: Hazard) -> bool:
        return bool(self._suspects) and any((e.step, hazard) in self._suspects for e in lines)

    def _meet(self, lines: Sequence[Line], hazard: Hazard, old: Symbol, new: Symbol) -> bool:
        if self._suspect(lines, hazard):
            return old != new and self.varies(old) and self.varies(new)
        return self._clash(old, new)

    def behind(self, lines: Sequence[Line], index: int) -> Hazard | None:
        """Return what is wrong with a line following the one before it."""
        line, pair = lines[index], lines[max(index - 1, 0) : index + 1]
        earlier = lines[index - 1].wires if index else {name: (None, name) for name in line.wires}
        if pair[0].step.serves is line.step:
            return None
        if self._suspect(pair, Hazard.GLITCH):
            busy = (any(map(self.varies, each.values())) for each in (earlier, line.wires))
            return Hazard.GLITCH if all(busy) else None
        for name, value in line.wires.items():
            hazard = _WIRES.get(name, Hazard.PORT)
            if name in earlier and self._meet(pair, hazard, earlier[name], value):
                return hazard
        # A multiplier shows all bits of its operands at once.
        if index and all(e.step.shape.multiplies and self.varies((e.step, 0)) for e in pair):
            return Hazard.UNIT
        return None

    def overwritten(self, lines: Sequence[Line], index: int) -> Iterator[int]:
        """Yield the registers in which a line replaces what it must not."""
        line = lines[index]
        for register in line.writes:
            new, old = (line.step, register - line.registers[RD]), _held(lines, index, register)
            if self._meet([line], Hazard.REGISTER, old, new):
                yield register

    def stores_over(self, line: Line) -> bool:
        """Say whether a line would replace what it must not in RAM, unless that is cleared."""
        step = line.step
        stores = step.shape.kind is Kind.STORE and not step.serves
        return stores and self._meet([line], Hazard.STORED, (step, FOUND), (step, LEFT))


class _Carried(NamedTuple):
    """What a register held: `last` after a turn of the same block, or else what came in."""

    register: int
    last: Symbol


def _held(lines: Sequence[Line], index: int, register: int) -> Symbol:
    """Return the value that a line replaces in a register."""
    at = index - 1
    while register not in lines[at].writes:
        at -= 1
    value = lines[at].step, register - lines[at].registers[RD]
    return value if at >= 0 else (None, _Carried(register, value))


def _value(run: Context, symbol: Symbol) -> int:
    if isinstance(carried := symbol[1], _Carried):
        return run.get((None, carried.last), 0) if _AGAIN in run else run[None, carried.register]
    return run.get(symbol, 0)


def stalls(lines: Sequence[Line], index: int) -> bool:
    """Say whether a line waits for the result of the one before."""
    earlier = lines[index - 1]
    return (
        index > 0 and earlier.step.shape.late and not earlier.writes.isdisjoint(lines[index].reads)
    )
