"""Where the harts and the banks of RAM are among the simulator's cells, and how they compose."""

from collections.abc import Container, Mapping
from itertools import count, takewhile

import numpy as np

from tessera.faults.injector import Injector
from tessera.support.arrays import Array
from tessera.toolchain import rtl

_REDUNDANT = 2


def _scopes(cells: Container[str], kind: str, role: str) -> list[str]:
    possible = (rtl.scope(kind, number) for number in count())
    return list(takewhile(lambda scope: scope + rtl.signal(role) in cells, possible))


def harts(cells: Container[str]) -> list[str]:
    """Return the prefix of each hart's cells."""
    return _scopes(cells, "hart", "execute_pc")


def ram_banks(cells: Container[str]) -> list[str]:
    """Return the prefix of each bank's cells. Of n banks, word w is in bank w mod n."""
    return _scopes(cells, "ram", "ram_instruction")


def composition(injector: Injector, cells: Mapping[str, int]) -> tuple[Array, Array]:
    """Count, in each cycle without a fault, the redundant harts and the wide or SIMD lanes.

    Hart 0 alone is one of each.
    """
    if len(harts(cells)) == 1:
        return np.ones(injector.cycles, int), np.ones(injector.cycles, int)
    names = [rtl.scope("hart") + rtl.signal(role) for role in ("group_size", "group_mode")]
    size, mode = injector.watch([cells[name] for name in names])
    composed, redundant = 1 << size.astype(int), mode == _REDUNDANT
    return np.where(redundant, composed, 1), np.where(redundant, 1, composed)
