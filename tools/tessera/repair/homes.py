"""Writes the instructions that move a block's registers to their homes in RAM, and back."""

from collections.abc import Iterable

from tessera.repair.code import Line, Step
from tessera.repair.decoding import GP, RD, SP, TP, ZERO, Kind, Shape

PARKED, FETCHED, CLEARED, FLUSHED = "parked", "fetched", "cleared first", "flushed"
# One word for each register. The alignment gives them all the same upper address bits.
AREA = "repair_homes"
DECLARATION = f".comm {AREA}, 128, 128"

_ANCHORS = [number for number in range(32) if number not in (ZERO, SP, GP, TP)]
_WRITES = Shape(Kind.PLAIN, (1, 0, 0))
_LOAD, _STORE = Shape(Kind.LOAD, (1, 1, 0), size=4), Shape(Kind.STORE, (0, 1, 1), size=4)
_REASONS = {
    PARKED: "it must not be in the core with what comes next",
    FETCHED: "it was parked",
    CLEARED: "it must not meet what comes next",
    FLUSHED: "the core may keep what it last stored or loaded",
}


class Homes:
    """Collects `lines`. Those that it adds are for the step that is `served`.

    An anchor has the upper bits of the homes' address. It is one of the `spare` registers, which
    hold nothing that is needed.
    """

    def __init__(self, served: Step) -> None:
        self.lines: list[Line] = []
        self.served = served
        self.spare: list[int] = []
        self._anchor: int | None = None

    def keep(self, line: Line) -> None:
        """Add a line of the program, or any other that may replace the anchor."""
        self.lines.append(line)
        if self._anchor in line.writes:
            self._anchor = None

    def _add(self, text: str, shape: Shape, registers: Iterable[int], remedy: str = "") -> None:
        rd, rs1, rs2 = registers
        line = Line(Step(text, shape, self.served.place, serves=self.served), (rd, rs1, rs2))
        self.keep(line.changed(remedy, _REASONS[remedy]) if remedy else line)

    def clear(self, register: int) -> None:
        """Zero a register."""
        self._add("li {0}, 0", _WRITES, (register, 0, 0), CLEARED)

    def store(self, register: int) -> None:
        """Copy a register to its home."""
        self._access(_STORE, register, register, PARKED)

    def fetch(self, register: int) -> None:
        """Load a register from its home."""
        self._access(_LOAD, register, register, FETCHED)

    def wipe(self, register: int) -> None:
        """Zero a register's home."""
        self._access(_STORE, ZERO, register, CLEARED)

    def flush(self) -> None:
        """Send zeros both ways between the core and RAM."""
        self._access(_STORE, ZERO, ZERO, FLUSHED)
        self._access(_LOAD, ZERO, ZERO, FLUSHED)

    def _access(self, shape: Shape, register: int, home: int, remedy: str) -> None:
        borrowed = False
        if self._anchor is None:
            anchor = next((each for each in self.spare if each in _ANCHORS), None)
            if borrowed := anchor is None:
                anchor = next(each for each in _ANCHORS if each != register)
                self._add("addi {0}, {0}, -16", _WRITES, (SP, 0, 0))
                self._add("sw {2}, 0({1})", _STORE, (0, SP, anchor))
            assert anchor is not None
            self._add(f"lui {{0}}, %hi({AREA})", _WRITES, (anchor, 0, 0))
            self._anchor = anchor
        anchor, address = self._anchor, f"%lo({AREA} + {4 * home})({{1}})"
        if shape.widths[RD]:
            self._add(f"lw {{0}}, {address}", shape, (register, anchor, 0), remedy)
        else:
            self._add(f"sw {{2}}, {address}", shape, (0, anchor, register), remedy)
        if borrowed:
            self._add("lw {0}, 0({1})", _LOAD, (anchor, SP, 0))
            self._add("sw {2}, 0({1})", _STORE, (0, SP, ZERO))
            self._add("addi {0}, {0}, 16", _WRITES, (SP, 0, 0))
