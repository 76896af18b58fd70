"""Checks the size and the frequency of the SoC on an ECP5-85F, or of a board's design."""

from dataclasses import replace

from tessera import console, results
from tessera.boards import Board
from tessera.errors import TesseraError
from tessera.jobs import bitstream
from tessera.results import Result, ResultFile
from tessera.synthesis import alone, flow, project, xilinx

REQUIRED_MHZ = 35
SOC = flow.Design("soc", "fit_top", {}, flow.XMASK_GADGETS)
# The configurations that are held to that clock without a board
DESIGNS = {
    "default": SOC,
    "arx": replace(SOC, name="soc+arx", parameters={"Arx": 1}),
    "fused": flow.Design("soc+fused", SOC.top, {"Fused": 1}, (*SOC.gadgets, *flow.FUSED_GADGETS)),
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
    tools = flow.versions(flow.YOSYS, flow.NEXTPNR)
    directory = board.build / "synthesis" / "fit"
    result = {"name": design.name} | alone.route(design, directory, REQUIRED_MHZ, board.seed)
    result |= results.provenance("none", config, tools, alone.options(REQUIRED_MHZ), board.seed)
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
