"""Words for verdicts. Only a whole, controlled and large enough test is shown as good."""

import math
from collections.abc import Iterable, Sequence

from tessera.faults.campaign import wilson
from tessera.report.cells import Item, Tone, grouped, joined
from tessera.report.records import Faults, Glitch, Leakage, Proof

SMALL_SAMPLE = 1_000  # traces or injections


def campaigns(results: Iterable[Leakage]) -> list[list[Leakage]]:
    """Gather the orders of each leakage experiment, from the lowest."""
    groups = grouped(
        results, lambda r: (r.name, r.file, r.op, r.masks, r.power, r.window, r.config)
    )
    return [sorted(group, key=lambda r: r.order) for group in groups.values()]


def outcome(result: Leakage) -> str:
    """Return the verdict, or a worse one if the result's other fields call for it."""
    if result.leaks:
        return "leaks"
    no_t = result.max_t is None or not math.isfinite(result.max_t)
    blind = no_t or result.control_leaks is False or result.masks == "off"
    return "inconclusive" if result.verdict == "clean" and blind else result.verdict


def leakage(campaign: Sequence[Leakage], context: str = "") -> list[Item]:
    """Judge one experiment. Orders that fared alike share a verdict."""
    items = []
    for (found, traces), alike in grouped(campaign, lambda r: (outcome(r), r.traces)).items():
        first = alike[0]
        tested = dict.fromkeys(str(r.order) for r in alike)
        orders = f"order{'s' * (len(tested) > 1)} {', '.join(tested)}"
        below = {r.order for r in campaign if outcome(r) == "clean"}
        gap = sum(order <= alike[-1].order for order in below) < alike[-1].order
        limits = joined(
            f"only {'samples' if first.file else 'cycles'} {first.window}"
            * (first.window != "all"),
            "small sample" * (traces < SMALL_SAMPLE),
            "no control" * (found == "clean" and not all(r.control_leaks for r in alike)),
            "a lower order did not pass" * (found == "clean" and gap),
        )
        if first.masks == "off":
            words, tone = "Masks off: leaks, as a control must", Tone.CONTROL
            if found != "leaks":
                words, tone = "Masks off: shows nothing about the masking", Tone.LIMITED
        elif found == "clean":
            words = "No leak in a limited test" if limits else "No leak found"
            tone = Tone.LIMITED if limits else Tone.GOOD
        else:
            words, tone = found.capitalize(), Tone.BAD if found == "leaks" else Tone.LIMITED
        model = f"{first.power} model" * (first.power != "toggles")
        note = joined(f"{traces:,} traces at {orders}", limits, model, context)
        items.append(Item(words, note, tone, alike))
    return items


def faults(result: Faults) -> Item:
    """Judge one fault campaign."""
    runs = result.injections
    window = {"all": "", "rounds": "three rounds only"}.get(
        result.window, f"window {result.window}"
    )
    if result.undetected_wrong:
        note = joined(f"{result.undetected_wrong:,} of {runs:,}", window)
        return Item("Wrong outputs undetected", note, Tone.BAD, [result])
    limits = joined(
        window,
        "small sample" * (runs < SMALL_SAMPLE and not result.exhaustive),
        "no fault had any effect" * (result.no_effect == runs),
    )
    bound = "exhaustive" if result.exhaustive else f"rate under {wilson(0, runs)[1] * 100:.2g}%"
    note = joined(f"0 of {runs:,}, {bound}", limits)
    if limits:
        return Item("None undetected in a limited test", note, Tone.LIMITED, [result])
    return Item("None undetected", note, Tone.GOOD, [result])


def proof(result: Proof, every: Sequence[Proof]) -> Item:
    """Judge a proof, which counts only if its family catches the bugs planted for it."""
    if result.planted:
        if result.verdict == "failed":
            return Item("Planted bug caught", "a control", Tone.CONTROL, [result])
        return Item("Planted bug missed", "a control that failed", Tone.BAD, [result])
    if result.verdict == "failed":
        return Item("Failed", "", Tone.BAD, [result])
    if {r.verdict for r in every if r.planted and r.family == result.family} != {"failed"}:
        note = "its family's planted bugs were not run, or not all caught"
        return Item("Proved, without a control", note, Tone.LIMITED, [result])
    return Item("Proved", "", Tone.GOOD, [result])


def glitch(result: Glitch, every: Sequence[Glitch]) -> Item:
    """Judge a glitch check, which counts only if the controls of its kind leak."""
    if result.control:
        if result.verdict == "leaks":
            return Item("Leaks, as a control must", "", Tone.CONTROL, [result])
        return Item("Control did not leak", "the check missed a flaw", Tone.BAD, [result])
    if result.verdict in ("leaks", "inconclusive"):
        tone = Tone.BAD if result.verdict == "leaks" else Tone.LIMITED
        return Item(result.verdict.capitalize(), "", tone, [result])
    controls = {r.verdict for r in every if r.control and r.check == result.check}
    exact = result.verdict == "secure"
    limits = joined(
        "small sample" * (not exact and (result.traces or 0) < SMALL_SAMPLE),
        "its controls were not run, or did not all leak" * (controls != {"leaks"}),
    )
    words = "Secure in the probing model" if exact else "No leak found"
    if limits:
        return Item(f"{words}, in a limited test", limits, Tone.LIMITED, [result])
    return Item(words, "", Tone.GOOD, [result])
