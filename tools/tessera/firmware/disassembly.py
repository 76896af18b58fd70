"""Names instructions: the custom ones by their encodings, and the rest through objdump."""

import re

from tessera.elf import Image
from tessera.toolchain import executables

REGISTERS = [
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
]

# The operands rd, rs1 and rs2: P is a pair, R a register and N a number.
CUSTOM = {
    "mask.b2a": (0x0000005B, "PP"),
    "mask.a2b": (0x0000805B, "PP"),
    "mask.b.mask": (0x0020005B, "PR"),
    "mask.a.mask": (0x0040005B, "PR"),
    "mask.b.unmask": (0x0030005B, "RP"),
    "mask.a.unmask": (0x0050005B, "RP"),
    "mask.b.remask": (0x0030805B, "PP"),
    "mask.a.remask": (0x0050805B, "PP"),
    "mask.b.not": (0x8000205B, "PP"),
    "mask.b.and": (0x8000705B, "PPP"),
    "mask.b.ior": (0x8000605B, "PPP"),
    "mask.b.xor": (0x8000405B, "PPP"),
    "mask.b.add": (0x8000005B, "PPP"),
    "mask.b.sub": (0x8000105B, "PPP"),
    "mask.b.slli": (0xC000005B, "PPN"),
    "mask.b.srli": (0xC000105B, "PPN"),
    "mask.b.rori": (0xC000205B, "PPN"),
    "mask.a.add": (0x4000005B, "PPP"),
    "mask.a.sub": (0x4000105B, "PPP"),
    "mask.f.mul": (0xE000005B, "PPP"),
    "mask.f.sqr": (0xF000205B, "PP"),
    "mask.f.aff": (0xE000205B, "PPP"),
    "rbgsamp": (0x00500073, "R"),
}
XSKIVA = {
    "subrot": (0x0000000B, "RRN"),
    "redl": (0x0000100B, "RRN"),
    "redh": (0x0000200B, "RRN"),
    "ftchk": (0x0000300B, "RRN"),
    "andc8": (0x0000400B, "RRR"),
    "andc16": (0x2000400B, "RRR"),
    "xorc8": (0x0200400B, "RRR"),
    "xorc16": (0x2200400B, "RRR"),
    "xnorc8": (0x0400400B, "RRR"),
    "xnorc16": (0x2400400B, "RRR"),
    "tr2l": (0x0000500B, "RRR"),
    "tr2h": (0x2000500B, "RRR"),
    "invtr2l": (0x0200500B, "RRR"),
    "invtr2h": (0x2200500B, "RRR"),
}
_SUBAND, _SUBAND_FIELDS = 0x0000600B, 0x0000707F
# Bits 3 to 1 of its funct7: the copies, and whether they are complementary
_SUBAND_LAYOUTS = {0: (1, 0), 1: (2, 0), 2: (4, 0), 5: (2, 1), 6: (4, 1)}
_LEGAL_NUMBERS = {
    "subrot": (2, 4),
    "redl": range(2, 8),
    "redh": range(2, 8),
    "ftchk": (2, 3, 4, 5, 10, 11, 12, 13),
}
_FIELD_POSITIONS = (7, 15, 20)
_LISTING_LINE = re.compile(r"^\s*([0-9a-f]+):\t([0-9a-f]{8})\s+\t(\S+)\t?([^#\n]*)", re.MULTILINE)


def custom_instruction(word: int) -> str | None:
    """Return the assembly text of a custom instruction, or None for any other word."""
    if word & _SUBAND_FIELDS == _SUBAND and (layout := _SUBAND_LAYOUTS.get(word >> 26 & 7)):
        registers = (REGISTERS[word >> position & 31] for position in _FIELD_POSITIONS)
        options = map(str, (2 << (word >> 25 & 1), *layout, word >> 29))
        return f"suband {', '.join([*registers, *options])}"
    for name, (base, kinds) in (CUSTOM | XSKIVA).items():
        rest, operands = word, []
        for kind, position in zip(kinds, _FIELD_POSITIONS, strict=False):
            number = word >> position & (30 if kind == "P" else 31)
            rest ^= number << position
            operands.append(str(number) if kind == "N" else REGISTERS[number])
        if rest == base and word >> 20 & 31 in _LEGAL_NUMBERS.get(name, range(32)):
            return f"{name} {', '.join(operands)}"
    return None


class Listing:
    """The text of the instructions of an image."""

    def __init__(self, image: Image) -> None:
        dump = executables.output(executables.TARGET + "objdump", "-d", image.path.absolute())
        self._text = {
            (int(pc, 16), int(word, 16)): f"{name} {operands.replace(',', ', ')}".strip()
            for pc, word, name, operands in _LISTING_LINE.findall(dump)
            if not name.startswith(".")
        }

    def text(self, pc: int, word: int) -> str:
        """Name the word that was executed at an address."""
        if (pc, word) not in self._text:
            self._text[pc, word] = custom_instruction(word) or f".word {word:#010x}"
        return self._text[pc, word]
