"""What long work says about itself. Nothing shows unless a front end draws it.

Remarks and warnings go to the `tessera` logger, which is silent until it is given a handler.
"""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

log = logging.getLogger("tessera")
log.addHandler(logging.NullHandler())

Item = TypeVar("Item")
Advance = Callable[[int], None]


@dataclass(frozen=True)
class Task:
    """Work that has `total` units, if they can be counted. `slow` work deserves a line in a log."""

    what: str
    total: int | None = None
    done: int = 0
    slow: bool = False


# A front end sets this to a function that shows a task for the length of a `with` block.
display: ContextVar[Callable[[Task], AbstractContextManager[Advance]]] = ContextVar(
    "display", default=lambda _: nullcontext(lambda _: None)
)


def working(what: str, *, slow: bool = False) -> AbstractContextManager[Advance]:
    """Announce work of unknown length."""
    return display.get()(Task(what, slow=slow))


def counting(what: str, total: int, done: int = 0) -> AbstractContextManager[Advance]:
    """Announce work of known length. The block gets a function to call with the units it adds."""
    return display.get()(Task(what, total, done))


@contextmanager
def tracking(what: str, items: Collection[Item]) -> Iterator[Iterator[Item]]:
    """Count the items that a block takes."""

    def counted() -> Iterator[Item]:
        for item in items:
            yield item
            advance(1)

    with counting(what, len(items)) as advance:
        yield counted()
