"""Instructions with their registers, their text, and the removal of stalls after late results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tessera.compiler.protection import Protection

FIRST_SHARES, FLAGS = "s10", "s11"
SAVED = ("ra", "gp", "tp", *(f"s{n}" for n in range(12)))
_REACH = 8
_LATE = ("lw", "sl_fused")


def free_registers(protection: Protection, *, opens: bool = True) -> list[str]:
    """List the registers that neither the gadgets nor the driver keep for themselves.

    With the fused AND, only code that `opens` a sharing needs temporaries.
    """
    masked, redundant = protection.shares > 1, protection.copies > 1
    temporaries = 3 * masked + (masked and redundant)
    if protection.fused:
        temporaries = 3 * opens
    if protection.base_isa and (masked or redundant):
        temporaries = 6
    kept = [FIRST_SHARES] if masked else []
    if redundant or protection.time_copies > 1:
        kept.append(FLAGS)
    registers = [
        *(f"a{n}" for n in range(8)),
        *(f"t{n}" for n in range(7 - temporaries)),
        *SAVED[1:],
    ]
    return [register for register in registers if register not in kept]


@dataclass(frozen=True)
class Line:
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


def cost(lines: Iterable[Line]) -> int:
    """Count the cycles that depend on the order: lines, and stalls after late results."""
    total, last = 0, Line("nop")
    for line in lines:
        total += 1 + 2 * line.far + _stalls(last, line)
        last = line
    return total


def _stalls(first: Line, second: Line) -> bool:
    return first.op in _LATE and first.result in second.sources


def _commute(one: Line, other: Line) -> bool:
    ops = {one.op, other.op}
    if "jal" in ops or "ra" in (one.result, other.result, *one.sources, *other.sources):
        return False
    if "sw" in ops and ops <= {"lw", "sw"} and one.constant == other.constant:
        return False
    return all(
        a.result not in (b.result or "", *b.sources) for a, b in ((one, other), (other, one))
    )


def fill_load_delays(lines: list[Line]) -> None:
    """Move a nearby line between each load or fused AND and a use that follows it at once."""
    for load in range(len(lines) - 1):
        if not _stalls(lines[load], lines[load + 1]):
            continue
        start, stop = max(0, load - _REACH), load + _REACH
        near, at = lines[start:stop], load - start
        for moved in sorted(range(1, len(near) - 1), key=lambda n: abs(n - at)):
            passed = near[moved + 1 : at + 1] if moved < at else near[at + 1 : moved]
            if passed and all(_commute(near[moved], each) for each in passed):
                changed = near.copy()
                changed.insert(at + (moved > at), changed.pop(moved))
                if cost(changed) < cost(near):
                    lines[start:stop] = changed
                    break
