"""Checks the size and the frequency of the SoC on an ECP5-85F, or of a board's design."""

import json
from dataclasses import replace

from tessera import console, files, results
from tessera.boards import Board
from tessera.errors import TesseraError
from tessera.jobs import bitstream
from tessera.results import Result, ResultFile
from tessera.synthesis import flow, netlist, project, xilinx

REQUIRED_MHZ = 35
SOC = flow.Design("soc", "fit_top", {}, flow.XMASK_GADGETS)
# The configurations that are held to that clock without a board
DESIGNS = {"default": SOC, "arx": replace(SOC, name="soc+arx", parameters={"Arx": 1})}
_PART = f"--85k --package CABGA381 --speed 6 --freq {REQUIRED_MHZ}"
_COLUMNS = {
    "name": "design",
    "luts": "LUT4",
    "flip_flops": "flip-flops",
    "ram_blocks": "RAM blocks",
    "fmax_mhz": "MHz",
}


def fit(board: Board) -> None:
    """Route the SoC, store and print the result, and fail if it is too slow."""
    config = board.config or "default"
    design = DESIGNS[config]
    store = ResultFile(board.build / "fit.json", ("name",))
    store.read()
    tools = flow.versions(flow.YOSYS, flow.NEXTPNR)
    directory = board.build / "synthesis" / "fit"
    script = f"synth_ecp5 -top {design.top} -json netlist.json"
    with files.locked(directory):
        cells = netlist.build(design, [script], directory)
        options = f"--json netlist.json --report report.json --timing-allow-fail {_PART}"
        arguments = [*options.split(), "--seed", str(board.seed + 1)]
        flow.run_tool(flow.NEXTPNR, arguments, directory, "Placing and routing")
        report = json.loads((directory / "report.json").read_text())
    result = {
        "name": design.name,
        "luts": cells.luts,
        "flip_flops": cells.count("TRELLIS_FF"),
        "ram_blocks": cells.count("DP16KD"),
        "fmax_mhz": round(min(clock["achieved"] for clock in report["fmax"].values()), 2),
    } | results.provenance("none", config, tools, _PART, board.seed)
    store.update([result])
    console.print_table(list(_COLUMNS.values()), [[result[column] for column in _COLUMNS]])
    console.out.print(f"\nSee {store.path}; the critical path is in {directory}")
    check(result)


def fit_board(
    board: Board, *, evaluation: bool = False, part: str | None = None, debug: bool = True
) -> None:
    """Take a board's design as far as open tools go, and fail if it does not fit its part."""
    if board.settings.get("FAMILY") != "xilinx7":
        bitstream.bitstream(board, evaluation=evaluation, part=part, debug=debug)
        return
    with project.opened(board, part, evaluation=evaluation, debug=debug) as opened:
        bitstream.record(opened, xilinx.estimate(opened), "synthesised")


def check(result: Result) -> None:
    """Fail if the design misses its clock."""
    if result["fmax_mhz"] < REQUIRED_MHZ:
        raise TesseraError(f"{result['name']} reaches {result['fmax_mhz']} MHz, not {REQUIRED_MHZ}")
