"""What Yosys's `stat -json` says of a synthesised design."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from tessera.support.errors import TesseraError
from tessera.toolchain.yosys import Design, synthesise

_STATISTICS = "tee -q -o stat.json stat -json"


@dataclass(frozen=True)
class Netlist:
    """The number of cells of each type in the whole design, and of its unflattened modules."""

    cells: dict[str, int]
    modules: dict[str, int]
    cells_in: dict[str, Counter[str]] = field(default_factory=dict)

    def without(self, module: str) -> "Netlist":
        """Leave out the cells of an unflattened module, if there is one of that name."""
        return replace(self, cells=Counter(self.cells) - self.cells_in.get(module, Counter()))

    def count(self, *types: str) -> int:
        """Count the cells of some types."""
        return sum(self.cells.get(each, 0) for each in types)

    @property
    def luts(self) -> int:
        """ECP5 LUT4s: a carry cell takes two, and a distributed RAM six."""
        return self.count("LUT4") + 2 * self.count("CCU2C") + 6 * self.count("TRELLIS_DPR16X4")


def build(design: Design, script: list[str], directory: Path, rtl: Path | None = None) -> Netlist:
    """Synthesise a design, and fail if a masked gadget was flattened into its neighbours."""
    synthesise(design, [*script, _STATISTICS], directory, rtl)
    statistics = json.loads((directory / "stat.json").read_text())
    modules: dict[str, int] = {}
    cells_in: dict[str, Counter[str]] = {}
    for name, contents in statistics["modules"].items():
        module = name.lstrip("\\").split("$")[0]
        modules[module] = modules.get(module, 0) + 1
        cells_in.setdefault(module, Counter()).update(contents["num_cells_by_type"])
    for gadget in design.gadgets:
        if modules.get(gadget, 0) < 2:
            raise TesseraError(
                f"{design.name}: the domains of {gadget} did not keep their hierarchy, so "
                "synthesis was free to cancel their masks"
            )
    cells = statistics["design"]["num_cells_by_type"]
    leaves = {kind: count for kind, count in cells.items() if "$" not in kind[1:]}
    return Netlist(leaves, modules, cells_in)
