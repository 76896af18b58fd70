"""Writes a unit as assembly for people to review, with its source lines and every change."""

import linecache
import re
from pathlib import Path

from tessera.firmware.disassembly import REGISTERS
from tessera.repair.code import Line, Step, Unit

_INDENT, _COMMENT_COLUMN, _SOURCE_SHOWN = " " * 8, 40, 90
_ALIASES = {
    r"addi zero, zero, 0": "nop",
    r"addi (\w+), zero, (-?\d+)": r"li \1, \2",
    r"addi (\w+, \w+), 0": r"mv \1",
    r"xori (\w+, \w+), -1": r"not \1",
    r"lw (\w+), -4\(zero\)": r"rbgsamp \1",
    r"jalr zero, 0\(ra\)": "ret",
    r"jal zero, (.*)": r"j \1",
}


def text(line: Line) -> str:
    """Return an instruction as people write it."""
    plain = line.step.text.format(*(REGISTERS[number] for number in line.registers))
    found = (
        m.expand(alias) for form, alias in _ALIASES.items() if (m := re.fullmatch(form, plain))
    )
    return next(found, plain)


def assembly(unit: Unit, title: str) -> tuple[str, dict[int, Step]]:
    """Return the file, and the step in each of its lines by number."""
    rows = [_comment(title), '.include "boolean.inc"', '.include "xskiva.inc"', ""]
    rows += unit.declarations
    steps, quoted = {}, set()
    for section in unit.sections:
        rows += ["", *(_INDENT + each for each in section.heading)]
        for block in section.blocks:
            rows += [f"{label}:" for label in block.labels]
            rows += [_INDENT + each for each in block.data]
            for line in block.lines:
                source = line.step.place.source
                if source not in quoted and (quotation := _quotation(source)):
                    quoted.add(source)
                    rows.append(_INDENT + _comment(f"{Path(source).name}: {quotation}"))
                rows.append(_row(line))
                steps[len(rows)] = line.step
    return "\n".join(rows) + "\n", steps


def _row(line: Line) -> str:
    mnemonic, _, operands = text(line).partition(" ")
    remarks = [] if line.step.serves else [Path(line.step.place.source).name]
    remarks += [f"REPAIR, {remedy}: {reason}" for remedy, reason in line.changes]
    code = f"{_INDENT}{mnemonic:7} {operands}"
    remark = "; ".join(filter(None, remarks))
    return f"{code:{_COMMENT_COLUMN}} {_comment(remark)}" if remark else code.rstrip()


def _quotation(source: str) -> str:
    file, _, number = source.rpartition(":")
    linecache.checkcache(file)
    words = linecache.getline(file, int(number)).split() if number else []
    return " ".join(words)[:_SOURCE_SHOWN]


def _comment(words: str) -> str:
    return "/* " + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", words) + " */"
