"""Shows results, and turns a bad verdict into exit status 1."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import typer

from tessera.cli import console
from tessera.results.result import Result
from tessera.support.errors import TesseraError

BAD_VERDICT, ERROR = 1, 2
R = TypeVar("R", bound=Result)


def present(work: Callable[[], list[R]], show: Callable[[Sequence[R]], None]) -> list[R]:
    """Show the results of some work, even if a part of it failed. Return them if all are good."""
    try:
        results = work()
    except TesseraError as error:
        if error.results:
            show(error.results)
            _complain(error.results)
        raise
    show(results)
    _complain(results)
    if not all(result.ok for result in results):
        raise typer.Exit(BAD_VERDICT)
    return results


def _complain(results: Sequence[Result]) -> None:
    lines = []
    for result in results:
        earlier = result.outranked_by
        if earlier and earlier.complaint and not result.complaint:
            until = "the code changes" if earlier.repeats(result) else "a run as long finds nothing"
            lines.append(
                f"{earlier.complaint}, says an earlier run with SEED={earlier.seed} in "
                f"{earlier.stored_in}. That result stands until {until}"
            )
        elif earlier:
            lines.append(f"{earlier.stored_in} keeps its stronger result for {result.name}")
        if result.outdated:
            lines.append(
                f"the result for {result.name} is outdated: {result.outdated}. Run it again"
            )
    lines += filter(None, (result.complaint for result in results))
    for line in dict.fromkeys(lines):
        console.err.print(line)
