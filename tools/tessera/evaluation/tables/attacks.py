"""The tables of leakage, faults and key recovery."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tessera.evaluation.evidence import Evidence
from tessera.evaluation.manual import KEEP, Row
from tessera.evaluation.plan import MASKINGS
from tessera.results.faults import FaultResult
from tessera.results.leakage import AttackResult, CurveResult, LeakageResult

_MASKED = "ise", "ise2", "isa"
_LEAKAGE_ROWS = (
    *("xmask/*", "gadgets/*", *(f"{kind}/*" for kind in _MASKED), "lockstep/leakage"),
    *("slices/d2*", "slices/d4*", "sliced/*", "suband/d2*", "suband/d4*", "fused/*"),
)
_LONG_ROWS = "aes/*", *(f"bitsliced/*-{part}" for part in ("others", "redundant", "d4"))
_GLITCH_ROWS = *(f"{kind}/*" for kind in _MASKED), "lockstep/leakage", "sliced/d2", "fused/d2"
_LIBRARY_ROWS = *(f"library/{kind}-*" for kind in _MASKED), "library/sliced", "library/fused"
_FAULT_STEPS = "skips/*,data/*", "fused-faults/*"
_OUTCOMES = ("no_effect", "detected", "crashed", "undetected_wrong")
_CURVE_POINTS = 5  # a longer run has these, and more


def leakage(evidence: Evidence) -> Iterator[Row]:
    """The worst of each set of clean campaigns."""
    return _leakage(evidence, _LEAKAGE_ROWS)


def long_leakage(evidence: Evidence) -> Iterator[Row]:
    """The same for the long groups."""
    return _leakage(evidence, _LONG_ROWS)


def _leakage(evidence: Evidence, rows: Sequence[str]) -> Iterator[Row]:
    for steps in rows:
        found = [r for r in evidence.results(LeakageResult, steps) if r.model != "glitch"]
        order = max(each.order for each in found)
        traces = sorted({min(each.traces for each in found), max(each.traces for each in found)})
        yield [
            *(KEEP, KEEP, KEEP),
            "1" if order == 1 else f"1 to {order}",
            " to ".join(f"{count:,}" for count in traces),
            f"{max(each.max_t or 0 for each in found):.1f}",
            f"{min(each.threshold for each in found):.1f}",
        ]


def glitches(evidence: Evidence) -> Iterator[Row]:
    """The operations of each set of campaigns, and the range of the probes that were proved."""
    return _glitches(evidence, _GLITCH_ROWS)


def library(evidence: Evidence) -> Iterator[Row]:
    """The same for the other operations."""
    return _glitches(evidence, _LIBRARY_ROWS)


def _glitches(evidence: Evidence, rows: Sequence[str]) -> Iterator[Row]:
    for steps in rows:
        found = evidence.results(LeakageResult, steps, model="glitch")
        shares = sorted(100 * (each.proved or 0) // each.probes for each in found)
        proved = " to ".join(f"{share}%" for share in dict.fromkeys([shares[0], shares[-1]]))
        yield [KEEP, len(found), proved, sum(each.leaking or 0 for each in found)]


def faults(evidence: Evidence) -> Iterator[Row]:
    """The campaigns on sliced and fused variants, with their controls."""
    for each in (
        result for steps in _FAULT_STEPS for result in evidence.results(FaultResult, steps)
    ):
        labels = f"`{each.name}`", f"`{each.model}`", _injections(each)
        yield [*labels, *(getattr(each, outcome) for outcome in _OUTCOMES)]


def _injections(result: FaultResult) -> str:
    return f"{'all ' * result.exhaustive}{result.injections:,}"


def forgeries(evidence: Evidence) -> Iterator[Row]:
    """The sums over the operations that verify, for each variant."""
    for variant in MASKINGS:
        found = evidence.results(FaultResult, f"forgeries/*-{variant}-*")
        runs = (sum(r.injections for r in found if r.model == m) for m in ("skip", "register"))
        through = (sum(getattr(r, field) for r in found) for field in ("accepted", "released"))
        yield [f"`{variant}`", *runs, *through]


def lockstep(evidence: Evidence) -> Iterator[Row]:
    """Redundant harts, and one hart as their control."""
    for step in ("plain", "dual"):
        for row, each in enumerate(evidence.results(FaultResult, f"lockstep/{step}")):
            labels = ("", "") if row else (f"`{each.name}`", f"`{each.config}`")
            counts = (getattr(each, field) for field in _OUTCOMES)
            yield [*labels, f"`{each.model}`", _injections(each), *counts]


def coverage(evidence: Evidence) -> Iterator[Row]:
    """The percentage of faults with no undetected wrong output, rounded down."""
    found = evidence.results(FaultResult, "coverage/*")
    order = sorted(found, key=lambda each: ("fused" in each.name, each.name))
    for name, row in groupby(order, lambda each: each.name.removeprefix("aes/")):
        shares = (100 * (r.injections - r.undetected_wrong) // r.injections for r in row)
        yield [f"`{name}`", *shares]


def cpa(evidence: Evidence) -> Iterator[Row]:
    """The traces that the attack needs, or that it had in vain."""
    for step in ("plain", "noisy", "masked", "masks-off"):
        attack = evidence.one(AttackResult, f"cpa/{step}")
        if attack.recovered_from:
            yield [KEEP, f"key recovered from {attack.recovered_from:,} traces"]
        else:
            yield [KEEP, f"not recovered with {attack.traces:,} traces"]


def _curve(evidence: Evidence, step: str, **fields: str) -> list[str]:
    """Return the largest |t| at each point, over the curves that have these values."""
    curves = [each.max_t for each in evidence.results(CurveResult, step, **fields)]
    return [f"{max(point):.1f}" for point in zip(*curves, strict=True)][:_CURVE_POINTS]


def redundancy(evidence: Evidence) -> Iterator[Row]:
    """Second-order t against traces."""
    yield ["all", "either", "either", *_curve(evidence, "redundancy/all")]
    for model in ("toggles", "weight"):
        for copies, variant in (("direct", "d2r2-direct"), ("complementary", "d2r2")):
            curve = _curve(evidence, "redundancy/registers", name=f"slices/{variant}", power=model)
            yield ["register file", model, copies, *curve]
