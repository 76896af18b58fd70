"""Runs the steps that are not done yet, and then the report and the manual's tables."""

import math
import os
import subprocess
from collections.abc import Sequence
from contextlib import closing

from tessera.cli import console
from tessera.evaluation import manual, plan, schedule, sources
from tessera.evaluation.evidence import Evidence
from tessera.evaluation.ledger import DONE, Ledger
from tessera.evaluation.publish import publish
from tessera.evaluation.step import Step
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


def show(ledger: Ledger, steps: Sequence[Step]) -> None:
    """Print the steps in the order in which they would start, and what is left to do."""
    digest = sources.digest()
    rows = [(s.name, float(s.cost(ledger.factor)), ledger.state(s, digest)) for s in steps]
    console.print_table(["step", "minutes", "state"], rows)
    left = [minutes for _, minutes, state in rows if state != DONE]
    console.out.print(
        f"\n{len(left)} of {len(rows)} steps are left: roughly {sum(left):,.0f} processor minutes"
    )


def run(
    ledger: Ledger, steps: Sequence[Step], workers: int | None, scheduler: str | None
) -> list[str]:
    """Run the steps that have not passed on these sources, and return the failures."""
    failures = []
    with files.locked(ledger.directory / "steps"):
        digest = sources.digest()
        left = [step for step in steps if ledger.state(step, digest) != DONE]
        for step in (each for each in steps if each not in left):
            publish(ledger, step, digest)
        if len(left) < len(steps):
            log.info(f"{len(steps) - len(left)} of {len(steps)} steps are done already")
        cores = workers or len(os.sched_getaffinity(0))
        with closing(schedule.run(ledger, left, cores, scheduler, sources.digest)) as ending:
            for count, (step, failure) in enumerate(ending, start=1):
                outcome = f"FAILED: {failure}" if failure else "passed"
                console.out.print(f"[{count}/{len(left)}] {step.name} {outcome}")
                if failure:
                    failures.append(f"{step.name}: {failure}. See {ledger.log(step)}")
                try:
                    publish(ledger, step, ledger.sources(step))
                except TesseraError as error:
                    failures.append(f"{step.name}: {error}")
    return failures


def present(ledger: Ledger) -> list[str]:
    """Write the report, rewrite the tables that have their results, and return the failures."""
    report = subprocess.run([*schedule.TESSERA, "report", f"--build={ledger.build}"])
    evidence = Evidence(ledger, plan.STEPS, sources.digest())
    if tables := list(manual.rewrite(ROOT, RENDERERS, evidence)):
        console.print_table(["table", "outcome"], tables)
    else:
        console.out.print("This is not a checkout, so there is no manual to rewrite")
    return ["the report failed"] if report.returncode else []
