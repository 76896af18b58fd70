"""Reads known-answer files: NIST's CAVP (.rsp), LWC and ACVP (.json) formats, and tables.

The first two are records of `NAME = value` lines. A record ends at a section heading, at the next
`COUNT`, or, in a file without counts, at a blank line or a name that it already has.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from tessera.formats import acvp, answer_table
from tessera.formats.record import Field
from tessera.formats.record import Record as Record
from tessera.support.errors import TesseraError
from tessera.support.text import read_text

_FIELD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_COMMENT = re.compile(r"#.*|//.*|\ufeff")
_MONTE_CARLO = re.compile(r"#.*\bMCT test data\b", re.IGNORECASE)


def read_records(path: Path) -> list[Record]:
    """Read every record of a file, which must have at least one."""
    try:
        if path.suffix.lower() == ".json":
            records = acvp.records(path)
        elif path.suffix.lower() in (".csv", ".tsv"):
            records = answer_table.records(path, read_text(path).split("\n"))
        else:
            records = _named_records(path, read_text(path).split("\n"))
    except OSError as error:
        raise TesseraError(f"{error.filename or path}: {error.strerror}") from error
    if not records:
        raise TesseraError(f"{path} has no records")
    return records


def _named_records(path: Path, lines: Sequence[str]) -> list[Record]:
    records: list[Record] = []
    current: Record | None = None
    for number, raw in enumerate(lines, start=1):
        if _MONTE_CARLO.match(raw):
            raise TesseraError(f"{path}:{number}: Monte Carlo (MCT) files are not supported")
        line = _COMMENT.sub("", raw).strip()
        counted = current is not None and "count" in current.fields
        if re.fullmatch(r"\[.*\]", line) or not (raw.strip() or counted):
            current = None
        elif match := _FIELD.fullmatch(line):
            name = match[1].lower()
            if current is None or name == "count" or (name in current.fields and not counted):
                current = Record(path, number)
                records.append(current)
            if name in current.fields:
                raise TesseraError(f"{path}:{number}: the record has a second {match[1]}")
            current.fields[name] = Field(match[1], match[2], number)
        elif line:
            raise TesseraError(
                f"{path}:{number}: expected NAME = value, found {line[:40]!r}. A remark begins "
                "with #, and the name of a table ends in .csv or .tsv, or of ACVP's JSON in .json"
            )
    return records
