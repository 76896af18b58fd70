"""Compares the ARX element with fixed datapaths. docs/results/area.md has the method."""

from collections.abc import Sequence

from tessera.boards import Board
from tessera.cli import console
from tessera.results import published
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import patterns
from tessera.support.errors import TesseraError
from tessera.synthesis import routing
from tessera.synthesis.datapaths import element, fixed, simulation, timing
from tessera.synthesis.datapaths.timing import Datapath
from tessera.toolchain import executables, yosys

_ALL: Sequence[Datapath] = [*element.DATAPATHS, *fixed.DATAPATHS]
DATAPATHS = sorted(_ALL, key=lambda datapath: datapath.width)
TARGETS = {"element-64": 6.4, "single-64": 18, "double-64": 28, "quad-64": 40}  # bits per clock
PUBLISHED = published.ARX

_AIM_MHZ = 200  # more than any reaches, so that the router does its best for all
_COLUMNS = {
    "name": "datapath",
    "cycles": "cycles",
    "bits_per_clock": "bits per\nclock",
    "back_to_back_bits_per_clock": "back to\nback",
    "luts": "LUT4",
    "flip_flops": "flip-\nflops",
    "ram_blocks": "RAM\nblocks",
    "fmax_mhz": "MHz",
    "mbit_per_s": "Mbit/s",
}
_PUBLISHED_COLUMNS = ("slides", "bits per clock", "slices", "MHz", "Mbit/s", "Mbit/s per slice")
_METHOD = """\
Above: an ECP5-85F. Rates are those of stars that each wait for the last one's result, but for
"back to back". The rate per LUT leaves out RAM blocks, in which the element has its memories.
Below: the slides' Virtex-7, a faster FPGA whose slice has four LUT6s and eight flip-flops.
Only bits per clock compare directly, and the slides do not say how they count cycles.
"""


def select(only: str | None) -> list[Datapath]:
    """Choose datapaths by names or globs, separated by commas."""
    known = {datapath.name: datapath for datapath in DATAPATHS}
    return [known[name] for name in patterns.choose("datapath", only or "*", known)]


def compare(board: Board, datapaths: Sequence[Datapath]) -> None:
    """Measure, store and print the datapaths, and fail if one misses its target."""
    store = ResultFile(board.build / "arx.json", ("name",))
    store.read()
    tools = yosys.versions(yosys.YOSYS, yosys.NEXTPNR) | {
        "verilator": executables.version("verilator")
    }
    measured = rates(board, datapaths)
    routed: dict[str, Result] = {}
    for result, datapath in zip(measured, datapaths, strict=True):
        design = datapath.design
        if design.name not in routed:
            directory = board.build / "synthesis" / "compare-arx" / design.name
            routed[design.name] = routing.route(design, directory, _AIM_MHZ, board.seed)
        result |= routed[design.name]
        throughput = result["bits_per_clock"] * result["fmax_mhz"]
        result["mbit_per_s"] = round(throughput, 1)
        result["mbit_per_s_per_lut"] = round(throughput / result["luts"], 3)
        flags = routing.options(_AIM_MHZ)
        result |= results.provenance(board.name, design.name, tools, flags, board.seed)
        store.update([result])
    _print(measured)
    console.out.print(f"\nSee {store.path}")
    check(measured)


def rates(board: Board, datapaths: Sequence[Datapath]) -> list[Result]:
    """Simulate the datapaths, and return how many bits of verified results a clock gives."""
    with simulation.started(board.build) as running:
        counted = [(each, timing.count(each, running, board.seed)) for each in datapaths]
    return [
        {
            "name": datapath.name,
            "bits": 4 * datapath.width,
            "cycles": cycles.dependent,
            "bits_per_clock": 4 * datapath.width / cycles.dependent,
            "back_to_back_cycles": cycles.back_to_back,
            "back_to_back_bits_per_clock": 4 * datapath.width / cycles.back_to_back,
            "verified": True,
        }
        for datapath, cycles in counted
    ]


def check(measured: Sequence[Result]) -> None:
    """Fail if dependent stars are slower than a datapath's target."""
    missed = [
        f"{each['name']} gives {each['bits_per_clock']:.2f} bits per clock; its target is {target}"
        for each in measured
        if each["bits_per_clock"] < (target := TARGETS.get(each["name"], 0))
    ]
    if missed:
        raise TesseraError("\n".join(missed))


def _print(measured: Sequence[Result]) -> None:
    rows = ([*(r[c] for c in _COLUMNS), f"{r['mbit_per_s_per_lut']:.2f}"] for r in measured)
    console.print_table([*_COLUMNS.values(), "Mbit/s\nper LUT"], rows)
    console.out.print("\n" + _METHOD)
    console.print_table(_PUBLISHED_COLUMNS, (_published(each["name"]) for each in measured))


def _published(name: str) -> Sequence[object]:
    throughput, slices, mhz, per_slice = PUBLISHED[name]
    return name, throughput / mhz, slices, mhz, throughput, per_slice
