"""The commands that repeat the manual's measurements."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from tessera.cli import console
from tessera.cli.report import report
from tessera.cli.verdicts import BAD_VERDICT, ERROR
from tessera.evaluation import campaigns as long_campaigns
from tessera.evaluation import execution, plan, sources
from tessera.evaluation.ledger import DONE, Ledger
from tessera.evaluation.step import Step
from tessera.support import options as o
from tessera.support.errors import TesseraError

Groups = Annotated[str | None, "Groups, or group/step: names or globs."]
Factor = Annotated[str, "Multiplies traces and injections."]
Listing = Annotated[int, Option("--list", min=0, max=1, help="1 only lists the steps.")]


def _check_sizes(steps: Sequence[Step], factor: float) -> None:
    for step in steps:
        if (size := step.size) and not size.exhaustive:
            most = o.LIMITS[size.unit.upper()]
            if size.count * factor > most:
                raise TesseraError(f"FACTOR={factor:g} takes {step.name} past {most:,} {size.unit}")


def _command(text: str, *, everything: bool) -> Callable[..., None]:
    def command(
        only: Groups = None,
        factor: Factor = "1",
        listing: Listing = 0,
        build: o.Build = "build",
        seed: Annotated[int, "Seeds every step."] = 0,
        scheduler: o.Scheduler = None,
        workers: o.Workers = None,
    ) -> None:
        o.require_within(1, WORKERS=workers)
        o.require_within(0, SEED=seed)
        ledger = Ledger(Path(build), execution.read_factor(factor), seed)
        known = (plan.STEPS if only else plan.USUAL_STEPS) if everything else long_campaigns.STEPS
        steps = plan.select(only, known, ledger.factor)
        _check_sizes(steps, ledger.factor)
        if listing:
            digest = sources.digest()
            rows = [(s.name, ledger.minutes(s), ledger.state(s, digest)) for s in steps]
            console.print_table(["step", "minutes", "state"], rows)
            left = [minutes for _, minutes, state in rows if state != DONE]
            cost = f"roughly {sum(left):,.0f} processor minutes"
            console.out.print(f"\n{len(left)} of {len(rows)} steps are left: {cost}")
            return
        failures = execution.run(ledger, steps, workers, scheduler, console.out.print)
        try:
            if everything:
                if tables := execution.rewrite_manual(ledger):
                    console.print_table(["table", "outcome"], tables)
                else:
                    console.out.print("This is not a checkout, so there is no manual to rewrite")
                report(build=build)
        finally:
            for step, failure in failures:
                console.err.print(f"{step.name}: {failure.why}. See {ledger.log(step)}")
        if failures:
            raise Exit(ERROR if any(failure.error for _, failure in failures) else BAD_VERDICT)

    command.__doc__ = text
    return command


evaluate = _command("Repeat the manual's measurements, and rewrite its tables.", everything=True)
campaigns = _command("Repeat the long leakage and fault campaigns.", everything=False)
