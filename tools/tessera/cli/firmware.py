"""Commands that run firmware and check what it answers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tessera.bench import baseline as baseline_job
from tessera.bench import cycles as bench_job
from tessera.bench import known_answers as kat_job
from tessera.boards import Board
from tessera.cli import options as o
from tessera.firmware import catalog
from tessera.support.errors import TesseraError
from tessera.target import run as run_job


@o.on_board
def bench(
    target: Board,
    only: o.Only = None,
    folders: o.With = None,
    baseline: Annotated[Path | None, Option(help="Fail unless cycles match this table.")] = None,
    write_baseline: Annotated[Path | None, Option(help="Record cycles in this table.")] = None,
) -> None:
    """Measure cycles and sizes, after checking each output against a host model."""
    measured = bench_job.bench(target, catalog.select(target.build, only, folders))
    if write_baseline:
        baseline_job.write(write_baseline, measured)
    if baseline:
        baseline_job.check(baseline, measured)


@o.on_board
def kat(
    target: Board,
    file: Annotated[Path | None, Option(help="A CAVP .rsp, NIST LWC or .csv file.")] = None,
    only: o.Only = None,
    folders: o.With = None,
) -> None:
    """Run a known-answer file on the target."""
    if file is None:
        raise TesseraError("name the known-answer file with FILE= or --file")
    if not only and not folders:
        raise TesseraError("name the file's cipher with ONLY= or --only, such as aes or aes/plain")
    kat_job.kat(target, catalog.select(target.build, only, folders), file)


@o.on_board
def run(
    target: Board,
    source: Annotated[Path | None, Argument(help="A .c, .S or ELF file.")] = None,
    src: Annotated[Path | None, Option(help="The same, as an option.")] = None,
    only: Annotated[str | None, Option(help="Implementations to link with it.")] = None,
    folders: o.With = None,
    waves: Annotated[Path | None, Option(help="Write waveforms to this VCD file.")] = None,
    trace: Annotated[Path | None, Option(help="Write an instruction trace to this file.")] = None,
    uart_input: Annotated[
        Path | None, Option("--input", help="A file to send to the UART.")
    ] = None,
) -> None:
    """Build and run your own program, and show its UART."""
    program = source or src
    if program is None:
        raise TesseraError("name the program with SRC= or as an argument")
    libraries = catalog.select(target.build, only, folders) if only or folders else []
    run_job.run(target, program, libraries, waves=waves, trace=trace, uart_input=uart_input)


def plot_transpose(
    out: Annotated[Path | None, Option(help="The picture; beside bench.json by default.")] = None,
    board: o.BoardName = "verilator",
    build: o.Build = o.BUILD,
    config: o.Config = None,
) -> None:
    """Chart the cycles that `bench --only=transpose` measured."""
    from tessera.report import transposition as job

    job.plot(Board(board, build, config=config), out)
