"""The changes to a block that cost no instruction, and that keep what it computes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tessera.firmware.disassembly import REGISTERS
from tessera.repair.code import Line
from tessera.repair.decoding import GP, RD, RS1, RS2, SP, TP, ZERO, Kind

MOVED, SWAPPED, RENAMED = "moved", "operands swapped", "other register"
_SPARE = [number for number in range(32) if number not in (ZERO, SP, GP, TP)]
# How far an instruction goes
_REACH = 14


@dataclass(frozen=True)
class Move:
    """New `lines` by their index. The one at `marked` is to say what was done."""

    lines: dict[int, Line]
    marked: int
    remedy: str
    remark: str = ""
    also: tuple[int, ...] = ()


def _may_pass(one: Line, other: Line) -> bool:
    if not (one.step.shape.kind.movable and other.step.shape.kind.movable):
        return False
    if one.writes & (other.reads | other.writes) or other.writes & one.reads:
        return False
    kinds = one.step.shape.kind, other.step.shape.kind
    if Kind.STORE not in kinds or Kind.PLAIN in kinds:
        return True
    # Two pointers may be equal in another call, whatever they were in ours.
    first, second = one.step.offset, other.step.offset
    if first is None or second is None or one.operands[0] != other.operands[0]:
        return False
    return first + one.step.shape.size <= second or second + other.step.shape.size <= first


def _destinations(lines: Sequence[Line], index: int) -> Iterator[int]:
    for direction in (-1, 1):
        for at in range(index + direction, index + direction * (_REACH + 1), direction):
            if not 0 <= at < len(lines) or not _may_pass(lines[index], lines[at]):
                break
            yield at


def _moved(lines: Sequence[Line], start: int, end: int) -> Move:
    shift = 1 if end > start else -1
    passed = {at: lines[at + shift] for at in range(start, end, shift)}
    return Move(passed | {end: lines[start]}, end, MOVED)


def parting(lines: Sequence[Line], index: int) -> Iterator[Move]:
    """Yield ways to change what a line follows, the smallest first."""
    pair = range(max(index - 1, 0), index + 1)
    for at in reversed(pair):
        if (line := lines[at]).step.shape.commutes:
            rd, rs1, rs2 = line.registers
            swapped = replace(line, registers=(rd, rs2, rs1), operands=line.operands[::-1])
            yield Move({at: swapped}, at, SWAPPED)
    routes = [(at, end) for at in pair for end in _destinations(lines, at)]
    for at in range(max(index - _REACH, 0), min(index + _REACH, len(lines))):
        if at not in pair and (end := index - (at < index)) in _destinations(lines, at):
            routes.append((at, end))
    for start, end in sorted(routes, key=lambda route: abs(route[0] - route[1])):
        yield _moved(lines, start, end)


def renamings(lines: Sequence[Line], index: int, needed: frozenset[int]) -> Iterator[Move]:
    """Yield ways to put a line's result in another register. The `needed` outlive the block."""
    line = lines[index]
    old = line.registers[RD]
    if line.step.shape.widths[RD] != 1 or old not in _SPARE or line.step.serves:
        return
    readers, next_writer = _life(lines, index, old)
    if not readers or (next_writer is None and old in needed):
        return
    if not all(_reads_alone(lines[at], old) for at in readers):
        return
    if not line.step.shape.kind.movable:
        return
    for new in _SPARE:
        theirs, their_writer = _life(lines, index, new)
        taken = new in needed if their_writer is None else their_writer < readers[-1]
        if new == old or theirs or taken:
            continue
        changed = {at: _renamed(lines[at], (RS1, RS2), old, new) for at in readers}
        changed[index] = _renamed(line, (RD,), old, new)
        # In a loop, the next to write a register may be the first of the next turn.
        firsts = (_life(lines, -1, each)[1] for each in (old, new))
        later = tuple(at for at in (next_writer, their_writer, *firsts) if at is not None)
        yield Move(changed, index, RENAMED, f"was {REGISTERS[old]}; ", later)


def _life(lines: Sequence[Line], index: int, register: int) -> tuple[list[int], int | None]:
    """Return the lines that read what a register holds after a line, and the next to write it."""
    readers = []
    for at in range(index + 1, len(lines)):
        if register in lines[at].reads:
            readers.append(at)
        if register in lines[at].writes:
            return readers, at
    return readers, None


def _reads_alone(line: Line, register: int) -> bool:
    """Whether another register would do: it is no half of a pair, nor the link of a jump."""
    shape = line.step.shape
    in_pair = any(shape.widths[role] > 1 and register in line.named(role) for role in (RS1, RS2))
    return not in_pair and (shape.kind.movable or shape.kind is Kind.BRANCH)


def _renamed(line: Line, roles: Sequence[int], old: int, new: int) -> Line:
    rd, rs1, rs2 = (
        new if role in roles and old in line.named(role) else number
        for role, number in enumerate(line.registers)
    )
    return replace(line, registers=(rd, rs1, rs2))
