"""Where batches run: in this process, in local threads or processes, or on a Dask cluster."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self, TypeVar

import cloudpickle

from tessera.gates import engine, faults, jobs
from tessera.simulator import loading
from tessera.simulator.loading import Kept
from tessera.support import processes
from tessera.support.errors import LinkError
from tessera.support.options import require_within

Input = TypeVar("Input")
Output = TypeVar("Output")

# A job takes a batch, and a place for what its worker may keep for the next one.
Job = Callable[[Input, Kept], Output]

_MOST_WORKERS = 4_096
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Workers:
    """They start when first needed, and end with the `with` block. One worker is this process."""

    def __init__(self, scheduler: str | None = None, workers: int | None = None) -> None:
        require_within(1, _MOST_WORKERS, WORKERS=workers)
        self._scheduler = scheduler
        self._count = workers or len(os.sched_getaffinity(0))
        self._executor: Any = None
        self._stack = ExitStack()
        # The folded program, which threads share, is too large to outlive the campaign.
        self._kept: Kept = {}
        self._stack.callback(self._kept.clear)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map(
        self, job: Job[Input, Output], inputs: Iterator[Input], count: int
    ) -> Generator[Output, None, None]:
        """Yield the job's results in order, with a batch in hand for each worker, and one more."""
        if self._scheduler:
            yield from self._in_order(partial(self._submit_to_cluster, job), inputs)
        elif isinstance(job, jobs.Job | faults.Injection):
            # The engine runs outside Python's lock, so threads do as well as processes.
            with ThreadPoolExecutor(self._count) as threads:
                submit: Callable[..., Any] = threads.submit
                try:
                    yield from self._in_order(partial(submit, job, kept=self._kept), inputs)
                finally:
                    job.stopped = True
        elif min(self._count, count) <= 1:
            yield from (_work_locally(job, each) for each in inputs)
        else:
            yield from self._in_order(partial(self._submit_locally, job), inputs)

    def _in_order(self, submit: Callable[[Input], Any], inputs: Iterator[Input]) -> Iterator[Any]:
        pending: deque[Any] = deque()
        with self._explaining_losses():
            for each in inputs:
                pending.append(submit(each))
                while len(pending) > self._count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _submit_locally(self, job: Job[Input, Output], batch: Input) -> Any:
        # Unlike those of multiprocessing, loky's workers do not run the user's script again.
        import loky

        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                self._count, initializer=processes.serve, initargs=(os.getpid(),)
            )
            self._stack.callback(self._executor.shutdown, kill_workers=True)
        return self._executor.submit(_work_locally, job, batch)

    def _submit_to_cluster(self, job: Job[Input, Output], batch: Input) -> Any:
        """The job's module and its helpers travel by value, so workers need no Tessera or file."""

        def work(packed: bytes) -> Any:
            from distributed.utils import thread_state  # type: ignore[attr-defined]

            function, argument = pickle.loads(packed)
            thread_state.tessera = getattr(thread_state, "tessera", {})
            return function(argument, thread_state.tessera)

        self._executor = client = self._executor or self._connect()
        self._count = max(1, sum(client.nthreads().values()))
        with ExitStack() as by_value:
            for module in (loading, engine, sys.modules[type(job).__module__]):
                cloudpickle.register_pickle_by_value(module)
                by_value.callback(cloudpickle.unregister_pickle_by_value, module)
            packed = cloudpickle.dumps((job, batch))
        return client.submit(work, packed, pure=False)

    def _connect(self) -> Any:
        import dask
        import distributed

        quiet = {"distributed.admin.large-graph-warning-threshold": "1GB"}
        self._stack.enter_context(dask.config.set(quiet))
        try:
            client = distributed.Client(
                self._scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
            self._stack.callback(client.close)
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise LinkError(f"cannot use the Dask scheduler {self._scheduler}: {error}") from error
        return client

    @contextmanager
    def _explaining_losses(self) -> Iterator[None]:
        losses: tuple[type[BaseException], ...] = (BrokenExecutor,)
        if self._scheduler:
            from distributed import KilledWorker
            from distributed.client import ClosedClientError

            losses = KilledWorker, CancelledError, ClosedClientError, OSError
        try:
            yield
        except ChildProcessError:  # the job's own failure
            raise
        except losses as error:
            raise LinkError(
                f"the workers lost a batch ({error}). Run the command again to resume"
            ) from error


def _work_locally(job: Job[Input, Output], batch: Input) -> Output:
    return job(batch, loading.KEPT)
