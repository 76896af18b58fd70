"""The `tessera` command. The Makefile's targets call it."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tessera import catalog, console
from tessera import options as o
from tessera.boards import DEFAULT_CYCLE_LIMIT, Board
from tessera.errors import TesseraError
from tessera.jobs import area as area_job
from tessera.jobs import baseline as baseline_job
from tessera.jobs import bench as bench_job
from tessera.jobs import fit as fit_job
from tessera.jobs import kat as kat_job
from tessera.jobs import run as run_job
from tessera.runner import Runner
from tessera.tree import ROOT

app = typer.Typer(
    help="What does this protection cost, and does it hold?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def bench(
    only: o.Only = None,
    folders: o.With = None,
    baseline: Annotated[Path | None, Option(help="Fail unless cycles match this table.")] = None,
    write_baseline: Annotated[Path | None, Option(help="Record cycles in this table.")] = None,
    board: o.BoardName = o.BOARD,
    build: o.Build = o.BUILD,
    seed: o.Seed = 0,
    config: o.Config = None,
    cycles: o.Cycles = DEFAULT_CYCLE_LIMIT,
) -> None:
    """Measure cycles and sizes, after checking each output against a host model."""
    target = Board(board, build, seed, config, cycles)
    measured = bench_job.bench(target, catalog.select(only, folders or []))
    if write_baseline:
        baseline_job.write(write_baseline, measured)
    if baseline:
        baseline_job.check(baseline, measured)


@app.command()
def kat(
    file: Annotated[Path | None, Option(help="A CAVP .rsp or NIST LWC file.")] = None,
    only: o.Only = None,
    folders: o.With = None,
    board: o.BoardName = o.BOARD,
    build: o.Build = o.BUILD,
    seed: o.Seed = 0,
    config: o.Config = None,
    cycles: o.Cycles = DEFAULT_CYCLE_LIMIT,
) -> None:
    """Run a known-answer file on the target."""
    target = Board(board, build, seed, config, cycles)
    if file is None:
        raise TesseraError("name the known-answer file with FILE= or --file")
    if not only and not folders:
        raise TesseraError("name the file's cipher with ONLY= or --only, such as aes or aes/plain")
    kat_job.kat(target, catalog.select(only, folders or []), file)


@app.command()
def run(
    source: Annotated[Path | None, Argument(help="A .c, .S or ELF file.")] = None,
    src: Annotated[Path | None, Option(help="The same, as an option.")] = None,
    only: Annotated[str | None, Option(help="Implementations to link with it.")] = None,
    folders: o.With = None,
    waves: Annotated[Path | None, Option(help="Write waveforms to this VCD file.")] = None,
    trace: Annotated[Path | None, Option(help="Write an instruction trace to this file.")] = None,
    uart_input: Annotated[
        Path | None, Option("--input", help="A file to send to the UART.")
    ] = None,
    board: o.BoardName = o.BOARD,
    build: o.Build = o.BUILD,
    seed: o.Seed = 0,
    config: o.Config = None,
    cycles: o.Cycles = DEFAULT_CYCLE_LIMIT,
) -> None:
    """Build and run your own program, and show its UART."""
    target = Board(board, build, seed, config, cycles)
    program = source or src
    if program is None:
        raise TesseraError("name the program with SRC= or as an argument")
    libraries = catalog.select(only, folders or []) if only or folders else []
    run_job.run(target, program, libraries, waves=waves, trace=trace, uart_input=uart_input)


@app.command()
def leakage(
    only: o.Only = None,
    op: Annotated[str | None, Option(help="Operations: names or globs; all by default.")] = None,
    traces: Annotated[int, Option(min=60, help="Traces of all classes together.")] = 10_000,
    order: Annotated[int, Option(min=1, max=4, help="Test orders 1 to this.")] = 1,
    masks: Annotated[o.Switch, Option(help="off is the positive control.")] = o.Switch.ON,
    window: Annotated[str | None, Option(help="FIRST:END, in cycles from the trigger.")] = None,
    folders: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    board: o.BoardName = o.BOARD,
    build: o.Build = o.BUILD,
    seed: o.Seed = 0,
    config: o.Config = None,
    cycles: o.Cycles = DEFAULT_CYCLE_LIMIT,
) -> None:
    """Test every RTL signal for leakage, and name the instructions that leak."""
    from tessera.jobs import leakage as job

    target = Board(board, build, seed, config, cycles)
    if not only and not folders:
        raise TesseraError("name what to assess with ONLY= or --only, such as aes/ise-masked")
    settings = job.Settings(traces, order, masks is o.Switch.ON, op, window)
    with Runner(target.build / "checkpoints", scheduler, workers) as runner:
        job.leakage(target, catalog.select(only, folders or []), settings, runner)


@app.command()
def area(
    only: Annotated[str | None, Option(help="Designs, such as core+xmask.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Synthesise parts of the SoC and check their area."""
    area_job.area(Board(build_root=build), area_job.select(only))


@app.command()
def fit(
    build: o.Build = o.BUILD,
    seed: Annotated[int, Option(min=0, max=2**31 - 2, help="Seeds the placer.")] = 0,
) -> None:
    """Place and route the SoC on an ECP5-85F and check its frequency."""
    fit_job.fit(Board(build_root=build, seed=seed))


@app.command("list")
def list_implementations(only: o.Only = None, folders: o.With = None) -> None:
    """List the implementations and their operations."""
    rows = [
        (each.name, each.shares, " ".join(op.name for op in each.cipher.operations))
        for each in catalog.select(only or "*", folders or [])
    ]
    console.print_table(["implementation", "shares", "operations"], rows)


@app.command()
def root() -> None:
    """Print the folder with the RTL and firmware sources, for your own Makefile."""
    console.out.print(str(ROOT))


def main() -> None:
    """Run a command, and turn its failure into a message and an exit status."""
    try:
        app(prog_name="tessera")
    except (TesseraError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        console.err.print(f"error: {message}")
        sys.exit(1)
