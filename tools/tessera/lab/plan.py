"""Decides which probes need a column: all but the aliases and those that no trace changes.

A few pilot traces suggest the plan. Every later trace checks it, and a probe that was misjudged
gets its column, after which the campaign starts again.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from tessera.lab.experiment import CLASSES, RANDOM, Experiment
from tessera.lab.recorder import Columns
from tessera.support.arrays import Array

_PILOT_CYCLES, _PILOT_TRACES = 150_000, range(9, 300)

# The columns after the probes': none, a sum for each module, or the sum of all
Sums = Literal["none", "modules", "all"]
Value = TypeVar("Value")


class MisjudgedError(Exception):
    """A trace showed that the probes in `args[0]` need a column."""


@dataclass(frozen=True)
class Plan:
    """`same_as[p]` is p for a probe with a column, else its alias that has one, or -1."""

    names: Sequence[str]
    same_as: Array
    sums: Sums

    @cached_property
    def probes(self) -> list[int]:
        """The probes that have a column."""
        return [p for p, same in enumerate(self.same_as) if same == p]

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The columns that make up each sum."""
        if self.sums != "modules":
            return {"soc": list(range(len(self.probes)))} if self.sums == "all" else {}
        columns: dict[str, set[int]] = defaultdict(set)
        position = {probe: column for column, probe in enumerate(self.probes)}
        for name, same in zip(self.names, self.same_as, strict=True):
            if same >= 0:
                instance = re.match(r"((.*\.)?u_\w+)\.", name)
                columns[instance[1] if instance else "soc"].add(position[same])
        return {module: sorted(each) for module, each in columns.items() if len(each) > 1}

    @property
    def columns(self) -> Columns:
        """What the recorder is to sample."""
        return Columns(self.probes, list(self.groups.values()))

    def labels(self) -> list[str]:
        """Name each column."""
        return [*(self.names[p] for p in self.probes), *(f"sum({m})" for m in self.groups)]

    def follow(self, campaign: Callable[["Plan"], Value]) -> Value:
        """Run a campaign, with more columns for as long as it finds that it needs them."""
        plan = self
        while True:
            try:
                return campaign(plan)
            except MisjudgedError as error:
                same_as = plan.same_as.copy()
                same_as[error.args[0]] = error.args[0]
                plan = replace(plan, same_as=same_as)


def pilot(experiment: Experiment, window: range, sums: Sums) -> Plan:
    """Make a plan from a few traces. The sum of all probes keeps the unchanging ones too."""
    count = min(max(_PILOT_CYCLES // window.stop, _PILOT_TRACES.start), _PILOT_TRACES.stop)
    classes = np.array([*CLASSES, *[RANDOM] * (count - len(CLASSES))])
    stimulus = experiment.draw(classes, experiment.generator("pilot")).stimulus
    rows = []
    for trace in range(count):
        experiment.recorder.run(stimulus, trace, window)
        rows.append(experiment.recorder.fingerprints.copy())

    names = experiment.names
    same_as = np.full(len(names), -1)
    first: dict[bytes, int] = {}
    histories = np.array(rows).T
    for probe in sorted(range(len(names)), key=lambda p: _preference(names[p])):
        if sums == "all" or (histories[probe] != histories[probe, 0]).any():
            same_as[probe] = first.setdefault(histories[probe].tobytes(), probe)
    return Plan(names, same_as, sums)


def _preference(name: str) -> tuple[bool, bool, bool, int, str]:
    """Of several names for one wire, prefer a register's, then a whole signal that is no port."""
    signal = name.rpartition(".")[2].partition("[")[0]
    is_piece, is_port = name.endswith("+:32]"), signal.endswith(("_i", "_o"))
    return not signal.endswith("_q"), is_piece, is_port, name.count("."), name
