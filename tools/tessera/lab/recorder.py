"""Drives sim/lab: runs one call again and again from a snapshot, and probes it.

This module travels to Dask's workers with each batch, as `tessera.simulator.paused` does.
"""

import weakref
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from tessera.simulator.paused import Array, Kept, PausedSoc, Prototypes, Workload, address

# Traces are summed in blocks of about this many samples.
_BLOCK_SAMPLES = 2_000_000
_FAILURES = {-1: "did not finish", -2: "trapped or exited"}
_FUNCTIONS: Prototypes = {
    "lab_new": (c_void_p, c_void_p, c_bool),
    "lab_delete": (None, c_void_p),
    "lab_probes": (c_size_t, c_void_p),
    "lab_name": (c_char_p, c_void_p, c_size_t),
    "lab_choose": (None, c_void_p, c_void_p, c_size_t),
    "lab_add_sum": (None, c_void_p, c_void_p, c_size_t),
    "lab_record": (c_int64, c_void_p, c_void_p),
    "lab_accumulate": (None, c_void_p, c_void_p, c_size_t, c_size_t, c_size_t, c_void_p),
}


@dataclass(frozen=True)
class Stimulus:
    """For each trace, the contents of the arena and the seed of the SoC's generator."""

    arenas: Array
    seeds: Array


@dataclass(frozen=True)
class Columns:
    """What a row of samples holds: some probes, and then sums of those columns."""

    probes: Sequence[int]
    sums: Sequence[Sequence[int]] = ()

    def __len__(self) -> int:
        return len(self.probes) + len(self.sums)


class Recorder(PausedSoc):
    """A SoC that waits at the start of an operation. After a run, `arena` has its outputs.

    With `weights`, a sample counts the ones of a probe and not its toggles.
    """

    def __init__(self, workload: Workload, kept: Kept, *, weights: bool = False) -> None:
        super().__init__(workload, _FUNCTIONS, kept)
        library = self.library
        self._handle = library.lab_new(self.soc, weights)
        weakref.finalize(self, library.lab_delete, self._handle)
        self.columns = Columns([])
        self.arena: Array = np.zeros(0, np.uint8)
        self.fingerprints = np.zeros(library.lab_probes(self._handle), np.uint32)

    def names(self) -> list[str]:
        """Name all the probes."""
        count = len(self.fingerprints)
        return [self.library.lab_name(self._handle, i).decode() for i in range(count)]

    def choose(self, columns: Columns) -> None:
        """Set the columns of the traces to come."""
        self.columns = columns
        calls = [self.library.lab_choose, *[self.library.lab_add_sum] * len(columns.sums)]
        for call, members in zip(calls, [columns.probes, *columns.sums], strict=True):
            array = np.array(members, np.uint32)
            call(self._handle, address(array), len(array))

    def run(
        self,
        stimulus: Stimulus,
        trace: int,
        window: range,
        *,
        pulses_to_end: int = 0,
        samples: Array | None = None,
        values: Array | None = None,
    ) -> int:
        """Record a window of one trace. Return the length of the operation, or 0 if not known."""
        self.arena = stimulus.arenas[trace].copy()
        seed = stimulus.seeds[trace].copy()
        run = (c_uint64 * 12)(
            *(address(seed), address(self.arena), self.workload.arena_offset, len(self.arena)),
            *(self.workload.measured_call, window.start, len(window), pulses_to_end),
            *(self.workload.cycle_limit, *map(address, (samples, values, self.fingerprints))),
        )
        length = int(self.library.lab_record(self._handle, run))
        if length < 0:
            raise ChildProcessError(f"a trace {_FAILURES[length]}")
        return length

    def accumulate(self, samples: Array, centre: Array, sums: Array) -> None:
        """Add the powers of each trace's difference from the centre to `sums[power - 1]`."""
        self.library.lab_accumulate(
            address(samples), address(centre), len(samples), centre.size, len(sums), address(sums)
        )


@dataclass(frozen=True)
class Sampling:
    """How to record the batches of a campaign.

    `same_as[p]` says why probe p has no column: it is an alias of that probe, or, for -1, it is the
    same in all traces. Both claims are checked in every trace.
    """

    workload: Workload
    columns: Columns
    same_as: Array
    reference: Stimulus
    window: range
    timed: bool  # run each trace to the end of the operation
    powers: int  # to sum; 0 returns the samples of the last column instead
    classes: int
    verified: int  # traces of each batch whose outputs go back
    weights: bool = False

    def __call__(self, batch: tuple[Stimulus, Array], kept: Kept) -> dict[str, Any]:
        """Record a batch of traces with their classes."""
        stimulus, classes = batch
        recorder = Recorder(self.workload, kept, weights=self.weights)
        recorder.choose(self.columns)
        centre = np.zeros((len(self.window), len(self.columns)), np.int16)
        recorder.run(self.reference, 0, self.window, samples=centre)
        usual = recorder.fingerprints.copy()

        block = np.zeros((max(8, _BLOCK_SAMPLES // max(1, centre.size)), *centre.shape), np.int16)
        sums = np.zeros((self.classes, self.powers, *centre.shape))
        last_column = np.zeros((len(classes), 0 if self.powers else len(centre)), np.int16)
        fingerprints = np.zeros((min(len(block), len(classes)), len(usual)), np.uint32)
        misjudged = np.zeros(len(usual), bool)
        lengths, arenas = set(), {}
        remaining = self.workload.calls - self.workload.measured_call
        for kind in range(self.classes):
            members = np.flatnonzero(classes == kind)
            for start in range(0, len(members), len(block)):
                traces = members[start : start + len(block)]
                for row, trace in enumerate(traces.tolist()):
                    pulses = remaining if trace < self.verified else int(self.timed)
                    lengths.add(
                        recorder.run(
                            stimulus, trace, self.window, pulses_to_end=pulses, samples=block[row]
                        )
                    )
                    fingerprints[row] = recorder.fingerprints
                    if trace < self.verified:
                        arenas[trace] = recorder.arena
                misjudged |= self._misjudged(fingerprints[: len(traces)], usual)
                if self.powers:
                    recorder.accumulate(block[: len(traces)], centre, sums[kind])
                else:
                    last_column[traces] = block[: len(traces), :, -1]

        return {
            "sums": sums,
            "samples": last_column,
            "counts": np.bincount(classes, minlength=self.classes),
            "lengths": lengths - {0},
            "arenas": arenas,
            "misjudged": np.flatnonzero(misjudged),
        }

    def _misjudged(self, fingerprints: Array, usual: Array) -> Array:
        """Say for each probe whether one of these traces contradicts `same_as`."""
        unchanging = self.same_as < 0
        changed = (fingerprints != usual).any(axis=0)
        aliases = np.flatnonzero(~unchanging)
        found: Array = changed & unchanging
        ours, theirs = (fingerprints.take(p, axis=1) for p in (aliases, self.same_as[aliases]))
        found[aliases] = (ours != theirs).any(axis=0)
        return found
