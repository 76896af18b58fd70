"""Runs the batches of a campaign through Dask, with a progress bar, and resumes after a stop.

Results are merged in the order of their batches, so the number of workers cannot change them.
"""

import logging
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, Self, TypeVar

import cloudpickle

from tessera.simulator import paused
from tessera.support import files, progress
from tessera.support.errors import TesseraError
from tessera.support.progress import log

Input = TypeVar("Input")
Output = TypeVar("Output")
State = TypeVar("State")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class ClusterError(TesseraError):
    """The cluster failed, so other campaigns would fail on it too."""


class Runner:
    """A cluster that starts when first needed. One worker means this process, without Dask."""

    def __init__(
        self, checkpoints: Path, scheduler: str | None = None, workers: int | None = None
    ) -> None:
        self._checkpoints = checkpoints
        self._scheduler = scheduler
        self._workers = workers or len(os.sched_getaffinity(0))
        self._client: Any = None
        self._stack = ExitStack()
        self._used: set[Path] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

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

    def map(
        self, job: Callable[[Input], Output], inputs: Iterator[Input], count: int
    ) -> Iterator[Output]:
        """Yield the job's results in order, with a batch in hand for each worker, and one more.

        The job's module and `workload` go to the workers by value, so they need no Tessera or file.
        """
        if not count or (not self._scheduler and min(self._workers, count) == 1):
            yield from map(job, inputs)
            return

        def call(work: bytes) -> Any:
            function, argument = pickle.loads(work)
            return function(argument)

        client = self._connect()
        modules = paused, sys.modules[type(job).__module__]
        pending: deque[Any] = deque()
        with _explaining_losses():
            for each in inputs:
                for module in modules:
                    cloudpickle.register_pickle_by_value(module)
                work = cloudpickle.dumps((job, each))
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)
                pending.append(client.submit(call, work, pure=False))
                while len(pending) > max(1, sum(client.nthreads().values())):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _connect(self) -> Any:
        if self._client is None:
            import dask
            import distributed

            quiet = {"distributed.admin.large-graph-warning-threshold": "1GB"}
            self._stack.enter_context(dask.config.set(quiet))
            cluster = self._scheduler or self._start_cluster()
            try:
                client = distributed.Client(cluster, timeout=_CONNECT_SECONDS)
                self._stack.enter_context(client)
                client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            except (OSError, ValueError) as error:
                raise ClusterError(f"cannot use the Dask scheduler {cluster}: {error}") from error
            self._client = client
        return self._client

    def _start_cluster(self) -> Any:
        import distributed

        # Ctrl-C is for this process, which then stops the workers; they inherit the blocked signal.
        # The resource tracker unblocks it when it starts, so it goes first.
        resource_tracker.ensure_running()
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            cluster = distributed.LocalCluster(
                n_workers=self._workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            return self._stack.enter_context(cluster)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _explaining_losses() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except ChildProcessError:  # the job's own failure
        raise
    except (KilledWorker, CancelledError, ClosedClientError, OSError) as error:
        raise ClusterError(
            f"the cluster lost a batch ({error}). Run the command again to resume"
        ) from error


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
