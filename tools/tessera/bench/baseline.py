"""Compares measured cycles with a committed table. Simulated cycles are exact."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

from tessera.results.cycles import CycleResult
from tessera.results.store import as_csv
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.text import read_text

_Cycles = dict[tuple[str, str], int]


def write(path: Path, measured: Sequence[CycleResult]) -> None:
    """Record the measured cycles, and keep the rows of other implementations."""
    names = {result.name for result in measured}
    earlier = _read(path) if path.exists() else {}
    rows = {key: cycles for key, cycles in earlier.items() if key[0] not in names}
    rows |= {(result.name, result.op): result.cycles for result in measured}
    table = [{"name": name, "op": op, "cycles": cycles} for (name, op), cycles in rows.items()]
    files.write_text(path, as_csv(sorted(table, key=lambda row: str(row["name"]))))


def changes(
    path: Path, measured: Sequence[CycleResult], *, without: Collection[str] = ()
) -> list[str]:
    """List the operations of the measured implementations that are faster, slower, new or gone.

    The operations named in `without` are not compared.
    """
    recorded, now = _read(path), {(result.name, result.op): result.cycles for result in measured}
    names = {result.name for result in measured}
    return [
        f"{' '.join(key)}: {recorded.get(key, 'absent')} -> {now.get(key, 'absent')}"
        for key in sorted({*recorded, *now})
        if key[0] in names and key[1] not in without and recorded.get(key) != now.get(key)
    ]


def _read(path: Path) -> _Cycles:
    try:
        rows = csv.DictReader(read_text(path).splitlines())
        return {(row["name"], row["op"]): int(row["cycles"]) for row in rows}
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise TesseraError(f"{path} is not a table with the columns name,op,cycles") from error
