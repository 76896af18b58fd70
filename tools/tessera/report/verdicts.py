"""Words for verdicts. Only a whole, controlled and large enough test is shown as good."""

from collections.abc import Iterable, Sequence

from tessera.report.cells import Item, Tone, grouped, joined, when
from tessera.results.faults import FaultResult, wilson
from tessera.results.hardware import ProofResult
from tessera.results.leakage import GlitchResult, LeakageResult

SMALL_SAMPLE = 1_000  # traces or injections


def campaigns(results: Iterable[LeakageResult]) -> list[list[LeakageResult]]:
    """Gather the orders of each leakage experiment, from the lowest."""
    groups = grouped(results, lambda r: r.campaign)
    return [sorted(group, key=lambda r: r.order) for group in groups.values()]


def leakage(campaign: Sequence[LeakageResult], context: str = "") -> list[Item]:
    """Judge one experiment. Orders that fared alike share a verdict."""
    items = []
    fared = grouped(campaign, lambda r: (r.verdict, r.traces, r.outdated))
    for (found, traces, _), alike in fared.items():
        first = alike[0]
        tested = dict.fromkeys(str(r.order) for r in alike)
        orders = f"{'orders' if len(tested) > 1 else 'order'} {', '.join(tested)}"
        below = {r.order for r in campaign if r.verdict == "clean" and r.outdated == first.outdated}
        gap = sum(order <= alike[-1].order for order in below) < alike[-1].order
        limits = joined(
            when(
                first.window != "all",
                f"only {'samples' if first.file else 'cycles'} {first.window}",
            ),
            when(traces < SMALL_SAMPLE, "small sample"),
            when(found == "clean" and not all(r.control_leaks for r in alike), "no control"),
            when(found == "clean" and gap, "a lower order did not pass"),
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
        models = dict.fromkeys(r.model if r.power == "toggles" else r.power for r in alike)
        model = when(not first.file, f"{' and '.join(models)} model")
        note = joined(f"{traces:,} traces at {orders}", limits, model, context)
        items.append(Item(words, note, tone, alike))
    return items


def faults(result: FaultResult) -> Item:
    """Judge one fault campaign."""
    runs = result.injections
    window = {"all": "", "rounds": "three rounds only"}.get(
        result.window, f"window {result.window}"
    )
    for words, count, among in (
        ("Forgery accepted", result.accepted, f"of {runs:,}"),
        ("Text released", result.released, f"of {runs:,}"),
        ("Effect depends on a secret", len(result.dependent or ()), "of the faults"),
        ("Wrong outputs undetected", result.undetected_wrong, f"of {runs:,}"),
    ):
        if count:
            return Item(words, joined(f"{count:,} {among}", window), Tone.BAD, [result])
    limits = joined(
        window,
        when(result.dependent is not None, "some faults, on many inputs"),
        when(runs < SMALL_SAMPLE and not result.exhaustive, "small sample"),
        when(result.no_effect == runs, "no fault had any effect"),
    )
    bound = "exhaustive" if result.exhaustive else f"rate under {wilson(0, runs)[1] * 100:.2g}%"
    note = joined(f"0 of {runs:,}, {bound}", limits)
    if limits:
        return Item("None undetected in a limited test", note, Tone.LIMITED, [result])
    return Item("None undetected", note, Tone.GOOD, [result])


def proof(result: ProofResult, every: Sequence[ProofResult]) -> Item:
    """Judge a proof, which counts only if its family catches the bugs planted for it."""
    if result.planted:
        if result.verdict == "failed":
            return Item("Planted bug caught", "a control", Tone.CONTROL, [result])
        return Item("Planted bug missed", "a control that failed", Tone.BAD, [result])
    if result.verdict == "failed":
        return Item("Failed", "", Tone.BAD, [result])
    controls = [r for r in every if r.planted and r.family == result.family]
    if {(r.verdict, r.outdated) for r in controls} != {("failed", result.outdated)}:
        note = "its family's planted bugs were not run, are outdated, or were not all caught"
        return Item("Proved, without a control", note, Tone.LIMITED, [result])
    return Item("Proved", "", Tone.GOOD, [result])


def glitch(result: GlitchResult, every: Sequence[GlitchResult]) -> Item:
    """Judge a glitch check, which counts only if the controls of its kind leak."""
    if result.control:
        if result.verdict == "leaks":
            return Item("Leaks, as a control must", "", Tone.CONTROL, [result])
        return Item("Control did not leak", "the check missed a flaw", Tone.BAD, [result])
    if result.verdict in ("leaks", "inconclusive"):
        tone = Tone.BAD if result.verdict == "leaks" else Tone.LIMITED
        return Item(result.verdict.capitalize(), "", tone, [result])
    controls = {(r.verdict, r.outdated) for r in every if r.control and r.check == result.check}
    exact = result.verdict == "secure"
    limits = joined(
        when(not exact and (result.traces or 0) < SMALL_SAMPLE, "small sample"),
        when(
            controls != {("leaks", result.outdated)},
            "its controls were not run, are outdated, or did not all leak",
        ),
    )
    words = "Secure in the probing model" if exact else "No leak found"
    if limits:
        return Item(f"{words}, in a limited test", limits, Tone.LIMITED, [result])
    return Item(words, "", Tone.GOOD, [result])
