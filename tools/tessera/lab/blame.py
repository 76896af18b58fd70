"""Turns the probes and cycles that leak into instructions and source lines."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tessera.firmware.disassembly import Listing
from tessera.lab.campaign import Findings
from tessera.lab.experiment import CLASSES, Experiment
from tessera.lab.recorder import Columns, Stimulus
from tessera.lab.stages import Stage, stage
from tessera.support.arrays import Array
from tessera.toolchain import rtl

Leak = dict[str, Any]

_SIGNALS_NAMED = 8
_DIGEST_TRACES = 24


class Timeline:
    """The reference trace: which instruction was in which stage, cycle by cycle."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        decode, execute, retire, busy = self._control(experiment.reference)
        # A bubble stands for the last instruction before it.
        occupied = np.where(retire | busy, np.arange(len(execute)), 0)
        self._execute = execute[np.maximum.accumulate(occupied)]
        self._decode = decode

    def _control(self, stimulus: Stimulus, trace: int = 0) -> Array:
        probes = self.experiment.probes("decode_pc", "execute_pc", "retire", "busy")
        return self.values(probes, stimulus, trace)

    def values(self, probes: Sequence[int], stimulus: Stimulus, trace: int = 0) -> Array:
        """Return the values of some probes, by probe and cycle."""
        experiment = self.experiment
        values = np.zeros((experiment.cycles, len(probes)), np.uint32)
        experiment.recorder.choose(Columns(probes))
        experiment.recorder.run(stimulus, trace, range(experiment.cycles), values=values)
        return values.T

    def digests(self, probes: Sequence[int]) -> Array:
        """Mix the values of several traces, in which a narrow signal is seldom zero by chance."""
        experiment = self.experiment
        classes = np.resize(CLASSES, _DIGEST_TRACES)
        stimulus = experiment.draw(classes, experiment.generator("blame")).stimulus
        digests = np.zeros((len(probes), experiment.cycles), np.uint32)
        for trace in range(_DIGEST_TRACES):
            digests = digests * 3 + self.values(probes, stimulus, trace)
        return digests

    def pc(self, where: Stage, cycles: Array) -> Array:
        """Return the address of the instruction in a stage."""
        if where is Stage.DECODE:
            return np.asarray(self._decode[cycles])
        return np.asarray(self._execute[np.maximum(cycles - where, 0)])

    def functions(self, window: range) -> list[str]:
        """Name the function that runs in each cycle."""
        addresses = self._execute[window.start : window.stop].tolist()
        places = self.experiment.image.locate(addresses)
        return [places[pc].function for pc in addresses]

    def divergence(self) -> int:
        """Return the last cycle before traces with other inputs first take another path."""
        experiment, first = self.experiment, self.experiment.cycles - 1
        stimulus = experiment.draw(np.arange(24) % 2, experiment.generator("timing")).stimulus
        usual = self._control(experiment.reference)[1:]
        for trace in range(len(stimulus.seeds)):
            differs = (self._control(stimulus, trace)[1:] != usual).any(axis=0)
            first = min(first, int(differs.argmax()) - 1 if differs.any() else first)
        return first

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.experiment.image)

    def describe(self, addresses: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Give the text and the source of instructions."""
        image = self.experiment.image
        return {
            pc: {
                "pc": f"{pc:#010x}",
                "text": self._listing.text(pc, image.word(pc)),
                "function": place.function,
                "source": place.source,
            }
            for pc, place in image.locate(addresses).items()
        }


def timing_leak(timeline: Timeline, lengths: set[int]) -> Leak:
    """Blame a running time that varies on the instruction at which traces part."""
    cycle = timeline.divergence()
    pc = int(timeline.pc(Stage.EXECUTE, np.array(cycle)))
    instruction = timeline.describe([pc])[pc]
    signal = f"timing: {min(lengths):,} to {max(lengths):,} cycles"
    return _leak(signal, cycle, None, [instruction]) | {"repeats": 1, "signals": []}


def _leak(signal: str, cycle: int, t: float | None, involved: Sequence[dict[str, Any]]) -> Leak:
    blamed = involved[-1]
    return {
        "signal": signal,
        "pc": blamed["pc"],
        "source": blamed["source"],
        "t": t,
        "cycle": cycle,
        "instructions": list(involved),
    }


def causes(timeline: Timeline, findings: Findings, order: int) -> list[Leak]:
    """Return one entry for each instruction of the source that leaks, the worst first."""
    tests = findings.leaks[findings.leaks["order"] == order]
    tests = tests[np.argsort(-np.abs(tests["t"]), kind="stable")]
    labels = findings.plan.labels()
    blamed, earlier = _attribute(timeline, findings, tests)
    described = timeline.describe(np.union1d(blamed, earlier[earlier > 0]).tolist())

    # A loop repeats an address, and a macro a line.
    groups: dict[tuple[str, str], list[int]] = {}
    for pc in np.unique(blamed).tolist():
        each = described[pc]
        groups.setdefault((each["source"] or each["pc"], each["text"].split()[0]), []).append(pc)
    members = sorted((np.flatnonzero(np.isin(blamed, pcs)) for pcs in groups.values()), key=min)

    leaks = []
    for indices in members:
        worst, same = indices[0], tests[indices]
        pcs = dict.fromkeys(int(pc) for pc in (earlier[worst], blamed[worst]) if pc)
        involved = [described[pc] for pc in pcs]
        signals = [labels[column] for column in dict.fromkeys(same["column"].tolist())]
        leak = _leak(signals[0], int(same["cycle"][0]), round(float(same["t"][0]), 2), involved)
        repeats = np.unique(same["cycle"].astype(int) * len(labels) + same["column"]).size
        leaks.append(leak | {"repeats": repeats, "signals": signals[:_SIGNALS_NAMED]})
    return leaks


def _attribute(timeline: Timeline, findings: Findings, tests: Array) -> tuple[Array, Array]:
    """Find the instruction that caused each toggle, and that whose value it replaced, or 0."""
    labels, probes = findings.plan.labels(), findings.plan.probes
    columns = np.unique(tests["column"]).tolist()
    chosen = [probes[column] for column in columns if column < len(probes)]
    values = timeline.digests(chosen)
    blamed, earlier = np.zeros((2, len(tests)), np.uint32)
    for index, column in enumerate(columns):
        mine = tests["column"] == column
        cycles, where = tests["cycle"][mine], stage(labels[column])
        blamed[mine] = timeline.pc(where, cycles)
        if column >= len(probes) or labels[column].endswith(rtl.signal("ram_stored")):
            continue
        value, before = values[index], np.maximum(cycles - 1, 0)
        changes = np.flatnonzero(np.diff(value, prepend=~value[0]))
        if timeline.experiment.weights:  # a value leaks for as long as it stays
            since = changes[np.searchsorted(changes, cycles, side="right") - 1]
            blamed[mine] = timeline.pc(where, since)
            continue
        since = changes[np.searchsorted(changes, before, side="right") - 1]
        writer = np.where((value[before] != 0) & (since > 0), timeline.pc(where, since), 0)
        # A wire that falls back to zero shows only the value that it held.
        idle = (value[cycles] == 0) & (writer != 0) & (where != Stage.WRITTEN)
        blamed[mine] = np.where(idle, writer, blamed[mine])
        earlier[mine] = writer
    return blamed, earlier
