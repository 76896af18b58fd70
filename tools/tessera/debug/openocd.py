"""Starts OpenOCD for a board, and the simulator that stands in for one. All stay on loopback."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tessera.boards import Board
from tessera.support.errors import TesseraError
from tessera.support.processes import background
from tessera.toolchain import executables, rtl, verilator

LOOPBACK = "127.0.0.1"
TRANSPORTS = ("pins", "ecp5", "xilinx7")
_START_SECONDS, _POLL_SECONDS = 120, 0.02
_EXAMINED = "Examined RISC-V core"

# What OpenOCD's log says, and what that means; the first match counts.
_CAUSES = {
    r"Can't find ": "OpenOCD cannot find a configuration file. Check JTAG_ADAPTER",
    r"LIBUSB_ERROR_ACCESS": "you may not open the JTAG adapter. Install OpenOCD's udev rules",
    r"no device found|unable to open|not found|unable to claim|[Ff]ailed to connect": (
        "the JTAG adapter is not there, or is in use. Plug it in and close other programs; "
        "for another kind, name its OpenOCD file in JTAG_ADAPTER"
    ),
    r"all (ones|zeroes)": (
        "the JTAG link is dead: TDO never changes. Check the board's power, the cable, and that "
        "TDI and TDO are not swapped"
    ),
    r"UNEXPECTED|IR capture error|does not have valid IDCODE": (
        "the JTAG port is not that of this board's FPGA. Check BOARD= and the cable"
    ),
    r"dtmcontrol is 0|Unsupported DTM version|Debug Module": (
        "the FPGA answers, but its debug module does not. Run `make flash` without DEBUG=0, and "
        "check that the SoC has its clock"
    ),
}


@contextmanager
def simulator(board: Board, transport: str = "pins") -> Iterator[dict[str, str]]:
    """Run the system behind a JTAG transport, and yield the environment that leads OpenOCD to it.

    What its UART sends goes to standard output.
    """
    executables.require_firmware_tools()
    config = board.config or "default"
    variables = {"PARAMETERS": rtl.config(config).assignments}
    directory = board.build / "simulators" / f"{config}-debug"
    what = f"the simulator ({config}, debug)"
    verilator.build(what, "sim/debug/server.mk", directory, directory.parent, **variables)
    with socket.create_server((LOOPBACK, 0)) as listener, verilator.reporting_assertions() as env:
        arguments = [str(listener.fileno()), str(TRANSPORTS.index(transport))]
        command = [str((directory / "server").absolute()), *arguments]
        with background(command, env=env, pass_fds=[listener.fileno()]):
            port = listener.getsockname()[1]
            listener.close()
            yield {"SIMULATOR_PORT": str(port)}


@contextmanager
def gdb_server(board: Board, environment: Mapping[str, str]) -> Iterator[int]:
    """Run OpenOCD with the board's configuration, and yield the free port that it took for GDB."""
    executables.require("openocd")
    # OpenOCD reads the name of a file as Tcl, so the name travels in the environment.
    variables = {**os.environ, **environment, "BOARD_CFG": str(board.folder / "openocd.cfg")}
    command = ["openocd", "-c", "source $::env(BOARD_CFG)", "-c", "gdb_port 0"]
    with (
        tempfile.NamedTemporaryFile(prefix="openocd-", suffix=".log") as log,
        background(command, env=variables, stdout=log, stderr=log) as process,
    ):
        yield _await_port(process, Path(log.name))


def _await_port(process: subprocess.Popen[bytes], log: Path) -> int:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        over = process.poll() is not None or time.monotonic() > deadline
        text = log.read_text(errors="replace")
        listening = re.search(r"Listening on port (\d+) for gdb", text)
        if listening and _EXAMINED in text:
            return int(listening[1])
        # OpenOCD stays up after it has failed to find the hart.
        if over or listening or "examination failed" in text:
            raise TesseraError(explain(text))
        time.sleep(_POLL_SECONDS)


def explain(log: str) -> str:
    """Say why OpenOCD did not reach the hart."""
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, log))
    complaints = [line for line in log.splitlines() if re.search(r"Error|Warn", line)]
    quoted = "\n".join(f"  {line}" for line in (complaints or log.splitlines())[:6])
    return f"{next(causes, 'OpenOCD did not reach the hart')}. OpenOCD said:\n{quoted}"
