"""Places and routes a design without a board, on an ECP5-85F of speed grade 6."""

import json
from pathlib import Path
from typing import TypedDict

from tessera.fpga import ecp5
from tessera.support import files
from tessera.toolchain import netlist, yosys


class Routed(TypedDict):
    """A design's size, and the frequency that it reached."""

    luts: int
    flip_flops: int
    ram_blocks: int
    fmax_mhz: float


def options(mhz: int) -> str:
    """Tell nextpnr the part, and the frequency to aim for."""
    return f"--85k --package CABGA381 --speed 6 --freq {mhz} {ecp5.PLACING}"


def route(design: yosys.Design, directory: Path, mhz: int, seed: int) -> Routed:
    """Place and route a design. A `fit_chain` round it is not counted."""
    with files.locked(directory):
        script = [f"{ecp5.SYNTHESIS} -top {design.top} -json netlist.json"]
        cells = netlist.build(design, script, directory).without("fit_chain")
        arguments = "--json netlist.json --report report.json --timing-allow-fail"
        arguments += f" {options(mhz)} --seed {seed + 1}"
        what = f"Placing and routing {design.name}"
        yosys.run_tool(yosys.NEXTPNR, arguments.split(), directory, what)
        report = json.loads((directory / "report.json").read_text())
    return {
        "luts": cells.luts,
        "flip_flops": cells.count("TRELLIS_FF"),
        "ram_blocks": cells.count("DP16KD"),
        "fmax_mhz": round(min(clock["achieved"] for clock in report["fmax"].values()), 2),
    }
