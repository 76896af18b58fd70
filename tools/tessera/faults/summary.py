"""What a campaign leaves behind: its result, the tables, and the wrong outputs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tessera.cli import console
from tessera.faults import plot
from tessera.faults.campaign import FaultCampaign, Tally, wilson
from tessera.faults.reference import FaultOutcome, Reference
from tessera.firmware import images
from tessera.firmware.disassembly import Listing
from tessera.results import store as results
from tessera.results.store import Result
from tessera.support import files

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


def summarise(campaign: FaultCampaign, tally: Tally) -> Result:
    """Draw a campaign's map, and return its result."""
    reference, board = campaign.reference, campaign.reference.board
    name, operation = reference.implementation.name, reference.operation.name
    stem = "-".join(filter(None, (name, operation, campaign.name, campaign.window, board.config)))
    picture = board.build / "faults" / (re.sub(r"[^\w.+-]", "-", stem) + ".png")
    plot.plot_outcomes(picture, f"{name} {operation}, {campaign.name}", reference, tally)
    wrong, runs = tally.count(FaultOutcome.UNDETECTED_WRONG), len(campaign)
    return {
        "name": name,
        "op": operation,
        "model": campaign.name,
        "window": campaign.window,
        "injections": runs,
        "exhaustive": campaign.exhaustive,
        "no_effect": tally.count(FaultOutcome.NO_EFFECT),
        "detected": tally.count(FaultOutcome.DETECTED_CHANGED, FaultOutcome.DETECTED_UNCHANGED),
        "detected_unchanged": tally.count(FaultOutcome.DETECTED_UNCHANGED),
        "crashed": tally.count(FaultOutcome.CRASHED),
        "undetected_wrong": wrong,
        "interval": [wrong / runs] * 2 if campaign.exhaustive else list(wilson(wrong, runs)),
        "cycles": reference.injector.cycles,
        "simulated_cycles": tally.simulated_cycles,
        "undetected": _undetected(campaign, tally),
        "plot": str(picture.relative_to(board.build)),
    } | results.provenance(
        board.name,
        board.config or reference.implementation.config,
        board.origin("", "")["tools"],
        images.compiler_flags(reference.image),
        board.seed,
    )


def _undetected(campaign: FaultCampaign, tally: Tally) -> list[dict[str, Any]]:
    """List the instructions at which faults went unnoticed, the most frequent first."""
    image, history = campaign.reference.image, campaign.reference.history
    runs: dict[int, list[int]] = {}
    for number, (instruction, outcome) in enumerate(
        zip(tally.instructions, tally.outcomes, strict=True)
    ):
        if outcome == FaultOutcome.UNDETECTED_WRONG:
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
        for pc in sorted(runs, key=lambda pc: -len(runs[pc]))
    ]


def print_results(found: Sequence[Result]) -> None:
    """Print a row for each campaign; with it the worst instructions of one, or the coverage."""
    if len(found) == 1:
        _print_undetected(found[0]["undetected"])
    rows = [[*(result[c] for c in _COLUMNS), _rate(result)] for result in found]
    console.print_table([*_COLUMNS.values(), "rate (95% interval)"], rows)
    _print_coverage(found)


def _print_undetected(places: Sequence[dict[str, Any]]) -> None:
    for each in places[:_SHOWN]:
        first, more = each["runs"][0], len(each["runs"]) - 1
        console.out.print(
            f"{each['pc']}  {each['instruction']:<26} {each['source'] or each['function']}\n"
            f"    run {first}: {each['fault']}" + f", and {more:,} more" * (more > 0)
        )
    if places:
        console.out.print(f"Instructions in all: {len(places):,}. REPLAY=run repeats a run.\n")


def _print_coverage(found: Sequence[Result]) -> None:
    cells = {(result["name"], result["model"]): _coverage(result) for result in found}
    names, kinds = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    if min(len(names), len(kinds)) > 1 and len(cells) == len(found):
        console.out.print("\nCoverage: the faults that gave no undetected wrong output\n")
        table = [[name, *(cells.get((name, kind), "") for kind in kinds)] for name in names]
        console.print_table(["implementation", *kinds], table)


def _coverage(result: Result) -> str:
    """Round down, so that 100.00% means that nothing went unnoticed."""
    runs = result["injections"]
    return f"{10_000 * (runs - result['undetected_wrong']) // runs / 100:.2f}%"


def _rate(result: Result) -> str:
    low, high = result["interval"]
    return f"{low:.2%}, exhaustive" if result["exhaustive"] else f"{low:.3%} to {high:.3%}"


def export(path: Path, reference: Reference, tally: Tally) -> None:
    """Write the right output and then the wrong ones, a line of hexadecimal each."""
    opened = [reference.output, *map(reference.opened, tally.wrong_outputs.values())]
    lines = [b"".join(outputs.values()).hex() + "\n" for outputs in opened if outputs]
    files.write_text(path, "".join(lines))
    console.out.print(f"Wrote the right output and {len(lines) - 1:,} wrong ones to {path}")
