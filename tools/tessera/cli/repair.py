"""The command that mends leaks."""

from collections.abc import Sequence
from typing import Any

import tessera
from tessera.cli import console
from tessera.cli.leakage import show_leaks
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.results.repair import RepairResult

_NAMES_SHOWN = 8
_COLUMNS = ["operation", "cycles before", "after", "added", "model", "traces", "max |t|", "verdict"]


@like(tessera.repair_leaks)
def repair(**options: Any) -> None:
    """Rewrite a masked variant's assembly until it is clean, as a new variant."""
    present(lambda: tessera.repair_leaks(**options), _show)


def _show(results: Sequence[RepairResult]) -> None:
    for result in results:
        if result.flaws:
            show_leaks(f"{result.name} cannot be repaired, and nothing was written", result.flaws)
        else:
            _show_repaired(result)


def _show_repaired(result: RepairResult) -> None:
    changes = ", ".join(f"{remedy} {count:,}" for remedy, count in result.changes.items())
    summary = f"leaks mended: {result.leaks:,}, in {result.rounds} rounds. Changes: {changes}"
    console.out.print(f"{result.name}: {summary if changes else 'it needed no change'}.\n")
    rows = [
        [
            *(each.op, each.cycles_before, each.cycles),
            f"{each.cycles / max(each.cycles_before, 1) - 1:+.1%}",
            *(each.leakage.model, each.leakage.traces, each.leakage.max_t, each.leakage.verdict),
        ]
        for each in result.operations
    ]
    console.print_table(_COLUMNS, rows)
    console.out.print()
    for each in (each for each in result.operations if each.leftovers):
        console.out.print(f"{each.op} leaves secrets in {', '.join(each.leftovers or ())}.")
    if untested := result.untested:
        more = f" and {len(untested) - _NAMES_SHOWN:,} more" * (len(untested) > _NAMES_SHOWN)
        names = ", ".join(untested[:_NAMES_SHOWN])
        console.out.print(f"No operation ran {names}{more}, so the verdict says nothing of that.")
    console.out.print(
        f"Every output matched its model, and the verdict is from fresh traces. "
        f"See {result.written}\n"
    )
