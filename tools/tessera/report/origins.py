"""Where each figure comes from, whether it is outdated, and whether anything ran on hardware."""

from collections.abc import Sequence
from dataclasses import dataclass

from tessera.report.cells import grouped
from tessera.results.cycles import CycleResult
from tessera.results.result import Result


@dataclass(frozen=True)
class Origin:
    """The results of one commit that are `outdated` for one reason. `mark` is 0 if they are not."""

    commit: str
    mark: int
    outdated: str | None
    results: int
    tools: Sequence[str]


def origins(records: Sequence[Result]) -> dict[tuple[str, str | None], Origin]:
    """Describe each commit and reason, and number those that need a mark."""
    found = {}
    marks = 0
    for (commit, why), alike in grouped(records, lambda r: (r.commit, r.outdated)).items():
        marks += bool(why)
        tools = sorted({f"{tool}: {version}" for r in alike for tool, version in r.tools.items()})
        found[commit, why] = Origin(commit, marks * bool(why), why, len(alike), tools)
    return found


def on_hardware(results: Sequence[CycleResult]) -> list[str]:
    """Name the boards that answered as real ones. A fit names a board, but never touches it."""
    return sorted({r.board for r in results if r.emulated is False and r.board != "verilator"})
