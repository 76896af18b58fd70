"""Builds a bitstream for an ECP5 with Yosys, nextpnr and ecppack."""

import json
import math
from typing import Any

from tessera.fpga import parts
from tessera.fpga.project import BITSTREAM, OUTCOME, Project
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.toolchain import netlist, yosys

# The critical path runs from the RAM through the forwarding paths, and is mostly wire. Wide LUTs
# would spread the core out, and the placer's usual weights for timing miss 35 MHz.
SYNTHESIS = "synth_ecp5 -nowidelut"
PLACING = "--placer-heap-timingweight 60 --placer-heap-critexp 4"
# The margin is about as large as the difference between two placements.
_PLACEMENTS = 3
_SCRIPT = f"{SYNTHESIS} -top top -json netlist.json"
# The loops are the ring oscillators. The clock has its frequency from pins.lpf and the PLL.
_ROUTING = (
    "--json netlist.json --lpf pins.lpf --textcfg routed.config --report report.json "
    f"--ignore-loops --timing-allow-fail {PLACING}"
)
_PACKING = f"--compress routed.config {BITSTREAM}"


def inputs(project: Project) -> str:
    """Sum up all that decides the bitstream."""
    return project.digest(_SCRIPT, _routings(project), _PACKING, _tools())


def build(project: Project) -> None:
    """Write the outcome, and the bitstream if timing is met."""
    directory = project.directory
    cells = netlist.build(project.design, [_SCRIPT], directory)
    used = {
        "luts": cells.luts,
        "flip_flops": cells.count("TRELLIS_FF"),
        "ram_blocks": cells.count("DP16KD"),
        "dsps": cells.count("MULT18X18D"),
    }
    if excess := parts.excess(used, project.part):
        raise TesseraError(excess)
    for arguments in _routings(project):
        yosys.run_tool(yosys.NEXTPNR, arguments, directory, "Placing and routing")
        speed = timing(json.loads((directory / "report.json").read_text()), project.clock_mhz)
        if speed["timing_met"]:
            yosys.run_tool(yosys.ECPPACK, _PACKING.split(), directory, "Packing the bitstream")
            break
        log.info(f"This placement misses its timing, at {speed['fmax_mhz']} MHz")
    outcome = {"inputs": inputs(project), "tools": _tools()} | used | speed
    files.write_text(directory / OUTCOME, json.dumps(outcome))


def placements(seed: int) -> range:
    """Return nextpnr's seeds, to try in turn. No two values of SEED share one."""
    return range(_PLACEMENTS * seed + 1, _PLACEMENTS * (seed + 1) + 1)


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


def _routings(project: Project) -> list[list[str]]:
    part, seeds = project.board.settings["NEXTPNR_PART"], placements(project.board.seed)
    return [f"{_ROUTING} {part} --seed {seed}".split() for seed in seeds]


def _tools() -> dict[str, str]:
    return yosys.versions(yosys.YOSYS, yosys.NEXTPNR)
