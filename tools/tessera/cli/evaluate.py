"""The commands that repeat the manual's measurements. They import their job late."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from tessera.cli import options as o
from tessera.support.errors import TesseraError

Groups = Annotated[str | None, Option("--only", help="Groups, or group/step: names or globs.")]
Factor = Annotated[str, Option("--factor", help="Multiplies traces and injections.")]
Listing = Annotated[int, Option("--list", min=0, max=1, help="1 only lists the steps.")]


def _command(name: str, text: str, *, everything: bool) -> Callable[..., None]:
    def command(
        only: Groups = None,
        factor: Factor = "1",
        listing: Listing = 0,
        build: o.Build = o.BUILD,
        seed: Annotated[int, Option(min=0, max=2**31 - 2, help="Seeds every step.")] = 0,
        scheduler: o.Scheduler = None,
        workers: o.Workers = None,
    ) -> None:
        from tessera.evaluation import campaigns, plan
        from tessera.evaluation import execution as job
        from tessera.evaluation.ledger import Ledger

        ledger = Ledger(build, job.read_factor(factor), seed)
        steps = plan.select(only, plan.STEPS if everything else campaigns.STEPS, ledger.factor)
        if listing:
            job.show(ledger, steps)
            return
        failures = job.run(ledger, steps, workers, scheduler)
        if everything:
            failures += job.present(ledger)
        if failures:
            raise TesseraError("\n".join(failures))

    command.__name__, command.__doc__ = name, text
    return command


evaluate = _command(
    "evaluate", "Repeat every measurement of the manual, and rewrite its tables.", everything=True
)
campaigns = _command("campaigns", "Repeat the long leakage and fault campaigns.", everything=False)
