"""Repeats one run of a campaign, and can write its waveforms."""

from pathlib import Path

import numpy as np
from vcd import VCDWriter

from tessera.faults import summary
from tessera.faults.campaign import FaultCampaign, Tally
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.gates.faults import HUNG, MISMATCHED, TRAPPED, Runs
from tessera.results.faults import FaultResult, Replay
from tessera.spec import Values
from tessera.support import files
from tessera.support.errors import TesseraError

_ENDINGS = {TRAPPED: " (trap)", HUNG: " (hang)", MISMATCHED: " (mismatch)"}
# The cycles that are written after the last fault, and the words that one run records
WAVE_CYCLES, _WORDS = 2_000, 512


def replay(campaign: FaultCampaign, number: int, waves: Path | None) -> FaultResult:
    """Return a result of that run alone."""
    if number >= len(campaign):
        raise TesseraError(f"there is no run {number}: this campaign has 0 to {len(campaign) - 1}")
    reference, fault, only = campaign.reference, campaign.fault(number), range(number, number + 1)
    runs = campaign.runs(only)
    _, found = reference.follow(runs, {})
    (end,), tally = found["outcomes"], Tally()
    stored = reference.outputs(found)
    tally.add(found["outcomes"], campaign.judge(only, found, stored), stored, reference.lead)
    if waves:
        _write_waves(waves, reference, runs, [poke[0] for poke in fault.pokes])

    result = summary.summarise(campaign, tally, first_run=number)
    outcome, (_, expected) = FaultOutcome(tally.runs["outcome"][0]), campaign.inputs(number)
    actual: Values = {}
    if outcome is not FaultOutcome.CRASHED:
        returned = "result" in expected and end["ending"] != MISMATCHED
        actual = reference.judge.opened(stored[0]) or dict.fromkeys(
            reference.output, "copies differ"
        )
        actual = {**actual, **({"result": int(np.int32(end["result"]))} if returned else {})}
    (place,) = summary.places(reference, [int(reference.history.pc[fault.instruction])])
    result.plot, result.replay = (
        None,
        Replay(
            run=number,
            cycle=int(fault.pokes[0][0]),
            fault=fault.what,
            pc=place["pc"],
            instruction=place["instruction"],
            place=f"{place['function']} ({place['source']})"
            if place["source"]
            else place["function"],
            second=next(iter(summary.seconds(campaign, [number])), None),
            outcome=outcome.words + _ENDINGS.get(end["ending"], ""),
            expected=_shown(expected),
            actual=_shown(actual),
        ),
    )
    return result


def _shown(values: Values) -> dict[str, str]:
    return {name: v.hex() if isinstance(v, bytes) else str(v) for name, v in values.items()}


def _write_waves(path: Path, reference: Reference, runs: Runs, cycles: list[int]) -> None:
    """A time is a cycle after the trigger. A wide signal is cut into words."""
    netlist, words = reference.soc.netlist, {}
    for name, nets in sorted(netlist.signals.items()):
        for at in range(0, len(nets) * (not name.startswith(tuple(netlist.memories))), 32):
            words[name + f"[{at}+:32]" * (len(nets) > 32)] = nets[at : at + 32]
    start = reference.first_cycle(int(runs.pokes["cycle"].astype(np.int32).min()))
    first, names = max(reference.first_cycle(min(cycles)), 0), list(words)
    columns = []
    for at in range(0, len(names), _WORDS):
        some = {name: words[name] for name in names[at : at + _WORDS]}
        (shown,), _ = reference.follow(runs, some, max(cycles) + WAVE_CYCLES)
        columns += [values[first - start :] for values in shown.values()]
    values = np.column_stack(columns)
    with (
        files.replacing(path) as partial,
        partial.open("w") as stream,
        VCDWriter(stream, "1 ns", date="", init_timestamp=first) as writer,
    ):
        variables = []
        for name, value in zip(names, values[0].tolist(), strict=True):
            *scope, own = name.split(".")
            variables.append(
                writer.register_var(["soc", *scope], own, "wire", len(words[name]), value)
            )
        for cycle, column in np.argwhere(values[1:] != values[:-1]).tolist():
            writer.change(variables[column], first + cycle + 1, int(values[cycle + 1, column]))
