"""Instructions with their registers, their text, and the removal of stalls after late results."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tessera.compiler.protection import Protection

FIRST_SHARES, FLAGS = "s10", "s11"
SAVED = ("ra", "gp", "tp", *(f"s{n}" for n in range(12)))
UNSAVED = (*(f"a{n}" for n in range(8)), *(f"t{n}" for n in range(7)))
_REACH = 8
_LATE = ("lw", "sl_fused")
# Where to look for a line that can fill a stall, from the load: the nearest first
_NEARBY = sorted(set(range(1 - _REACH, _REACH - 1)) - {0, 1}, key=lambda step: (abs(step), step))


def free_registers(protection: Protection, *, opens: bool = True) -> list[str]:
    """List the registers that neither the gadgets nor the driver keep for themselves.

    With the fused AND, only code that `opens` a sharing needs temporaries.
    """
    masked, redundant = protection.shares > 1, protection.copies > 1
    if protection.base_isa and (masked or redundant):
        temporaries = 6
    elif protection.fused:
        temporaries = 3 if opens else 0
    else:
        temporaries = (4 if redundant else 3) if masked else 0
    kept = [FIRST_SHARES] if masked else []
    if redundant or protection.time_copies > 1:
        kept.append(FLAGS)
    unsaved = UNSAVED[: len(UNSAVED) - temporaries]
    return [register for register in (*unsaved, *SAVED[1:]) if register not in kept]


class Line(NamedTuple):
    """An instruction or a macro. The base of a load or store is its last source."""

    op: str
    result: str | None = None
    sources: tuple[str, ...] = ()
    constant: int | None = None
    label: str | None = None

    @property
    def far(self) -> bool:
        """Whether its offset does not fit in the instruction. A far store goes through ra."""
        return self.op in ("lw", "sw", "addi") and not -2048 <= (self.constant or 0) < 2048

    def text(self) -> Iterator[str]:
        """Yield its assembly."""
        if self.op == "label":
            yield f"{self.label}:"
            return
        if self.op == "mv":
            # The assembler's mv is an addition, whose carry chain would combine a word's shares.
            yield from Line("xori", self.result, self.sources, 0).text()
            return
        sources, constant = list(self.sources), self.constant
        if self.far:
            upper, constant = split(constant or 0)
            scratch = self.result if self.op == "lw" else "ra"
            yield from Line("lui", scratch, (), upper).text()
            yield from Line("add", scratch, (str(scratch), sources[-1])).text()
            sources[-1] = str(scratch)
        if self.op in ("lw", "sw"):
            sources[-1], constant = f"{constant}({sources[-1]})", None
        number = constant if constant is None or constant < 4096 else hex(constant)
        operands = (self.result, *sources, number, self.label)
        listed = ", ".join(str(each) for each in operands if each is not None)
        yield f"        {self.op:<7} {listed}".rstrip()


def split(constant: int) -> tuple[int, int]:
    """Return the immediates of a lui and an addi that build a word."""
    lower = (constant + 2048) % 4096 - 2048
    return (constant - lower) >> 12 & 0xFFFFF, lower


def length(lines: Sequence[Line]) -> int:
    """Count the cycles that no reordering saves. A gadget counts as one."""
    return len(lines) + 2 * sum(line.far for line in lines)


def cost(lines: Sequence[Line]) -> int:
    """Add to the length the stalls after late results."""
    return length(lines) + sum(_stalls(*pair) for pair in pairwise(lines))


def _stalls(first: Line, second: Line) -> bool:
    return first.op in _LATE and first.result in second.sources


def _commute(one: Line, other: Line) -> bool:
    ops = {one.op, other.op}
    if "jal" in ops or "ra" in (one.result, other.result, *one.sources, *other.sources):
        return False
    if "sw" in ops and ops <= {"lw", "sw"} and one.constant == other.constant:
        return False
    if one.result and (one.result == other.result or one.result in other.sources):
        return False
    return other.result not in one.sources


def fill_load_delays(lines: list[Line]) -> None:
    """Move a nearby line between each load or fused AND and a use that follows it at once."""
    for load in range(len(lines) - 1):
        if not _stalls(lines[load], lines[load + 1]):
            continue
        for moved in (load + step for step in _NEARBY if 0 < load + step < len(lines) - 1):
            before, line, after = lines[moved - 1 : moved + 2]
            saved = 1 + _stalls(before, line) + _stalls(line, after)
            added = _stalls(before, after) + _stalls(lines[load], line)
            added += _stalls(line, lines[load + 1])
            passed = lines[moved + 1 : load + 1] if moved < load else lines[load + 1 : moved]
            if added < saved and all(_commute(line, each) for each in passed):
                lines.insert(load + (moved > load), lines.pop(moved))
                break
