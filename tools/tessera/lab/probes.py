"""What a campaign looks at: nets, words of them, or pairs of bits from two cycles."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tessera.campaign import statistics
from tessera.gates import engine, jobs
from tessera.gates.engine import Folder
from tessera.gates.netlist import IF_USED, UNPROBED, VALUE
from tessera.gates.soc import FOREVER, GateSoc
from tessera.lab import places, stimuli
from tessera.lab.experiment import Experiment
from tessera.lab.stimuli import Comparison
from tessera.support import patterns
from tessera.support.arrays import Array

# All pairs of so many bits are tested. Beyond that, they are at most DISTANCE cycles apart, and a
# bit that comes back after _SPACING cycles is a new one.
_PAIRED_BITS, DISTANCE, _SPACING = 24_000, 16, 4
# Pairs times traces, and the bounds of those traces
_PAIRING_WORK, _PAIR_TRACES = 2e13, range(4_096, 65_536)


def observer(
    soc: GateSoc,
    mode: int,
    *,
    groups: Sequence[Array] = (),
    explain: bool = False,
    every: bool = False,
    spacing: int = FOREVER,
    probes: Array | None = None,
) -> dict[str, Array]:
    """Return the tables of sim/gates/observer.h."""
    netlist = soc.netlist
    nets = np.zeros((len(netlist.probes), 3), np.uint8)
    nets[:, 0] = netlist.probes if probes is None else probes
    if explain:
        nets[:, 1] = places.ranks(soc)
        counters = (soc.role("execute_pc", hart) for hart in range(soc.harts))
        nets[[soc.trigger, *(net for each in counters for net in each)], 2] = 1
    members = [np.stack([np.full_like(each, n), each], axis=1) for n, each in enumerate(groups)]
    return {
        "observer": np.array([mode, explain, every, spacing], np.uint32),
        "nets": nets,
        "groups": np.concatenate([np.zeros((0, 2), np.uint32), *members]),
    }


@dataclass(frozen=True)
class Probes(ABC):
    """A test at some `orders`, of a call and of a second one on the same shares."""

    experiment: Experiment
    comparisons: Sequence[Comparison]
    orders: Sequence[int]

    @property
    @abstractmethod
    def name(self) -> str:
        """What the progress display calls it."""

    @property
    def traces(self) -> int:
        """Of all comparisons, less the control."""
        return sum(2 * each.traces for each in self.comparisons if not each.control)

    @abstractmethod
    def job(self, window: range, wanted: Array | None) -> jobs.Job:
        """Return the work of screening a window, or of tallying some suspects."""

    @abstractmethod
    def t(self, tallies: Array, traces: int, order: int) -> tuple[Array, int]:
        """Return the t of each test of a comparison, and how many of them can be tested."""

    def _recipe(self, tables: dict[str, Array], window: range) -> jobs.Recipe:
        return self.experiment.recipe(tables, window, calls=self.experiment.calls)


class Nets(Probes):
    """The value and the toggle of every net."""

    name = "gates"

    @classmethod
    def of(cls, experiment: Experiment, traces: int) -> "Nets":
        """Test many secrets, with a control."""
        control = [stimuli.CONTROL] if experiment.masks else []
        return cls(experiment, [*stimuli.many_comparisons(traces), *control], [1])

    def job(self, window: range, wanted: Array | None) -> jobs.Job:
        tables = observer(self.experiment.soc, engine.COUNTS, explain=wanted is not None)
        return jobs.Counting(self._recipe(tables, window), statistics.FALSE_ALARM_RATE, wanted)

    def t(self, tallies: Array, traces: int, order: int) -> tuple[Array, int]:
        t = np.zeros(len(tallies), np.float32)
        self.experiment.soc.engine.screen(tallies.copy(), traces, 0, t, np.zeros(len(t), np.uint32))
        return t, len(t)


@dataclass(frozen=True)
class Words(Probes):
    """The toggles or the weight of up to 32 bits of a signal, or of all signals of a module."""

    power: str
    labels: Sequence[str]
    groups: Sequence[Array]

    @classmethod
    def of(
        cls, experiment: Experiment, traces: int, order: int, power: str, signals: str = "*"
    ) -> "Words":
        """Test orders 1 to `order`, on the words whose labels match the globs in `signals`."""
        # The shares of a slice word lie on one signal, so no sum has to bring them together,
        # except in the fused AND, whose domains have their own.
        operation = experiment.operation
        words = _words(
            experiment.soc, power, order > 1 and (operation.fused or not operation.sliced)
        )
        labels = patterns.choose("signal", signals, words)
        comparisons, orders = stimuli.long_comparisons(traces), range(1, order + 1)
        return cls(experiment, comparisons, orders, power, labels, [words[x] for x in labels])

    @property
    def name(self) -> str:
        return self.power

    def job(self, window: range, wanted: Array | None) -> jobs.Job:
        mode = engine.WEIGHTS if self.power == "weight" else engine.TOGGLES
        tables = observer(self.experiment.soc, mode, groups=self.groups, explain=wanted is not None)
        recipe, powers = self._recipe(tables, window), 2 * max(self.orders)
        return jobs.Summing(recipe, statistics.FALSE_ALARM_RATE, wanted, powers)

    def t(self, tallies: Array, traces: int, order: int) -> tuple[Array, int]:
        fixed, random = tallies.transpose(1, 2, 0)
        testable = statistics.testable(fixed + random, 2 * traces, order)
        t = statistics.welch(fixed, traces, random, traces, order)
        return np.where(testable, t, 0).astype(np.float32), int(testable.sum())


def _words(soc: GateSoc, power: str, sums: bool) -> dict[str, Array]:
    netlist, unused = soc.netlist, "[changed]" if power == "weight" else "[stored]"
    words: dict[bytes, tuple[str, Array]] = {}
    modules = defaultdict(list)
    for name in (name for name in netlist.preferred if not name.endswith(unused)):
        nets = netlist.signals[name]
        for first in range(0, len(nets), 32):
            word = np.unique(nets[first : first + 32])
            if len(word := word[netlist.probes[word] != UNPROBED]):
                label = f"{name}[{first}+:32]" if len(nets) > 32 else name
                words.setdefault(word.tobytes(), (label, word))
                instance = re.match(r"((.*\.)?u_\w+)\.", name)
                modules[f"sum({instance[1] if instance else 'soc'})"].append(word)
    summed = {name: np.unique(np.concatenate(each)) for name, each in modules.items() if sums}
    return dict(words.values()) | summed


def all_toggles(soc: GateSoc) -> Array:
    """Return the nets whose toggles add up to the chip's power, with the cells of its RAM."""
    netlist = soc.netlist
    stored = [netlist.signals[f"{memory}[stored]"] for memory in netlist.memories]
    return np.setdiff1d(np.flatnonzero(netlist.probes), np.concatenate(stored)).astype(np.uint32)


@dataclass(frozen=True)
class Pairs(Probes):
    """The XOR of two bits, each the value or the toggle of a net. With both bits' own tests, that
    covers all that the two show together."""

    flip_flops: bool = False
    distance: int | None = None

    name = "two cycles"

    @classmethod
    def of(cls, experiment: Experiment, traces: int, window: range) -> "Pairs":
        """Take all pairs of a gadget's bits, and in a longer call fewer, on fewer traces."""
        pairs = cls(experiment, [], [2])
        cycles = 2 * (min(window.stop, experiment.cycles) - window.start)
        if (bits := pairs._first_bits(window)[0]) > _PAIRED_BITS:
            pairs = replace(pairs, flip_flops=True)
            bits, within = pairs._first_bits(window)
        count = bits**2 / 2
        if bits > _PAIRED_BITS:
            pairs = replace(pairs, distance=DISTANCE)
            count = (bits / within) ** 2 * cycles * (DISTANCE + _SPACING)
        most = min(max(_PAIRING_WORK / max(count, 1), _PAIR_TRACES.start), _PAIR_TRACES.stop)
        most = most // _PAIR_TRACES.start * _PAIR_TRACES.start
        return replace(pairs, comparisons=stimuli.long_comparisons(min(traces, int(most))))

    def _first_bits(self, window: range) -> tuple[int, int]:
        """Count bits until there are too many for all pairs, and the cycles that they took."""
        bits = cycles = 0
        for folded in Folder(self.experiment.soc.engine, self.job(window, None).recipe.tables):
            tests = folded.tests
            bits += len(tests)
            cycles += int(jobs.elapsed(tests["cycle"]).max(initial=0)) + 1
            if bits > _PAIRED_BITS:
                break
        return bits, cycles

    @property
    def coverage(self) -> str:
        """Which pairs are tested."""
        bits = "flip-flops" if self.flip_flops else "nets"
        return (
            f"{bits} up to {self.distance} cycles apart"
            if self.distance
            else f"all pairs of {bits}"
        )

    def job(self, window: range, wanted: Array | None) -> jobs.Job:
        soc, probes = self.experiment.soc, self.experiment.soc.netlist.probes.copy()
        ahead, random = soc.netlist.generators()
        probes[ahead], probes[random] = UNPROBED, IF_USED
        if self.flip_flops:
            stored = np.isin(np.arange(len(probes)), soc.netlist.flip_flops) | (probes == VALUE)
            probes = probes * stored
        spacing = _SPACING if self.distance else FOREVER
        explain = wanted is not None
        tables = observer(soc, engine.BITS, explain=explain, spacing=spacing, probes=probes)
        distance = self.distance + _SPACING if self.distance else FOREVER // 2
        recipe = self._recipe(tables, window)
        return jobs.Pairing(recipe, statistics.FALSE_ALARM_RATE, wanted, distance)

    def t(self, tallies: Array, traces: int, order: int) -> tuple[Array, int]:
        return tallies, len(tallies)
