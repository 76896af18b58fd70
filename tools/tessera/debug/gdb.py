"""Loads a program through OpenOCD, and hands it to GDB."""

import signal
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tessera.boards import Board
from tessera.debug import openocd
from tessera.elf import Image
from tessera.firmware import images
from tessera.firmware.implementation import Implementation
from tessera.serial import scope
from tessera.support.errors import TesseraError
from tessera.support.processes import child
from tessera.support.sources import ROOT
from tessera.toolchain import executables

GDB = "gdb-multiarch"


def debug(
    board: Board,
    source: Path | None = None,
    libraries: Sequence[Implementation] = (),
    script: Path | None = None,
) -> None:
    """Debug a program, or an implementation in the harness, or else whatever the hart runs.

    With a script, GDB runs it and quits; an error in it is an error here.
    """
    executables.require("openocd", GDB)
    if script and not script.is_file():
        raise TesseraError(f"there is no GDB script {script}")
    image = _image(board, source, libraries)
    board = replace(board, config=board.config or images.needed_config(source, libraries))
    with ExitStack() as stack:
        environment = stack.enter_context(openocd.simulator(board)) if board.simulated else {}
        if board.settings.get("LINK") == "chipwhisperer":
            stack.enter_context(scope.connect(board))  # for the SoC's clock
        target = openocd.gdb_target(board, environment)
        # Ctrl-C is for GDB, which halts the hart.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        status = stack.enter_context(child(gdb_command(target, image, script))).wait()
    if status:
        raise TesseraError(f"GDB ended with status {status}" + (f" in {script}" if script else ""))


def _image(board: Board, source: Path | None, libraries: Sequence[Implementation]) -> Image | None:
    if source:
        return images.read_or_build(board.build, source, libraries, board.target)
    if len(libraries) > 1:
        raise TesseraError("without SRC=, ONLY= must name one implementation")
    return images.build_harness(board.build, libraries[0], board.target) if libraries else None


def gdb_command(target: str, image: Image | None, script: Path | None) -> list[str]:
    """Return the command that connects GDB to OpenOCD and loads the image."""
    steps = [f"target extended-remote {target}"]
    command = [GDB, "--quiet", f"--command={ROOT / 'boards/common/debug.gdb'}"]
    if image:
        command.append(f"--se={image.path.absolute()}")
        # Past _exit, the boot ROM takes over, and `continue` would never return.
        steps += ["reload", *["break _exit"] * ("_exit" in image.symbols)]
    command += [f"--eval-command={step}" for step in steps]
    return [*command, "--batch", "--nx", f"--command={script.absolute()}"] if script else command
