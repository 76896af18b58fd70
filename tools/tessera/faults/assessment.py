"""Injects faults into implementations, and says which gave a wrong output unnoticed."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.faults import models, plot, summary
from tessera.faults.campaign import FaultCampaign, Tally
from tessera.faults.reference import Reference
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.results.faults import FaultResult
from tessera.results.store import Store
from tessera.simulator import paused
from tessera.spec import Operation
from tessera.support import files, patterns
from tessera.support import options as o
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError


def inject_faults(
    only: o.Only = None,
    *,
    model: Annotated[str, f"One of {', '.join(models.NAMES)}; or globs."] = "skip",
    op: Annotated[str | None, "Operations; the main one by default."] = None,
    injections: Annotated[int | None, "The size of a sample."] = None,
    window: o.Window = None,
    out: Annotated[o.File | None, "Write the wrong outputs, for phoenixAES."] = None,
    replay: Annotated[int | None, "Repeat the run of this number."] = None,
    waves: Annotated[o.File | None, "Write its waveforms to this VCD file."] = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> list[FaultResult]:
    """Inject faults into the running RTL, as `make faults` does.

    There is a result for each implementation, model and operation. With `replay`, there is one
    result of that single run, which is not stored.
    """
    board = Board.chosen(**options)
    board.require_own_core("fault injection")
    board.require_simulator("faults")
    o.require_within(1, INJECTIONS=injections)
    o.require_within(0, REPLAY=replay)
    o.require_workers(scheduler, workers)
    patterns.require_window(window)
    if not only and not folder:
        raise TesseraError("name what to attack with ONLY= or --only, such as aes/sliced-d2r2t2")
    if waves and replay is None:
        raise TesseraError("waveforms are for one run: name it with REPLAY= or --replay")
    if out and replay is not None:
        raise TesseraError("OUT= takes the outputs of a campaign, so it does not go with REPLAY=")
    chosen = _campaigns(catalog.select(board.build, only, folder, board.suits), model, op)
    if (out or replay is not None) and len(chosen) != 1:
        what = "OUT= takes the outputs of" if out else "a replay takes"
        raise TesseraError(f"{what} one implementation, operation and model")
    if replay is not None:
        implementation, operation, name = chosen[0]
        reference = Reference(board, implementation, operation, waves=bool(waves))
        campaign = FaultCampaign(reference, name, injections, window)
        return [_replay(campaign, int(replay), Path(waves) if waves else None)]

    store = Store(FaultResult, board.build)
    last: Reference | None = None  # the models of an operation share its run without a fault

    def run(implementation: Implementation, operation: Operation, name: str) -> list[FaultResult]:
        nonlocal last
        if not last or (last.implementation, last.operation) != (implementation, operation):
            last = Reference(board, implementation, operation)
        campaign = FaultCampaign(last, name, injections, window)
        tally = campaign.run(runner)
        title = f"{implementation.name} {operation.name}, {name}"
        draw = partial(plot.plot_outcomes, title=title, reference=last, tally=tally)
        stored = store.add([summary.summarise(campaign, tally)], draw)
        if out:
            summary.export(Path(out), last, tally)
        runner.forget()
        return stored

    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        return attempt_all([(f"{i.name} {o.name}", partial(run, i, o, m)) for i, o, m in chosen])


def _campaigns(
    implementations: Sequence[Implementation], model: str, op: str | None
) -> list[tuple[Implementation, Operation, str]]:
    names = patterns.choose("fault model", model, models.NAMES)
    return [
        (implementation, operation, name)
        for implementation in implementations
        for name in names
        for operation in _operations(implementation, op, name)
    ]


def _operations(implementation: Implementation, globs: str | None, model: str) -> list[Operation]:
    known = {operation.name: operation for operation in implementation.cipher.operations}
    if globs:
        return [known[name] for name in patterns.choose("operation", globs, known)]
    main = next((name for name in catalog.MAIN_OPERATIONS if name in known), next(iter(known)))
    # Plain bytes have one copy, so the models of data leave out the conversions.
    return [known[main] if model in models.DAMAGE else known.get(f"{main}-bytes", known[main])]


def _replay(campaign: FaultCampaign, number: int, waves: Path | None) -> FaultResult:
    """Repeat one run of a campaign, and write its waveforms from the snapshot before the fault."""
    if number >= len(campaign):
        raise TesseraError(f"there is no run {number}: this campaign has 0 to {len(campaign) - 1}")
    fault, reference = campaign.fault(number), campaign.reference
    injector = reference.injector
    with files.replacing(waves) if waves else nullcontext() as unfinished:
        ending, returned, _ = injector.run(fault.pokes, bytes(unfinished) if unfinished else None)
        stored = injector.read(reference.job.outputs)
        paused.end_waves(injector.library, injector.soc)
        injector.close()
    outcome = reference.judge(ending, returned, stored)
    result = summary.summarise(campaign, Tally([fault.instruction], [outcome]), first_run=number)
    result.replay, result.plot = summary.replayed(campaign, number, outcome, ending), None
    return result
