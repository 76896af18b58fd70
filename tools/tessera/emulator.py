"""Runs a board's real top level in Verilator, with a pseudo-terminal as its serial port."""

import os
import subprocess
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tessera.boards import SIMULATOR, Board
from tessera.support.errors import TesseraError
from tessera.toolchain import executables, verilator

_FEWEST_CLOCKS_PER_BIT = 4


@dataclass(frozen=True)
class Trigger:
    """The trigger pin: its level, its finished pulses, and how long the last of them was."""

    high: bool
    pulses: int
    last_cycles: int


class Emulator:
    """A running board. `port` is its terminal's path, and `board` a Board that uses it."""

    def __init__(self, board: Board, port: str, process: subprocess.Popen[bytes]) -> None:
        self.port = port
        self.board = replace(board, port=port)
        self.process = process
        self._ask(b"?")

    def press_reset(self) -> None:
        """Press the reset button and let it go."""
        self._ask(b"r")

    @property
    def cycle(self) -> int:
        """The cycles simulated since power-on."""
        return self._ask(b"?")[0]

    @property
    def trigger(self) -> Trigger:
        """What the trigger pin has done."""
        _, high, pulses, last_cycles = self._ask(b"?")
        return Trigger(bool(high), pulses, last_cycles)

    def _ask(self, command: bytes) -> list[int]:
        assert self.process.stdin
        assert self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(command)
        said = b""
        for line in self.process.stdout:
            if line[:1].isdigit():
                return [int(field) for field in line.split()]
            said += line
        raise TesseraError(f"the emulator has stopped\n{said.decode(errors='replace')}".strip())


def build_emulator(board: Board, *, evaluation: bool = False, debug: bool = True) -> Path:
    """Bring a board's emulator up to date and return the path of the program."""
    if board.simulated:
        raise TesseraError("name the FPGA board to emulate with BOARD= or --board, such as ulx3s")
    config, baud = board.config or "default", board.baud_rate
    if baud > (most := board.clock_hz // _FEWEST_CLOCKS_PER_BIT):
        raise TesseraError(f"the clock of {board.name} allows {most:,} baud, not {baud:,}")
    executables.require_firmware_tools()
    name = f"{config}-{baud}{'-eval' if evaluation else ''}{'' if debug else '-no-debug'}"
    variables = board.design_variables(evaluation=evaluation, debug=debug)
    what, directory = f"the emulator ({board.name}, {name})", board.build / "emulators" / name
    simulators = board.build_root / SIMULATOR / "simulators"
    verilator.build(what, "sim/emulator/emulator.mk", directory, simulators, **variables)
    return directory / "emulator"


@contextmanager
def emulate(board: Board, *, evaluation: bool = False, debug: bool = True) -> Iterator[Emulator]:
    """Build a board and power it on."""
    program = build_emulator(board, evaluation=evaluation, debug=debug)
    with ExitStack() as stack:
        environment = stack.enter_context(verilator.reporting_assertions())
        # Keeping the slave open lets hosts come and go without hanging up the line.
        master, slave = os.openpty()
        stack.callback(os.close, slave)
        try:
            tty.setraw(slave)
            port = os.ttyname(slave)
            process = subprocess.Popen(
                [program, str(master), f"+verilator+seed+{board.seed % 2**30 + 1}"],
                bufsize=0,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[master],
                start_new_session=True,
            )
        finally:
            os.close(master)
        stack.enter_context(process)
        stack.callback(process.kill)
        yield Emulator(board, port, process)
