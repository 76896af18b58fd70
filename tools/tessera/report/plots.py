"""The campaigns' plots, as far as they fit in a page that can still be sent by mail."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tessera.report import verdicts
from tessera.report.cells import Item, Tone, grouped
from tessera.results.faults import FaultResult
from tessera.results.leakage import LeakageResult

BUDGET = 1_500_000  # bytes of pictures in each gallery
_PNG = b"\x89PNG\r\n\x1a\n"


@dataclass(frozen=True)
class Plot:
    """A picture in Base64, with the verdicts of its campaign."""

    title: str
    verdicts: Sequence[Item]
    png: str


@dataclass
class Gallery:
    """The plots that are shown, and how many are not."""

    plots: list[Plot] = field(default_factory=list)
    unusable: int = 0
    left_out: int = 0


def leakage(results: Sequence[LeakageResult]) -> Gallery:
    """Gather the plots of t. One shows all the orders of its run."""
    return _gallery(
        [
            (f"{first.name} {first.op}", verdicts.leakage(campaign), first)
            for campaign in verdicts.campaigns(results)
            for first, *_ in grouped(campaign, lambda r: r.plot).values()
        ]
    )


def faults(results: Sequence[FaultResult]) -> Gallery:
    """Gather the maps of outcomes, the largest campaigns first."""
    ordered = sorted(results, key=lambda r: -r.injections)
    return _gallery([(f"{r.name} {r.op}, {r.label}", [verdicts.faults(r)], r) for r in ordered])


def _gallery(entries: Sequence[tuple[str, Sequence[Item], LeakageResult | FaultResult]]) -> Gallery:
    """Take the bad verdicts first, so that the budget never favours the good ones."""
    gallery, room = Gallery(), BUDGET
    for title, items, result in sorted(
        entries, key=lambda e: all(i.tone != Tone.BAD for i in e[1])
    ):
        picture = _picture(result.folder, result.plot or "")
        if picture is None:
            gallery.unusable += 1
        elif len(picture) > room:
            gallery.left_out += 1
        else:
            room -= len(picture)
            gallery.plots.append(Plot(title, items, base64.b64encode(picture).decode()))
    return gallery


def _picture(folder: Path, name: str) -> bytes | None:
    """Read a PNG file, unless its name or a link leads out of the folder."""
    try:
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            return None
        with path.open("rb") as file:
            picture = file.read(BUDGET + 1)
    except (OSError, ValueError, RuntimeError):  # the last is a loop of links
        return None
    return picture if picture.startswith(_PNG) else None
