"""What the template lays out. All of it is plain text, which the template escapes."""

import shlex
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from tessera.results.published import Figure
from tessera.results.result import Result

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Tone(StrEnum):
    """How a statement is to be taken. The verdicts come first, from the worst."""

    BAD = "bad"
    LIMITED = "limited"
    OUTDATED = "outdated"
    CONTROL = "control"
    GOOD = "good"
    MISSING = "missing"
    NAME = "name"
    PLAIN = "plain"


@dataclass
class Item:
    """A figure or a verdict, with the results behind it, or the command that would give it.

    If one of those is outdated, the item says that in its place, and what it was only in its note.
    """

    text: str
    note: str = ""
    tone: Tone = Tone.PLAIN
    records: Sequence[Result] = ()
    command: str = ""

    def __post_init__(self) -> None:
        old = next((each for each in self.records if each.outdated), None)
        if old and self.tone != Tone.OUTDATED:
            was = "found nothing then" if self.text.startswith(("No ", "None ")) else ""
            self.note = joined(was or f"was: {self.text}", self.note)
            self.text = "Outdated" if old.identity else "Of unknown age"
            self.tone = Tone.OUTDATED


Cell = Sequence[Item]
Row = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    """Rows under a title. A folded one shows only that until it is opened."""

    columns: Sequence[str]
    rows: Sequence[Row]
    title: str = ""
    folded: bool = False

    def count(self, tone: Tone) -> int:
        """Count the rows that have a verdict of this tone."""
        return sum(any(item.tone == tone for cell in row for item in cell) for row in self.rows)


def number(value: float) -> str:
    """Write counts in full, and other values to about three digits or more."""
    return f"{value:,.0f}" if value == int(value) or value >= 100 else f"{value:,.1f}"


def figure(value: float | None, record: Result, note: str = "") -> Cell:
    """Return a measured value."""
    return [] if value is None else [Item(number(value), note, records=[record])]


def figures(record: Result, *values: float | None) -> list[Cell]:
    """Return a cell for each value of one result."""
    return [figure(value, record) for value in values]


def text(words: str, note: str = "") -> Cell:
    """Return words that are no measurement."""
    return [Item(words, note)]


def name(words: str, note: str = "") -> Cell:
    """Return the heading of a row."""
    return [Item(words, note, Tone.NAME)]


def missing(command: str, words: str = "not measured") -> Cell:
    """Say that there is no result, and how to get one."""
    return [Item(words, tone=Tone.MISSING, command=command)]


def quoted(theirs: Figure | None, unit: str) -> Cell:
    """Return a published figure with its source."""
    if theirs is None:
        return []
    return text(f"{number(theirs.value)} {unit}", joined(theirs.source, theirs.note))


def make(target: str, **options: str) -> str:
    """Write a command that is safe to paste, whatever a name holds."""
    settings = [f"{key}={shlex.quote(value)}" for key, value in options.items() if value]
    return " ".join(["make", target, *settings])


def when(condition: object, words: str) -> str:
    """Return the words, or none if the condition is false."""
    return words if condition else ""


def joined(*parts: str) -> str:
    """Join the parts that are not empty."""
    return "; ".join(filter(None, parts))


def grouped(values: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Group values, in the order in which their keys first occur."""
    groups: dict[K, list[T]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups
