"""Reads known-answer files: NIST CAVP responses (.rsp) and those of NIST's LWC project.

Both are records of `NAME = value` lines. A record ends at a section heading, at the next `COUNT`,
or, in a file without counts, at a blank line or a name that it already has.
"""

import builtins
import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

from tessera.errors import TesseraError

_FIELD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_COMMENT = re.compile(r"#.*|//.*")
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
                if names[0] == "key"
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
            raise self.error(f"{found.name} is not a decimal number below 2^32", found)
        return int(found.text)

    def _find(self, names: tuple[str, ...]) -> Field:
        found = [self.fields[name] for name in names if name in self.fields]
        if not found:
            raise self.error(f"the record has no {names[0].upper()}")
        if len(found) > 1:
            raise self.error(f"the record has both {found[0].name} and {found[1].name}", found[1])
        return found[0]


def read_records(path: Path) -> list[Record]:
    """Read every record of a file, which must have at least one."""
    records: list[Record] = []
    current: Record | None = None
    for number, raw in enumerate(re.split(r"\r*\n|\r", _text(path)), start=1):
        if _MONTE_CARLO.match(raw):
            raise TesseraError(f"{path}:{number}: Monte Carlo (MCT) files are not supported")
        # Files that were joined keep their byte-order marks, and DOS editors end with Ctrl-Z.
        line = _COMMENT.sub("", raw).replace("\ufeff", "").replace("\x1a", "").strip()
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
    if not records:
        raise TesseraError(f"{path} has no records")
    return records


def _text(path: Path) -> str:
    data = path.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Fields are ASCII, so bytes of another encoding can only be in a comment or an error.
    return data.decode("utf-16" if wide else "utf-8", errors="replace")
