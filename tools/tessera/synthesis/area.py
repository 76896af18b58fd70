"""Measures the area of parts of the SoC, in sky130 cells and in ECP5 LUTs."""

from collections.abc import Sequence
from pathlib import Path

from tessera.results.hardware import AreaResult
from tessera.results.identity import identify
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import files, patterns
from tessera.support.errors import TesseraError
from tessera.toolchain import liberty, netlist, rtl, yosys
from tessera.toolchain.yosys import Design

DESIGNS = {name: Design(**fields) for name, fields in rtl.designs("area").items()}
_LIMITS_GE = {"core+xmask": 67_500, "core+xmask2": 80_000}
LIMITS_UM2 = {name: gates * liberty.GATE_UM2 for name, gates in _LIMITS_GE.items()}
LIMITS_UM2["tdma"] = 80_000
ADDITION_LIMITS_UM2 = {"core+xskiva": 9_000}


def select(only: str | None) -> list[Design]:
    """Choose designs by names or globs, separated by commas."""
    return [DESIGNS[name] for name in patterns.choose("design", only or "*", DESIGNS)]


def area(build: Path, designs: Sequence[Design]) -> list[AreaResult]:
    """Measure and store the designs, each with its limit."""
    store, measured = Store(AreaResult, build), list[AreaResult]()
    for design in designs:
        measured.append(measure(design, build / "synthesis" / design.name))
        set_limits(measured)
        store.add(measured)
    return measured


def measure(design: Design, directory: Path) -> AreaResult:
    """Synthesise a design for both technologies."""
    tools = yosys.versions(yosys.YOSYS, "sky130")
    identity = identify(tools, "rtl")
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
    return AreaResult(
        name=design.name,
        cells=sum(gates.cells.values()),
        area_um2=round(total, 1),
        gate_equivalents=round(total / liberty.GATE_UM2),
        luts=fpga.luts,
        flip_flops=fpga.count("TRELLIS_FF"),
        ram_blocks=fpga.count("DP16KD"),
        identity=identity,
        **origin(tools, flags, design.name),
    )


def set_limits(measured: Sequence[AreaResult]) -> None:
    """A limit is absolute, or on what a design adds to a core that was measured with it."""
    limits = dict(LIMITS_UM2)
    for core in (result for result in measured if result.name == "core"):
        limits |= {name: core.area_um2 + more for name, more in ADDITION_LIMITS_UM2.items()}
    for result in (each for each in measured if each.name in limits):
        result.limit_um2 = limits[result.name]
