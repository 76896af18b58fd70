"""Runs a user's program and shows what it writes to the UART."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from tessera import console, endings, files, firmware
from tessera.boards import Board
from tessera.catalog import Implementation
from tessera.disassembly import REGISTERS, Listing
from tessera.elf import Image
from tessera.errors import TesseraError
from tessera.simulator import Simulator, Stop

_STEP_CYCLES = 50_000
_BYTE_CYCLES = 200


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
    libraries: Sequence[Implementation] = (),
    *,
    waves: Path | None = None,
    trace: Path | None = None,
    uart_input: Path | None = None,
) -> None:
    """Build a source file, or take an ELF file, and run it to its exit.

    The waveforms and the trace are written however it ends: a bad end is what they are for.
    """
    taken = {"program": source, "input": uart_input}
    for role, output in (("waveforms", waves), ("trace", trace)):
        for other_role, other in taken.items():
            if output and other and output.resolve() == other.resolve():
                raise TesseraError(f"writing {output} would overwrite the {other_role}")
        taken[role] = output
    data = uart_input.read_bytes() if uart_input else b""
    with source.open("rb") as stream:
        is_elf = stream.read(4) == b"\x7fELF" or source.suffix == ".elf"
    image = Image.read(source) if is_elf else firmware.build_program(board.build, source, libraries)

    with ExitStack() as stack:
        partial_waves = stack.enter_context(files.replacing(waves)) if waves else None
        simulator = board.start(image, waves=partial_waves)
        stack.callback(simulator.close)
        writer = None
        if trace:
            partial = stack.enter_context(files.replacing(trace))
            writer = _TraceWriter(simulator, stack.enter_context(partial.open("w")))
        problem = _run_to_end(simulator, board.cycle_limit, data, writer)
        cycles = simulator.cycle
    if problem:
        raise TesseraError(f"{source} {problem}")
    console.err.print(f"{source} finished after {cycles:,} cycles")


def _run_to_end(
    simulator: Simulator, limit: int, uart_input: bytes, writer: _TraceWriter | None
) -> str | None:
    stop, last_output, sent = Stop.LIMIT, b"", 0
    while stop is Stop.LIMIT and simulator.cycle < limit:
        if sent < len(uart_input) and simulator.uart_has_room:
            simulator.send(uart_input[sent : sent + 1])
            sent += 1
        step = _BYTE_CYCLES if sent < len(uart_input) else _STEP_CYCLES
        stop = simulator.run(min(step, limit - simulator.cycle))
        output = simulator.receive()
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
        last_output = (last_output + output)[-200:]
        if writer:
            writer.flush()
    if last_output and not last_output.endswith(b"\n"):
        console.err.print()  # so that the closing message has a line of its own
    if stop is Stop.LIMIT:
        return endings.explain_hang(simulator, limit, ". INPUT= or --input sends it a file")
    return endings.explain_exit(simulator, last_output) if simulator.exit_code else None
