"""Compares the ARX element with fixed datapaths. docs/results/area.md has the method."""

from collections.abc import Sequence

from tessera.boards import Board
from tessera.results.hardware import DatapathResult
from tessera.results.identity import identify
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import patterns
from tessera.synthesis import routing
from tessera.synthesis.datapaths import element, fixed, simulation, timing
from tessera.synthesis.datapaths.timing import Datapath
from tessera.toolchain import executables, yosys

_ALL: Sequence[Datapath] = [*element.DATAPATHS, *fixed.DATAPATHS]
DATAPATHS = sorted(_ALL, key=lambda datapath: datapath.width)
TARGETS = {"element-64": 6.4, "single-64": 18, "double-64": 28, "quad-64": 40}  # bits per clock

_AIM_MHZ = 200  # more than any reaches, so that the router does its best for all


def select(only: str | None) -> list[Datapath]:
    """Choose datapaths by names or globs, separated by commas."""
    known = {datapath.name: datapath for datapath in DATAPATHS}
    return [known[name] for name in patterns.choose("datapath", only or "*", known)]


def compare(board: Board, datapaths: Sequence[Datapath]) -> list[DatapathResult]:
    """Simulate, route and store the datapaths. Every output was verified."""
    store = Store(DatapathResult, board.build)
    tools = yosys.versions(yosys.YOSYS, yosys.NEXTPNR)
    tools["verilator"] = executables.version("verilator")
    identity = identify(tools, "rtl", "sim")
    routed: dict[str, routing.Routed] = {}
    results = []
    for datapath, cycles in zip(datapaths, count_cycles(board, datapaths), strict=True):
        design, bits = datapath.design, 4 * datapath.width
        if design.name not in routed:
            directory = board.build / "synthesis" / "compare-arx" / design.name
            routed[design.name] = routing.route(design, directory, _AIM_MHZ, [board.seed + 1])
        size = routed[design.name]
        throughput = bits / cycles.dependent * size["fmax_mhz"]
        result = DatapathResult(
            name=datapath.name,
            bits=bits,
            cycles=cycles.dependent,
            bits_per_clock=bits / cycles.dependent,
            target=TARGETS.get(datapath.name, 0),
            back_to_back_cycles=cycles.back_to_back,
            back_to_back_bits_per_clock=bits / cycles.back_to_back,
            verified=True,
            mbit_per_s=round(throughput, 1),
            mbit_per_s_per_lut=round(throughput / size["luts"], 3),
            identity=identity,
            **size,
            **origin(tools, routing.options(_AIM_MHZ), design.name, board.seed, board.name),
        )
        results += store.add([result])
    return results


def count_cycles(board: Board, datapaths: Sequence[Datapath]) -> list[timing.Cycles]:
    """Simulate the datapaths, and return the cycles that a star takes on each."""
    with simulation.started(board.build) as running:
        return [timing.count(each, running, board.seed) for each in datapaths]
