"""Reads known-answer files: NIST CAVP responses (.rsp), those of NIST's LWC project, and CSV.

The first two are records of `NAME = value` lines. A record ends at a section heading, at the next
`COUNT`, or, in a file without counts, at a blank line or a name that it already has. A CSV file has
a row of names, then a row for each record.
"""

import builtins
import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, zip_longest
from pathlib import Path

from tessera.support.errors import TesseraError
from tessera.support.text import read_text

_FIELD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_COMMENT = re.compile(r"#.*|//.*|\ufeff")
_NO_DATA = re.compile(r"""[\s,;"]*$|\s*"?(#|//)""")  # an empty row, or a comment
_TITLE = re.compile(r"[^,;\t]*[,;\s]*")  # a single cell
_MONTE_CARLO = re.compile(r"#.*\bMCT test data\b")


@dataclass(frozen=True)
class Field:
    """One line of a record."""

    name: str
    text: str
    line: int


@dataclass
class Record:
    """The fields of one test, by their lower-case names. Its errors name the file and the line."""

    path: Path
    line: int
    fields: dict[str, Field] = field(default_factory=dict)

    def error(self, message: str, about: Field | None = None) -> TesseraError:
        """Build an error about this record, or about one of its fields."""
        return TesseraError(f"{self.path}:{about.line if about else self.line}: {message}")

    def allow_only(self, *names: str, why: str) -> None:
        """Refuse any other field, since ignoring it would change what the record means."""
        for name, other in self.fields.items():
            if name not in (*names, "count"):
                raise self.error(f"unexpected field {other.name}: {why}", other)

    def bytes(self, *names: str, size: int | None = None, multiple_of: int = 0) -> builtins.bytes:
        """Read a hexadecimal field that goes by one of the names."""
        found = self._find(names)
        digits = re.sub(r"^0[xX]|\s", "", found.text)
        if stray := re.search(r"[^0-9a-fA-F]", digits):
            raise self.error(f"{found.name} is not hexadecimal: it has {stray[0]!r}", found)
        if len(digits) % 2:
            raise self.error(f"{found.name} has an odd number of hexadecimal digits", found)
        value = builtins.bytes.fromhex(digits)
        if size is not None and len(value) != size:
            problem = (
                f"a {8 * len(value)}-bit key is not supported, only {8 * size}-bit keys"
                if names[0] == "key" and value
                else f"{found.name} has {len(value)} bytes instead of {size}"
            )
            raise self.error(problem, found)
        if multiple_of and (not value or len(value) % multiple_of):
            problem = f"{found.name} has {len(value)} bytes, not whole blocks of {multiple_of}"
            raise self.error(problem, found)
        return value

    def word(self, *names: str) -> int:
        """Read a decimal field of at most 32 bits."""
        found = self._find(names)
        if not re.fullmatch(r"[0-9]{1,10}", found.text) or int(found.text) >> 32:
            problem = f"{found.name} is not a decimal number below 2^32: {found.text[:40]!r}"
            raise self.error(problem, found)
        return int(found.text)

    def words(self, name: str, *, bits: int, count: int) -> list[int]:
        """Read a field of hexadecimal numbers with spaces between them."""
        found = self._find((name,))
        words = found.text.split()
        for word in words:
            if not re.fullmatch(r"(0[xX])?[0-9a-fA-F]+", word) or int(word, 16) >> bits:
                problem = f"{word[:40]!r} is not a hexadecimal word of {bits} bits"
                raise self.error(f"{found.name}: {problem}", found)
        if len(words) != count:
            raise self.error(f"{found.name} has {len(words)} words instead of {count}", found)
        return [int(word, 16) for word in words]

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """Read a field that is one of some lower-case words, in any case."""
        found = self._find((name,))
        if found.text.lower() not in choices:
            problem = f"{found.name} is {found.text[:40]!r}; choose from: {', '.join(choices)}"
            raise self.error(problem, found)
        return found.text.lower()

    def _find(self, names: tuple[str, ...]) -> Field:
        found = [self.fields[name] for name in names if name in self.fields]
        if not found:
            raise self.error(f"the record has no {names[0].upper()}")
        if len(found) > 1:
            raise self.error(f"the record has both {found[0].name} and {found[1].name}", found[1])
        return found[0]


def read_records(path: Path) -> list[Record]:
    """Read every record of a file, which must have at least one."""
    try:
        lines = read_text(path).split("\n")
    except OSError as error:
        raise TesseraError(f"{path}: {error.strerror}") from error
    is_table = path.suffix.lower() in (".csv", ".tsv")
    records = _table_records(path, lines) if is_table else _named_records(path, lines)
    if not records:
        raise TesseraError(f"{path} has no records")
    return records


def _table_records(path: Path, lines: Sequence[str]) -> list[Record]:
    rows = {number: line for number, line in enumerate(lines, start=1) if not _NO_DATA.match(line)}
    names: list[str] = []
    separator, records = ",", []
    from_heading = list(dropwhile(lambda row: _TITLE.fullmatch(row[1]), rows.items()))
    for number, line in from_heading or rows.items():
        record = Record(path, number)
        try:
            if not names:
                separator = csv.Sniffer().sniff(line, ",;\t").delimiter
            (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise record.error(str(error) if names else _not_a_heading(line)) from error
        as_names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
        if not names:
            names = as_names
            _check_heading(record, names, line)
        elif as_names != names:
            _fill(record, names, [cell.strip() for cell in cells])
            records.append(record)
    return records


def _not_a_heading(line: str) -> str:
    return (
        f"expected a row of column names with commas, semicolons or tabs, not {line[:40]!r}. "
        "A remark, or a title with one of those, must begin with #"
    )


def _check_heading(row: Record, names: Sequence[str], line: str) -> None:
    given = [name for name in names if name]
    if len(given) < 2 or not all(re.fullmatch(r"[a-z]\w*", name) for name in given):
        raise row.error(_not_a_heading(line))
    if repeated := [name for name in given if given.count(name) > 1]:
        raise row.error(f"there is a second column {repeated[0]}")


def _fill(record: Record, names: Sequence[str], cells: Sequence[str]) -> None:
    for name, cell in zip_longest(names, cells):
        if name and cell is None:
            raise record.error(f"the row ends before the column {name}")
        if name:
            record.fields[name] = Field(name, cell, record.line)
        elif cell:
            raise record.error(f"{cell[:40]!r} is in a column without a name")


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
            raise TesseraError(f"{path}:{number}: expected NAME = value, found {line[:40]!r}")
    return records
