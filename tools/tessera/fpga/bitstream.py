"""Builds a board's bitstream, unless nothing has changed, and records its size and speed."""

import json
import shutil
from pathlib import Path

from tessera.boards import Board
from tessera.cli import console
from tessera.fpga import ecp5, parts, xilinx
from tessera.fpga.project import BITSTREAM, OUTCOME, Project, opened
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.toolchain import rtl

_FLOWS = {"ecp5": ecp5, "xilinx7": xilinx}


def bitstream(
    board: Board, *, evaluation: bool = False, part: str | None = None, debug: bool = True
) -> Path:
    """Return the bitstream. If a build fails, no earlier one is left in its place."""
    product = board.build / BITSTREAM
    with opened(board, part, evaluation=evaluation, debug=debug) as project:
        _store(board).read()
        product.unlink(missing_ok=True)
        outcome = _outcome(project)
        record(project, outcome, "routed")
        if not outcome["timing_met"]:
            raise TesseraError(
                f"{board.name} misses its timing: the SoC reaches {outcome['fmax_mhz']} MHz and "
                f"runs at {project.clock_mhz:g}. The reports are in {project.directory}"
            )
        with files.replacing(product) as partial:
            shutil.copyfile(project.directory / BITSTREAM, partial)
    console.out.print(f"The bitstream is {product}")
    return product


def record(project: Project, outcome: Result, stage: str) -> None:
    """Store and print what a design takes of its part, and fail if that is too much."""
    board, parameters = project.board, project.design.parameters
    usual = rtl.config("default").parameters
    flags = " ".join(f"{k}={value}" for k, value in parameters.items() if value != usual.get(k))
    result = {"name": board.name, "part": project.part, "stage": stage}
    result |= {field: outcome[field] for field in [*parts.RESOURCES, "fmax_mhz"]}
    config = board.config or "default"
    result |= results.provenance(board.name, config, outcome["tools"], flags, board.seed)
    _store(board).update([result])
    capacity = parts.capacity(project.part)
    console.print_table(
        ["", *parts.RESOURCES.values(), "MHz"],
        [
            [board.name, *(outcome[each] for each in capacity), outcome["fmax_mhz"] or "not timed"],
            [project.part, *capacity.values(), project.clock_mhz],
        ],
    )
    parts.check(outcome, project.part)


def _outcome(project: Project) -> Result:
    flow = _FLOWS[project.board.settings["FAMILY"]]
    outcome, bits = project.directory / OUTCOME, project.directory / BITSTREAM
    try:
        earlier: Result = json.loads(outcome.read_bytes())
        if earlier["inputs"] == flow.inputs(project) and bits.exists():
            log.info("Nothing has changed since this bitstream was built")
            return earlier
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    outcome.unlink(missing_ok=True)
    bits.unlink(missing_ok=True)
    flow.build(project)
    return dict(json.loads(outcome.read_bytes()))


def _store(board: Board) -> ResultFile:
    return ResultFile(board.build / "fit.json", ("name", "part", "stage", "config", "flags"))
