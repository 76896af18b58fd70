"""The table that compares the same masked code on several cores."""

import re
from collections.abc import Iterator

from tessera.evaluation.campaigns import OTHER_CORES
from tessera.evaluation.evidence import Evidence
from tessera.evaluation.manual import Row
from tessera.firmware.catalog import TITLES
from tessera.results.cycles import CycleResult
from tessera.results.leakage import LeakageResult

# The manual's word for each part of Ibex and PicoRV32, by the names of its signals
_PARTS = {
    "read ports": "register_file_[ab]|cpuregs_rs[12]",
    "store data": "write_data|mem_wdata",
    "adder": "alu_add",
    "logic": "bwlogic",
    "multiplier": "mac_res",
}


def parts(signals: set[str]) -> str:
    """Name the parts that these signals belong to, and then any signal of no known part."""
    inside = {part: {s for s in signals if re.search(names, s)} for part, names in _PARTS.items()}
    others = signals.difference(*inside.values())
    return ", ".join([*(part for part in inside if inside[part]), *sorted(others)])


def compared(evidence: Evidence) -> Iterator[Row]:
    """Each cipher's cycles on every core, and where it leaks on the other ones."""
    for cipher, title in TITLES.items():
        name = f"{cipher}/isa-masked"
        row: list[str | int] = [title]
        for core in ("tessera", *OTHER_CORES):
            row.append(evidence.one(CycleResult, f"cores/{core}-bench", name=name).cycles)
            if core in OTHER_CORES:
                found = evidence.one(LeakageResult, f"cores/{core}-leakage", name=name)
                row.append(parts({leak.signal for leak in found.leaks}))
        yield row
