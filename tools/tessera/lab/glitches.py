"""Probes that see glitches and transitions: proved if they can be, and otherwise tested."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tessera.campaign import statistics
from tessera.firmware.shares import scheme
from tessera.gates import engine, jobs
from tessera.gates.engine import Folder
from tessera.lab import pilot, stimuli
from tessera.lab.campaign import Finding
from tessera.lab.experiment import Experiment
from tessera.lab.probes import Nets, observer
from tessera.lab.stimuli import Fill
from tessera.sharings import Role
from tessera.support import progress
from tessera.support.arrays import Array

# The kinds of variable in sim/gates/prover.h
PUBLIC, SECRET, MASK, CARRYING_MASK, COPY = range(5)
# In the order of sim/gates/glitches.h
_VERDICTS = "proved", "open", "leaking"

USUAL_TRACES = 100_000
# A call of up to so many cycles is followed by a second one on the same shares.
_REPEATED_CYCLES = 2_000


@dataclass(frozen=True)
class Located:
    """The verdicts by net and their counts, and the t and the wires of each test that leaks."""

    verdicts: Array
    counts: dict[str, int]
    witnesses: list[tuple[float, Array]]


class Glitches(Nets):
    """All that can reach each net in a cycle. The campaign on the gates is its control."""

    name = "glitches"

    @classmethod
    def of(cls, experiment: Experiment, traces: int) -> "Glitches":
        """Test the open probes for many secrets."""
        return cls(experiment, stimuli.many_comparisons(traces), [1])

    def job(self, window: range, wanted: Array | None) -> jobs.Job:
        recipe = self._recipe(self._tables(explain=wanted is not None), window)
        return jobs.Probing(recipe, statistics.FALSE_ALARM_RATE, wanted)

    def locate(self, finding: Finding) -> Located:
        """Run again to where the tests that leak were seen."""
        verdicts, witnesses = finding.verdicts, []
        for first, end in sorted(set(finding.leaks[["first", "end"]].tolist())):
            leaks = np.sort(finding.leaks[finding.leaks["first"] == first], order="test")
            tables = self._tables(explain=False) | {"failed": leaks["test"].astype(np.uint64)}
            recipe = self._recipe(tables, range(first, end))
            folder = Folder(self.experiment.soc.engine, recipe.tables)
            with progress.working(f"Tracing the glitches of {self.experiment.name}"):
                for _ in folder:
                    pass
            verdicts, wires = np.maximum(verdicts, folder.verdicts), folder.witnesses
            ends = np.flatnonzero(np.diff(wires["test"])) + 1
            witnesses += [(float(leaks["t"][w["test"][0]]), w) for w in np.split(wires, ends)]
        counts = np.bincount(verdicts[self.experiment.soc.netlist.probes > 0], minlength=3)
        return Located(verdicts, dict(zip(_VERDICTS, counts.tolist(), strict=True)), witnesses)

    def _recipe(self, tables: dict[str, Array], window: range) -> jobs.Recipe:
        calls = self.experiment.calls if self.experiment.cycles <= _REPEATED_CYCLES else 1
        return self.experiment.recipe(tables, window, calls)

    def _tables(self, *, explain: bool) -> dict[str, Array]:
        experiment, soc = self.experiment, self.experiment.soc
        steering = [
            soc.role(role, hart)
            for hart in range(soc.harts)
            for role in ("branches", "branch_target")
        ]
        return {
            **observer(soc, engine.COUNTS, explain=explain),
            **self._pilot().tables(masks=experiment.masks),
            "fixed_words": np.array([pilot.WORDS, 2 * pilot.WORDS], np.uint32),
            "kinds": soc.netlist.probes,
            "variables": np.concatenate([np.zeros((0, 2)), *self._variables()]).astype(np.uint32),
            "followed": np.concatenate(steering),
        }

    def _pilot(self) -> pilot.Pilot:
        """Add as many traces that all have one secret."""
        usual, drawing, count = self.experiment.pilot, self.experiment.stimuli, 64 * pilot.WORDS
        one_secret = stimuli.Comparison(count, Fill.SEEDED, Fill.RANDOM)
        fixed = drawing.draw(one_secret, 0, count, drawing.generator("one secret"))
        inputs = np.concatenate([usual.inputs[:count], fixed.inputs[0], usual.inputs[count:]])
        keys = np.concatenate([usual.keys, fixed.keys[0, : pilot.WORDS]])
        return replace(usual, inputs=inputs, keys=keys)

    def _variables(self) -> Iterator[Array]:
        """Say what each bit of the stored inputs is."""
        experiment, first_row = self.experiment, 0
        for each in experiment.operation.inputs:
            roles, others = scheme(each.sharing).roles(each.size, experiment.implementation.shares)
            kinds = np.full(len(Role), PUBLIC)
            kinds[[Role.VALUE, Role.COPY]] = SECRET if each.secret else PUBLIC, COPY
            if experiment.masks:
                kinds[[Role.MASK, Role.CARRYING]] = MASK, CARRYING_MASK
            yield np.stack([kinds[roles], first_row + others], axis=1)
            first_row += len(roles)
