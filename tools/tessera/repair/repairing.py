"""From leaking code to a clean variant: the work of `make repair`."""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from tessera.bench import cycles
from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.firmware.disassembly import REGISTERS
from tessera.firmware.implementation import Implementation
from tessera.leakage import simulated
from tessera.repair import draft, sources
from tessera.repair.draft import Workshop
from tessera.repair.rounds import Rounds
from tessera.results.cycles import CycleResult
from tessera.results.leakage import LeakageResult
from tessera.results.repair import RepairedOperation, RepairResult
from tessera.results.store import Store
from tessera.spec import Operation
from tessera.support import files
from tessera.support import options as o
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.progress import log
from tessera.target.session import Session
from tessera.toolchain import rtl


def repair_leaks(
    only: o.Only = None,
    *,
    op: o.Operations = None,
    traces: Annotated[int | None, "Traces of the last test, as for leakage."] = None,
    model: Annotated[str | None, "glitch or gates. By default glitch for two shares."] = None,
    out: Annotated[o.File | None, "A folder for the new variant, not beside the original."] = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> list[RepairResult]:
    """Rewrite each variant's assembly until it is clean, as `make repair` does.

    The new variant is written only then. A flaw in the masking is a bad verdict, and not mended.
    """
    board = Board.chosen(**options)
    o.require_within(simulated.FEWEST_TRACES, TRACES=traces)
    o.require_among(("glitch", "gates"), MODEL=model)
    o.require_workers(scheduler, workers)
    board.require_simulator("repair")
    glitches = model == "glitch" if model else None
    settings = simulated.Settings(traces and int(traces), glitches=glitches)
    chosen: dict[Implementation, list[Operation]] = {}
    for implementation, operation in simulated.chosen_operations(board, only, folder, op):
        if board.core and operation.opens and not op:
            log.info(
                f"{operation.name} is left out: no parking keeps apart the shares that it opens"
            )
        else:
            chosen.setdefault(implementation, []).append(operation)
    if "/" not in (only or ""):
        masked = {i: ops for i, ops in chosen.items() if i.shares > 1 and not i.repair_of}
        chosen = masked or chosen
    for each in chosen:
        _require_repairable(board, each)
    targets = {each: draft.destination(each, Path(out) if out else None) for each in chosen}
    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        repair = partial(_repair, board, settings, runner)
        results = attempt_all(
            [(i.name, partial(repair, i, ops, targets[i])) for i, ops in chosen.items()]
        )
        runner.forget()
    return results


def _require_repairable(board: Board, implementation: Implementation) -> None:
    name = implementation.name
    if implementation.protection:
        raise TesseraError(f"{name} is compiled from a circuit, which already orders its shares")
    if implementation.shares == 1:
        raise TesseraError(f"{name} has one share: a repair keeps shares apart, and adds no masks")
    if rtl.config(board.config or implementation.config).parameters["Harts"] > 1:
        raise TesseraError(f"{name} runs on several harts, and a repair follows only one")


def _wipes(result: CycleResult) -> bool:
    return result.leftovers is not None and set(result.leftovers).isdisjoint(REGISTERS)


def _repair(
    board: Board,
    settings: simulated.Settings,
    workers: Runner,
    original: Implementation,
    operations: list[Operation],
    target: Path,
) -> list[RepairResult]:
    stores = Store(CycleResult, board.build), Store(LeakageResult, board.build)
    before = {each.op: each for each in cycles.measure(board, original)}
    scratch = (board.build / "repair" / fingerprint(original.folder.resolve())[:8]).absolute()
    with files.locked(scratch), Session(board, original) as session:
        units = sources.units(session.image, original.folder.parent.name, scratch)
        shutil.rmtree(scratch / "verdicts", ignore_errors=True)
        workshop = Workshop(original, scratch / "draft")
        workshop.rehearse(target)
        wipes = any(map(_wipes, before.values()))
        rounds = Rounds(workshop, units, operations, wipes=wipes, guest=bool(board.core))
        rounds.run(board, settings, workers, scratch / "verdicts")
        result = RepairResult(
            name=original.name,
            leaks=rounds.leaks,
            rounds=rounds.count,
            flaws=rounds.flaws,
            **session.origin,
        )
        if rounds.flaws:
            return [result]
        for complaint in filter(None, (each.complaint for each in rounds.verdicts)):
            raise TesseraError(complaint)
        # Operations that were not assessed must still work.
        after = list(cycles.measure(board, workshop.draft))
        for each in after:
            if _wipes(before[each.op]) and not _wipes(each):
                raise TesseraError(f"{original.name} {each.op} would no longer wipe its registers")
        workshop.publish(target)
        repaired = Implementation(target, built_in=False, build=original.build)
        try:
            verdicts = _adopt(board, repaired, rounds.verdicts, after, stores)
        except TesseraError:
            shutil.rmtree(target)
            raise
    result.written, result.changes, result.untested = str(target), rounds.changes, rounds.untested
    measured = {each.op: each for each in after}
    result.operations = [
        RepairedOperation(
            op=verdict.op,
            cycles_before=before[verdict.op].cycles,
            cycles=measured[verdict.op].cycles,
            leftovers=measured[verdict.op].leftovers,
            leakage=verdict,
        )
        for verdict in verdicts
    ]
    return [result]


def _adopt(
    board: Board,
    repaired: Implementation,
    verdicts: list[LeakageResult],
    costs: list[CycleResult],
    stores: tuple[Store[CycleResult], Store[LeakageResult]],
) -> list[LeakageResult]:
    """Store the draft's results as the new variant's, once that proves to be the same program."""
    with Session(board, repaired) as session:
        own = {"name": repaired.name, "identity": session.identity}
        for each in verdicts:
            if session.tested(repaired.cipher.operation(each.op)) != each.tested:
                raise TesseraError(f"{repaired.folder} does not build what was tested")
    stores[0].add([each.model_copy(update=own) for each in costs])
    return [
        stored
        for each in verdicts
        for stored in stores[1].add(
            [each.model_copy(update=own)], partial(_copy, each.folder / str(each.plot))
        )
    ]


def _copy(source: Path, target: Path) -> None:
    with files.replacing(target) as unfinished:
        shutil.copyfile(source, unfinished)
