"""Walks the chain from the host's tools to a power trace, as far as the first link that fails."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from tessera.bench import cycles
from tessera.boards import Board
from tessera.capture import hardware
from tessera.capture.settings import CaptureSettings
from tessera.firmware import catalog
from tessera.formats import trace_files
from tessera.fpga import flash
from tessera.serial import extensions, loader, scope, usb
from tessera.serial.port import SerialPort, find_port, open_port
from tessera.support.errors import TesseraError
from tessera.toolchain import executables

_SCOPES, _CW305 = "2b3e:ace", "2b3e:c305"
_PATIENT = "aes/plain"
_TRACES, _WINDOW, _ECHO_BYTES = 4, "0:100", 512


class State(StrEnum):
    """What became of a link."""

    OK = "ok"
    FAILED = "FAILED"
    SKIPPED = "skipped"


class Link(NamedTuple):
    """`detail` is what was seen, or what is wrong and its remedy."""

    name: str
    state: State
    detail: str


class _SkippedError(TesseraError):
    """This set-up does not have the link."""


def examine(board: Board) -> Iterator[Link]:
    """Yield the links in order. It changes the program on the board, and never its bitstream."""
    for name, check in _Examination(board).checks().items():
        try:
            yield Link(name, State.OK, check())
        except _SkippedError as why:
            yield Link(name, State.SKIPPED, str(why))
        except TesseraError as error:
            yield Link(name, State.FAILED, str(error))
            return


class _Examination:
    """A board that does not answer may lack its bitstream, its clock or its UART. So it is called
    once, and what went wrong is kept for the link that is to blame."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._through_scope = board.settings.get("LINK") == "chipwhisperer" and not board.port
        self._answer: loader.Hello | TesseraError = TesseraError("the board was not called")
        self._samples, self._clipped = np.zeros(0), False

    def checks(self) -> dict[str, Callable[[], str]]:
        if self._board.simulated:
            return {"tools": self._tools, "simulator": self._simulator}
        return {
            "tools": self._tools,
            "permissions": self._permissions,
            "bitstream": self._bitstream,
            "clock": self._clock,
            "UART": self._uart,
            "entropy": self._entropy,
            "trigger": self._trigger,
            "scope": self._scope,
        }

    def _tools(self) -> str:
        executables.require_firmware_tools()
        programs = [executables.GCC]
        if self._board.simulated:
            programs += ["verilator", "g++"]
        elif loading := flash.loading_program(self._board):
            executables.require(loading)
        if self._through_scope:
            scope.package(self._board)
        return "; ".join(map(executables.version, programs))

    def _simulator(self) -> str:
        (patient,) = catalog.select(self._board.build, _PATIENT, None)
        with closing(cycles.measure(self._board, patient)) as results:
            first = next(results)
        return f"{_PATIENT} {first.op} gives the right output in {first.cycles:,} cycles"

    def _permissions(self) -> str:
        board, needed = self._board, {}
        if self._through_scope:
            needed["a ChipWhisperer scope"] = _SCOPES
        if not board.port and board.settings.get("LOADER") == "cw305":
            needed["the CW305's own USB port"] = _CW305
        if not board.port and "USB_ID" in board.settings:
            needed[board.name] = board.settings["USB_ID"]
        for what, identity in needed.items():
            if not usb.devices(identity):
                raise TesseraError(f"{what} is not on USB. Plug it in, with a cable for data")
        devices = [
            each for identity in {*needed.values(), _SCOPES} for each in usb.devices(identity)
        ]
        if closed := next((each for each in devices if not each.usable), None):
            raise TesseraError(
                f"you may not open {closed.node} ({closed.identity}). Run `make udev`. Over SSH, "
                "also join the group plugdev and log in again"
            )
        opened = sorted(str(each.node) for each in devices)
        if not self._through_scope:
            with SerialPort(board.port or find_port(board), board.baud_rate) as port:
                opened.append(port.name)
        return f"you may open {', '.join(opened)}"

    def _bitstream(self) -> str:
        board = self._board
        done = flash.is_loaded(board) if self._through_scope else None
        if done is False:
            raise TesseraError(
                f"the FPGA is empty: DONE is low. Run `make BOARD={board.name} flash`"
            )
        try:
            with open_port(board) as port:
                self._answer = hello = loader.attention(port)
        except TesseraError as error:
            self._answer = error
            if done is None and isinstance(error, loader.SilenceError):
                raise TesseraError(
                    f"nothing answers. Run `make BOARD={board.name} flash`. If that succeeds and "
                    "this stays, check the board's clock, its reset, and that TX and RX are crossed"
                ) from error
            return "DONE is high" if done else "something is sending"
        if not hello.wipes:
            raise TesseraError(f"it is of release 0.1.0. Run `make BOARD={board.name} flash`")
        config = extensions.identify(hello.extensions, hello.ram_bytes, board.config, "default")
        self._board = replace(board, config=config)
        return f"the configuration {config}"

    def _clock(self) -> str:
        answer = self._answer
        if isinstance(answer, scope.ClockError):
            raise answer
        if isinstance(answer, loader.SilenceError):
            raise TesseraError(
                "the FPGA is loaded and the scope's clock is locked, but nothing answers. Check "
                "the 20-pin cable, and that HS2 reaches the FPGA. If the bitstream may be "
                f"another's, run `make BOARD={self._board.name} flash`"
            )
        if isinstance(answer, TesseraError):
            raise _SkippedError("only an answer on the UART can show it")
        extensions.as_flashed(self._board, answer, "default")
        return f"{answer.clock_hz:,} Hz, closely enough for the UART"

    def _uart(self) -> str:
        if isinstance(self._answer, TesseraError):
            raise self._answer
        (patient,) = catalog.select(self._board.build, _PATIENT, None)
        sent = os.urandom(_ECHO_BYTES)
        with ExitStack() as stack:
            setup = hardware.Setup(stack, self._board, patient, CaptureSettings(0))
            setup.target.write(0, sent)
            if setup.target.read(0, len(sent)) != sent:
                raise TesseraError("bytes came back changed. Try a shorter cable or a lower BAUD=")
            return f"{len(setup.image.memory):,} bytes loaded at {setup.port.baud:,} baud"

    def _entropy(self) -> str:
        assert isinstance(self._answer, loader.Hello)
        if not self._answer.entropy_ok:
            raise TesseraError(
                "the source failed its health test, so masked code will not run. Press reset. If "
                "it fails again, build the bitstream anew: on the ULX3S, with another SEED="
            )
        return "the source passed its health test"

    def _require_scope(self) -> None:
        if not usb.devices(_SCOPES):
            raise _SkippedError("no ChipWhisperer is plugged in; only `make capture` needs one")

    def _trigger(self) -> str:
        self._require_scope()
        (patient,) = catalog.select(self._board.build, _PATIENT, None)
        settings = CaptureSettings(_TRACES, window=_WINDOW)
        with (
            TemporaryDirectory() as folder,
            hardware.measurement(self._board, patient, settings) as ready,
        ):
            with trace_files.writer(Path(folder) / "traces.npy") as writer:
                ready.stream(writer)
            self._samples = np.load(writer.path)["traces"]
            self._clipped = bool(ready.digitiser.clipped)
        return f"the scope saw {_TRACES} of {_TRACES}"

    def _scope(self) -> str:
        self._require_scope()
        swing = float(np.ptp(self._samples))
        if self._clipped:
            raise TesseraError("the traces are clipped. Give `make capture` a lower GAIN=")
        if not swing:
            raise TesseraError("the traces are flat. Connect the shunt to the measuring input")
        return f"the traces span {swing:.1%} of its range"
