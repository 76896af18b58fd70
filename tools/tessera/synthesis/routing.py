"""Places and routes a design without a board, on an ECP5-85F of speed grade 6."""

import json
from collections.abc import Sequence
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


def route(design: yosys.Design, directory: Path, mhz: int, seeds: Sequence[int]) -> Routed:
    """Place and route with each seed, until one reaches `mhz`. A `fit_chain` is not counted."""
    with files.locked(directory):
        script = [f"{ecp5.SYNTHESIS} -top {design.top} -json netlist.json"]
        cells = netlist.build(design, script, directory).without("fit_chain")
        arguments = f"--json netlist.json --report report.json --timing-allow-fail {options(mhz)}"
        what = f"Placing and routing {design.name}"
        for seed in seeds:
            yosys.run_tool(yosys.NEXTPNR, f"{arguments} --seed {seed}".split(), directory, what)
            clocks = json.loads((directory / "report.json").read_text())["fmax"].values()
            reached = round(min(clock["achieved"] for clock in clocks), 2)
            if reached >= mhz:
                break
    return {
        "luts": cells.luts,
        "flip_flops": cells.count("TRELLIS_FF"),
        "ram_blocks": cells.count("DP16KD"),
        "fmax_mhz": reached,
    }
