"""Reads bench/published.toml. `CYCLES.get((name, op))` finds the figure to put beside ours."""

import tomllib
from typing import NamedTuple

from tessera.support.sources import ROOT

_DATA = tomllib.loads((ROOT / "bench" / "published.toml").read_text(encoding="utf-8"))


class Figure(NamedTuple):
    """A number as a paper or a repository gives it. The note says how it differs from ours."""

    value: float
    source: str
    note: str = ""


class Datapath(NamedTuple):
    """A row of the ARX slides."""

    mbit_per_s: int
    slices: int
    mhz: int
    mbit_per_s_per_slice: float

    @property
    def bits_per_clock(self) -> float:
        """Throughput over frequency: the one figure that does not depend on the FPGA."""
        return self.mbit_per_s / self.mhz


class Area(NamedTuple):
    """A paper's nearest counterpart of a design. `text` is such as "88,356 µm², 5,006 cells"."""

    source: str
    method: str
    text: str


def _figures(kind: str) -> dict[tuple[str, str], Figure]:
    return {
        (f"{cipher}/{variant}", op): Figure(value, table["source"], table.get("note", ""))
        for table in _DATA[kind]
        for cipher, rows in table["rows"].items()
        for op, values in rows.items()
        for variant, value in zip(table["variants"], values, strict=True)
    }


def _areas() -> dict[str, list[Area]]:
    areas: dict[str, list[Area]] = {}
    for table in _DATA["area"]:
        for design, sizes in table["designs"].items():
            text = ", ".join(f"{size:,} {unit}" for unit, size in sizes.items())
            areas.setdefault(design, []).append(Area(table["source"], table["method"], text))
    return areas


PAPERS, SAVINGS, TRANSPOSE_FITS = _DATA["papers"], _DATA["savings"], _DATA["transpose_fits"]
CYCLES, CYCLES_PER_BYTE = _figures("cycles"), _figures("cycles_per_byte")
INSTRUCTIONS, PEER_INSTRUCTIONS = _figures("instructions"), _figures("peer_instructions")
UNDETECTED_SKIPS = {what: Figure(**each) for what, each in _DATA["undetected_skips"].items()}
ARX = {name: Datapath(*row) for name, row in _DATA["arx"].items()}
AREA = _areas()
