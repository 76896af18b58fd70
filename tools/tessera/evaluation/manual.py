"""Rewrites the rows of the manual's marked tables. The headings are the manual's own."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tessera.evaluation.evidence import Evidence, NoEvidenceError
from tessera.support import files
from tessera.support.errors import TesseraError

KEEP = None  # a cell that no command measures, which stays as the manual has it
Row = Sequence[str | int | None]
Renderer = Callable[[Evidence], Iterable[Row]]

MARKER = re.compile(r"^<!-- table: (\S+) -->$", re.MULTILINE)
_TABLE = re.compile(MARKER.pattern + r"\n((?:\|.*\n){2,})<!-- /table -->$", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")


def pages(root: Path) -> list[Path]:
    """List the manual's pages. An installed package has none."""
    return [*root.glob("README.md"), *sorted(root.glob("docs/**/*.md"))]


def rewrite(
    root: Path, renderers: Mapping[str, Renderer], evidence: Evidence
) -> Iterator[tuple[str, str]]:
    """Render the tables for which there is evidence, and yield what became of each table."""
    for page in pages(root):
        for name in MARKER.findall(page.read_text(encoding="utf-8")):
            if name not in renderers:
                raise TesseraError(f"{page} marks a table {name!r}, which nothing renders")
            try:
                rows = list(renderers[name](evidence))
            except NoEvidenceError as why:
                yield name, f"left as it is ({why})"
                continue
            old = page.read_text(encoding="utf-8")
            if (new := filled(old, name, rows)) != old:
                files.write_text(page, new)
            yield name, "unchanged" if new == old else f"rewritten in {page.relative_to(root)}"


def filled(page: str, name: str, rows: Sequence[Row]) -> str:
    """Return a page with other rows in one of its tables."""
    table = next((each for each in _TABLE.finditer(page) if each[1] == name), None)
    if not table:
        raise TesseraError(f"the marker {name!r} needs a table after it, and then <!-- /table -->")
    heading, rule, *body = table[2].splitlines()
    if any(len(row) != len(_cells(heading)) for row in rows):
        raise TesseraError(f"the table {name!r} needs {len(rows[0])} columns")
    if any(KEEP in row for row in rows):
        if [len(_cells(line)) for line in body] != [len(row) for row in rows]:
            raise TesseraError(f"the table {name!r} needs {len(rows)} whole rows")
        rows = [
            [old if new is KEEP else new for old, new in zip(_cells(line), row, strict=True)]
            for line, row in zip(body, rows, strict=True)
        ]
    text = "".join(f"{line}\n" for line in [heading, rule, *map(_line, rows)])
    return page[: table.start(2)] + text + page[table.end(2) :]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _BAR.split(line)[1:-1]]


def _line(row: Row) -> str:
    cells = (f"{cell:,}" if isinstance(cell, int) else cell for cell in row)
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)
