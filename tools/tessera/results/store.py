"""Result files: `{"format": 1, "results": [...]}`, and for some kinds the same as CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from tessera.results.identity import Present
from tessera.results.result import Result
from tessera.support import files
from tessera.support.errors import TesseraError

FORMAT = 1
UNKNOWN_AGE = "it does not say what it tested"
R = TypeVar("R", bound=Result)
Fields = dict[str, Any]


class Store(Generic[R]):
    """The results of one kind in a folder: for each experiment, the strongest or the latest.

    A file that cannot be understood is refused at once, so that no long run ends in vain, and is
    never overwritten.
    """

    def __init__(self, kind: type[R], folder: Path) -> None:
        self.kind, self.path = kind, folder / kind.FILE
        self._entries()

    def read(self) -> list[R]:
        """Return the stored results. Those that are `outdated` say why."""
        results = []
        for number, entry in enumerate(self._entries(), start=1):
            try:
                results.append(self._parse(entry))
            except ValidationError as error:
                first = error.errors()[0]
                why = ": ".join([*map(str, first["loc"]), first["msg"]])
                raise self._unreadable(f"result {number}: {why}") from error
        present = Present()
        for result in results:
            _date(result, present)
        return results

    def like(self, result: R) -> list[R]:
        """Return the stored result of the same experiment, if there is one."""
        found = [
            old for key, (_, old) in self._by_key(self._entries()).items() if key == result.key
        ]
        for old in found:
            _date(old, Present())
        return found

    def add(
        self,
        results: Sequence[R],
        draw: Callable[[Path], object] | None = None,
        *,
        replace: bool = True,
    ) -> list[R]:
        """Store results, except those that an earlier one outranks, and return them all.

        `draw` writes the picture that the results name in `plot`. It gets another name if a result
        that stays has that one. Without `replace`, a result replaces only one that it outranks
        or that is outdated.
        """
        present = Present()
        for result in results:
            if result.identity:
                result.identity = present.settled(result.identity)
                _date(result, present)
        with files.locked(self.path.parent):
            entries = self._entries()
            earlier = self._by_key(entries)
            kept: dict[int, R] = {}
            for result in results:
                result.stored_in = self.path.absolute()
                index, old = earlier.get(result.key, (len(entries) + len(kept), None))
                if (
                    old
                    and old.identity
                    and result.identity
                    and old.repeats(result)
                    and not result.outdated
                ):
                    # Today's sources build what the old result tested.
                    old.identity.sources = result.identity.sources
                    entries[index] = old.as_stored()
                if old:
                    _date(old, present)
                if old and (
                    old.outranks(result) or not (replace or old.outdated or result.outranks(old))
                ):
                    result.outranked_by = old
                else:
                    kept[index] = result
            if draw and (kept or replace):
                staying = [e.get("plot") for index, e in enumerate(entries) if index not in kept]
                draw(self.path.parent / _name_plot(results, staying))
            merged = dict(enumerate(entries)) | {i: new.as_stored() for i, new in kept.items()}
            self._write(list(merged.values()))
        return list(results)

    def _by_key(self, entries: Sequence[Fields]) -> dict[object, tuple[int, R]]:
        """Entries that are no result of this kind have no key, and so stay as they are."""
        found: dict[object, tuple[int, R]] = {}
        for index, entry in enumerate(entries):
            try:
                result = self._parse(entry)
            except ValidationError:
                continue
            found[result.key] = index, result
        return found

    def _parse(self, entry: Fields) -> R:
        return self.kind.model_validate(entry | {"stored_in": self.path.absolute()})

    def _entries(self) -> list[Fields]:
        if not self.path.exists():
            return []
        try:
            content = json.loads(self.path.read_bytes())
        except ValueError as error:
            raise self._unreadable(f"it is not valid JSON ({error})") from error
        if not isinstance(content, dict) or "format" not in content:
            raise self._unreadable("it is not a result file")
        if content["format"] != FORMAT:
            raise self._unreadable(f"it has format {content['format']!r}, not {FORMAT}")
        entries = content.get("results")
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise self._unreadable('its "results" is not a list of objects')
        return entries

    def _write(self, entries: Sequence[Fields]) -> None:
        text = json.dumps({"format": FORMAT, "results": entries}, indent=2)
        files.write_text(self.path, text + "\n")
        if self.kind.WITH_CSV:
            files.write_text(self.path.with_suffix(".csv"), as_csv(entries))

    def _unreadable(self, why: str) -> TesseraError:
        return TesseraError(f"cannot use {self.path}: {why}. Mend the file or move it away")


def _date(result: Result, present: Present) -> None:
    result.outdated = present.objection(result.identity) if result.identity else UNKNOWN_AGE


def plot_name(folder: str, *parts: object) -> str:
    """Name a picture after the parts of its experiment that are given."""
    stem = "-".join(str(part) for part in parts if part)
    return f"{folder}/{re.sub(r'[^A-Za-z0-9_.+-]', '-', stem)}.png"


def _name_plot(results: Sequence[Result], taken: Sequence[object]) -> str:
    (wanted,) = {result.plot for result in results if result.plot}
    others = (f"{wanted.removesuffix('.png')}-{number}.png" for number in count(2))
    name = next(name for name in chain([wanted], others) if name not in taken)
    for result in results:
        result.plot = name
    return name


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """Return rows as CSV in which a spreadsheet finds no formula."""
    text = io.StringIO()
    columns = list(dict.fromkeys(field for row in rows for field in row))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column, "")) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, dict | list | bool):
        return json.dumps(value)
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value
