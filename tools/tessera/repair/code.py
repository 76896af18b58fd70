"""A program as blocks of instructions whose registers and order can be changed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from tessera.elf import Location
from tessera.repair.decoding import RD, RS1, RS2, ZERO, Kind, Shape


@dataclass(eq=False)
class Step:
    """What stays the same of an instruction, wherever it goes.

    `text` has {0}, {1} and {2} for rd, rs1 and rs2. A load or store has an `offset` if that is a
    number, and a jump a `target` if that is a label. One may have part of a symbol's `address`. A
    step that was added `serves` another.
    """

    text: str
    shape: Shape
    place: Location
    offset: int | None = None
    target: str | None = None
    address: str | None = None
    serves: "Step | None" = None


# A value within one run of a block: a step's result in a register of its pair (0 or 1), the RAM
# word that it finds or leaves, or with no step a register or a wire when the block begins.
Symbol = tuple[Step | None, object]
FOUND, LEFT = "found", "left"


@dataclass(frozen=True)
class Line:
    """A step with its registers, the values of rs1 and rs2, and the reasons for its changes."""

    step: Step
    registers: tuple[int, int, int]
    operands: tuple[tuple[Symbol, ...], tuple[Symbol, ...]] = ((), ())
    changes: tuple[tuple[str, str], ...] = ()

    def named(self, role: int) -> range:
        """Return the registers of rd, rs1 or rs2."""
        first = self.registers[role]
        return range(first, first + self.step.shape.widths[role])

    @cached_property
    def writes(self) -> frozenset[int]:
        """The registers that it writes."""
        return frozenset(self.named(RD)) - {ZERO}

    @cached_property
    def reads(self) -> frozenset[int]:
        """The registers that it reads."""
        return frozenset([*self.named(RS1), *self.named(RS2)]) - {ZERO}

    @cached_property
    def wires(self) -> dict[str, Symbol]:
        """The values that it puts where those of its neighbours go too."""
        shape, found = self.step.shape, {}
        for port, role, values in zip("ab", (RS1, RS2), self.operands, strict=True):
            for register, value in zip(self.named(role), values, strict=False):
                found[f"{port}{register % 2}"] = value
            if values and not shape.masked:
                found[port] = values[0]
        if shape.size:
            found["ram"] = (self.step.serves or self.step), FOUND
        if shape.late and not shape.masked:
            found["late"] = self.step, 0
        return found

    def changed(self, remedy: str, reason: str) -> "Line":
        """Note a change, once for each remedy."""
        known = any(remedy == other for other, _ in self.changes)
        return self if known else replace(self, changes=(*self.changes, (remedy, reason)))


@dataclass(eq=False)
class Block:
    """Instructions that run from first to last, after some `labels`; or `data`."""

    labels: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    data: list[str] = field(default_factory=list)

    @property
    def ending(self) -> Kind:
        """How control leaves it."""
        if self.data:
            return Kind.UNKNOWN
        return self.lines[-1].step.shape.kind if self.lines else Kind.PLAIN

    def name_operands(self) -> None:
        """Say which value each operand is. No change of order or registers alters that."""
        held: dict[int, Symbol] = {}
        for index, line in enumerate(self.lines):
            a, b = (
                tuple(held.get(each, (None, each)) for each in line.named(role))
                for role in (RS1, RS2)
            )
            self.lines[index] = replace(line, operands=(a, b))
            first = line.registers[RD]
            held |= {register: (line.step, register - first) for register in line.writes}


@dataclass
class Section:
    """Its `heading` has its name, its flags and its alignment."""

    heading: list[str]
    blocks: list[Block]
    executable: bool


@dataclass
class Unit:
    """The file `name`, made from the source `origin`.

    `declarations` are of its symbols, and other units can call the `exported` ones. The `indirect`
    ones may be called by no name, or under one that another file can take.
    """

    name: str
    origin: str
    declarations: list[str]
    exported: set[str]
    functions: set[str]
    indirect: set[str]
    sections: list[Section]

    @property
    def blocks(self) -> list[Block]:
        """All that it has."""
        return [block for section in self.sections for block in section.blocks]
