"""Terminal output: results go to standard output, progress and errors to standard error."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.table import Table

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


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@contextmanager
def working(what: str, *, slow: bool = False) -> Iterator[None]:
    """Show a spinner and the time so far. In a log, only slow work is announced."""
    if slow and not err.is_terminal:
        err.print(f"{what} ...")
    with _progress(SpinnerColumn(), "{task.description}", TimeElapsedColumn()) as progress:
        progress.add_task(what, total=None)
        yield


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show bars on a terminal, and nothing in a log."""
    with _progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        yield progress


def _progress(*columns: object) -> Progress:
    return Progress(
        *columns,  # type: ignore[arg-type]
        console=err,
        transient=True,
        disable=not err.is_terminal,
        redirect_stdout=out.is_terminal,
    )
