"""The command that shows where the cycles of a call go."""

from collections.abc import Mapping, Sequence
from typing import Any

import tessera
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.results.cycles import Cost, ProfileResult

_ROWS_SHOWN = 12


@like(tessera.profile_cycles)
def profile(**options: Any) -> None:
    """Show a call's cycles by function and by source line, with the causes of its stalls."""
    present(lambda: tessera.profile_cycles(**options), _show)


def _show(results: Sequence[ProfileResult]) -> None:
    for each in results:
        console.out.print(
            f"{each.name} {each.op}: {each.cycles:,} cycles, {each.instructions:,} instructions. "
            f"Stalls: {_stalls(each.stalls) or 'none'}.\n"
        )
        _show_costs("function", each.functions, each.cycles)
        _show_costs("line", each.lines, each.cycles)
    console.out.print(f"See {results[0].stored_in} for every row.")


def _show_costs(kind: str, costs: Sequence[Cost], whole: int) -> None:
    console.print_table(
        [kind, "cycles", "%", "instr.", "stalls", "dearest instruction"],
        [
            [c.place, c.cycles, round(100 * c.cycles / whole), c.instructions, *_remarks(c)]
            for c in costs[:_ROWS_SHOWN]
        ],
    )
    console.out.print()


def _remarks(cost: Cost) -> list[str]:
    return [_stalls(cost.stalls), cost.dearest]


def _stalls(stalls: Mapping[str, int]) -> str:
    return ", ".join(f"{cause} {count:,}" for cause, count in stalls.items())
