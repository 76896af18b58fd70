"""What the tables are made from: the results of steps that passed at their full size."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tessera.evaluation.ledger import DONE, OUTDATED, Ledger
from tessera.evaluation.step import Step
from tessera.results.result import Result
from tessera.support import patterns
from tessera.support.errors import TesseraError

R = TypeVar("R", bound=Result)


class NoEvidenceError(TesseraError):
    """A table cannot be rendered, and so stays as it is."""


@dataclass(frozen=True)
class Evidence:
    """Steps are named by globs, separated by commas."""

    ledger: Ledger
    steps: Sequence[Step]
    sources: str
    _read: dict[str, list[Result]] = field(default_factory=dict)

    def results(self, kind: type[R], steps: str, **fields: object) -> list[R]:
        """Return the steps' results that have these values. There is at least one."""
        found = [
            result
            for step in self._passed(steps)
            for result in self._current(step)
            if isinstance(result, kind) and all(getattr(result, k) == v for k, v in fields.items())
        ]
        if not found:
            raise NoEvidenceError(f"{steps} has no result for {fields}")
        return found

    def one(self, kind: type[R], steps: str, **fields: object) -> R:
        """Return the first such result."""
        return self.results(kind, steps, **fields)[0]

    def _current(self, step: Step) -> list[Result]:
        if step.name not in self._read:
            self._read[step.name] = self.ledger.results(step)
        for result in self._read[step.name]:
            if result.outdated:
                raise NoEvidenceError(f"{step.name}: {OUTDATED}, since {result.outdated}")
        return self._read[step.name]

    def _passed(self, globs: str) -> list[Step]:
        known = {step.name: step for step in self.steps}
        chosen = [known[name] for name in patterns.choose("step", globs, known)]
        for step in chosen:
            if step.seeded and self.ledger.seed:
                raise NoEvidenceError("the manual's figures are for seed 0")
            if step.size and self.ledger.factor < 1:
                raise NoEvidenceError("FACTOR is below 1")
            if (state := self.ledger.state(step, self.sources)) != DONE:
                raise NoEvidenceError(f"{step.name}: {state}")
        return chosen
