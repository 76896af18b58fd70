"""The verdicts on some implementations, each with what a reader needs to weigh and repeat it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tessera.report import repeating, verdicts
from tessera.report.cells import Item, Tone, joined, when
from tessera.report.records import Results
from tessera.results.faults import FaultResult
from tessera.results.leakage import LeakageResult

MOST_FINDINGS = 10
_LEAKAGE_MODELS = {
    "gates": "the value and the toggle of each net",
    "glitch": "each net, with glitches and transitions",
    "words": "the sum of up to 32 bits",
}
_FAULT_MODELS = {
    "skip": "one instruction is skipped",
    "burst": "two to four instructions in a row are skipped",
    "flip": "one flip-flop of the SoC is inverted",
    "core": "one flip-flop of a core is inverted",
    "register": "one bit of a register is inverted",
    "pc": "one bit of the fetch address is inverted",
    "ineffective": "whether a fault has an effect, over many inputs",
}


@dataclass(frozen=True)
class Verdict:
    """`facts` are its model, coverage and control. `findings` are pairs of a place and a cause."""

    name: str
    op: str
    test: str
    item: Item
    facts: dict[str, str]
    digests: dict[str, str]
    command: str
    findings: Sequence[tuple[str, str]]


def judged(results: Results) -> list[Verdict]:
    """Return every verdict, the worst first."""
    found = [
        _leakage(item, [each for each in item.records if isinstance(each, LeakageResult)])
        for campaign in verdicts.campaigns(results.leakage)
        for item in verdicts.leakage(campaign)
    ]
    found += map(_faults, results.faults)
    return sorted(found, key=lambda each: (list(Tone).index(each.item.tone), each.name, each.op))


def untested(names: Sequence[str], results: Results) -> Iterator[tuple[str, str]]:
    """Say what each implementation has no verdict for, of the operations that any result names."""
    ops = [
        (r.name, r.op) for kind in (results.bench, results.leakage, results.faults) for r in kind
    ]
    masked = [each for each in results.leakage if each.masks == "on"]
    for name in names:
        known = dict.fromkeys(op for owner, op in ops if owner == name)
        for test, tried in (("leakage", masked), ("faults", results.faults)):
            done = {each.op for each in tried if each.name == name}
            if not done:
                yield name, f"no verdict on {test}"
            elif left := [op for op in known if op not in done]:
                yield name, f"no verdict on {test} in {', '.join(left)}"


def _leakage(item: Item, alike: Sequence[LeakageResult]) -> Verdict:
    # A result with glitches includes that of the gates.
    models = {each.model for each in alike}
    shown = [each for each in alike if each.model != "gates" or "glitch" not in models]
    first = shown[0]
    model = [f"{r.model} at order {r.order}: {_LEAKAGE_MODELS.get(r.model, '')}" for r in shown]
    if first.file:
        model = [f"a t-test of recorded traces at order {r.order}" for r in shown]
    control = {
        True: "with the masks off, the same test found a leak, as it must",
        False: "with the masks off, the same test found no leak, so it shows nothing",
        None: "none was run",
    }[first.control_leaks]
    facts = {
        "Model": joined(*model, _soc(first)),
        "Coverage": "\n".join(map(_leakage_coverage, shown)),
        "Control": "this is one" if first.masks == "off" else control,
    }
    findings = [
        (leak.source or leak.pc or f"sample {leak.sample}", joined(leak.signal, leak.advice or ""))
        for each in shown
        for leak in each.leaks
    ]
    digests, command = repeating.digests(first), repeating.leakage(alike)
    return Verdict(first.name, first.op, "leakage", item, facts, digests, command, findings)


def _leakage_coverage(result: LeakageResult) -> str:
    what = f"samples {result.window}" if result.file else result.coverage
    peak = "unknown" if result.max_t is None else f"{result.max_t:,.1f}"
    proved = result.proved is not None and (
        f"{result.proved:,} proved, {result.open or 0:,} open after "
        f"{result.open_traces or 0:,} traces"
    )
    return joined(
        what,
        f"{result.probes:,} probes, {result.traces:,} traces",
        proved or "",
        f"largest |t| {peak}, threshold {result.threshold:.1f}",
    )


def _faults(result: FaultResult) -> Verdict:
    runs, noticed = result.injections, result.injections - result.no_effect
    damage = _FAULT_MODELS.get(result.model, "a word of data is damaged")
    window = "the whole call" if result.window == "all" else f"the window {result.window}"
    inputs = "one input" if result.dependent is None else "many inputs"
    facts = {
        "Model": joined(f"{result.label}: {damage}", _soc(result)),
        "Coverage": joined(
            f"{'all' if result.exhaustive else 'a sample of'} {runs:,} runs, {window}, {inputs}",
            f"{result.no_effect:,} without effect, {result.detected:,} detected, "
            f"{result.crashed:,} crashed, {result.undetected_wrong:,} undetected wrong",
            when(result.stray_writes, f"{result.stray_writes or 0:,} wrote outside their outputs"),
        ),
        "Control": f"the run without faults matched the host model, and {noticed:,} had an effect",
    }
    findings = [
        *(
            (u.source or u.pc, f"{u.instruction}, {u.fault}: {u.outcome}")
            for u in result.undetected
        ),
        *((d.source or d.pc, f"{d.instruction}, {d.fault}") for d in result.dependent or ()),
    ]
    digests, command = repeating.digests(result), repeating.faults(result)
    item = verdicts.faults(result)
    return Verdict(result.name, result.op, result.label, item, facts, digests, command, findings)


def _soc(result: LeakageResult | FaultResult) -> str:
    if getattr(result, "file", None):
        return ""
    return (
        f"on the core {result.core}" if result.core else f"on the {result.config or 'unnamed'} SoC"
    )
