"""Compares a design with what its FPGA holds."""

import tomllib
from collections.abc import Mapping

from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT

RESOURCES = {"luts": "LUTs", "flip_flops": "flip-flops", "ram_blocks": "RAM blocks", "dsps": "DSPs"}
_PARTS = ROOT / "boards" / "parts.toml"


def capacity(part: str) -> dict[str, int]:
    """Return how much of each resource a part has."""
    for device, amounts in tomllib.loads(_PARTS.read_text()).items():
        if part.startswith(device):
            return dict(amounts)
    raise TesseraError(f"the size of {part} is not known; add it to {_PARTS}")


def excess(used: Mapping[str, int], part: str) -> str | None:
    """Say what a design needs more of than the part has, if anything."""
    needs = [
        f"{used[resource]:,} {RESOURCES[resource]} of {limit:,}"
        for resource, limit in capacity(part).items()
        if used[resource] > limit
    ]
    return f"the design does not fit {part}: it needs {' and '.join(needs)}" if needs else None
