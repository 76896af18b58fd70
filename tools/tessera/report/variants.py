"""What the name of an implementation says about its protection and the hardware that it needs."""

import re
from dataclasses import dataclass

from tessera.compiler.protection import Protection
from tessera.report.cells import when


@dataclass(frozen=True)
class Variant:
    """`designs` are the results of `make area` whose sum holds the hardware."""

    protection: str
    hardware: str
    designs: tuple[str, ...]
    shares: int | None = None
    area_note: str = ""
    prominent: bool = True


_CORE, _QUAD = ("core",), ("soc-quad",)
_WITH_XMASK = "includes Xmask, which has the generator"
_WRITTEN = {
    "plain": Variant("no protection", "core", _CORE, 1),
    "isa-masked": Variant(
        "2 shares, in software", "random generator", ("core+xmask-cba",), 2, _WITH_XMASK
    ),
    "ise-masked": Variant("2 shares, masking instructions", "Xmask", ("core+xmask",), 2),
    "ise2-masked": Variant("2 shares, more instructions", "Xmask2", ("core+xmask2",), 2),
    "ise-masked-lockstep2": Variant("2 shares, 2 cores in lockstep", "2-core SoC", (), 2),
    "lockstep2": Variant("no masks, 2 cores in lockstep", "4-core SoC", _QUAD, 1),
    "lockstep4": Variant("no masks, 4 cores in lockstep", "4-core SoC", _QUAD, 1),
    "simd2": Variant("no protection, 2 cores", "4-core SoC", _QUAD, 1),
    "simd4": Variant("no protection, 4 cores", "4-core SoC", _QUAD, 1),
    "arx": Variant("no protection, coprocessor", "core, ARX element", ("core", "arx"), 1),
}
_SOCS = {"default": ("soc",), "quad": _QUAD}
_PROMINENT = {(1, 1, 1), (2, 1, 1), (4, 1, 1), (2, 2, 2)}


def describe(variant: str, config: str, *, built_in: bool) -> Variant:
    """Of a user's own code, all that is known is the SoC on which it ran."""
    if re.fullmatch(r"(sliced-d1|(sliced|fused)-d[24])r[124]t[12](-direct)?", variant):
        return _compiled(Protection.named(variant))
    if built_in and variant in _WRITTEN:
        return _WRITTEN[variant]
    return Variant("", f"ran on the {config or 'unnamed'} SoC", _SOCS.get(config, ()))


def _compiled(protection: Protection) -> Variant:
    shares, copies, times = counts = protection.shares, protection.copies, protection.time_copies
    parts = [
        "bitsliced",
        f"{shares} shares" if shares > 1 else "no masks",
        when(copies > 1, f"{copies} {when(protection.direct, 'direct ')}copies"),
        when(times > 1, "computed twice"),
    ]
    hardware, design = "Xskiva", "core+xskiva"
    if protection.fused:
        hardware, design = "Xskiva, generator, fused AND", "core+xmask+xskiva+fused"
    elif shares > 1:
        hardware, design = "Xskiva, generator", "core+xmask+xskiva"
    note = when(shares > 1, _WITH_XMASK)
    prominent = counts in _PROMINENT and not protection.direct
    return Variant(", ".join(filter(None, parts)), hardware, (design,), shares, note, prominent)
