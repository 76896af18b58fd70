"""Result files: `{"format": 1, "results": [...]}`, and the same as CSV."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tessera.support import files, sources
from tessera.support.errors import TesseraError

FORMAT = 1
Result = dict[str, Any]


def provenance(board: str, config: str, tools: Mapping[str, str], flags: str, seed: int) -> Result:
    """Return the fields that say how a result came about."""
    return {
        "commit": sources.commit(),
        "board": board,
        "config": config,
        "tools": dict(tools),
        "flags": flags,
        "seed": seed,
    }


@dataclass(frozen=True)
class ResultFile:
    """A JSON file of results. Two that agree in the `key` fields are the same experiment."""

    path: Path
    key: Sequence[str]
    with_csv: bool = False

    def read(self) -> list[Result]:
        """Return the stored results. A file that cannot be understood is never overwritten."""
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
        results = content.get("results")
        if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
            raise self._unreadable('its "results" is not a list of objects')
        return results

    def update(self, new: Sequence[Result]) -> None:
        """Replace the results of the same experiments, and keep all the others."""
        with files.locked(self.path.parent):
            results = self.read()
            for result in new:
                same = [i for i, old in enumerate(results) if self._same(old, result)]
                if same:
                    results[same[0]] = result
                else:
                    results.append(result)
            text = json.dumps({"format": FORMAT, "results": results}, indent=2, allow_nan=False)
            files.write_text(self.path, text + "\n")
            if self.with_csv:
                files.write_text(self.path.with_suffix(".csv"), as_csv(results))

    def _same(self, one: Result, other: Result) -> bool:
        return all(one.get(field) == other.get(field) for field in self.key)

    def _unreadable(self, why: str) -> TesseraError:
        return TesseraError(f"cannot use {self.path}: {why}. Move it away to start a new one")


def as_csv(results: Sequence[Result]) -> str:
    """Return results as CSV in which a spreadsheet finds no formula."""
    text = io.StringIO()
    columns = list(dict.fromkeys(field for result in results for field in result))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(result.get(column, "")) for column in columns] for result in results)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, dict | list | bool):
        return json.dumps(value)
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value
