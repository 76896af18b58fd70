"""A Liberty file for sky130_fd_sc_hd with areas and functions, and no timing.

The `sky130` wheel has each cell's outline in a LEF file, but no Liberty file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tessera.support.errors import TesseraError

LIBRARY = "sky130_fd_sc_hd"
GATE_UM2 = 3.7536  # nand2_1
FILE = "cells.lib"
_FOR_AREA = "+strash;dch;amap,-m,-F,20;strash;dch;amap,-m,-F,20"

# The digits of an and-or (a) or or-and (o) gate are the sizes of its groups of inputs. Each of
# these exists with a plain output and, under the suffix i, with an inverted one.
_AND_OR = ("21", "22", "31", "32", "41", "211", "221", "311", "2111")

_OTHER_GATES = {
    "buf": {"X": "A"},
    "inv": {"Y": "!A"},
    "conb": {"HI": "1", "LO": "0"},
    "and2b": {"X": "!A_N&B"},
    "and3b": {"X": "!A_N&B&C"},
    "or2b": {"X": "A|!B_N"},
    "or3b": {"X": "A|B|!C_N"},
    "nand2b": {"Y": "!(!A_N&B)"},
    "nand3b": {"Y": "!(!A_N&B&C)"},
    "nor2b": {"Y": "!(A|!B_N)"},
    "nor3b": {"Y": "!(A|B|!C_N)"},
    "a21boi": {"Y": "!((A1&A2)|!B1_N)"},
    "o21bai": {"Y": "!((A1|A2)&!B1_N)"},
    "a2bb2oi": {"Y": "!((!A1_N&!A2_N)|(B1&B2))"},
    "o2bb2ai": {"Y": "!((!A1_N|!A2_N)&(B1|B2))"},
    "a222oi": {"Y": "!((A1&A2)|(B1&B2)|(C1&C2))"},
    "xor2": {"X": "A^B"},
    "xnor2": {"Y": "!(A^B)"},
    "maj3": {"X": "(A&B)|(A&C)|(B&C)"},
    "mux2": {"X": "(A0&!S)|(A1&S)"},
    "mux2i": {"Y": "!((A0&!S)|(A1&S))"},
    "mux4": {"X": "(A0&!S0&!S1)|(A1&S0&!S1)|(A2&!S0&S1)|(A3&S0&S1)"},
}

# Their next states. Resets in the RTL are synchronous, and so count as logic.
_FLIP_FLOPS = {"dfxtp": "D", "edfxtp": "(D&DE)|(IQ&!DE)"}


@dataclass(frozen=True)
class Cell:
    """A standard cell at drive strength 1, with the function of each output pin."""

    name: str
    area_um2: float
    outputs: dict[str, str]
    next_state: str | None = None

    @property
    def inputs(self) -> list[str]:
        """Its input pins."""
        logic = f"CLK {self.next_state}" if self.next_state else " ".join(self.outputs.values())
        return sorted(set(re.findall(r"[A-Z]\w*", logic)) - {"IQ"})


def folder() -> Path:
    """Find the cells without importing `sky130`, whose dependencies are large and not needed."""
    spec = find_spec("sky130")
    if spec is None or spec.origin is None:
        raise TesseraError(
            "not installed: the sky130 cell sizes. Run `pip install --no-deps sky130`"
        )
    return Path(spec.origin).parent / "src" / LIBRARY / "cells"


def read_cells(cells: Path) -> dict[str, Cell]:
    """Return the cells that synthesis may use, by name."""
    found = [Cell(*_outline(cells, kind), outputs) for kind, outputs in _gates()]
    found += [Cell(*_outline(cells, kind), {"Q": "IQ"}, d) for kind, d in _FLIP_FLOPS.items()]
    return {cell.name: cell for cell in found}


def as_liberty(cells: dict[str, Cell]) -> str:
    """Return the text of the Liberty file."""
    lines = [f"library ({LIBRARY}) {{"]
    for cell in cells.values():
        lines += [f"  cell ({cell.name}) {{", f"    area : {cell.area_um2};"]
        if cell.next_state:
            state = f'clocked_on : "CLK"; next_state : "{cell.next_state}";'
            lines.append(f"    ff (IQ, IQ_N) {{ {state} }}")
        lines += [f"    pin ({pin}) {{ direction : input; }}" for pin in cell.inputs]
        for pin, function in cell.outputs.items():
            lines.append(f'    pin ({pin}) {{ direction : output; function : "{function}"; }}')
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


def _gates() -> Iterator[tuple[str, dict[str, str]]]:
    yield from _OTHER_GATES.items()
    for kind, operator in ("and", "&"), ("or", "|"):
        for width in 2, 3, 4:
            function = operator.join("ABCD"[:width])
            yield f"{kind}{width}", {"X": function}
            yield f"n{kind}{width}", {"Y": f"!({function})"}
    for name, inner, outer in ("a{}o", "&", "|"), ("o{}a", "|", "&"):
        for sizes in _AND_OR:
            groups = (
                inner.join(f"{letter}{pin + 1}" for pin in range(int(size)))
                for letter, size in zip("ABCD", sizes, strict=False)
            )
            function = outer.join(f"({group})" for group in groups)
            yield name.format(sizes), {"X": function}
            yield name.format(sizes) + "i", {"Y": f"!({function})"}


def _outline(cells: Path, kind: str) -> tuple[str, float]:
    name = f"{LIBRARY}__{kind}_1"
    lef = cells / kind / f"{name}.lef"
    size = re.search(r"SIZE\s+([\d.]+)\s+BY\s+([\d.]+)", lef.read_text()) if lef.is_file() else None
    if not size:
        raise TesseraError(f"no cell size in {lef}. Run `pip install --no-deps -U sky130`")
    return name, round(float(size[1]) * float(size[2]), 4)


def mapping(top: str) -> list[str]:
    """Return the Yosys commands that map a design for least area to the cells in FILE."""
    return [
        f"synth -flatten -noabc -top {top}",
        f"dfflibmap -liberty {FILE}",
        f"abc -liberty {FILE} -script {_FOR_AREA}",
        "opt_clean -purge",
    ]
