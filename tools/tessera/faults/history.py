"""The instructions of a call on hart 0, read from what its signals showed in each cycle."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from tessera.simulator.pipeline import completions
from tessera.support.arrays import Array
from tessera.toolchain import rtl

_REDUNDANT = 2
_TWO = (0, 1)
# The names below a hart that a history needs, and those that may hold a result or its copy
WATCHED = [
    *map(rtl.signal, ("execute_pc", "retire", "advance", "destination", "summing", "address")),
    *map(rtl.signal, ("group_size", "group_mode")),
    *(rtl.signal("next_source", port=port) for port in _TWO),
    *(rtl.signal("base_banks", port=port) for port in "ab"),
    *(rtl.signal("base_operand", port=port, slot=slot) for port, slot in product("ab", _TWO)),
    *(rtl.signal(f"masked_{x}", bank=bank) for x, bank in product(("x", "y", "matrix"), _TWO)),
    *(
        rtl.signal(role, bank=bank, slot=slot)
        for role, bank, slot in product(("in_memory", "in_writeback"), _TWO, _TWO)
    ),
]


@dataclass(frozen=True)
class History:
    """Cycles count from the trigger. `written` is by bank, and `shown` by signal and cycle."""

    shown: Mapping[str, Array]
    pc: Array
    fetched: Array  # the cycle in which each left the fetch stage
    issued: Array  # and the decode stage
    retired: Array
    completed: Array  # later for a detached addition: when its sum was in the execute stage
    destination: Array  # reg_ref_t of rtl/core/core_pkg.sv
    sources: Array  # the same, by port
    base_banks: Array  # by port, the banks that are read for the base units
    written: Array
    address: Array
    copies: Array  # the redundant harts that run each, or 1
    lanes: Array  # the same in wide and SIMD mode

    @classmethod
    def of(cls, shown: Mapping[str, Array], entry: int) -> "History":
        """Take the instructions from the first at `entry` to the return."""

        def signal(role: str, **indices: int | str) -> Array:
            return shown[rtl.signal(role, **indices)]

        pc, retired = signal("execute_pc"), np.flatnonzero(signal("retire"))
        first = int(np.argmax(pc[retired] == entry))
        back = pc[retired[first:]] == pc[retired[first - 1]] + 4
        retired = retired[first : first + int(back.argmax())]
        # An instruction moves on with each advance: into decode, and then into execute.
        advances = np.flatnonzero(signal("advance"))
        fetched, issued = (advances[np.searchsorted(advances, retired) - n] for n in (2, 1))
        completed = completions(signal("summing"))[retired]
        composed, redundant = 1 << signal("group_size"), signal("group_mode") == _REDUNDANT
        copies = np.where(redundant, composed, 1).astype(int)
        banks = [
            [signal("in_writeback", bank=b, slot=s)[completed + 2] for s in _TWO] for b in _TWO
        ]
        return cls(
            shown=shown,
            pc=pc[retired],
            fetched=fetched,
            issued=issued,
            retired=retired,
            completed=completed,
            destination=signal("destination")[completed + 2],
            sources=np.array([signal("next_source", port=port)[issued - 1] for port in _TWO]),
            base_banks=np.array([signal("base_banks", port=port)[issued] for port in "ab"]),
            written=np.bitwise_or.reduce(banks, axis=1),
            address=signal("address")[retired],
            copies=np.minimum(copies[fetched], copies[retired]),
            lanes=np.where(redundant, 1, composed)[retired],
        )

    def retiring(self, cycles: Array) -> Array:
        """Return the instruction that retires in each cycle or next, or else the last."""
        return np.asarray(np.minimum(self.retired.searchsorted(cycles), len(self.retired) - 1))
