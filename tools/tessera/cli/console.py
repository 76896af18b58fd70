"""Terminal output: results go to standard output, progress and errors to standard error."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from tessera.support import progress

R = TypeVar("R")

# Markup is off because messages quote file names and other text of the user's.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table with its numbers aligned right, and never cut a cell to fit."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        numeric = any(isinstance(row[column], int | float) for row in rows)
        table.add_column(heading, justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    width = Measurement.get(out, out.options.update_width(10_000), table).maximum
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


def print_results(
    results: Sequence[R],
    fields: Mapping[str, str],
    derived: Mapping[str, Callable[[R], object]] | None = None,
) -> None:
    """Print a row for each result: fields under their headings, then the derived columns."""
    columns = {heading: attrgetter(field) for field, heading in fields.items()} | {
        **(derived or {})
    }
    print_table(list(columns), ([cell(each) for cell in columns.values()] for each in results))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        err.print(prefix + record.getMessage())


def show_progress() -> None:
    """Draw the library's progress, and print its remarks."""
    progress.display.set(_draw)
    progress.log.handlers = [_Remarks()]
    progress.log.setLevel(logging.INFO)
    progress.log.propagate = False


@contextmanager
def _draw(task: progress.Task) -> Iterator[progress.Advance]:
    """Show a bar or a spinner on a terminal. In a log, only slow work is announced."""
    if task.slow and not err.is_terminal:
        err.print(f"{task.what} ...")
    spinner = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    bar = spinner[1], *Progress.get_default_columns()[1:], MofNCompleteColumn()
    with Progress(
        *(spinner if task.total is None else bar),
        console=err,
        transient=True,
        disable=not err.is_terminal,
        redirect_stdout=out.is_terminal,
    ) as drawn:
        yield partial(
            drawn.advance, drawn.add_task(task.what, total=task.total, completed=task.done)
        )
