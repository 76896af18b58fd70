"""Remembers which steps have finished, on which sources, and keeps each one's own results."""

from dataclasses import dataclass
from pathlib import Path

from tessera.evaluation.step import Step
from tessera.results.store import Result, ResultFile
from tessera.support.fingerprint import fingerprint

DONE, FAILED, OUTDATED, TO_DO = "done", "failed", "outdated", "to do"


@dataclass(frozen=True)
class Ledger:
    """The steps in a build directory, at one factor and seed. Those of others stay beside them."""

    build: Path
    factor: float = 1
    seed: int = 0

    @property
    def directory(self) -> Path:
        """Where the ledger and the steps' folders are."""
        return self.build / "evaluation"

    def commands(self, step: Step) -> list[list[str]]:
        """Return a step's command lines."""
        return step.commands(self.factor, self.seed)

    def folder(self, step: Step) -> Path:
        """Return the build directory that a step has to itself."""
        return self.directory / "steps" / self._identity(step)

    def log(self, step: Step) -> Path:
        """Return the file with what a step printed."""
        return self.folder(step) / "output.log"

    def result_files(self, step: Step) -> list[Path]:
        """List the result files that a step wrote."""
        return sorted(self.folder(step).glob("*/*.json"))

    def results(self, step: Step) -> list[Result]:
        """Return a step's results, whatever others have measured since."""
        return [each for path in self.result_files(step) for each in ResultFile(path, ()).read()]

    def state(self, step: Step, sources: str) -> str:
        """Say whether a step has passed on these sources, and still has all its files."""
        entry = self._entry(step)
        if not entry.get("finished"):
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

    def begin(self, step: Step) -> None:
        """Forget a step's last run. Its checkpoints stay, so a campaign goes on where it was."""
        self._file.update([{"step": self._identity(step), "finished": False}])
        for path in [*self.result_files(step), *self.folder(step).glob("*/*.csv")]:
            path.unlink()

    def finish(self, step: Step, sources: str, failure: str | None, seconds: float) -> None:
        """Record how a step ended."""
        entry = {
            "step": self._identity(step),
            "finished": True,
            "commands": [" ".join(command) for command in self.commands(step)],
            "sources": sources,
            "failure": failure,
            "files": len(self.result_files(step)),
            "seconds": round(seconds, 1),
        }
        self._file.update([entry])

    @property
    def _file(self) -> ResultFile:
        return ResultFile(self.directory / "ledger.json", ("step",))

    def _entry(self, step: Step) -> Result:
        identity = self._identity(step)
        return next((each for each in self._file.read() if each.get("step") == identity), {})

    def _identity(self, step: Step) -> str:
        return f"{step.name}-{fingerprint(self.commands(step))[:8]}"
