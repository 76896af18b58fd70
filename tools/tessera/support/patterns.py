"""Reads what a user chooses: names by their globs, and windows of cycles."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from tessera.support.errors import TesseraError
from tessera.support.options import LIMITS, require_within


def choose(what: str, patterns: str, names: Iterable[str]) -> list[str]:
    """Return the names that match globs separated by commas. Each glob must match one."""
    known = list(dict.fromkeys(names))
    chosen = []
    for pattern in filter(None, map(str.strip, patterns.split(","))):
        matches = [name for name in known if fnmatchcase(name, pattern)]
        if not matches:
            raise TesseraError(f"{pattern!r} matches no {what}; choose from: {', '.join(known)}")
        chosen += matches
    return list(dict.fromkeys(chosen)) or known


def require_window(text: str | None) -> None:
    """Refuse a FIRST:END that no call could have, before one is run to find its length."""
    if text and ":" in str(text):
        window(text, LIMITS["WINDOW"])


def window(text: str, length: int, unit: str = "cycles") -> range:
    """Read FIRST:END, either of which may be left out, within so many cycles or samples."""
    found = re.fullmatch(r"(\d{0,100}):(\d{0,100})", str(text))
    if not found:
        raise TesseraError(f"a window is FIRST:END in {unit}, such as 0:500, not {text!r}")
    first, end = int(found[1] or 0), int(found[2] or length)
    require_within(0, WINDOW=max(first, end))
    if found[2] and end <= first:
        raise TesseraError(f"the window {text} is empty: its END must be above its FIRST")
    chosen = range(first, min(end, length))
    if not chosen:
        raise TesseraError(f"the window {text} has none of the {length:,} {unit}")
    return chosen
