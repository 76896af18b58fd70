"""The tables of area and frequency."""

from collections.abc import Iterator

from tessera.evaluation.evidence import Evidence
from tessera.evaluation.manual import Row
from tessera.evaluation.plan import BOARDS
from tessera.fpga import parts
from tessera.results import published
from tessera.results.hardware import AreaResult, DatapathResult, FitResult

_REMARKS = {
    "core": ", no extension",
    "core+xmask-cba": ", without the field instructions",
    "core+xmask": ", with the generator",
    "core+xmask+xskiva": ", as in the SoC",
    "tdma": ", with its generator",
    "core+xskiva+tdma": ", with the UART and without RAM",
    "arx": ", without its memories",
    "soc": ", without RAM",
}
_SIZES = ("luts", "flip_flops", "ram_blocks")


def _mhz(result: FitResult | DatapathResult) -> str:
    return f"{result.fmax_mhz:.1f}" if result.fmax_mhz else ""


def area(evidence: Evidence) -> Iterator[Row]:
    """Each design in both technologies, and the papers' counterparts."""
    for each in evidence.results(AreaResult, "area/*"):
        fields = "cells", "area_um2", "gate_equivalents", "luts", "flip_flops"
        label = f"`{each.name}`{_REMARKS.get(each.name, '')}"
        theirs = "; ".join(area.text for area in published.AREA.get(each.name, ()))
        yield [label, *(round(getattr(each, field)) for field in fields), theirs]


def fit(evidence: Evidence) -> Iterator[Row]:
    """The SoCs alone, placed and routed."""
    for each in evidence.results(FitResult, "fit/*"):
        yield [f"`{each.name}`", *(getattr(each, field) for field in _SIZES), _mhz(each)]


def boards(evidence: Evidence) -> Iterator[Row]:
    """What each board's design takes of its part."""
    for name in BOARDS:
        each = evidence.one(FitResult, f"boards/{name}")
        most = parts.capacity(each.part)
        luts, blocks = (
            f"{getattr(each, field):,} of {most[field]:,}" for field in ("luts", "ram_blocks")
        )
        yield [f"`{name}`", luts, each.flip_flops, blocks, each.dsps, _mhz(each)]


def arx_comparison(evidence: Evidence) -> Iterator[Row]:
    """The element and the fixed datapaths."""
    for each in evidence.results(DatapathResult, "compare-arx/all"):
        yield [
            *(f"`{each.name}`", each.cycles, f"{each.bits_per_clock:.1f}"),
            f"{each.back_to_back_bits_per_clock:.3g}",
            *(getattr(each, field) for field in _SIZES),
            *(_mhz(each), round(each.mbit_per_s), f"{each.mbit_per_s_per_lut:.2f}"),
        ]


def arx_slides(_: Evidence) -> Iterator[Row]:
    """The same, as published."""
    for name, each in published.ARX.items():
        rates = each.mbit_per_s, f"{each.mbit_per_s_per_slice:.1f}"
        yield [f"`{name}`", f"{each.bits_per_clock:.1f}", each.slices, each.mhz, *rates]
