"""Runs a user's program, and hands on what it writes to the UART."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from tessera.boards import Board
from tessera.firmware import images
from tessera.firmware.disassembly import REGISTERS, Listing
from tessera.firmware.implementation import Implementation
from tessera.serial import framed
from tessera.serial.loader import Exited
from tessera.serial.program import Program
from tessera.simulator import diagnosis, loading, soc
from tessera.simulator.soc import Simulator, Stop
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.text import read_bytes

_STEP_CYCLES = 50_000
_BYTE_CYCLES = 200
_INPUT_ADVICE = ". If it waits for input, INPUT= or --input sends it a file"


Show = Callable[[bytes], None]


@dataclass(frozen=True)
class Ending:
    """How a program ended. It is `ok` if it exited with 0."""

    ok: bool
    message: str


class _TraceWriter:
    """Writes one line for each instruction: cycle, PC, word, text and the registers written."""

    def __init__(self, simulator: Simulator, stream: TextIO) -> None:
        self._simulator, self._stream = simulator, stream
        self._listing = Listing(simulator.image)
        simulator.start_trace()

    def flush(self) -> None:
        for record in self._simulator.take_trace():
            writes = " ".join(f"{REGISTERS[r]}={value:08x}" for r, value in record.writes().items())
            text = self._listing.text(record.pc, record.word)
            line = f"{record.cycle:10}  {record.pc:08x}  {record.word:08x}  {text:36} "
            self._stream.write((line + ("trap" if record.trapped else writes)).rstrip() + "\n")


def run(
    board: Board,
    source: Path,
    libraries: Sequence[Implementation],
    show: Show,
    *,
    waves: Path | None = None,
    trace: Path | None = None,
    uart_input: Path | None = None,
) -> Ending:
    """Build a source file, or take an ELF file, and run it to its exit.

    The waveforms and the trace are written however it ends: a bad end is what they are for.
    """
    if waves or trace:
        board.require_simulator("WAVES=" if waves else "TRACE=")
    taken = {"program": source, "input": uart_input}
    for role, output in (("waveforms", waves), ("trace", trace)):
        for other_role, other in taken.items():
            if output and other and output.resolve() == other.resolve():
                raise TesseraError(f"writing {output} would overwrite the {other_role}")
        taken[role] = output
    data = read_bytes(uart_input) if uart_input else b""
    image = images.read_or_build(board.build, source, libraries, board.target)
    config = images.needed_config(source, libraries)

    if not board.simulated:
        sending = framed.Input(data)
        with closing(Program(board, image, config, framed=True)) as program:
            problem = _run_on_board(program, sending, show)
        where = f"an emulated {board.name}" if program.emulated else board.name
        message = f"{source} {problem or f'finished on {where}'}"
        if sending.taken < len(data):
            message += f". It read only {sending.taken:,} of the input's {len(data):,} bytes"
        return Ending(not problem, message)

    with ExitStack() as stack:
        partial_waves = stack.enter_context(files.replacing(waves)) if waves else None
        simulator = soc.start(board, image, config, waves=partial_waves)
        stack.callback(simulator.close)
        stack.callback(loading.end_waves, simulator.library, simulator.handle)
        writer = None
        if trace:
            partial = stack.enter_context(files.replacing(trace))
            writer = _TraceWriter(simulator, stack.enter_context(partial.open("w")))
        problem = _run_to_end(simulator, board.cycle_limit, data, writer, show)
        good = f"finished after {simulator.cycle:,} cycles"
    return Ending(not problem, f"{source} {problem or good}")


def _run_to_end(
    simulator: Simulator, limit: int, uart_input: bytes, writer: _TraceWriter | None, show: Show
) -> str | None:
    stop, last_output, sent = Stop.LIMIT, b"", 0
    while stop is Stop.LIMIT and simulator.cycle < limit:
        if sent < len(uart_input) and simulator.uart_has_room:
            simulator.send(uart_input[sent : sent + 1])
            sent += 1
        step = _BYTE_CYCLES if sent < len(uart_input) else _STEP_CYCLES
        stop = simulator.run(min(step, limit - simulator.cycle))
        output = simulator.receive()
        show(output)
        last_output = (last_output + output)[-200:]
        if writer:
            writer.flush()
    if stop is Stop.LIMIT:
        return diagnosis.explain_hang(simulator, limit, ". INPUT= or --input sends it a file")
    return diagnosis.explain_exit(simulator, last_output) if simulator.exit_code else None


def _run_on_board(program: Program, uart_input: framed.Input, show: Show) -> str | None:
    """The cycle limit becomes a time, which starts again when the program reads a byte. Waiting for
    the line does not count, but for a few cycles a byte, which still stop endless printing."""
    limit = program.board.cycle_limit
    output_seconds = max(0, program.line_seconds(1) - _BYTE_CYCLES / program.board.clock_hz)
    deadline = program.deadline(limit)
    while True:
        if uart_input.can_send and not program.has_more:
            uart_input.send(program.port)
        late = program.is_past(deadline)
        match program.receive(0 if uart_input.can_send else deadline):
            case Exited(status):
                return program.explain_exit(status) if status else None
            case framed.Receipt() as receipt:
                uart_input.check(receipt)
                deadline = program.deadline(limit)
            case bytes() as output:
                show(output)
                deadline += framed.line_bytes(output) * output_seconds
        if late and program.is_past(deadline) and not program.has_more:
            return program.explain_timeout(_INPUT_ADVICE)
