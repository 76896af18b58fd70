"""Builds a board's bitstream, unless nothing has changed, and records its size and speed."""

import json
import shutil
from typing import Any

from tessera.boards import Board
from tessera.fpga import ecp5, parts, xilinx
from tessera.fpga.project import BITSTREAM, OUTCOME, Project, opened
from tessera.results.hardware import FitResult
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import files
from tessera.support.progress import log
from tessera.toolchain import rtl

_FLOWS = {"ecp5": ecp5, "xilinx7": xilinx}


def bitstream(
    board: Board, *, evaluation: bool = False, part: str | None = None, debug: bool = True
) -> FitResult:
    """Leave the bitstream in the board's build folder if the result is good, and else none."""
    product = board.build / BITSTREAM
    with opened(board, part, evaluation=evaluation, debug=debug) as project:
        Store(FitResult, board.build)  # refuses a damaged file before the long build
        product.unlink(missing_ok=True)
        result = record(project, _outcome(project), "routed")
        if result.ok:
            with files.replacing(product) as partial:
                shutil.copyfile(project.directory / BITSTREAM, partial)
    return result


def record(project: Project, outcome: dict[str, Any], stage: str) -> FitResult:
    """Store what a design takes of its part, and whether it is too large or too slow."""
    board, parameters = project.board, project.design.parameters
    usual = rtl.config("default").parameters
    flags = " ".join(f"{k}={value}" for k, value in parameters.items() if value != usual.get(k))
    result = FitResult(
        name=board.name,
        part=project.part,
        stage=stage,
        identity=project.identity,
        **{field: outcome[field] for field in [*parts.RESOURCES, "fmax_mhz"]},
        **origin(outcome["tools"], flags, board.config or "default", board.seed, board.name),
    )
    if excess := parts.excess(outcome, project.part):
        result.shortfall = excess
    elif stage == "routed" and not outcome["timing_met"]:
        result.shortfall = (
            f"{board.name} misses its timing: the SoC reaches {outcome['fmax_mhz']} MHz and "
            f"runs at {project.clock_mhz:g}. The reports are in {project.directory}"
        )
    return Store(FitResult, board.build).add([result])[0]


def _outcome(project: Project) -> dict[str, Any]:
    flow = _FLOWS[project.board.settings["FAMILY"]]
    outcome, bits = project.directory / OUTCOME, project.directory / BITSTREAM
    try:
        earlier: dict[str, Any] = json.loads(outcome.read_bytes())
        if earlier["inputs"] == flow.inputs(project) and bits.exists():
            log.info("Nothing has changed since this bitstream was built")
            return earlier
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    outcome.unlink(missing_ok=True)
    bits.unlink(missing_ok=True)
    flow.build(project)
    return dict(json.loads(outcome.read_bytes()))
