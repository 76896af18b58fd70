"""What the boards' FPGAs hold, from the tables in their data sheets."""

from collections.abc import Mapping

from tessera.support.errors import TesseraError

RESOURCES = {"luts": "LUTs", "flip_flops": "flip-flops", "ram_blocks": "RAM blocks", "dsps": "DSPs"}

# A RAM block has 18 Kibit on an ECP5, and 36 in the 7 series.
_DEVICES = {
    "LFE5U-85F": (83_640, 83_640, 208, 156),
    "xc7a35t": (20_800, 41_600, 50, 90),
    "xc7a100t": (63_400, 126_800, 135, 240),
    "xc7k160t": (101_400, 202_800, 325, 600),
}


def capacity(part: str) -> dict[str, int]:
    """Return how much of each resource a part has."""
    for device, amounts in _DEVICES.items():
        if part.startswith(device):
            return dict(zip(RESOURCES, amounts, strict=True))
    raise TesseraError(f"the size of {part} is not known; add it to {__file__}")


def excess(used: Mapping[str, int], part: str) -> str | None:
    """Say what a design needs more of than the part has, if anything."""
    needs = [
        f"{used[resource]:,} {RESOURCES[resource]} of {limit:,}"
        for resource, limit in capacity(part).items()
        if used[resource] > limit
    ]
    return f"the design does not fit {part}: it needs {' and '.join(needs)}" if needs else None
