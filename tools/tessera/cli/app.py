"""The `tessera` command. The Makefile's targets call it."""

import sys
import traceback

import typer

from tessera.cli import (
    boards,
    capture,
    console,
    evaluate,
    faults,
    firmware,
    leakage,
    options,
    profile,
    programs,
    repair,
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
_COMMANDS = (
    *(firmware.bench, firmware.kat, programs.run, leakage.leakage, leakage.curve, faults.faults),
    *(capture.capture, capture.cpa, programs.arx_asm, programs.debug, verification.prove),
    *(verification.glitch, boards.bitstream, boards.flash, boards.emulate, synthesis.area),
    *(synthesis.fit, synthesis.compare_arx, savings.savings, report.report, report.plot_transpose),
    *(profile.profile, repair.repair, sources.root, sources.generate, boards.doctor),
)
_NAMED: dict[str, options.Command] = {
    **{each.__name__.replace("_", "-"): each for each in _COMMANDS},
    "compile": programs.compile_verilog,
    "list": sources.list_implementations,
    "evaluate": evaluate.evaluate,
    "campaigns": evaluate.campaigns,
}
# The board options that mean nothing to a command
_WITHOUT = {
    "bitstream": ("cc", "core", "cycles", "port"),
    "doctor": ("cc", "core", "cycles", "seed"),
    "flash": ("cc", "core", "cycles", "port"),
    "debug": ("baud", "core", "cycles", "port"),
}
for _name, _command in sorted(_NAMED.items()):
    app.command(_name)(options.for_typer(_command, _WITHOUT.get(_name, ())))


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
