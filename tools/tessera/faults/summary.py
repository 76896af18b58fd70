"""What a campaign leaves behind: its result, and the wrong outputs."""

from pathlib import Path

from tessera.faults.campaign import FaultCampaign, Tally
from tessera.faults.injector import HUNG, MISMATCHED, TRAPPED
from tessera.faults.reference import FaultOutcome, Reference
from tessera.firmware.disassembly import Listing
from tessera.results.faults import FaultResult, Replay, Undetected, wilson
from tessera.results.store import plot_name
from tessera.support import files
from tessera.support.progress import log

_ENDINGS = {TRAPPED: " (trap)", HUNG: " (hang)", MISMATCHED: " (mismatch)"}


def summarise(campaign: FaultCampaign, tally: Tally, first_run: int = 0) -> FaultResult:
    """Return the result of some consecutive runs of a campaign: as a rule, all."""
    reference = campaign.reference
    name, op = reference.implementation.name, reference.operation.name
    wrong, runs = tally.count(FaultOutcome.UNDETECTED_WRONG), len(tally.outcomes)
    exhaustive = bool(campaign.exhaustive) and runs == len(campaign)
    return FaultResult(
        name=name,
        op=op,
        model=campaign.name,
        window=campaign.window,
        injections=runs,
        exhaustive=exhaustive,
        no_effect=tally.count(FaultOutcome.NO_EFFECT),
        detected=tally.count(FaultOutcome.DETECTED_CHANGED, FaultOutcome.DETECTED_UNCHANGED),
        detected_unchanged=tally.count(FaultOutcome.DETECTED_UNCHANGED),
        crashed=tally.count(FaultOutcome.CRASHED),
        undetected_wrong=wrong,
        interval=[wrong / runs] * 2 if exhaustive else list(wilson(wrong, runs)),
        cycles=reference.injector.cycles,
        simulated_cycles=tally.simulated_cycles,
        undetected=_undetected(campaign, tally, first_run),
        plot=plot_name("faults", name, op, campaign.name, campaign.window, reference.board.config),
        tested=reference.session.tested(reference.operation),
        identity=reference.session.identity,
        **reference.session.origin,
    )


def _undetected(campaign: FaultCampaign, tally: Tally, first_run: int) -> list[Undetected]:
    """List the instructions at which faults went unnoticed, the most frequent first."""
    image, history = campaign.reference.image, campaign.reference.history
    runs: dict[int, list[int]] = {}
    pairs = zip(tally.instructions, tally.outcomes, strict=True)
    for number, (instruction, outcome) in enumerate(pairs, start=first_run):
        if outcome == FaultOutcome.UNDETECTED_WRONG:
            runs.setdefault(int(history.pc[instruction]), []).append(number)
    listing, places = Listing(image), image.locate(runs)
    return [
        Undetected(
            pc=f"{pc:#010x}",
            instruction=listing.text(pc, image.word(pc)),
            function=places[pc].function,
            source=places[pc].source,
            fault=campaign.fault(runs[pc][0]).what,
            runs=runs[pc],
        )
        for pc in sorted(runs, key=lambda pc: -len(runs[pc]))
    ]


def replayed(campaign: FaultCampaign, number: int, outcome: FaultOutcome, ending: int) -> Replay:
    """Describe one run."""
    fault, image = campaign.fault(number), campaign.reference.image
    pc = int(campaign.reference.history.pc[fault.instruction])
    return Replay(
        run=number,
        cycle=int(fault.pokes[0][0]),
        fault=fault.what,
        pc=f"{pc:#010x}",
        instruction=Listing(image).text(pc, image.word(pc)),
        place=str(image.locate([pc])[pc]),
        outcome=outcome.name.lower().replace("_", " ") + _ENDINGS.get(ending, ""),
    )


def export(path: Path, reference: Reference, tally: Tally) -> None:
    """Write the right output and then the wrong ones, a line of hexadecimal each."""
    opened = [reference.output, *map(reference.opened, tally.wrong_outputs.values())]
    lines = [b"".join(outputs.values()).hex() + "\n" for outputs in opened if outputs]
    files.write_text(path, "".join(lines))
    log.info(f"Wrote the right output and {len(lines) - 1:,} wrong ones to {path}")
