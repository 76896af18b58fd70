"""Builds a bitstream for an ECP5 with Yosys, nextpnr and ecppack."""

import json
import math
from typing import Any

from tessera.fpga import parts
from tessera.fpga.project import BITSTREAM, OUTCOME, Project
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.toolchain import netlist, yosys

# The loops are the ring oscillators. The clock has its frequency from pins.lpf and the PLL.
# With its usual weights for timing, the placer misses 35 MHz.
_ROUTING = (
    "--json netlist.json --lpf pins.lpf --textcfg routed.config --report report.json "
    "--ignore-loops --timing-allow-fail --placer-heap-timingweight 30 --placer-heap-critexp 4"
)
_PACKING = f"--compress routed.config {BITSTREAM}"


def inputs(project: Project) -> str:
    """Sum up all that decides the bitstream."""
    return project.digest(_synthesis(project), _routing(project), _PACKING, _tools())


def build(project: Project) -> None:
    """Write the outcome, and the bitstream if timing is met."""
    directory = project.directory
    cells = netlist.build(project.design, [_synthesis(project)], directory)
    used = {
        "luts": cells.luts,
        "flip_flops": cells.count("TRELLIS_FF"),
        "ram_blocks": cells.count("DP16KD"),
        "dsps": cells.count("MULT18X18D"),
    }
    if excess := parts.excess(used, project.part):
        raise TesseraError(excess)
    yosys.run_tool(yosys.NEXTPNR, _routing(project), directory, "Placing and routing")
    speed = timing(json.loads((directory / "report.json").read_text()), project.clock_mhz)
    if speed["timing_met"]:
        yosys.run_tool(yosys.ECPPACK, _PACKING.split(), directory, "Packing the bitstream")
    outcome = {"inputs": inputs(project), "tools": _tools()} | used | speed
    files.write_text(directory / OUTCOME, json.dumps(outcome))


def timing(report: dict[str, Any], clock_mhz: float) -> dict[str, Any]:
    """Read from nextpnr's report how fast the SoC may run, and whether every clock is met."""
    clocks = report["fmax"].values()
    soc = [each for each in clocks if math.isclose(each["constraint"], clock_mhz, rel_tol=1e-3)]
    if not soc:
        raise TesseraError(f"nextpnr timed no clock of {clock_mhz:g} MHz; check pins.lpf")
    return {
        "fmax_mhz": round(min(each["achieved"] for each in soc), 2),
        "timing_met": all(each["achieved"] >= each["constraint"] for each in clocks),
    }


def _synthesis(project: Project) -> str:
    """Wide LUTs are faster, but several harts need the room."""
    narrow = " -nowidelut" if project.design.parameters["Harts"] > 1 else ""
    return f"synth_ecp5{narrow} -top top -json netlist.json"


def _routing(project: Project) -> list[str]:
    board = project.board
    return f"{_ROUTING} {board.settings['NEXTPNR_PART']} --seed {board.seed + 1}".split()


def _tools() -> dict[str, str]:
    return yosys.versions(yosys.YOSYS, yosys.NEXTPNR)
