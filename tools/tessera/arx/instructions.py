"""The operands and encoding of one instruction."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tessera.arx.expression import evaluate
from tessera.arx.source import StatementError

HALT = 1
DATA_WORDS = 128
OPERATIONS: Mapping[str, int] = {"add": 1, "sub": 2, "xor": 3, "and": 4, "or": 5, "mov": 5}
WIDTHS = ("16", "32", "64")
NUMBERED = re.compile(r"[dD]([0-9]*)")
_OPERAND = re.compile(r"(\w+) *((?:\[[^\[\]]*\])*)")
_ROTATION = re.compile(r"ro([lr])\b *(.+)", re.IGNORECASE)


@dataclass
class Scope:
    """The numbers of `.set` and the data words of `.name`."""

    numbers: dict[str, int] = field(default_factory=dict)
    names: dict[str, int] = field(default_factory=dict)

    def address(self, operand: str) -> int:
        """Read a data word: `d4` or a name, either with offsets in brackets."""
        match = _OPERAND.fullmatch(operand)
        if match and match[1] in self.names:
            base = self.names[match[1]]
        elif match and (numbered := NUMBERED.fullmatch(match[1])) and (numbered[1] or match[2]):
            base = int(numbered[1] or 0)
        else:
            raise StatementError(
                f"expected d0 to d{DATA_WORDS - 1} or a word that .name has defined, "
                f"not {operand[:40]!r}"
            )
        offsets = re.findall(r"\[ *(.*?)\]", match[2])
        address = base + sum(evaluate(offset, self.numbers) for offset in offsets)
        if not 0 <= address < DATA_WORDS:
            raise StatementError(f"{operand[:40]} is word {address}, outside 0 to {DATA_WORDS - 1}")
        return address


def encode(mnemonic: str, operands: Sequence[str], scope: Scope) -> int:
    """Return the word of an instruction."""
    if mnemonic == "halt":
        if operands:
            raise StatementError("halt takes no operands")
        return HALT
    name, _, width = mnemonic.partition(".")
    if name not in OPERATIONS:
        raise StatementError(f"unknown instruction or macro {mnemonic[:40]!r}")
    if width not in WIDTHS:
        raise StatementError(f"{name} needs the width of its lanes: .16, .32 or .64")
    form = "d, a" if name == "mov" else "d, a, b"
    count = form.count(",") + 1
    if len(operands) not in (count, count + 1):
        raise StatementError(f"expected {mnemonic} {form} or {mnemonic} {form}, rol n")
    words = [scope.address(operand) for operand in operands[:count]]
    rotation = _rotation(operands[count], int(width), scope) if operands[count:] else 0
    control = OPERATIONS[name] << 8 | WIDTHS.index(width) << 6 | rotation
    return control << 21 | words[0] << 14 | words[1] << 7 | words[-1]


def _rotation(text: str, width: int, scope: Scope) -> int:
    match = _ROTATION.fullmatch(text)
    if not match:
        raise StatementError(f"expected rol n or ror n, not {text[:40]!r}")
    distance = evaluate(match[2], scope.numbers)
    if not 0 <= distance < width:
        raise StatementError(f"a {width}-bit lane rotates by 0 to {width - 1}, not {distance}")
    return distance if match[1].lower() == "l" else -distance % width
