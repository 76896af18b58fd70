"""The one error type that reaches the user."""

from collections.abc import Sequence
from typing import Any


class TesseraError(Exception):
    """A failure whose message names its cause.

    If it stopped only a part of the work, `results` has those of the rest.
    """

    results: Sequence[Any] = ()


class FatalError(TesseraError):
    """All the work that is left would fail in the same way."""


class LinkError(FatalError):
    """The line to a board or a cluster has failed."""
