"""Remembers which steps have finished, on which sources, and keeps each one's own results."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tessera.evaluation.step import Step
from tessera.results import KINDS
from tessera.results.result import Result
from tessera.results.store import Store
from tessera.support import files
from tessera.support.fingerprint import fingerprint

DONE, FAILED, OUTDATED, TO_DO = "done", "failed", "outdated", "to do"
_ENTRY = "step.json"


@dataclass(frozen=True)
class Ledger:
    """The steps in a build directory, at one factor and seed. Those of others stay beside them."""

    build: Path
    factor: float = 1
    seed: int = 0

    @property
    def directory(self) -> Path:
        """Where the steps' folders are."""
        return self.build / "evaluation"

    def commands(self, step: Step) -> list[list[str]]:
        """Return a step's command lines."""
        return step.commands(self.factor, self.seed)

    def folder(self, step: Step) -> Path:
        """Return the build directory that a step has to itself."""
        return self.directory / "steps" / f"{step.name}-{fingerprint(self.commands(step))[:8]}"

    def log(self, step: Step) -> Path:
        """Return the file with what a step printed."""
        return self.folder(step) / "output.log"

    def result_files(self, step: Step) -> list[Path]:
        """List the result files that a step wrote."""
        return sorted(path for path in self.folder(step).glob("*/*.json") if path.name in KINDS)

    def results(self, step: Step) -> list[Result]:
        """Return a step's results, whatever others have measured since."""
        stores = (Store(KINDS[path.name], path.parent) for path in self.result_files(step))
        return [result for store in stores for result in store.read()]

    def state(self, step: Step, sources: str) -> str:
        """Say whether a step has passed on these sources, and still has all its files."""
        entry = self._entry(step)
        if not entry:
            return TO_DO
        if entry.get("sources") != sources:
            return OUTDATED
        if entry.get("failure"):
            return FAILED
        whole = self.log(step).exists() and entry.get("files") == len(self.result_files(step))
        return DONE if whole else TO_DO

    def sources(self, step: Step) -> str:
        """Return the digest of the sources on which a finished step ran."""
        return str(self._entry(step)["sources"])

    def minutes(self, step: Step) -> float:
        """Return the processor time of a step's last run, or else an estimate."""
        return float(self._entry(step).get("minutes", step.cost(self.factor)))

    def begin(self, step: Step) -> None:
        """Forget a step's last run. Its checkpoints stay, so a campaign goes on where it was."""
        (self.folder(step) / _ENTRY).unlink(missing_ok=True)
        for path in [*self.result_files(step), *self.folder(step).glob("*/*.csv")]:
            path.unlink()

    def finish(self, step: Step, sources: str, failure: str | None, minutes: float) -> None:
        """Record how a step ended, and the processor time that it took on this machine."""
        entry = {
            "commands": [" ".join(command) for command in self.commands(step)],
            "sources": sources,
            "failure": failure,
            "minutes": round(minutes, 2),
            "files": len(self.result_files(step)),
        }
        files.write_text(self.folder(step) / _ENTRY, json.dumps(entry, indent=2))

    def _entry(self, step: Step) -> dict[str, Any]:
        """A step whose entry is missing or damaged runs again."""
        try:
            return dict(json.loads((self.folder(step) / _ENTRY).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}
