"""Copies a step's results and plots to where the single commands leave theirs, for the report."""

import shutil
from functools import partial
from itertools import groupby
from pathlib import Path

from tessera.evaluation.ledger import Ledger
from tessera.evaluation.step import Step
from tessera.results.store import Store
from tessera.support import files


def publish(ledger: Ledger, step: Step, *, again: bool = False) -> str | None:
    """Add them to the common stores, and return a stored finding that contradicts one, if any.

    When they are added `again`, whatever else is there is newer, and stays.
    """
    folder, contradiction = ledger.folder(step).absolute(), None
    pictures = {*folder.glob("verilator/*.png"), *folder.glob("verilator/*/*.png")}
    for (own, plot), alike in groupby(ledger.results(step), lambda r: (r.folder, r.plot)):
        results = [each.model_copy(update={"sources": ledger.sources(step)}) for each in alike]
        store = Store(type(results[0]), ledger.build / own.name)
        store.add(results, partial(_copy, own / plot) if plot else None, replace=not again)
        for each in results:
            if each.outranked_by and each.outranked_by.finding and not each.finding:
                contradiction = f"{each.outranked_by.complaint}, says {store.path}"
        pictures.discard(own / str(plot))
    for picture in pictures:
        _copy(picture, ledger.build / picture.relative_to(folder))
    return contradiction


def _copy(source: Path, target: Path) -> None:
    with files.replacing(target) as unfinished:
        shutil.copyfile(source, unfinished)
