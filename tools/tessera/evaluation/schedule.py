"""Runs steps side by side, each as `tessera` commands in a build directory of its own."""

import asyncio
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence

from tessera.evaluation.ledger import Ledger
from tessera.evaluation.step import Failure, Step
from tessera.support import processes, progress
from tessera.support.errors import TesseraError

TESSERA = (sys.executable, "-P", "-m", "tessera")
_SHARED = ("simulators", "circuits", "sliced")  # dear to build, and locked while they are


async def run(
    ledger: Ledger,
    steps: Sequence[Step],
    cores: int,
    scheduler: str | None,
    sources: Callable[[], str],
    ended: Callable[[Step, Failure | None], None],
) -> None:
    """Start the steps in order. A campaign takes all the free cores, and any other step one."""
    waiting = deque(steps)
    running: dict[asyncio.Task[Failure | None], tuple[Step, int]] = {}
    while waiting or running:
        while waiting and (free := cores - sum(taken for _, taken in running.values())):
            step = waiting.popleft()
            taken = free if step.parallel and not scheduler else 1
            where = f"--scheduler={scheduler}" if scheduler else f"--workers={taken}"
            work = _perform(ledger, step, [where] if step.parallel else [], sources)
            running[asyncio.create_task(work)] = step, taken
        done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            ended(running.pop(task)[0], task.result())


async def _perform(
    ledger: Ledger, step: Step, options: Sequence[str], sources: Callable[[], str]
) -> Failure | None:
    before = sources()
    first, *others = ledger.commands(step)
    progress.log.info(f"{step.name}: tessera {' '.join(first)}")
    ledger.begin(step)
    _prepare(ledger, step)
    seconds = 0.0
    with ledger.log(step).open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        for arguments in [[*first, *options], *others]:
            command = [*TESSERA, *arguments, "--build=."]
            with processes.child(command, cwd=ledger.folder(step), **streams) as process:
                _, ending, usage = await asyncio.to_thread(os.wait4, process.pid, 0)
                process.returncode = status = os.waitstatus_to_exitcode(ending)
            seconds += usage.ru_utime + usage.ru_stime
            if status:
                break
    try:
        failure = step.failure(status, ledger.results(step))
    except TesseraError as error:
        failure = Failure(str(error), error=True)
    if sources() != before:
        before, failure = "changing", Failure("the sources changed while it ran", error=True)
    ledger.finish(step, before, failure.why if failure else None, seconds / 60)
    return failure


def _prepare(ledger: Ledger, step: Step) -> None:
    own = ledger.folder(step) / "verilator"
    own.mkdir(parents=True, exist_ok=True)
    for name in _SHARED:
        shared = ledger.build / "verilator" / name
        shared.mkdir(parents=True, exist_ok=True)
        (own / name).unlink(missing_ok=True)
        (own / name).symlink_to(shared.resolve())
