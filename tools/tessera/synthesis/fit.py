"""Checks the size and the frequency of the SoC on an ECP5-85F, or of a board's design."""

from dataclasses import replace

from tessera.boards import Board
from tessera.cli import console
from tessera.fpga import bitstream, project, xilinx
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support.errors import TesseraError
from tessera.synthesis import routing
from tessera.toolchain import yosys

REQUIRED_MHZ = 35
SOC = yosys.Design("soc", "fit_top", {}, yosys.XMASK_GADGETS)
# The configurations that are held to that clock without a board
DESIGNS = {
    "default": SOC,
    "arx": replace(SOC, name="soc+arx", parameters={"Arx": 1}),
    "fused": yosys.Design("soc+fused", SOC.top, {"Fused": 1}, (*SOC.gadgets, *yosys.FUSED_GADGETS)),
}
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
    tools = yosys.versions(yosys.YOSYS, yosys.NEXTPNR)
    directory = board.build / "synthesis" / "fit"
    result = {"name": design.name} | routing.route(design, directory, REQUIRED_MHZ, board.seed)
    result |= results.provenance("none", config, tools, routing.options(REQUIRED_MHZ), board.seed)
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
