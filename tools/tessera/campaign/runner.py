"""Runs the batches of a campaign on workers, and resumes it after a stop.

Results are merged in the order of their batches, so the number of workers cannot change them.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tessera.campaign.workers import Workers
from tessera.support import files, progress
from tessera.support.progress import log

Output = TypeVar("Output")
State = TypeVar("State")


class Runner(Workers):
    """Workers, with checkpoints in a folder."""

    def __init__(
        self, checkpoints: Path, scheduler: str | None = None, workers: int | None = None
    ) -> None:
        super().__init__(scheduler, workers)
        self._checkpoints = checkpoints
        self._used: set[Path] = set()

    def reduce(
        self,
        what: str,
        key: str,
        sizes: Sequence[int],
        results: Callable[[range], Iterator[Output]],
        merge: Callable[[State | None, Output], State],
        finish: Callable[[State], Any] = lambda state: state,
    ) -> Any:
        """Merge the results of batches of the given sizes, and return what `finish` makes of them.

        The state is saved under the key after each batch, and the outcome after the last.
        """
        path = self._checkpoints / f"{key}.pickle"
        self._used.add(path)
        done, state = _restore(path)
        if 0 < done < len(sizes):
            log.info(f"{what}: resuming after {sum(sizes[:done]):,} of {sum(sizes):,}")
        with progress.counting(what, sum(sizes), sum(sizes[:done])) as advance:
            for result in results(range(done, len(sizes))):
                state = merge(state, result)
                advance(sizes[done])
                done += 1
                if done == len(sizes):
                    state = finish(state)
                with files.replacing(path) as partial, partial.open("wb") as stream:
                    pickle.dump((done, state), stream, pickle.HIGHEST_PROTOCOL)
        return state

    def forget(self) -> None:
        """Delete the checkpoints so far, once their result is safely stored."""
        while self._used:
            self._used.pop().unlink(missing_ok=True)


def _restore(path: Path) -> tuple[int, Any]:
    try:
        with path.open("rb") as stream:
            done, state = pickle.load(stream)
    except FileNotFoundError:
        return 0, None
    except (pickle.UnpicklingError, EOFError, AttributeError, ImportError, TypeError, ValueError):
        log.warning(f"{path} is damaged, so its batches run again")
        return 0, None
    return done, state
