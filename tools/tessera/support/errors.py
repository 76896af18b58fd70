"""The one error type that reaches the user."""

from collections.abc import Sequence
from typing import Any


class TesseraError(Exception):
    """A failure whose message names its cause.

    If it stopped only a part of the work, `results` has those of the rest.
    """

    results: Sequence[Any] = ()


class LinkError(TesseraError):
    """The line to a board or a cluster has failed, so there is no point in trying more on it."""
