"""Measures the area of parts of the SoC, in sky130 cells and in ECP5 LUTs."""

from collections.abc import Sequence
from pathlib import Path

from tessera.boards import Board
from tessera.cli import console
from tessera.results import published
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import files, patterns
from tessera.support.errors import TesseraError
from tessera.toolchain import liberty, netlist, yosys
from tessera.toolchain.yosys import BOOLEAN_GADGETS, XMASK_GADGETS, Design

DESIGNS = (
    Design("core", "core", {"Xmask": 0, "Xskiva": 0}),
    Design("core+xskiva", "core", {"Xmask": 0}),
    Design("core+xmask-cba", "core", {"XmaskField": 0, "Xskiva": 0}, BOOLEAN_GADGETS),
    Design("core+xmask", "core", {"Xskiva": 0}, XMASK_GADGETS),
    Design("core+xmask+xskiva", "core", {}, XMASK_GADGETS),
    Design("core+xmask+xskiva+fused", "core", {"Fused": 1}, XMASK_GADGETS + yosys.FUSED_GADGETS),
    Design("tdma", "tdma"),
    Design("core+xskiva+tdma", "soc", {"Xmask": 0}, memories=("ram",)),
    Design("arx", "arx", memories=("arx_memory",)),
    Design("soc", "soc", {}, XMASK_GADGETS, memories=("ram",)),
    Design("soc-quad", "soc", {"Harts": 4}, XMASK_GADGETS, memories=("ram",)),
)
LIMITS_UM2 = {"core+xmask": 60_000 * liberty.GATE_UM2, "tdma": 80_000}
ADDITION_LIMITS_UM2 = {"core+xskiva": 9_000}

_COLUMNS = {
    "name": "design",
    "cells": "cells",
    "area_um2": "µm²",
    "gate_equivalents": "gate equivalents",
    "luts": "LUT4",
    "flip_flops": "flip-flops",
    "ram_blocks": "RAM blocks",
}


def select(only: str | None) -> list[Design]:
    """Choose designs by names or globs, separated by commas."""
    designs = {design.name: design for design in DESIGNS}
    return [designs[name] for name in patterns.choose("design", only or "*", designs)]


def area(board: Board, designs: Sequence[Design]) -> None:
    """Measure, store and print the designs, and fail if one is over its limit."""
    store = ResultFile(board.build / "area.json", ("name",))
    store.read()
    measured = []
    for design in designs:
        measured.append(measure(design, board.build / "synthesis" / design.name))
        store.update(measured[-1:])
    console.print_table(list(_COLUMNS.values()), ([r[c] for c in _COLUMNS] for r in measured))
    if any(design.memories for design in designs):
        console.out.print("\nWhat is in RAM blocks is not in the cells or in their area.")
    _print_published(designs)
    console.out.print(f"\nSee {store.path}")
    check(measured)


def _print_published(designs: Sequence[Design]) -> None:
    theirs = [(d.name, each) for d in designs for each in published.AREA.get(d.name, ())]
    if theirs:
        console.out.print()
        rows = [(name, each.source.short, each.text) for name, each in theirs]
        console.print_table(["design", "paper", "published"], rows)
        console.out.print("\nOurs are from Yosys, mapped for least area. The papers used:")
        for paper, method in {each.source.short: each.method for _, each in theirs}.items():
            console.out.print(f"  {paper}: {method}")


def measure(design: Design, directory: Path) -> Result:
    """Synthesise a design for both technologies."""
    cells = liberty.read_cells(liberty.folder())
    with files.locked(directory):
        (directory / liberty.FILE).write_text(liberty.as_liberty(cells))
        script = [
            *(f"blackbox {module}$*" for module in design.memories),
            *liberty.mapping(design.top),
        ]
        gates = netlist.build(design, script, directory)
        fpga = netlist.build(design, [f"synth_ecp5 -top {design.top}"], directory)
    if unmapped := sorted(set(gates.cells) - set(cells)):
        raise TesseraError(f"{design.name} has cells of unknown area: {', '.join(unmapped)}")
    total = sum(count * cells[kind].area_um2 for kind, count in gates.cells.items())
    flags = " ".join(f"{name}={value}" for name, value in design.parameters.items())
    return {
        "name": design.name,
        "cells": sum(gates.cells.values()),
        "area_um2": round(total, 1),
        "gate_equivalents": round(total / liberty.GATE_UM2),
        "luts": fpga.luts,
        "flip_flops": fpga.count("TRELLIS_FF"),
        "ram_blocks": fpga.count("DP16KD"),
    } | results.provenance("none", design.name, yosys.versions(yosys.YOSYS, "sky130"), flags, 0)


def check(measured: Sequence[Result]) -> None:
    """Fail if a design is larger than its limit, or adds too much to a core measured with it."""
    limits = dict(LIMITS_UM2)
    for core in (result for result in measured if result["name"] == "core"):
        limits |= {name: core["area_um2"] + more for name, more in ADDITION_LIMITS_UM2.items()}
    for result in measured:
        limit = limits.get(result["name"])
        if limit and result["area_um2"] > limit:
            raise TesseraError(
                f"{result['name']} takes {result['area_um2']:,.0f} µm²; its limit is {limit:,.0f}"
            )
