"""The one error type that reaches the user."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any


class TesseraError(Exception):
    """A failure whose message names its cause.

    If it stopped only a part of the work, `results` has those of the rest.
    """

    results: Sequence[Any] = ()


class LinkError(TesseraError):
    """The line to a board or a cluster has failed, so there is no point in trying more on it."""


def require_within(least: int, most: int | None = None, **options: int | None) -> None:
    """Refuse an option that is given, and is not a whole number within the bounds."""
    for name, value in options.items():
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        if value is not None and not (whole and least <= value <= (most or value)):
            bounds = f"from {least:,} to {most:,}" if most else f"of at least {least:,}"
            raise TesseraError(f"{name}= takes a whole number {bounds}, not {value!r}")
