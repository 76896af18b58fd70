"""Where the harts and the banks of RAM are among the simulator's cells, and how they compose."""

from collections.abc import Container, Mapping
from itertools import count, takewhile

import numpy as np

from tessera.faults.injector import Injector
from tessera.support.arrays import Array

_CLUSTER = "g_cluster.u_cluster."
_MEMBERSHIP = "u_core.u_control.g_compose.u_membership."
_REDUNDANT = 2


def _scopes(cells: Container[str], first: str, block: str, cell: str) -> list[str]:
    others = (f"{_CLUSTER}{block}[{number}].{first}" for number in count(1))
    return [first, *takewhile(lambda scope: scope + cell in cells, others)]


def harts(cells: Container[str]) -> list[str]:
    """Return the prefix of each hart's cells."""
    return _scopes(cells, "u_core.", "g_hart", "u_control.execute_pc_q")


def ram_banks(cells: Container[str]) -> list[str]:
    """Return the prefix of each bank's cells. Of n banks, word w is in bank w mod n."""
    return _scopes(cells, "u_ram.", "g_bank", "instruction_q")


def composition(injector: Injector, cells: Mapping[str, int]) -> tuple[Array, Array]:
    """Count, in each cycle without a fault, the redundant harts and the wide or SIMD lanes.

    Hart 0 alone is one of each.
    """
    if len(harts(cells)) == 1:
        return np.ones(injector.cycles, int), np.ones(injector.cycles, int)
    size, mode = injector.watch([cells[_MEMBERSHIP + name] for name in ("size_q", "mode_q")])
    composed, redundant = 1 << size.astype(int), mode == _REDUNDANT
    return np.where(redundant, composed, 1), np.where(redundant, 1, composed)
