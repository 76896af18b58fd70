"""Refuses code that computes where to jump, since a repair changes every distance in it."""

from collections.abc import Sequence

from tessera.repair.code import Unit
from tessera.repair.decoding import RA, Kind
from tessera.support.errors import TesseraError


def require_labelled(units: Sequence[Unit]) -> None:
    """Fail if arithmetic reads the address of an instruction, or a jump adds an offset to one."""
    labelled = [{n for b in unit.blocks if not b.data for n in b.labels} for unit in units]
    exported = {n for unit, own in zip(units, labelled, strict=True) for n in own & unit.exported}
    for unit, own in zip(units, labelled, strict=True):
        for section in (each for each in unit.sections if each.executable):
            addresses = {RA}
            for line in (line for block in section.blocks for line in block.lines):
                step, kind = line.step, line.step.shape.kind
                copies = step.text == "addi {0}, {1}, 0"
                derived = bool(line.reads & addresses) and kind is Kind.PLAIN
                offset = step.text.startswith("jalr") and not step.text.endswith(" 0({1})")
                if (offset or (derived and not copies)) and not step.address:
                    raise TesseraError(f"cannot rewrite {step.place}: it computes where to jump")
                code = step.address in own | exported and kind is Kind.PLAIN
                addresses -= line.writes
                if derived or code or kind.ends_block:
                    addresses |= line.writes
