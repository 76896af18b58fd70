"""Commands that run firmware and check what it answers."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Exit

import tessera
from tessera.bench import baseline as baselines
from tessera.boards import Board, BoardOptions
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import BAD_VERDICT, present
from tessera.firmware import catalog
from tessera.results.cycles import AnswerResult, CycleResult
from tessera.support import options as o
from tessera.support.errors import TesseraError
from tessera.target import run as running

_FAILURES_SHOWN = 5
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "cycles": "cycles",
    "instructions": "instr.",
    "code_bytes": "code",
    "data_bytes": "data",
    "stack_bytes": "stack",
    "random_bits": "random bits",
}


def bench(
    only: o.Only = None,
    folder: o.With = None,
    baseline: Annotated[Path | None, "Fail unless cycles match this table."] = None,
    write_baseline: Annotated[Path | None, "Record cycles in this table."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Measure cycles and sizes, after checking each output against a host model."""
    measured = present(lambda: tessera.measure_cycles(only, folder=folder, **options), _show_cycles)
    if write_baseline:
        baselines.write(write_baseline, measured)
    if baseline and (changes := baselines.changes(baseline, measured)):
        advice = f"cycles differ from {baseline}; if that is intended, run `make baseline`:"
        console.err.print("\n  ".join([advice, *changes]))
        raise Exit(BAD_VERDICT)


def _show_cycles(results: Sequence[CycleResult]) -> None:
    console.print_results(results, _COLUMNS)
    console.out.print(
        f"\nSizes are in bytes. Every output matched its model. See {results[0].stored_in}"
    )
    if any(result.emulated for result in results):
        console.out.print(f"These come from an emulated {results[0].board}, not from hardware.")


@like(tessera.check_answers)
def kat(**options: Any) -> None:
    """Run a known-answer file on the target."""
    present(lambda: tessera.check_answers(**options), _show_answers)


def _show_answers(results: Sequence[AnswerResult]) -> None:
    for each in results:
        where = {None: "", False: f" on {each.board}", True: f" on an emulated {each.board}"}
        passed = f"{each.name}: {each.passed} of {each.records} records passed"
        for line in (*each.unchecked, *each.failures[:_FAILURES_SHOWN]):
            console.out.print(line)
        console.out.print(passed + where[each.emulated])


def run(
    source: Annotated[Path | None, Argument(help="A .c, .S or ELF file.")] = None,
    src: Annotated[Path | None, "The same, as an option."] = None,
    only: Annotated[str | None, "Implementations to link with it."] = None,
    folder: o.With = None,
    waves: Annotated[Path | None, "Write waveforms to this VCD file."] = None,
    trace: Annotated[Path | None, "Write an instruction trace to this file."] = None,
    uart_input: Annotated[Path | None, "A file to send to the UART."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Build and run your own program, and show its UART."""
    board, program, last = Board.chosen(**options), source or src, b"\n"
    if program is None:
        raise TesseraError("name the program with SRC= or as an argument")
    libraries = catalog.select(board.build, only, folder) if only or folder else []

    def show(output: bytes) -> None:
        nonlocal last
        last = output[-1:] or last
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()

    try:
        ending = running.run(
            board, program, libraries, show, waves=waves, trace=trace, uart_input=uart_input
        )
    finally:
        if last != b"\n":  # the closing message gets a line of its own
            console.err.print()
    console.err.print(ending.message)
    if not ending.ok:
        raise Exit(BAD_VERDICT)
