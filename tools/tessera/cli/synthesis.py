"""Commands that synthesise the RTL."""

from collections.abc import Sequence
from typing import Annotated

from tessera.boards import Board
from tessera.cli import console
from tessera.cli.boards import Debug, Eval, show_usage
from tessera.cli.verdicts import present
from tessera.results import published
from tessera.results.hardware import AreaResult, DatapathResult, FitResult
from tessera.support import options as o
from tessera.support.errors import TesseraError
from tessera.synthesis import area as areas
from tessera.synthesis import arx_comparison
from tessera.synthesis import fit as fitting

_FPGA = {"luts": "LUT4", "flip_flops": "flip-flops", "ram_blocks": "RAM blocks"}
_CELLS = {"cells": "cells", "area_um2": "µm²", "gate_equivalents": "gate equivalents"}
_DATAPATHS = {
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
_DATAPATH_METHOD = """
Above: an ECP5-85F. Rates are those of stars that each wait for the last one's result, but for
"back to back". The rate per LUT leaves out RAM blocks, in which the element has its memories.
Below: the slides' Virtex-7, a faster FPGA whose slice has four LUT6s and eight flip-flops.
Only bits per clock compare directly, and the slides do not say how they count cycles.
"""


def area(
    only: Annotated[str | None, "Designs, such as core+xmask."] = None, build: o.Build = "build"
) -> None:
    """Synthesise parts of the SoC and check their area."""
    present(lambda: areas.area(Board.chosen(build=build).build, areas.select(only)), _show_areas)


def _show_areas(results: Sequence[AreaResult]) -> None:
    console.print_results(results, {"name": "design"} | _CELLS | _FPGA)
    if any(result.ram_blocks for result in results):
        console.out.print("\nWhat is in RAM blocks is not in the cells or in their area.")
    if theirs := [(r.name, each) for r in results for each in published.AREA.get(r.name, ())]:
        console.out.print()
        rows = [(name, each.source, each.text) for name, each in theirs]
        console.print_table(["design", "paper", "published"], rows)
        console.out.print("\nOurs are from Yosys, mapped for least area. The papers used:")
        for paper, method in {each.source: each.method for _, each in theirs}.items():
            console.out.print(f"  {paper}: {method}")
    console.out.print(f"\nSee {results[0].stored_in}")


def fit(
    build: o.Build = "build",
    seed: Annotated[int, "Seeds the placer."] = 0,
    board: o.BoardName = "verilator",
    config: o.Config = None,
    baud: o.Baud = None,
    evaluation: Eval = 0,
    debug: Debug = 1,
    part: o.Part = None,
) -> None:
    """Check that a board's design fits its FPGA, or the SoC alone an ECP5-85F at 35 MHz."""
    chosen = Board.chosen(board=board, build=build, seed=seed, config=config, baud=baud)
    if not chosen.simulated:
        used = fitting.fit_board(chosen, evaluation=bool(evaluation), part=part, debug=bool(debug))
        present(lambda: [used], lambda results: show_usage(chosen, results))
    elif part:
        raise TesseraError("PART= chooses among the FPGAs of a board, and needs BOARD=")
    elif config not in (None, *fitting.DESIGNS) or baud or evaluation or not debug:
        raise TesseraError(
            f"BAUD=, EVAL=, DEBUG= and a CONFIG= other than {' or '.join(fitting.DESIGNS)} "
            "need BOARD=, such as BOARD=ulx3s"
        )
    else:
        present(lambda: [fitting.fit(chosen)], _show_fit)


def _show_fit(results: Sequence[FitResult]) -> None:
    console.print_results(results, {"name": "design", **_FPGA, "fmax_mhz": "MHz"})
    logs = results[0].folder / "synthesis" / "fit"
    console.out.print(f"\nSee {results[0].stored_in}; the critical path is in {logs}")


def compare_arx(
    only: Annotated[str | None, "Datapaths, such as element-64 or quad-*."] = None,
    build: o.Build = "build",
    seed: Annotated[int, "Seeds operands and placer."] = 0,
) -> None:
    """Compare the ARX element with fixed datapaths for Pi-Cipher's star, in speed and size."""
    board, datapaths = Board.chosen(build=build, seed=seed), arx_comparison.select(only)
    present(lambda: arx_comparison.compare(board, datapaths), _show_datapaths)


def _show_datapaths(results: Sequence[DatapathResult]) -> None:
    console.print_results(
        results, _DATAPATHS, {"Mbit/s\nper LUT": lambda each: f"{each.mbit_per_s_per_lut:.2f}"}
    )
    console.out.print(_DATAPATH_METHOD)
    slides = {each.name: published.ARX[each.name] for each in results}
    console.print_table(
        ["slides", "bits per clock", "slices", "MHz", "Mbit/s", "Mbit/s per slice"],
        [
            (name, s.bits_per_clock, s.slices, s.mhz, s.mbit_per_s, s.mbit_per_s_per_slice)
            for name, s in slides.items()
        ],
    )
    console.out.print(f"\nSee {results[0].stored_in}")
