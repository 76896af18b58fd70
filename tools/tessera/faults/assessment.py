"""Injects faults into implementations, and says which gave a wrong output unnoticed."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from tessera.boards import Board
from tessera.campaign.runner import ClusterError, Runner
from tessera.cli import console
from tessera.faults import models, summary
from tessera.faults.campaign import FaultCampaign
from tessera.faults.injector import HUNG, MISMATCHED, TRAPPED
from tessera.faults.reference import FaultOutcome, Reference
from tessera.firmware.disassembly import Listing
from tessera.firmware.implementation import Implementation
from tessera.results.store import Result, ResultFile
from tessera.spec import Operation
from tessera.support import files, patterns
from tessera.support.errors import TesseraError

_MAIN_OPERATIONS = ("encrypt", "block", "permute")
_ENDINGS = {TRAPPED: " (trap)", HUNG: " (hang)", MISMATCHED: " (mismatch)"}


@dataclass(frozen=True)
class Settings:
    """What to inject. `models` and `operations` are names or globs, and `window` is FIRST:END."""

    models: str = "skip"
    operations: str | None = None
    injections: int | None = None
    window: str | None = None


def _campaigns(
    board: Board, implementations: Sequence[Implementation], settings: Settings
) -> list[tuple[Implementation, Operation, str]]:
    names = patterns.choose("fault model", settings.models, models.NAMES)
    return [
        (implementation, operation, model)
        for implementation in implementations
        for model in names
        for operation in _operations(implementation, settings.operations, model)
    ]


def _operations(implementation: Implementation, globs: str | None, model: str) -> list[Operation]:
    known = {operation.name: operation for operation in implementation.cipher.operations}
    if globs:
        return [known[name] for name in patterns.choose("operation", globs, known)]
    main = next((name for name in _MAIN_OPERATIONS if name in known), next(iter(known)))
    # Plain bytes have one copy, so the models of data leave out the conversions.
    return [known[main] if model in models.DAMAGE else known.get(f"{main}-bytes", known[main])]


def _campaign(reference: Reference, model: str, settings: Settings) -> FaultCampaign:
    cycles = reference.injector.cycles
    window = patterns.window(settings.window, cycles) if settings.window else None
    return FaultCampaign(reference, model, settings.injections, window)


def faults(
    board: Board,
    implementations: Sequence[Implementation],
    settings: Settings,
    workers: Runner,
    out: Path | None = None,
) -> None:
    """Run, store and print each campaign, and fail if a wrong output went unnoticed."""
    store = ResultFile(board.build / "faults.json", ("name", "op", "model", "config", "window"))
    store.read()
    chosen = _campaigns(board, implementations, settings)
    if out and len(chosen) != 1:
        raise TesseraError("OUT= takes the outputs of one implementation, operation and model")
    found: list[Result] = []
    failures = []
    reference = None
    for implementation, operation, model in chosen:
        try:
            if not reference or (reference.implementation.name, reference.operation) != (
                implementation.name,
                operation,
            ):
                reference = Reference(board, implementation, operation)
            campaign = _campaign(reference, model, settings)
            tally = campaign.run(workers)
        except ClusterError:
            raise
        except (TesseraError, ChildProcessError) as error:
            failures.append(f"{implementation.name} {operation.name}: {error}")
            continue
        found.append(summary.summarise(campaign, tally))
        store.update(found[-1:])
        if out:
            summary.export(out, reference, tally)
        workers.forget()
    if found:
        summary.print_results(found)
        console.out.print(f"\nSee {store.path}, and the maps in {board.build / 'faults'}")
    if wrong := dict.fromkeys(result["name"] for result in found if result["undetected_wrong"]):
        failures.append(f"wrong outputs went undetected in {', '.join(wrong)}")
    if failures:
        raise TesseraError("\n".join(dict.fromkeys(failures)))


def replay(
    board: Board,
    implementations: Sequence[Implementation],
    settings: Settings,
    number: int,
    waves: Path | None,
) -> FaultOutcome:
    """Repeat one run of a campaign, and write its waveforms from the snapshot before the fault."""
    chosen = _campaigns(board, implementations, settings)
    if len(chosen) != 1:
        raise TesseraError("a replay takes one implementation, operation and model")
    implementation, operation, model = chosen[0]
    reference = Reference(board, implementation, operation, waves=bool(waves))
    campaign = _campaign(reference, model, settings)
    if number >= len(campaign):
        raise TesseraError(f"there is no run {number}: this campaign has 0 to {len(campaign) - 1}")
    fault, injector = campaign.fault(number), reference.injector
    with files.replacing(waves) if waves else nullcontext() as unfinished:
        ending, result, _ = injector.run(fault.pokes, bytes(unfinished) if unfinished else None)
        stored = injector.read(reference.job.outputs)
        injector.close()
    outcome = reference.judge(ending, result, stored)
    image, pc = reference.image, int(reference.history.pc[fault.instruction])
    text = Listing(image).text(pc, image.word(pc))
    console.out.print(f"Run {number}, cycle {fault.pokes[0][0]:,}: {fault.what}")
    console.out.print(f"  at {pc:#010x}  {text}  in {image.locate([pc])[pc]}")
    console.out.print(
        f"FaultOutcome: {outcome.name.lower().replace('_', ' ')}{_ENDINGS.get(ending, '')}"
    )
    return outcome
