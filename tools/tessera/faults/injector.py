"""Drives sim/faults: runs one call again and again, each time with a fault.

This module travels to Dask's workers with each batch, as `tessera.simulator.paused` does.
"""

import struct
import threading
import weakref
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_int32, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from tessera.simulator.paused import Array, Kept, PausedSoc, Prototypes, Workload, address

# How a run ends. One that rejoined the run without a fault was cut short there.
FINISHED, REJOINED, TRAPPED, HUNG, MISMATCHED = range(5)

# cycle, cell, guard, expected, keep, flip: see injector.cpp
Poke = tuple[int, int, int, int, int, int]
_POKE = "6I"  # a struct.Struct could not travel to the workers

_FUNCTIONS: Prototypes = {
    "fault_new": (c_void_p, c_void_p),
    "fault_delete": (None, c_void_p),
    "fault_cells": (c_size_t, c_void_p),
    "fault_name": (c_char_p, c_void_p, c_size_t),
    "fault_bits": (c_uint, c_void_p, c_size_t),
    "fault_result": (c_int32, c_void_p),
    "fault_simulated": (c_uint64, c_void_p),
    "fault_prepare": (c_uint64, c_void_p, c_char_p, c_uint64, c_uint64, c_char_p, *[c_uint64] * 3),
    "fault_watch": (None, c_void_p, c_void_p, c_size_t, c_void_p),
    "fault_after": (c_uint, c_void_p, c_char_p, c_uint),
    "fault_run": (c_int, c_void_p, c_void_p, c_size_t, c_char_p),
}


class Injector(PausedSoc):
    """A SoC with snapshots of a run without a fault."""

    def __init__(self, workload: Workload, kept: Kept) -> None:
        super().__init__(workload, _FUNCTIONS, kept)
        self._handle = self.library.fault_new(self.soc)
        weakref.finalize(self, self.library.fault_delete, self._handle)
        self.cycles = 0

    def cells(self) -> dict[str, int]:
        """Return the width of each signal that can be poked, in the order of their numbers."""
        library, handle = self.library, self._handle
        numbers = range(library.fault_cells(handle))
        return {
            library.fault_name(handle, n).decode(): library.fault_bits(handle, n) for n in numbers
        }

    def prepare(self, arena: bytes, seed: bytes) -> None:
        """Make the run without a fault."""
        workload = self.workload
        calls = workload.measured_call, workload.calls - workload.measured_call
        self.cycles = self.library.fault_prepare(
            self._handle,
            arena,
            workload.arena_offset,
            len(arena),
            seed,
            *calls,
            workload.cycle_limit,
        )
        if not self.cycles:
            raise ChildProcessError("the run without a fault trapped or did not finish")

    def watch(self, cells: Sequence[int]) -> Array:
        """Return the values of cells without a fault, by cell and cycle."""
        chosen, values = np.array(cells, np.uint32), np.zeros((self.cycles, len(cells)), np.uint32)
        self.library.fault_watch(self._handle, address(chosen), len(cells), address(values))
        return values.T

    def after(self, poke: Poke, cell: int) -> int:
        """Return the value of a cell in the cycle after a poke."""
        return int(self.library.fault_after(self._handle, struct.pack(_POKE, *poke), cell))

    def run(self, pokes: Sequence[Poke], waves: bytes | None = None) -> tuple[int, int, int]:
        """Return how a run ended, what the call returned, and the cycles that were simulated."""
        library, handle = self.library, self._handle
        packed = b"".join(struct.pack(_POKE, *poke) for poke in pokes)
        ending = library.fault_run(handle, packed, len(pokes), waves)
        return ending, library.fault_result(handle), library.fault_simulated(handle)

    def read(self, spans: Sequence[slice]) -> bytes:
        """Return parts of the arena."""
        start = self.workload.arena_offset
        return b"".join(self.peek(start + s.start, s.stop - s.start) for s in spans)


@dataclass(frozen=True)
class Injection:
    """How to run the batches of a campaign. `outputs` are the spans of the arena that go back."""

    workload: Workload
    arena: bytes
    seed: bytes
    outputs: Sequence[slice]

    def _injector(self, kept: Kept) -> Injector:
        # Booting costs as much as hundreds of short runs, so each thread keeps its last SoC.
        key, thread = (vars(self.workload), self.arena, self.seed), threading.get_ident()
        if thread not in kept or kept[thread][0] != key:
            injector = Injector(self.workload, kept)
            injector.prepare(self.arena, self.seed)
            kept[thread] = key, injector
        return cast(Injector, kept[thread][1])

    def __call__(self, faults: Sequence[Sequence[Poke]], kept: Kept) -> list[tuple[Any, ...]]:
        """Return the ending, the result, the simulated cycles and the outputs of each run."""
        injector = self._injector(kept)
        # Equal outputs become one object, which is sent once.
        seen: dict[bytes, bytes] = {}
        runs = []
        for pokes in faults:
            run = injector.run(pokes)
            outputs = injector.read(self.outputs) if run[0] in (FINISHED, MISMATCHED) else b""
            runs.append((*run, seen.setdefault(outputs, outputs)))
        return runs
