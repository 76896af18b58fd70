"""Finds what a call leaves behind of its secrets.

It runs on the same public inputs with other secrets and other masks. Whatever it changed, outside
its own outputs, and then differs between the runs, is left over. A single bit can escape by chance.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from tessera.elf import RAM_BASE, Image
from tessera.simulator.contents import RAM, Contents
from tessera.support.arrays import Array

# The harness's buffers, whose outputs and guard bytes the session checks
_OUTPUTS = ("harness_arena", "harness_state")


def find(
    image: Image, runs: Sequence[Sequence[Contents]], heap_bytes: int, *, returns: bool
) -> list[str]:
    """Name the places, given each run's contents before and after. `returns` makes a0 an output."""

    def left(place: str) -> Array:
        before, after = (np.array([run[when][place] for run in runs]) for when in (0, 1))
        return np.flatnonzero((before != after).any(axis=0) & (after != after[0]).any(axis=0))

    others = [place for place in runs[0][0] if place != RAM and left(place).size]
    words = RAM_BASE + 4 * np.unique(left(RAM) // 4)
    in_ram = Counter(_places(image, words, heap_bytes))
    return [
        *(place for place in others if not (returns and place.split()[0] == "a0")),
        *(f"{4 * count:,} bytes of {place}" for place, count in in_ram.items()),
    ]


def _places(image: Image, addresses: Array, heap_bytes: int) -> Iterator[str]:
    heap = image.address("__heap_start")
    symbols = sorted(
        (at, name) for name, at in image.symbols.items() if re.match("_?[a-zA-Z]", name)
    )
    for address in addresses:
        if address >= heap:
            yield "heap" if address < heap + heap_bytes else "stack"
        else:
            _, name = symbols[bisect_right(symbols, address + 3, key=lambda each: each[0]) - 1]
            if name not in _OUTPUTS:
                yield name
