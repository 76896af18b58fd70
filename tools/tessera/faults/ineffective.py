"""Tests whether a fault's having no effect depends on a secret, over many inputs and masks.

That is what "SIFA: Exploiting Ineffective Fault Inductions on Symmetric Cryptography" by Dobraunig
et al. exploits, and no check of the result can prevent.
"""

import csv
import io
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from tessera.campaign import statistics
from tessera.faults.campaign import FaultCampaign, Tally, choose_window
from tessera.faults.damage import Damage, Data
from tessera.faults.model import Fault, Model
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.faults.soc import WORD, runs_of
from tessera.gates.faults import Runs
from tessera.spec import Values
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.target import session
from tessera.target.campaign_inputs import CampaignInputs

NAME = "ineffective"
# What is drawn anew in each run of a group. Public inputs are alike in all.
GROUPS = "fixed", "same key", "random"
_EACH, _FAULTS = 128, 32
RUNS = len(GROUPS) * _EACH


def _one_bit(rng: np.random.Generator) -> Damage:
    """A bit that is cleared shows itself, and one that is inverted what it is multiplied with."""
    bit = 1 << int(rng.integers(32))
    return (WORD ^ bit, 0) if rng.integers(2) else (WORD, bit)


class Trials(Model):
    """Each of some faults in words of data, on the same `inputs` and masks as the others."""

    def __init__(self, reference: Reference, instructions: Array, faults: int) -> None:
        super().__init__(reference)
        data = Data(reference, instructions, _one_bit)
        if not data.count:
            raise TesseraError(f"the {NAME} model finds nothing to strike in this window")
        rng = np.random.default_rng([reference.board.seed, *NAME.encode()])
        places = np.sort(np.resize(rng.permutation(data.count), faults)).tolist()
        self.faults = [data.fault(place, number) for number, place in enumerate(places)]
        self.count = RUNS * faults

        implementation, operation = reference.implementation, reference.operation
        fixed = CampaignInputs(implementation, operation, reference.board.seed).fixed
        secrets = {each.name for each in operation.inputs if each.secret}
        self.inputs: list[Values] = [
            session.draw_inputs(
                implementation, operation, rng, **{n: v for n, v in fixed.items() if n not in drawn}
            )
            for drawn in (set(), secrets - {"key"}, secrets)
            for _ in range(_EACH)
        ]
        self.expected = [session.host_call(implementation, operation.model, x) for x in self.inputs]
        self._starts = [runs_of([reference.other_inputs(each)]).pokes for each in self.inputs]

    def instructions(self, places: Array) -> Array:
        return np.take([each.instruction for each in self.faults], places // RUNS)

    def fault(self, place: int, number: int) -> Fault:
        fault = self.faults[place // RUNS]
        return replace(fault, what=f"{fault.what}, on inputs of the group {group_of(place)}")

    def runs(self, places: Array, numbers: Array) -> Runs:
        faults = runs_of([self.faults[place].pokes for place in (places // RUNS).tolist()])
        starts = [self._starts[place] for place in (places % RUNS).tolist()]
        pokes = np.concatenate(starts)
        pokes["run"] = np.repeat(np.arange(len(places)), list(map(len, starts)))
        return Runs(np.concatenate([pokes, faults.pokes]), faults.spans)


def group_of(run: int) -> str:
    """Name the group of a run."""
    return GROUPS[run % RUNS // _EACH]


class IneffectiveCampaign(FaultCampaign):
    """`injections` is rounded up to whole faults."""

    keeps_all = True

    def __init__(self, reference: Reference, injections: int | None, span: str | None) -> None:
        instructions, window = choose_window(reference, span)
        self.trials = Trials(reference, instructions, -(-(injections or RUNS * _FAULTS) // RUNS))
        super().__init__(self.trials, NAME, window, self.trials.count, dead_ends=False)
        self.exhaustive = False

    def inputs(self, number: int) -> tuple[Values, Values]:
        return self.trials.inputs[number % RUNS], self.trials.expected[number % RUNS]

    def judge(self, numbers: range, found: dict[str, Array], stored: Array) -> Array:
        which, expected = np.array(numbers) % RUNS, self.trials.expected
        return self.reference.judge.classify(found["outcomes"], stored, expected, which)

    def statistics(self, tally: Tally) -> tuple[Array, Array, float]:
        """Return, by fault, the share of each group's runs without effect and the largest t between
        two groups; and the threshold."""
        unharmed = tally.runs["outcome"] == FaultOutcome.NO_EFFECT
        rates = unharmed.reshape(-1, len(GROUPS), _EACH).mean(axis=2)
        one, other = (rates[:, list(each)] for each in zip(*combinations(range(3), 2), strict=True))
        mean = (one + other) / 2
        t = np.abs(one - other) / np.sqrt(np.maximum(2 * mean * (1 - mean), 1e-9) / _EACH)
        return rates, t.max(axis=1), statistics.threshold(t.size, _EACH)

    def export(self, path: Path, tally: Tally) -> None:
        """Write a row for each run. Outputs are in hexadecimal, and empty if there are none."""
        operation, text = self.reference.operation, io.StringIO()
        inputs, outputs = ([each.name for each in x] for x in (operation.inputs, operation.outputs))
        table = csv.writer(text)
        labels = "run", "fault", "cycle", "what", "group", "outcome"
        table.writerow([*labels, *inputs, *(f"{name} after" for name in outputs)])
        for run, outcome in enumerate(map(FaultOutcome, tally.runs["outcome"].tolist())):
            fault, (given, opened) = self.trials.faults[run // RUNS], self.inputs(run)
            if outcome > FaultOutcome.DETECTED_UNCHANGED:
                stored = tally.wrong_outputs.get(run)
                opened = {} if stored is None else self.reference.judge.opened(stored) or {}
            values = [*(given[name] for name in inputs), *(opened.get(n, b"") for n in outputs)]
            about = run, run // RUNS, fault.pokes[0][0], fault.what, group_of(run), outcome.words
            table.writerow([*about, *(each.hex() for each in values)])
        files.write_text(path, text.getvalue())
