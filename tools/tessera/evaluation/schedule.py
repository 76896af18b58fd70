"""Runs steps side by side, each as `tessera` commands in a build directory of its own."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing

from tessera.evaluation.ledger import Ledger
from tessera.evaluation.step import Step
from tessera.support import processes, progress
from tessera.support.errors import TesseraError

TESSERA = (sys.executable, "-P", "-m", "tessera")
_SHARED = ("simulators", "circuits", "sliced")  # dear to build, and locked while they are
_POLL_SECONDS = 0.05

_Running = Generator[None, None, str | None]


def run(
    ledger: Ledger,
    steps: Sequence[Step],
    cores: int,
    scheduler: str | None,
    sources: Callable[[], str],
) -> Generator[tuple[Step, str | None], None, None]:
    """Start the steps in order, and yield each as it ends, with the reason if it failed.

    A campaign takes all the cores that are free, and any other step takes one.
    """
    waiting = deque(steps)
    running: dict[Step, tuple[int, _Running]] = {}
    with ExitStack() as stack:
        while waiting or running:
            while waiting and (free := cores - sum(taken for taken, _ in running.values())):
                step = waiting.popleft()
                taken = free if step.parallel and not scheduler else 1
                where = f"--scheduler={scheduler}" if scheduler else f"--workers={taken}"
                work = _perform(ledger, step, ["--build=.", *[where] * step.parallel], sources)
                running[step] = taken, stack.enter_context(closing(work))
            for step, (_, work) in list(running.items()):
                try:
                    next(work)
                except StopIteration as end:
                    del running[step]
                    yield step, end.value
            time.sleep(_POLL_SECONDS)


def _perform(
    ledger: Ledger, step: Step, options: Sequence[str], sources: Callable[[], str]
) -> _Running:
    """Yield for as long as a step runs. Closing the generator stops it."""
    began, before = time.monotonic(), sources()
    first, *others = ledger.commands(step)
    progress.log.info(f"{step.name}: tessera {' '.join(first)}")
    ledger.begin(step)
    _prepare(ledger, step)
    status = 0
    with ledger.log(step).open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        for arguments in [[*first, *options], *others]:
            command = [*TESSERA, *arguments]
            with processes.child(command, cwd=ledger.folder(step), **streams) as process:
                while process.poll() is None:
                    yield
            if status := process.returncode:
                break
    try:
        output = ledger.log(step).read_text(errors="replace")
        failure = step.objection(status, ledger.results(step), output)
    except TesseraError as error:
        failure = str(error)
    if sources() != before:
        before, failure = "changing", "the sources changed while it ran"
    ledger.finish(step, before, failure, time.monotonic() - began)
    return failure


def _prepare(ledger: Ledger, step: Step) -> None:
    own = ledger.folder(step) / "verilator"
    own.mkdir(parents=True, exist_ok=True)
    for name in _SHARED:
        shared = ledger.build / "verilator" / name
        shared.mkdir(parents=True, exist_ok=True)
        (own / name).unlink(missing_ok=True)
        (own / name).symlink_to(shared.resolve())
