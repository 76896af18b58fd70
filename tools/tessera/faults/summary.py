"""What a campaign leaves behind: its result, and the wrong outputs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tessera.faults.campaign import FaultCampaign, Tally
from tessera.faults.flips import Flip
from tessera.faults.ineffective import GROUPS, RUNS, IneffectiveCampaign
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.pairs import Pairs
from tessera.faults.reference import Reference
from tessera.faults.soc import runs_of
from tessera.firmware.disassembly import Listing
from tessera.results.faults import Dependence, FaultResult, Undetected, wilson
from tessera.results.store import plot_name
from tessera.support import files
from tessera.support.progress import log

_RUNS_LISTED, _SECONDS_FOUND = 100, 64
_UNNOTICED = FaultOutcome.ACCEPTED, FaultOutcome.RELEASED, FaultOutcome.UNDETECTED_WRONG


def summarise(campaign: FaultCampaign, tally: Tally, first_run: int = 0) -> FaultResult:
    """Return the result of some consecutive runs of a campaign: as a rule, all."""
    reference, twice = campaign.reference, campaign.faults > 1
    name, op = reference.implementation.name, reference.operation.name
    wrong, runs = tally.count(*_UNNOTICED), len(tally.runs)
    exhaustive = bool(campaign.exhaustive) and runs == len(campaign)
    labels = campaign.name, "twice" if twice else None, campaign.window, reference.board.config
    result = FaultResult(
        name=name,
        op=op,
        model=campaign.name,
        faults=campaign.faults if twice else None,
        window=campaign.window,
        injections=runs,
        exhaustive=exhaustive,
        no_effect=tally.count(FaultOutcome.NO_EFFECT),
        detected=tally.count(FaultOutcome.DETECTED_CHANGED, FaultOutcome.DETECTED_UNCHANGED),
        detected_unchanged=tally.count(FaultOutcome.DETECTED_UNCHANGED),
        crashed=tally.count(FaultOutcome.CRASHED),
        undetected_wrong=wrong,
        stray_writes=int(tally.runs["strayed"].sum()),
        interval=[wrong / runs] * 2 if exhaustive else list(wilson(wrong, runs)),
        cycles=reference.cycles,
        simulated_cycles=tally.simulated_cycles,
        undetected=_undetected(campaign, tally, first_run),
        plot=plot_name("faults", name, op, *labels),
        tested=reference.session.tested(reference.operation),
        identity=reference.session.identity,
        **reference.session.origin,
    )
    if reference.expected.get("result", 0) < 0:
        result.accepted, result.released = map(tally.count, _UNNOTICED[:2])
    if isinstance(campaign, IneffectiveCampaign) and runs == len(campaign):
        _add_dependences(result, campaign, tally)
    return result


def places(reference: Reference, addresses: Sequence[int]) -> list[dict[str, str]]:
    """Describe the instructions at some addresses."""
    image = reference.image
    listing, found = Listing(image), image.locate(addresses)
    return [
        {"pc": f"{pc:#010x}", "instruction": listing.text(pc, image.word(pc)), **vars(found[pc])}
        for pc in addresses
    ]


def _undetected(campaign: FaultCampaign, tally: Tally, first_run: int) -> list[Undetected]:
    """List where faults went unnoticed: the worst outcome first, and then the most frequent."""
    groups = []
    for outcome in _UNNOTICED:
        numbers = first_run + np.flatnonzero(tally.runs["outcome"] == outcome)
        pcs = campaign.reference.history.pc[campaign.model.instructions(campaign.places[numbers])]
        order = np.argsort(pcs, kind="stable")
        addresses, starts = np.unique(pcs[order], return_index=True)
        found = zip(addresses.tolist(), np.split(numbers[order], starts[1:]), strict=False)
        groups += [(outcome, *each) for each in sorted(found, key=lambda each: -len(each[1]))]
    described = places(campaign.reference, [pc for _, pc, _ in groups])
    listed = [
        Undetected(
            **place,
            outcome=outcome.words,
            fault=campaign.fault(int(runs[0])).what,
            count=len(runs),
            runs=runs[:_RUNS_LISTED].tolist(),
        )
        for (outcome, _, runs), place in zip(groups, described, strict=True)
    ]
    shown = listed[:_SECONDS_FOUND]
    for each, second in zip(shown, seconds(campaign, [e.runs[0] for e in shown]), strict=False):
        each.second = second
    return listed


def seconds(campaign: FaultCampaign, numbers: Sequence[int]) -> list[str]:
    """Make some runs with two faults again, to see which instruction the second struck."""
    pairs, reference = campaign.model, campaign.reference
    if not isinstance(pairs, Pairs) or not numbers:
        return []
    halves = [pairs.halves(int(campaign.places[number]), number) for number in numbers]
    # A skip in the fetch stage shows a cycle later, and one in a redundant hart at once.
    skips = campaign.name == "skip"
    cycles = [
        two.pokes[0][0] + (skips and reference.history.copies.max() == 1) for _, two in halves
    ]
    role = "decode_pc" if skips else "execute_pc"
    if skips or isinstance(pairs.second, Flip):
        runs = runs_of([one.pokes + two.pokes for one, two in halves])
        shown, _ = reference.follow(runs, {role: reference.soc.role(role)}, max(cycles) + 1)
        starts = (reference.first_cycle(min(p[0] for p in a.pokes + b.pokes)) for a, b in halves)
        pcs = [int(e[role][c - s]) for e, c, s in zip(shown, cycles, starts, strict=True)]
    else:
        pcs = [int(reference.history.pc[two.instruction]) for _, two in halves]
    return [
        f"{each['pc']}  {each['instruction']:<26} {each['source'] or each['function']}"
        for each in places(reference, pcs)
    ]


def _add_dependences(result: FaultResult, campaign: IneffectiveCampaign, tally: Tally) -> None:
    rates, t, threshold = campaign.statistics(tally)
    numbers = [number for number in np.argsort(-t, kind="stable").tolist() if t[number] > threshold]
    faults = [campaign.trials.faults[number] for number in numbers]
    addresses = [int(campaign.reference.history.pc[each.instruction]) for each in faults]
    result.max_t, result.threshold = round(float(t.max()), 2), round(threshold, 2)
    result.dependent = [
        Dependence(
            **place,
            fault=fault.what,
            first_run=RUNS * number,
            t=round(float(t[number]), 2),
            no_effect=dict(zip(GROUPS, rates[number].tolist(), strict=True)),
        )
        for number, fault, place in zip(
            numbers, faults, places(campaign.reference, addresses), strict=True
        )
    ]


def export(path: Path, campaign: FaultCampaign, tally: Tally) -> None:
    """Write the right output and then the wrong ones, a line of hexadecimal each; or all runs."""
    if isinstance(campaign, IneffectiveCampaign):
        campaign.export(path, tally)
        log.info(f"Wrote {len(campaign):,} runs to {path}")
        return
    reference = campaign.reference
    opened = [reference.output, *map(reference.judge.opened, tally.wrong_outputs.values())]
    lines = [b"".join(outputs.values()).hex() + "\n" for outputs in opened if outputs]
    files.write_text(path, "".join(lines))
    log.info(f"Wrote the right output and {len(lines) - 1:,} wrong ones to {path}")
