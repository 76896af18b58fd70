"""Tests and mends a draft in turn, until the models find it clean or find a flaw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.lab import blame, campaign
from tessera.lab.experiment import WHOLE, Experiment
from tessera.lab.glitches import Glitches
from tessera.lab.probes import Nets
from tessera.leakage import simulated
from tessera.repair import feedback, values
from tessera.repair.code import Step, Unit
from tessera.repair.draft import Workshop
from tessera.repair.feedback import Demands
from tessera.repair.parking import Parking
from tessera.repair.values import Values, Visit
from tessera.results.leakage import Leak, LeakageResult
from tessera.results.store import Store
from tessera.spec import Operation
from tessera.support import options, progress
from tessera.support.errors import TesseraError
from tessera.support.progress import log

# The traces of a round, on the gates and with glitches
_QUICK_TRACES, _QUICK_GLITCHES = 50_000, 10_000
_MOST_ROUNDS = 40


class Rounds:
    """Afterwards there are `verdicts` on the draft, or else `flaws`."""

    def __init__(
        self,
        workshop: Workshop,
        units: Sequence[Unit],
        operations: Sequence[Operation],
        *,
        wipes: bool,
        guest: bool,
    ) -> None:
        self._workshop, self._units, self._operations = workshop, units, operations
        self._blocks, self._values = [b for unit in units for b in unit.blocks], Values()
        self._remedies = (
            Parking(units, self._values) if guest else Demands(units, self._values, wipes=wipes)
        )
        self._visits: list[Visit] = []
        self._steps: dict[int, Step] = {}
        self.verdicts: list[LeakageResult] = []
        self.flaws: list[Leak] = []
        self.leaks = self.count = 0

    def run(
        self, board: Board, settings: simulated.Settings, workers: Runner, scratch: Path
    ) -> None:
        """Only traces of a new seed give a verdict. Those that show a leak are spent."""
        seed, mended = board.seed, False
        for self.count in range(1, _MOST_ROUNDS + 1):
            self._workshop.write(self._units)
            leaks = self._quick_test(board, settings, workers)
            if not leaks:
                seed = (seed + 1) % options.LIMITS["SEED"]
                store = Store(LeakageResult, scratch / str(self.count))
                fresh, draft = replace(board, seed=seed), self._workshop.draft
                verdicts = [
                    simulated.assess(store, fresh, settings, workers, draft, each)[0]
                    for each in self._operations
                ]
                if not (leaks := [leak for each in verdicts for leak in each.leaks]):
                    self.verdicts = verdicts
                    return
            self.flaws = feedback.evident_flaws(leaks, self._steps)
            if mended and not self.flaws:
                self.flaws = self._remedies.tighten(leaks, self._steps)
            if self.flaws:
                return
            self.leaks += len(leaks)
            log.info(f"{self._workshop.draft.name}, round {self.count}: {len(leaks):,} to mend")
            if not self._mend() and not mended:
                self.flaws = self._remedies.tighten(leaks, self._steps)
                self._mend()
            mended = True
        raise TesseraError(f"it still leaks after {_MOST_ROUNDS} rounds, at {leaks[0].signal}")

    def _mend(self) -> bool:
        """Say whether anything changed."""
        before = [list(block.lines) for block in self._blocks]
        with progress.working(f"Mending {self._workshop.draft.name}"):
            self._remedies.mend(self._visits)
        return before != [block.lines for block in self._blocks]

    def _quick_test(
        self, board: Board, settings: simulated.Settings, workers: Runner
    ) -> list[Leak]:
        """Glitches wait until the gates are clean. The first round also records the values."""
        draft = self._workshop.draft
        experiments = [Experiment(board, draft, each) for each in self._operations]
        self._steps = self._workshop.steps(experiments[0].image)
        if self.count == 1:
            self._record(experiments)
        leaks, most = [], settings.traces or _QUICK_TRACES
        for each in experiments:
            nets = Nets.of(each, min(most, _QUICK_TRACES))
            leaks += blame.causes(campaign.run(workers, WHOLE, [nets]).found)
        if leaks or not (draft.shares == 2 if settings.glitches is None else settings.glitches):
            return leaks
        for each in experiments:
            glitches = Glitches.of(each, min(most, _QUICK_GLITCHES))
            (found,) = campaign.run(workers, WHOLE, [glitches]).found
            leaks += blame.glitch_causes(each, glitches.locate(found))
        return leaks

    def _record(self, experiments: Sequence[Experiment]) -> None:
        home = {line.step: block for block in self._blocks for line in block.lines}
        steps = self._steps
        first = {pc: (s, home[s]) for pc, s in steps.items() if steps.get(pc - 4) is not s}
        for each in experiments:
            with progress.working(f"Following the values of {each.name}"):
                self._visits += values.record(each, first, self._values)
        if (core := experiments[0].soc.core) and not self._values:
            raise TesseraError(f"a repair follows result_o, which is constant in {core.name}")

    @property
    def changes(self) -> dict[str, int]:
        """How often each remedy was used."""
        lines = (line for block in self._blocks for line in block.lines)
        return dict(Counter(remedy for line in lines for remedy, _ in line.changes).most_common())

    @property
    def untested(self) -> list[str]:
        """The functions that were not seen to run."""
        seen = {visit.block for visit in self._visits}
        ran = {name for block in seen if block for name in block.labels}
        return sorted({name for unit in self._units for name in unit.functions} - ran)
