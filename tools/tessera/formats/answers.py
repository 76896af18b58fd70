"""Reads known-answer files: NIST's CAVP (.rsp), LWC and ACVP (.json) formats, and tables.

The first two are records of `NAME = value` lines. A record ends at a section heading, at the next
`COUNT`, or, in a file without counts, at a blank line or a name that it already has.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from tessera.formats import acvp, answer_table
from tessera.formats.record import MONTE_CARLO_TIMES, Field
from tessera.formats.record import Record as Record
from tessera.support.errors import TesseraError
from tessera.support.text import read_text

_FIELD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_COMMENT = re.compile(r"#.*|//.*|\ufeff")
# CAVP's files name their kind and their mode only in a comment.
_KIND = re.compile(r"#.*\b(\w+) test data for (\w+)", re.IGNORECASE)
_MODES = r"ecb|cbc|ctr|ofb|cfb\d*"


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
    implied: dict[str, Field] = {}
    defaults: list[dict[str, Field]] = []
    times = 1
    for number, raw in enumerate(lines, start=1):
        if (kind := _KIND.match(raw)) and re.fullmatch(_MODES, kind[2].lower()):
            times = MONTE_CARLO_TIMES if kind[1].lower() == "mct" else 1
            implied["mode"] = Field("the mode", kind[2], number)
        line = _COMMENT.sub("", raw).strip()
        if line.lower() in ("[encrypt]", "[decrypt]") and times > 1:
            implied["direction"] = Field("the direction", line[1:-1], number)
        counted = current is not None and "count" in current.fields
        if re.fullmatch(r"\[.*\]", line) or not (raw.strip() or counted):
            current = None
        elif match := _FIELD.fullmatch(line):
            name = match[1].lower()
            if current is None or name == "count" or (name in current.fields and not counted):
                current = Record(path, number, times=times)
                records.append(current)
                defaults.append(dict(implied))
            if name in current.fields:
                raise TesseraError(f"{path}:{number}: the record has a second {match[1]}")
            current.fields[name] = Field(match[1], match[2], number)
        elif line:
            raise TesseraError(
                f"{path}:{number}: expected NAME = value, found {line[:40]!r}. A remark begins "
                "with #, and the name of a table ends in .csv or .tsv, or of ACVP's JSON in .json"
            )
    for record, fields in zip(records, defaults, strict=True):
        record.fields = fields | record.fields
    return records
