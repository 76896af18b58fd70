"""Drives sim/faults, which runs hundreds of copies of a netlist at once, each with its own faults.

This module travels to Dask's workers with each batch, as `engine` does.
"""

import ctypes
from collections.abc import Mapping
from ctypes import c_bool, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tessera.simulator.loading import Array, Kept, Prototypes, address, load

# How a run ends. One that rejoined the run without a fault, or was dead, was cut short there.
FINISHED, REJOINED, TRAPPED, HUNG, MISMATCHED = range(5)
# Runs start in cycles that are multiples of this.
GRID = 16

# In a cycle of a run, a flip-flop or a word becomes (itself & keep) ^ flip.
POKE = np.dtype([(name, "u4") for name in ("run", "cycle", "target", "keep", "flip")])
OUTCOME = np.dtype(
    [(name, "u4") for name in ("ending", "result", "cycle", "simulated", "output", "strayed")]
)
# What a recording gives, beside that
_RECORDED = dict.fromkeys(("watched", "varying", "last_state", "states", "live"), "u8")
_RECORDED |= dict.fromkeys(("written", "edges", "last_words", "needs"), "u4")

_FUNCTIONS: Prototypes = {
    "faults_tables_new": (c_void_p,),
    "faults_tables_delete": (None, c_void_p),
    "faults_tables_set": (None, c_void_p, c_char_p, c_void_p, c_size_t),
    "faults_tables_get": (c_void_p, c_void_p, c_char_p, c_void_p),
    "faults_run": (None, c_void_p, c_bool, c_void_p, c_void_p),
}


class Runs(NamedTuple):
    """The pokes of some runs. Those of a run's last cycle last for its `spans` of instructions."""

    pokes: Array
    spans: Array


@dataclass
class Injection:
    """The library, and the tables of sim/faults but for the runs."""

    library: bytes
    tables: Mapping[str, Array]
    _stop: Array = field(default_factory=lambda: np.zeros(1, np.uint8))

    @property
    def stopped(self) -> bool:
        """Set this to have the batches that are running give up."""
        return bool(self._stop[0])

    @stopped.setter
    def stopped(self, value: bool) -> None:
        self._stop[0] = value

    def __call__(self, runs: Runs, kept: Kept, *, recording: bool = False) -> dict[str, Array]:
        """Return the `outcomes`, and the `outputs` that those number."""
        pokes = runs.pokes[np.lexsort((runs.pokes["cycle"], runs.pokes["run"]))]
        bounds = pokes["run"].searchsorted(np.arange(len(runs.spans) + 1))
        tables = {
            **self.tables,
            "pokes": pokes.view(np.uint32).reshape(-1, POKE.itemsize // 4)[:, 1:],
            "runs": np.column_stack([bounds[:-1], bounds[1:], runs.spans]).astype(np.uint32),
        }
        library = load(self.library, _FUNCTIONS, kept)
        given, found = library.faults_tables_new(), library.faults_tables_new()

        def result(name: str, kind: Any) -> Array:
            size = c_size_t()
            data = library.faults_tables_get(found, name.encode(), ctypes.byref(size))
            return np.frombuffer(ctypes.string_at(data, size.value) if size.value else b"", kind)

        try:
            for name, table in tables.items():
                table = np.ascontiguousarray(table)
                library.faults_tables_set(given, name.encode(), address(table), table.nbytes)
            library.faults_run(given, recording, address(self._stop), found)
            kinds = {"outcomes": OUTCOME, "outputs": np.uint32, **_RECORDED}
            return {name: result(name, kind) for name, kind in kinds.items()}
        finally:
            library.faults_tables_delete(given)
            library.faults_tables_delete(found)
