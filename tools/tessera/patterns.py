"""Chooses among names by the globs that a user gives."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from tessera.errors import TesseraError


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
