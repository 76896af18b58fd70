"""The `tessera` command. The Makefile's targets call it."""

import sys
import traceback

import typer

from tessera.cli import (
    arx,
    boards,
    capture,
    compiler,
    console,
    debug,
    evaluate,
    faults,
    firmware,
    leakage,
    report,
    savings,
    sources,
    synthesis,
    verification,
)
from tessera.cli.verdicts import ERROR
from tessera.support.errors import TesseraError

app = typer.Typer(
    help="What does this protection cost, and does it hold?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(firmware.bench)
app.command()(firmware.kat)
app.command()(firmware.run)
app.command()(report.plot_transpose)
app.command()(leakage.leakage)
app.command()(leakage.curve)
app.command()(capture.capture)
app.command()(capture.cpa)
app.command()(faults.faults)
app.command("compile")(compiler.compile_verilog)
app.command()(arx.arx_asm)
app.command()(boards.bitstream)
app.command()(boards.flash)
app.command()(debug.debug)
app.command()(boards.emulate)
app.command()(verification.prove)
app.command()(verification.glitch)
app.command()(synthesis.area)
app.command()(synthesis.fit)
app.command()(synthesis.compare_arx)
app.command()(savings.savings)
app.command()(evaluate.evaluate)
app.command()(evaluate.campaigns)
app.command()(report.report)
app.command("list")(sources.list_implementations)
app.command()(sources.root)
app.command()(sources.generate)


def main() -> None:
    """Run a command, and turn its failure into a message and an exit status."""
    console.show_progress()
    try:
        app(prog_name="tessera")
    except (TesseraError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        console.err.print(f"error: {message}")
        sys.exit(ERROR)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)
