"""Runs fault campaigns, and replays single runs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.faults import flips, ineffective, pairs, plot, summary
from tessera.faults import replay as replays
from tessera.faults.campaign import NAMES, FaultCampaign
from tessera.faults.reference import Reference
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.results.faults import FaultResult
from tessera.results.store import Store
from tessera.spec import Operation
from tessera.support import options as o
from tessera.support import patterns
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError

_MODELS = (*NAMES, ineffective.NAME)
_WHOLE_CALLS, _ALONE = ("skip", "burst", *flips.NAMES), ("burst", ineffective.NAME)


def inject_faults(
    only: o.Only = None,
    *,
    model: Annotated[str, f"One of {', '.join(_MODELS)}; or globs."] = "skip",
    faults: Annotated[int, "1, or 2 for pairs of faults and for skips in a row."] = 1,
    op: Annotated[str | None, "Operations; the main one by default."] = None,
    injections: Annotated[int | None, "The size of a sample."] = None,
    window: o.Window = None,
    out: Annotated[o.File | None, "Write the wrong outputs, or all runs of ineffective."] = None,
    replay: Annotated[int | None, "Repeat the run of this number."] = None,
    waves: Annotated[o.File | None, "Write its waveforms to this VCD file."] = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> list[FaultResult]:
    """Inject faults into the gates of the running SoC, as `make faults` does.

    There is a result for each implementation, model and operation. With `replay`, there is one
    result of that single run, which is not stored.
    """
    board = Board.chosen(**options)
    board.require_own_core("fault injection")
    board.require_simulator("faults")
    o.require_within(1, INJECTIONS=injections)
    o.require_within(1, 2, FAULTS=faults)
    o.require_within(0, REPLAY=replay)
    o.require_workers(scheduler, workers)
    patterns.require_window(window)
    if not only and not folder:
        raise TesseraError("name what to attack with ONLY= or --only, such as aes/sliced-d2r2t2")
    if waves and replay is None:
        raise TesseraError("waveforms are for one run: name it with REPLAY= or --replay")
    if out and replay is not None:
        raise TesseraError("OUT= takes the outputs of a campaign, so it does not go with REPLAY=")
    names = patterns.choose("fault model", model, _MODELS)
    if faults > 1 and (alone := [name for name in names if name in _ALONE]):
        raise TesseraError(f"FAULTS=2 does not go with MODEL={alone[0]}")
    if faults > 1 and "skip" in names and not out and replay is None:
        names = [*names, "burst"]
    chosen = _campaigns(catalog.select(board.build, only, folder, board.suits), names, op)
    if (out or replay is not None) and len(chosen) != 1:
        what = "OUT= takes the outputs of" if out else "a replay takes"
        raise TesseraError(f"{what} one implementation, operation and model")
    store = Store(FaultResult, board.build)
    last: Reference | None = None  # the models of an operation share its run without a fault

    def run(implementation: Implementation, operation: Operation, name: str) -> list[FaultResult]:
        nonlocal last
        if not last or (last.implementation, last.operation) != (implementation, operation):
            analysed = replay is None and not set(names).isdisjoint(flips.NAMES)
            last = Reference(board, implementation, operation, analysed=analysed)
        campaign: FaultCampaign
        if name == ineffective.NAME:
            campaign = ineffective.IneffectiveCampaign(last, injections, window)
        elif faults > 1 and name not in _ALONE:
            campaign = pairs.plan(last, name, injections, window, runner)
        else:
            campaign = FaultCampaign.of(last, name, injections, window)
        if replay is not None:
            runner.forget()
            return [replays.replay(campaign, int(replay), Path(waves) if waves else None)]
        tally = campaign.run(runner)
        draw = partial(plot.plot_outcomes, campaign=campaign, tally=tally)
        stored = store.add([summary.summarise(campaign, tally)], draw)
        if out:
            summary.export(Path(out), campaign, tally)
        runner.forget()
        return stored

    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        return attempt_all([(f"{i.name} {o.name}", partial(run, i, o, m)) for i, o, m in chosen])


def _campaigns(
    implementations: Sequence[Implementation], names: Sequence[str], op: str | None
) -> list[tuple[Implementation, Operation, str]]:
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
    return [known.get(f"{main}-bytes", known[main]) if model in _WHOLE_CALLS else known[main]]
