"""Runs the steps that are not done yet, and rewrites the manual's tables."""

import asyncio
import math
import os
from collections.abc import Callable, Sequence
from itertools import count

from tessera.evaluation import manual, plan, schedule, sources
from tessera.evaluation.evidence import Evidence
from tessera.evaluation.ledger import DONE, Ledger
from tessera.evaluation.publish import publish
from tessera.evaluation.step import Failure, Step
from tessera.evaluation.tables import RENDERERS
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.support.sources import ROOT

_LARGEST_FACTOR = 10_000


def read_factor(text: str) -> float:
    """Read the number by which traces and injections are multiplied."""
    try:
        factor = float(text)
    except ValueError:
        factor = math.nan
    if not 0 < factor <= _LARGEST_FACTOR:
        raise TesseraError(
            f"FACTOR is a number above 0 and at most {_LARGEST_FACTOR}, such as 0.1, not {text!r}"
        )
    return factor


def run(
    ledger: Ledger,
    steps: Sequence[Step],
    workers: int | None,
    scheduler: str | None,
    announce: Callable[[str], None],
) -> list[tuple[Step, Failure]]:
    """Run the steps that have not passed on these sources, and return the failures."""
    failures: list[tuple[Step, Failure]] = []
    numbers = count(1)

    def ended(step: Step, failure: Failure | None) -> None:
        failure = _published(ledger, step, failure)
        outcome = f"FAILED: {failure.why}" if failure else "passed"
        announce(f"[{next(numbers)}/{len(left)}] {step.name} {outcome}")
        if failure:
            failures.append((step, failure))

    with files.locked(ledger.directory / "steps"):
        digest = sources.digest()
        for step in (each for each in steps if ledger.state(each, digest) == DONE):
            _published(ledger, step, None, again=True)
        left = [step for step in steps if ledger.state(step, digest) != DONE]
        if len(left) < len(steps):
            log.info(f"{len(steps) - len(left)} of {len(steps)} steps are done already")
        cores = workers or len(os.sched_getaffinity(0))
        asyncio.run(schedule.run(ledger, left, cores, scheduler, sources.digest, ended))
    return failures


def _published(
    ledger: Ledger, step: Step, failure: Failure | None, *, again: bool = False
) -> Failure | None:
    """Publish a step's results. It has not passed if a stored finding outranks one of them."""
    try:
        if contradiction := publish(ledger, step, again=again):
            failure = failure or Failure(contradiction)
    except TesseraError as error:
        failure = Failure(str(error), error=True)
    if failure:
        ledger.finish(step, ledger.sources(step), failure.why, ledger.minutes(step))
    return failure


def rewrite_manual(ledger: Ledger) -> list[tuple[str, str]]:
    """Rewrite the tables that have their results, and say what became of each."""
    return list(manual.rewrite(ROOT, RENDERERS, Evidence(ledger, plan.STEPS, sources.digest())))
