"""Loads a board's bitstream into its FPGA, where it stays until the power goes."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from tessera.boards import Board
from tessera.fpga.bitstream import bitstream
from tessera.fpga.project import BITSTREAM
from tessera.serial import port, scope
from tessera.support import progress
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.toolchain import executables

_SPI_HZ = 10e6
_CW305_PRODUCT = 0xC305


def flash(
    board: Board, *, evaluation: bool = False, part: str | None = None, debug: bool = True
) -> None:
    """Build the bitstream if need be, and load it."""
    if complaint := bitstream(board, evaluation=evaluation, part=part, debug=debug).complaint:
        raise TesseraError(complaint)
    load(board, board.build / BITSTREAM)


def load(board: Board, bits: Path) -> None:
    """Load a bitstream in the way that the board's LOADER names."""
    loader = board.settings.get("LOADER")
    if not loader:
        raise TesseraError(
            f"{board.name} has no programmer of its own. Connect a JTAG cable, and load {bits} "
            "with Vivado's hardware manager or with `openFPGALoader --cable NAME`; "
            "`openFPGALoader --list-cables` has the names"
        )
    with progress.working(f"Loading {board.name}", slow=True):
        _BUILT_IN.get(loader, _openfpgaloader)(board, bits)


def loading_program(board: Board) -> str | None:
    """Name the program that loads a board, if that takes one."""
    loader = board.settings.get("LOADER")
    return loader.split()[0] if loader and loader not in _BUILT_IN else None


def is_loaded(board: Board) -> bool | None:
    """Read the FPGA's DONE pin, on a board that shows it."""
    loader = board.settings.get("LOADER")
    if loader not in _BUILT_IN:
        return None
    with scope.explaining("reading the FPGA's DONE pin"):
        if loader == "cw312":
            opened = scope.package(board).scope()
            try:
                return bool(opened.io.pdid_state)
            finally:
                opened.dis()
        from chipwhisperer.hardware.naeusb.fpga import FPGA
        from chipwhisperer.hardware.naeusb.naeusb import NAEUSB

        usb: Any = NAEUSB()
        usb.con(idProduct=[_CW305_PRODUCT])
        try:
            return bool(FPGA(usb).isFPGAProgrammed())
        finally:
            usb.close()


def _openfpgaloader(board: Board, bits: Path) -> None:
    program, *options = board.settings["LOADER"].split()
    if not shutil.which(program):
        raise executables.not_installed(program, program.lower())
    command = [program, *options, str(bits.absolute())]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if done.returncode:
        raise TesseraError(
            f"{program} could not load {board.name}. Is it plugged in, free of other programs, "
            f"and yours to use (`make udev`)?\n{done.stdout.strip()}"
        )
    if "USB_ID" in board.settings and not port.await_adapter(board):
        log.warning(f"{board.name} is loaded, but its serial port has not come back. {port.REBIND}")


def _cw305(board: Board, bits: Path) -> None:
    """Use the board's own USB port. The scope comes first, so that the SoC wakes with a clock."""
    with scope.connect(board), scope.explaining("loading the CW305 through its own USB port"):
        from chipwhisperer.capture.targets.CW305 import CW305

        target: Any = CW305()
        target.con(None, bsfile=str(bits), force=True, slurp=False)
        try:
            if not target.is_programmed():
                raise TesseraError(
                    "the CW305 did not take the bitstream. Check that PART= names its FPGA "
                    f"({board.settings['PARTS']}) and that its mode switches are set to USB"
                )
            # The SoC uses neither of these clocks, and they would show in the traces.
            target.usb_clk_setenabled(False)
            target.pll.pll_enable_set(False)
        finally:
            target.dis()


def _cw312(board: Board, bits: Path) -> None:
    """Use the scope's SPI pins. NewAE advises that the clock be off meanwhile."""
    with scope.connect(board) as connection, scope.explaining("loading the CW312T-A35"):
        from chipwhisperer.hardware.naeusb.programmer_targetfpga import CW312T_XC7A35T

        connection.scope.io.hs2 = None
        try:
            programmer = CW312T_XC7A35T(connection.scope)
            programmer.program(str(bits), sck_speed=_SPI_HZ)
            # The package only logs this.
            if not programmer.done_state():
                raise TesseraError(
                    "the CW312T-A35 did not take the bitstream: DONE stayed low. Check that it "
                    "is seated and powered, and the 20-pin cable"
                )
        finally:
            connection.scope.io.hs2 = "clkgen"


_BUILT_IN = {"cw305": _cw305, "cw312": _cw312}
