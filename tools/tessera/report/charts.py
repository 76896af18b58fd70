"""Bar charts, which the style sheet draws, so that they fit any screen and names stay text."""

from collections.abc import Sequence
from dataclasses import dataclass

from tessera.report.cells import Item, number
from tessera.results.cycles import CycleResult
from tessera.results.hardware import AreaResult
from tessera.toolchain.liberty import GATE_UM2

_KINDS = {None: "unknown", 1: "unmasked", 2: "two", 4: "four"}


@dataclass(frozen=True)
class Bar:
    """`percent` is of the longest bar of its chart, and `kind` chooses the colour."""

    label: str
    value: Item
    percent: float
    kind: str


def cost_bars(costs: Sequence[tuple[str, int | None, CycleResult]]) -> list[Bar]:
    """Chart cycles per byte, given each variant's label, shares and result."""
    most = max((each.cycles / each.bytes for *_, each in costs), default=0) or 1
    return [
        Bar(label, Item(number(cost), records=[each]), 100 * cost / most, _KINDS[shares])
        for label, shares, each in costs
        for cost in [each.cycles / each.bytes]
    ]


def area_bars(areas: Sequence[AreaResult]) -> list[Bar]:
    """Chart thousands of gate equivalents, from the smallest design."""
    ordered = sorted((each for each in areas if not each.outdated), key=lambda each: each.area_um2)
    return [
        Bar(
            each.name,
            Item(number(round(each.area_um2 / GATE_UM2 / 1000, 1)), records=[each]),
            100 * each.area_um2 / ordered[-1].area_um2,
            "two",
        )
        for each in ordered
    ]
