"""Which commit each figure comes from, and whether anything ran on hardware."""

from collections.abc import Sequence
from dataclasses import dataclass

from tessera.report.cells import grouped
from tessera.results.cycles import CycleResult
from tessera.results.result import Result


@dataclass(frozen=True)
class Origin:
    """The results of one commit. `mark` is 0 if they are known to be of the present sources."""

    commit: str
    mark: int
    state: str
    results: int
    tools: Sequence[str]


def origins(records: Sequence[Result], present: str) -> dict[str, Origin]:
    """Describe each commit, and number those that need a mark."""
    found: dict[str, Origin] = {}
    marks = 0
    for commit, alike in grouped(records, lambda record: record.commit).items():
        doubt = _doubt(commit, present)
        marks += bool(doubt)
        tools = sorted({f"{tool}: {version}" for r in alike for tool, version in r.tools.items()})
        found[commit] = Origin(
            commit, marks * bool(doubt), doubt or "this commit", len(alike), tools
        )
    return found


def _doubt(commit: str, present: str) -> str:
    if commit in ("", "unknown"):
        return "an unknown commit"
    same = commit.removesuffix("-dirty") == present.removesuffix("-dirty")
    if commit.endswith("-dirty"):
        return f"{'this' if same else 'another'} commit, with uncommitted changes"
    return "" if same else "another commit"


def on_hardware(results: Sequence[CycleResult]) -> list[str]:
    """Name the boards that answered as real ones. A fit names a board, but never touches it."""
    return sorted({r.board for r in results if r.emulated is False and r.board != "verilator"})
