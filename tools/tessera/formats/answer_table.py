"""Known answers in a CSV file: any title, a row of names, then a row for each record."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from tessera.formats.record import DECISIVE, LABEL, Field, Record

_SEPARATORS = ",;\t"
# The row of names is the one with most of these, among so many lines.
_USUAL = {"key", "nonce", "ad", "pt", "ct", "plaintext", "ciphertext", "input", "output"}
_USUAL |= {"op", "width", "input_words", "output_words", "iv", "msg", "message", "mac", "md"}
_SEARCHED = 100
_SPELLINGS = {"plain_text": "plaintext", "cipher_text": "ciphertext"}
_COMMENT = re.compile(r"""\s*"?(#(?!"?[,;\t]+"?\w)|//)""")  # A lone # names a column.
_LONG_NUMBER = re.compile(r"([0-9a-f] ?){16}", re.IGNORECASE)


def records(path: Path, lines: Sequence[str]) -> list[Record]:
    """Read the rows below the names. A row that could be a record is never passed over."""
    heading = _heading(path, lines)
    if heading is None:
        return []
    first, separator, names = heading
    found = []
    for record, cells in _rows(path, lines, first, separator):
        # A record's label may begin as a comment does.
        labelled = LABEL.fullmatch(names[0]) and _is_data(separator.join(cells[1:]))
        is_comment = _COMMENT.match("".join(cells[:1])) and not labelled
        if any(cells) and not is_comment and _names(cells) != names:
            _fill(record, names, cells)
            found.append(record)
    return found


def _heading(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """Return the line of the names, their separator, and the names."""
    rows = {
        number: line
        for number, line in enumerate(lines, start=1)
        if re.search(r'[^\s,;"]', line) and not _COMMENT.match(line)
    }
    if not rows:
        return None
    readings = [
        (number, separator, _names(_cells(line[:10_000], separator)))
        for number, line in list(rows.items())[:_SEARCHED]
        for separator in _SEPARATORS
    ]
    number, separator, names = max(readings, key=lambda reading: _likeness(reading[2]))
    row, given = Record(path, number), [name for name in names if name]
    if len(given) < 2 or _is_data(rows[number]):
        raise row.error(
            "expected a row of column names with commas, semicolons or tabs, "
            f"not {rows[number][:40]!r}"
        )
    if repeated := [name for name in given if given.count(name) > 1 and not LABEL.fullmatch(name)]:
        raise row.error(f"there is a second column {repeated[0]}")
    if early := [at for at in rows if at < number and _is_data(rows[at])]:
        raise Record(path, early[0]).error(f"a record stands above the names in line {number}")
    return number, separator, names


def _is_data(text: str) -> bool:
    return sum(bool(_LONG_NUMBER.search(cell)) for cell in re.split(f"[{_SEPARATORS}]", text)) > 1


def _likeness(names: Sequence[str]) -> tuple[int, bool]:
    return len(_USUAL.intersection(names)), sum(map(bool, names)) > 1


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _names(cells: Sequence[str]) -> list[str]:
    """Spell `Key (hex)` as `key`, and `Input words` as `input_words`."""
    words = (re.findall(r"[^\W_]+|^#$", cell.strip().lower()) for cell in cells)
    names = ("_".join(each).removesuffix("_hex").replace("#", "count") for each in words)
    return [_SPELLINGS.get(name, name) for name in names]


def _rows(
    path: Path, lines: Sequence[str], first: int, separator: str
) -> Iterator[tuple[Record, list[str]]]:
    """Give an empty record for each row below a line, with its cells, which may span lines."""
    rest = (f"{line}\n" for line in lines[first:])
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
    while first + reader.line_num < len(lines):
        record = Record(path, first + reader.line_num + 1, loose=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise record.error(str(error)) from error
        if any(_is_data(cell.partition("\n")[2]) for cell in cells):
            raise record.error("a quotation mark is not closed, and takes in the next record")
        yield record, [cell.strip() for cell in cells]


def _fill(record: Record, names: Sequence[str], cells: Sequence[str]) -> None:
    for column, (name, cell) in enumerate(zip_longest(names, cells)):
        if not name:
            is_index = column == 0 and re.fullmatch(r"\d{1,7}", cell)
            if cell and not is_index:
                raise record.error(f"{cell[:40]!r} is in a column without a name")
        elif cell is not None:
            record.fields[name] = Field(name, cell, record.line)
        elif name in _USUAL or DECISIVE.fullmatch(name):
            raise record.error(f"the row ends before the column {name}")
