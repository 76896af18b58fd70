"""Starts OpenOCD for a board, and the simulator that stands in for one.

Whoever reaches either can read keys, and through OpenOCD run commands, so neither has a TCP port.
"""

import re
import shlex
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from tessera.boards import Board
from tessera.support.errors import TesseraError
from tessera.support.processes import background
from tessera.toolchain import executables, rtl, verilator

TRANSPORTS = ("pins", "ecp5", "xilinx7")
_START_SECONDS = 120
_EXAMINED = "Examined RISC-V core"

# What OpenOCD's log says, and what that means; the first match counts.
_CAUSES = {
    r"Can't find ": "OpenOCD cannot find a configuration file. Check JTAG_ADAPTER",
    r"LIBUSB_ERROR_ACCESS": "you may not open the JTAG adapter. Run `make udev`",
    r"no device found|unable to open|not found|unable to claim|[Ff]ailed to connect|'connect'": (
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
    with (
        tempfile.TemporaryDirectory(prefix="jtag-") as private,
        socket.create_server(path := f"{private}/socket", family=socket.AF_UNIX) as listener,
        verilator.reporting_assertions() as env,
    ):
        arguments = [str(listener.fileno()), str(TRANSPORTS.index(transport))]
        command = [str((directory / "server").absolute()), *arguments]
        with background(command, env=env, pass_fds=[listener.fileno()]):
            listener.close()
            yield {"SIMULATOR_SOCKET": path}


def gdb_target(board: Board, environment: Mapping[str, str]) -> str:
    """Check that OpenOCD reaches the hart, and return the target with which GDB runs it."""
    executables.require("openocd")
    # OpenOCD reads the name of a file as Tcl, so the name travels in the environment.
    variables = {**environment, "BOARD_CFG": str(board.folder / "openocd.cfg")}
    command = ["env", *(f"{name}={value}" for name, value in variables.items())]
    command += ["openocd", "-c", "source $::env(BOARD_CFG)", "-c"]
    trial = [*command, "gdb_port disabled; init; shutdown"]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with (
            background(trial, stdout=log, stderr=log) as process,
            suppress(subprocess.TimeoutExpired),
        ):
            process.wait(_START_SECONDS)
        log.seek(0)
        if _EXAMINED not in (text := log.read()):
            raise TesseraError(explain(text))
    return f"| exec {shlex.join([*command, 'gdb_port pipe'])} 2>/dev/null"


def explain(log: str) -> str:
    """Say why OpenOCD did not reach the hart."""
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, log))
    complaints = [line for line in log.splitlines() if re.search(r"Error|Warn", line)]
    quoted = "\n".join(f"  {line}" for line in (complaints or log.splitlines())[:6])
    return f"{next(causes, 'OpenOCD did not reach the hart')}. OpenOCD said:\n{quoted}"
