"""Checks the size and the frequency of the SoC on an ECP5-85F, or of a board's design."""

from tessera.boards import Board
from tessera.fpga import bitstream, ecp5, project, xilinx
from tessera.results.hardware import FitResult
from tessera.results.identity import identify
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.synthesis import routing
from tessera.toolchain import rtl, yosys

REQUIRED_MHZ = 35
DESIGNS = {config: yosys.Design(**fields) for config, fields in rtl.designs("fit").items()}


def fit(board: Board) -> FitResult:
    """Route the SoC alone, and store the result."""
    config = board.config or "default"
    design, store = DESIGNS[config], Store(FitResult, board.build)
    identity = identify([yosys.YOSYS, yosys.NEXTPNR], "rtl")
    directory = board.build / "synthesis" / "fit"
    routed = routing.route(design, directory, REQUIRED_MHZ, ecp5.placements(board.seed))
    tools, flags = yosys.versions(yosys.YOSYS, yosys.NEXTPNR), routing.options(REQUIRED_MHZ)
    result = FitResult(
        name=design.name, identity=identity, **routed, **origin(tools, flags, config, board.seed)
    )
    if routed["fmax_mhz"] < REQUIRED_MHZ:
        result.shortfall = f"{design.name} reaches {result.fmax_mhz} MHz, not {REQUIRED_MHZ}"
    return store.add([result])[0]


def fit_board(
    board: Board, *, evaluation: bool = False, part: str | None = None, debug: bool = True
) -> FitResult:
    """Take a board's design as far as open tools go, and store the result."""
    if board.settings.get("FAMILY") != "xilinx7":
        return bitstream.bitstream(board, evaluation=evaluation, part=part, debug=debug)
    with project.opened(board, part, evaluation=evaluation, debug=debug) as opened:
        return bitstream.record(opened, xilinx.estimate(opened), "synthesised")
