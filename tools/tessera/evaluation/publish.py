"""Copies a step's results and plots to where the single commands leave theirs, for the report."""

import shutil
from pathlib import Path

from tessera.evaluation.ledger import Ledger
from tessera.evaluation.step import Step
from tessera.results.store import Result, ResultFile
from tessera.support import files

# The fields that tell experiments apart, in any result file. A board's `flags` are its options.
_EXPERIMENT = (
    *("name", "op", "config", "emulated", "order", "masks", "power", "window", "model"),
    *("isa", "part", "stage"),
)


def publish(ledger: Ledger, step: Step, sources: str) -> None:
    """Replace earlier results, but for those of a stronger campaign on the same sources."""
    folder = ledger.folder(step)
    winners, losers = set(), set()
    for path in ledger.result_files(step):
        key = _EXPERIMENT + ("flags",) * (path.parent.name != "verilator")
        target = ledger.build / path.relative_to(folder)
        store = ResultFile(target, key, with_csv=path.with_suffix(".csv").exists())
        earlier = {repr([*map(each.get, key)]): each for each in store.read()}
        kept = []
        for result in ResultFile(path, key).read():
            new = result | {"sources": sources}
            old = earlier.get(repr([*map(new.get, key)]))
            picture = path.parent / (new.get("plot") or "")
            if old and _same_sources(old, new) and _strength(old) > _strength(new):
                losers.add(picture)
            else:
                winners.add(picture)
                kept.append(new)
        store.update(kept)
    pictures = {*folder.glob("verilator/*.png"), *folder.glob("verilator/*/*.png")}
    for picture in pictures - (losers - winners):
        _copy(picture, ledger.build / picture.relative_to(folder))


def _same_sources(old: Result, new: Result) -> bool:
    if "sources" in old:
        return bool(old["sources"] == new["sources"])
    commit = str(old.get("commit"))
    return commit == new.get("commit") and not commit.endswith(("-dirty", "unknown"))


def _strength(result: Result) -> tuple[bool, bool, int]:
    """A finding outranks any campaign that found nothing, so that none is ever hidden."""
    finding = result.get("verdict") == "leaks" or bool(result.get("undetected_wrong"))
    size = result.get("traces") or result.get("injections") or 0
    return finding, bool(result.get("exhaustive")), size


def _copy(source: Path, target: Path) -> None:
    with files.replacing(target) as partial:
        shutil.copyfile(source, partial)
