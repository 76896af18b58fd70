"""A folder with a copy of everything that goes into a board's FPGA."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tessera.boards import Board
from tessera.results.identity import Identity, identify
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.toolchain import executables, rtl, versions, yosys
from tessera.toolchain.make import Make

BITSTREAM, OUTCOME = "tessera.bit", "outcome.json"
_LEAST_CLOCKS_PER_BIT = 4
_BAUD_TOLERANCE = 0.02


@dataclass(frozen=True)
class Project:
    """One choice of a board's options, with its sources and pins in the directory."""

    board: Board
    part: str
    directory: Path
    design: yosys.Design
    identity: Identity

    @property
    def clock_mhz(self) -> float:
        """The SoC's clock."""
        return self.design.parameters["ClockHz"] / 1e6

    def digest(self, *recipe: object) -> str:
        """Sum up all that decides the bitstream, given how the tools are run."""
        paths = [self.directory / source for source in self.design.sources]
        contents = [path.read_bytes() for path in [*paths, *self.directory.glob("pins.*")]]
        return fingerprint(self.part, self.design, recipe, *contents)


def choose_part(board: Board, part: str | None) -> str:
    """Return the board's usual part, or the one of its parts whose name contains `part`."""
    if board.simulated:
        raise TesseraError("the simulator has no FPGA; choose a board, such as BOARD=ulx3s")
    if not part:
        return board.settings["PART"]
    known = board.settings["PARTS"].split()
    matches = [each for each in known if part.lower() in each.lower()]
    if len(matches) != 1:
        raise TesseraError(f"{part!r} is not one part of {board.name}; it has: {', '.join(known)}")
    return matches[0]


@contextmanager
def opened(board: Board, part: str | None, *, evaluation: bool, debug: bool) -> Iterator[Project]:
    """Bring the project up to date, and keep other processes out of it.

    Each choice has a folder of its own, so that going back to an earlier one costs no new run.
    """
    part, config = choose_part(board, part), board.config or "default"
    executables.require_firmware_tools()
    options = {"eval": evaluation, "nodebug": not debug}
    name = "-".join([config, part, *(word for word, chosen in options.items() if chosen)])
    directory = board.build / "synthesis" / name
    variables = board.design_variables(evaluation=evaluation, debug=debug)
    listing = board.build / "synthesis" / "design" / name
    with files.locked(directory):
        tools = [*versions.FIRMWARE, yosys.YOSYS, yosys.NEXTPNR]
        identity = identify(tools, "rtl", "boards", "bsp")
        Make("boards/common/design.mk", listing, variables).run("Gathering the sources", "design")
        design = _design(board, listing, directory)
        for pins in board.folder.glob("pins.*"):
            shutil.copyfile(pins, directory / pins.name)
        yield Project(board, part, directory, design, identity)


def _design(board: Board, listing: Path, directory: Path) -> yosys.Design:
    pairs = (word.split("=") for word in (listing / "parameters.txt").read_text().split())
    parameters = {name: int(value) for name, value in pairs}
    _check_baud(parameters["ClockHz"], parameters["Baud"])
    sources = (listing / "sources.txt").read_text().split()
    primitives = (listing / "primitives.txt").read_text().split()
    for source in sources + primitives:
        (directory / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(listing / source, directory / source)
    gadgets, defines = rtl.gadgets(parameters), [f"TESSERA_{board.settings['FAMILY'].upper()}"]
    return yosys.Design(board.name, "top", parameters, gadgets, sources, defines, primitives)


def _check_baud(clock_hz: int, baud: int) -> None:
    clocks_per_bit = max((clock_hz + baud // 2) // baud, _LEAST_CLOCKS_PER_BIT)
    nearest = clock_hz // clocks_per_bit
    if abs(nearest / baud - 1) > _BAUD_TOLERANCE:
        raise TesseraError(
            f"a clock of {clock_hz:,} Hz cannot give {baud:,} baud; the nearest is {nearest:,}"
        )
