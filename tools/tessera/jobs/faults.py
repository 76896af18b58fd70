"""Injects faults into implementations, and says which gave a wrong output unnoticed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from tessera import console, files, firmware, patterns, results
from tessera.boards import Board
from tessera.catalog import Implementation
from tessera.disassembly import Listing
from tessera.errors import TesseraError
from tessera.faults import models, plot
from tessera.faults.campaign import Campaign, Tally, wilson
from tessera.faults.subject import Outcome, Subject
from tessera.results import Result, ResultFile
from tessera.runner import ClusterError, Runner
from tessera.sliced import variant
from tessera.spec import Operation

_MAIN_OPERATIONS = ("encrypt", "block", "permute")
_SHOWN = 8
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "model": "model",
    "injections": "injections",
    "no_effect": "no effect",
    "detected": "detected",
    "crashed": "crashed",
    "undetected_wrong": "undetected wrong",
}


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
        for implementation in (variant.ready(board.build, each) for each in implementations)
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


def _campaign(subject: Subject, model: str, settings: Settings) -> Campaign:
    cycles = subject.injector.cycles
    window = patterns.window(settings.window, cycles) if settings.window else None
    return Campaign(subject, model, settings.injections, window)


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
    for implementation, group in _by_implementation(chosen):
        subject_of = cache(partial(_subject, board, implementation))
        for operation, model in group:
            try:
                campaign = _campaign(subject_of(operation.name), model, settings)
                tally = campaign.run(workers)
            except ClusterError:
                raise
            except (TesseraError, ChildProcessError) as error:
                failures.append(f"{implementation.name} {operation.name}: {error}")
                continue
            found.append(summarise(campaign, tally))
            store.update(found[-1:])
            if out:
                _export(out, campaign.subject, tally)
            workers.forget()
    if found:
        _print(found)
        console.out.print(f"\nSee {store.path}, and the maps in {board.build / 'faults'}")
    if wrong := dict.fromkeys(result["name"] for result in found if result["undetected_wrong"]):
        failures.append(f"wrong outputs went undetected in {', '.join(wrong)}")
    if failures:
        raise TesseraError("\n".join(dict.fromkeys(failures)))


def _subject(board: Board, implementation: Implementation, operation: str) -> Subject:
    return Subject(board, implementation, implementation.cipher.operation(operation))


def _by_implementation(
    chosen: Sequence[tuple[Implementation, Operation, str]],
) -> Iterator[tuple[Implementation, list[tuple[Operation, str]]]]:
    for implementation in dict.fromkeys(each for each, _, _ in chosen):
        yield implementation, [(op, model) for each, op, model in chosen if each == implementation]


def summarise(campaign: Campaign, tally: Tally) -> Result:
    """Draw a campaign's map, and return its result."""
    subject, board = campaign.subject, campaign.subject.board
    name, operation = subject.implementation.name, subject.operation.name
    stem = f"{name}-{operation}-{campaign.name}-{campaign.window}" + f"-{board.config}" * bool(
        board.config
    )
    picture = board.build / "faults" / (re.sub(r"[^\w.+-]", "-", stem) + ".png")
    plot.plot_outcomes(picture, f"{name} {operation}, {campaign.name}", subject, tally)
    wrong, runs = tally.count(Outcome.UNDETECTED_WRONG), len(campaign)
    return {
        "name": name,
        "op": operation,
        "model": campaign.name,
        "window": campaign.window,
        "injections": runs,
        "exhaustive": campaign.exhaustive,
        "no_effect": tally.count(Outcome.NO_EFFECT),
        "detected": tally.count(Outcome.DETECTED_CHANGED, Outcome.DETECTED_UNCHANGED),
        "detected_unchanged": tally.count(Outcome.DETECTED_UNCHANGED),
        "crashed": tally.count(Outcome.CRASHED),
        "undetected_wrong": wrong,
        "interval": [wrong / runs] * 2 if campaign.exhaustive else list(wilson(wrong, runs)),
        "cycles": subject.injector.cycles,
        "simulated_cycles": tally.simulated_cycles,
        "undetected": _undetected(campaign, tally),
        "plot": str(picture.relative_to(board.build)),
    } | results.provenance(
        board.name,
        board.config or subject.implementation.config,
        board.tool_versions(),
        firmware.compiler_flags(subject.image),
        board.seed,
    )


def _undetected(campaign: Campaign, tally: Tally) -> list[dict[str, Any]]:
    """List the instructions at which faults went unnoticed, the most frequent first."""
    image, history = campaign.subject.image, campaign.subject.history
    runs: dict[int, list[int]] = {}
    for number, (instruction, outcome) in enumerate(
        zip(tally.instructions, tally.outcomes, strict=True)
    ):
        if outcome == Outcome.UNDETECTED_WRONG:
            runs.setdefault(int(history.pc[instruction]), []).append(number)
    listing, places = Listing(image), image.locate(runs)
    return [
        {
            "pc": f"{pc:#010x}",
            "instruction": listing.text(pc, image.word(pc)),
            "function": places[pc].function,
            "source": places[pc].source,
            "fault": campaign.fault(runs[pc][0]).what,
            "runs": runs[pc],
        }
        for pc, _ in Counter({pc: len(numbers) for pc, numbers in runs.items()}).most_common()
    ]


def _print(found: Sequence[Result]) -> None:
    for result in found if len(found) == 1 else ():
        for each in result["undetected"][:_SHOWN]:
            first, more = each["runs"][0], len(each["runs"]) - 1
            console.out.print(
                f"{each['pc']}  {each['instruction']:<26} {each['source'] or each['function']}\n"
                f"    run {first}: {each['fault']}" + f", and {more:,} more" * (more > 0)
            )
        if result["undetected"]:
            places = len(result["undetected"])
            console.out.print(f"{places:,} instructions in all. REPLAY=run repeats a run.\n")
    rows = [[*(result[c] for c in _COLUMNS), _rate(result)] for result in found]
    console.print_table([*_COLUMNS.values(), "rate (95% interval)"], rows)

    coverage = {
        (f"{r['name']}", r["model"]): 1 - r["undetected_wrong"] / r["injections"] for r in found
    }
    names, kinds = (list(dict.fromkeys(part)) for part in zip(*coverage, strict=True))
    if min(len(names), len(kinds)) > 1 and len(coverage) == len(found):
        console.out.print("\nCoverage: the faults that gave no undetected wrong output\n")
        cells = {key: f"{100 * share:.2f}%" for key, share in coverage.items()}
        table = [[name, *(cells.get((name, kind), "") for kind in kinds)] for name in names]
        console.print_table(["implementation", *kinds], table)


def _rate(result: Result) -> str:
    low, high = result["interval"]
    return f"{low:.2%}, exhaustive" if result["exhaustive"] else f"{low:.3%} to {high:.3%}"


def _export(path: Path, subject: Subject, tally: Tally) -> None:
    """Write the right output and then the wrong ones, a line of hexadecimal each."""
    opened = [subject.output, *map(subject.opened, tally.wrong_outputs.values())]
    lines = [b"".join(outputs.values()).hex() + "\n" for outputs in opened if outputs]
    files.write_text(path, "".join(lines))
    console.out.print(f"Wrote the right output and {len(lines) - 1:,} wrong ones to {path}")


def replay(
    board: Board,
    implementations: Sequence[Implementation],
    settings: Settings,
    number: int,
    waves: Path | None,
) -> Outcome:
    """Repeat one run of a campaign, and write its waveforms from the snapshot before the fault."""
    chosen = _campaigns(board, implementations, settings)
    if len(chosen) != 1:
        raise TesseraError("a replay takes one implementation, operation and model")
    implementation, operation, model = chosen[0]
    subject = Subject(board, implementation, operation, waves=bool(waves))
    campaign = _campaign(subject, model, settings)
    if number >= len(campaign):
        raise TesseraError(f"there is no run {number}: this campaign has 0 to {len(campaign) - 1}")
    fault, injector = campaign.fault(number), subject.injector
    if waves:
        with files.replacing(waves) as unfinished:
            ending, result, _ = injector.run(fault.pokes, bytes(unfinished))
            stored = injector.read(subject.job.outputs)
            injector.close()
    else:
        ending, result, _ = injector.run(fault.pokes)
        stored = injector.read(subject.job.outputs)
    outcome = subject.judge(ending, result, stored)
    image, pc = subject.image, int(subject.history.pc[fault.instruction])
    text = Listing(image).text(pc, image.word(pc))
    console.out.print(f"Run {number}, cycle {fault.pokes[0][0]:,}: {fault.what}")
    console.out.print(f"  at {pc:#010x}  {text}  in {image.locate([pc])[pc]}")
    console.out.print(f"Outcome: {outcome.name.lower().replace('_', ' ')}")
    return outcome
