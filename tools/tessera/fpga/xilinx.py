"""Builds a bitstream for the 7 series with Vivado, or estimates its size with Yosys."""

import re
import shutil
import subprocess
from typing import Any

from tessera.fpga.project import OUTCOME, Project
from tessera.support import progress
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import netlist, yosys

_SCRIPT = ROOT / "boards" / "common" / "vivado.tcl"
_COMMAND = ["vivado", "-mode", "batch", "-nojournal", "-nolog", "-source", _SCRIPT.name]

# How many LUTs a cell takes. No two cells are taken to share one.
_LUTS = (
    dict.fromkeys(["INV", "SRL16E", "SRLC32E", *(f"LUT{n}" for n in range(1, 7))], 1)
    | {"RAM32X1S": 1, "RAM64X1S": 1, "RAM128X1S": 2, "RAM256X1S": 4}
    | {"RAM32X1D": 2, "RAM64X1D": 2, "RAM128X1D": 4, "RAM32M": 4, "RAM64M": 4}
)
_FLIP_FLOPS = [f"FD{kind}E{edge}" for kind in "RSCP" for edge in ("", "_1")]


def inputs(project: Project) -> str:
    """Sum up all that decides the bitstream, but for Vivado, which may be on another machine."""
    return project.digest(_SCRIPT.read_bytes())


def build(project: Project) -> None:
    """Run Vivado, which writes the outcome, and the bitstream if timing is met."""
    directory = project.directory
    shutil.copyfile(_SCRIPT, directory / _SCRIPT.name)
    (directory / "settings.tcl").write_text(_settings(project))
    if not shutil.which("vivado"):
        raise TesseraError(
            f"a bitstream for {project.board.name} needs Vivado, which is not on the PATH. Source "
            f"its settings64.sh; or run `{' '.join(_COMMAND)}` elsewhere on a copy of {directory}, "
            f"and copy that back. `make fit BOARD={project.board.name}` needs no Vivado"
        )
    log = directory / "vivado.log"
    with progress.working("Running Vivado", slow=True), log.open("w") as stream:
        done = subprocess.run(
            _COMMAND, cwd=directory, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
        )
    if done.returncode or not (directory / OUTCOME).exists():
        text = log.read_text(errors="replace")
        errors = re.findall(r"^ERROR.*$", text, re.MULTILINE)[:5] or text.splitlines()[-10:]
        raise TesseraError("\n".join([f"Vivado failed; see {log}", *errors]))


def estimate(project: Project) -> dict[str, Any]:
    """Synthesise with Yosys, which gives a size and no speed."""
    script = ["synth_xilinx -family xc7 -flatten -top top"]
    cells = netlist.build(project.design, script, project.directory)
    return {"tools": yosys.versions(yosys.YOSYS), **usage(cells), "fmax_mhz": None}


def usage(cells: netlist.Netlist) -> dict[str, Any]:
    """Count what a netlist takes of a part."""
    return {
        "luts": sum(cells.count(kind) * size for kind, size in _LUTS.items()),
        "flip_flops": cells.count(*_FLIP_FLOPS),
        "ram_blocks": cells.count("RAMB36E1") + (cells.count("RAMB18E1") + 1) // 2,
        "dsps": cells.count("DSP48E1"),
    }


def _settings(project: Project) -> str:
    """Write Tcl lists. Their words are the tree's own names and numbers, never a user's text."""
    design = project.design
    lists = {
        "part": [project.part],
        "sources": design.sources,
        "parameters": [f"{name}={value}" for name, value in design.parameters.items()],
        "defines": design.defines,
        "gadgets": design.gadgets,
        "inputs": [inputs(project)],
    }
    return "".join(f"set {name} {{{' '.join(words)}}}\n" for name, words in lists.items())
