"""Compares measured cycles with a committed table. Simulated cycles are exact."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

from tessera.results import store as results
from tessera.results.store import Result
from tessera.support import files
from tessera.support.errors import TesseraError


def write(path: Path, measured: Sequence[Result]) -> None:
    """Record the measured cycles, and keep the rows of other implementations."""
    rows = _others(_read(path) if path.exists() else {}, measured) | _cycles(measured)
    table = [{"name": name, "op": op, "cycles": cycles} for (name, op), cycles in rows.items()]
    files.write_text(path, results.as_csv(sorted(table, key=lambda row: str(row["name"]))))


def check(path: Path, measured: Sequence[Result], *, without: Collection[str] = ()) -> None:
    """Fail if an operation of the measured implementations is faster, slower, new or gone.

    The operations named in `without` are not compared.
    """
    recorded, now = _read(path), _cycles(measured)
    keys = {*recorded, *now} - set(_others(recorded, measured))
    changes = [
        f"  {' '.join(key)}: {recorded.get(key, 'absent')} -> {now.get(key, 'absent')}"
        for key in sorted(keys)
        if key[1] not in without and recorded.get(key) != now.get(key)
    ]
    if changes:
        advice = f"cycles differ from {path}; if that is intended, run `make baseline`:"
        raise TesseraError("\n".join([advice, *changes]))


_Cycles = dict[tuple[str, str], int]


def _cycles(measured: Sequence[Result]) -> _Cycles:
    return {(result["name"], result["op"]): int(result["cycles"]) for result in measured}


def _others(recorded: _Cycles, measured: Sequence[Result]) -> _Cycles:
    names = {result["name"] for result in measured}
    return {key: cycles for key, cycles in recorded.items() if key[0] not in names}


def _read(path: Path) -> _Cycles:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        reader = csv.DictReader(stream)
        try:
            return _cycles(list(reader))
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise TesseraError(f"{path} is not a table with the columns name,op,cycles") from error
