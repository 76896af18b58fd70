"""Reads what a user chooses: names by their globs, and windows of cycles."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from tessera.support.errors import TesseraError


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


def window(text: str, length: int, unit: str = "cycles") -> range:
    """Read FIRST:END, either of which may be left out, within so many cycles or samples."""
    first, colon, end = str(text).partition(":")
    if not colon or not all(part.isdecimal() for part in (first, end) if part):
        raise TesseraError(f"a window is FIRST:END in {unit}, such as 0:500, not {text!r}")
    chosen = range(int(first or 0), min(int(end or length), length))
    if not chosen:
        raise TesseraError(f"the window {text} has none of the {length:,} {unit}")
    return chosen
