"""Names instructions: the custom ones by their encodings, and the rest through objdump."""

import re

from tessera.elf import Image
from tessera.toolchain import executables, rtl

REGISTERS = [
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
]

_TABLES = rtl.table("instructions.toml")
XMASK, XMASK2, XSKIVA = _TABLES["xmask"], _TABLES["xmask2"], _TABLES["xskiva"]
_LEGAL_NUMBERS = _TABLES["numbers"]
_SUBAND, _SUBAND_FIELDS = 0x0000600B, 0x0000707F
# Bits 3 to 1 of its funct7: the copies, and whether they are complementary
_SUBAND_LAYOUTS = {0: (1, 0), 1: (2, 0), 2: (4, 0), 5: (2, 1), 6: (4, 1)}
_FIELD_POSITIONS = (7, 15, 20, 25)
_FIELD_BITS = {"P": 30, "R": 31, "N": 31, "S": 3}
_LISTING_LINE = re.compile(r"^\s*([0-9a-f]+):\t([0-9a-f]{8})\s+\t(\S+)\t?([^#\n]*)", re.MULTILINE)


def custom_instruction(word: int) -> str | None:
    """Return the assembly text of a custom instruction, or None for any other word."""
    if word & _SUBAND_FIELDS == _SUBAND and (layout := _SUBAND_LAYOUTS.get(word >> 26 & 7)):
        registers = (REGISTERS[word >> position & 31] for position in _FIELD_POSITIONS[:3])
        options = map(str, (2 << (word >> 25 & 1), *layout, word >> 29))
        return f"suband {', '.join([*registers, *options])}"
    for name, (base, kinds) in (XMASK | XMASK2 | XSKIVA).items():
        rest, operands = word, []
        for kind, position in zip(kinds, _FIELD_POSITIONS, strict=False):
            number = word >> position & _FIELD_BITS[kind]
            rest ^= number << position
            operands.append(str(number) if kind in "NS" else REGISTERS[number])
        if rest == base and number in _LEGAL_NUMBERS.get(name, range(32)):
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
