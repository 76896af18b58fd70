"""The tables of cycles and instructions. Published figures stand beside ours."""

import math
import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from tessera.evaluation.evidence import Evidence
from tessera.evaluation.manual import Row
from tessera.evaluation.plan import CIPHERS, MASKINGS
from tessera.firmware.catalog import TITLES
from tessera.modes import LONG
from tessera.results import published
from tessera.results.cycles import CycleResult, SavingsResult
from tessera.results.published import Figure

_MAIN = {"chacha20": "block", "ascon": "permute"}
_MODES = re.compile("ctr|cmac|hash|xof|bytes|forged")
_CONVERSIONS = ("b2a", "a2b", "mask a.mask", "unmask a.unmask", "remask a.remask")
_GADGETS = (
    *("not", "and", "ior", "xor", "sll srl", "ror", "add", "sub"),
    *("a.add a.sub", "f.sqr", "f.mul", "f.aff"),
)
_SLICED = ("sliced-d1r1t1", "sliced-d2r1t1", "sliced-d4r1t1", "fused-d2r1t1", "fused-d4r1t1")
_TRANSPOSERS = ("plain", "skiva", "tdma")
_MASKING_PAPER = {k: v for k, v in published.CYCLES.items() if v.source == "Masking ISE"}
_SIZES = (2, 4, 8, 16, 32)


def _code(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _beside(ours: float, theirs: Figure | None) -> str:
    return f"{ours:,.0f}" + (f" ({math.ceil(theirs.value - 0.5):,})" if theirs else "")


def _cycles(evidence: Evidence, step: str, name: str, op: str) -> int:
    return evidence.one(CycleResult, f"bench/{step}", name=name, op=op).cycles


def _ops(evidence: Evidence, step: str, name: str) -> list[str]:
    return [result.op for result in evidence.results(CycleResult, f"bench/{step}", name=name)]


def _masked(evidence: Evidence, step: str, cipher: str, op: str) -> list[str]:
    variants = MASKINGS if cipher in CIPHERS else MASKINGS[:-1]
    names = [f"{cipher}/{variant}" for variant in variants]
    return [_beside(_cycles(evidence, step, n, op), _MASKING_PAPER.get((n, op))) for n in names]


def _merged(rows: Sequence[tuple[str, Row]]) -> Iterator[Row]:
    """Give neighbours one row, if their figures are the same."""
    if all(row == rows[0][1] for _, row in rows):
        yield [_code([name for name, _ in rows]), *rows[0][1]]
    else:
        yield from ([_code([name]), *row] for name, row in rows)


def headline(evidence: Evidence) -> Iterator[Row]:
    """One block of each cipher."""
    for cipher, title in TITLES.items():
        op = _MAIN.get(cipher, "encrypt")
        yield [title, *(_cycles(evidence, "ciphers", f"{cipher}/{v}", op) for v in MASKINGS)]


def ciphers(evidence: Evidence) -> Iterator[Row]:
    """Every operation of each cipher, but for the modes on plain text."""
    for cipher in CIPHERS:
        for op in _ops(evidence, "ciphers", f"{cipher}/plain"):
            if not _MODES.search(op):
                yield [f"`{cipher}`", f"`{op}`", *_masked(evidence, "ciphers", cipher, op)]


def modes(evidence: Evidence) -> Iterator[Row]:
    """Cycles per byte of those, on long messages."""
    for cipher in CIPHERS:
        for op in _ops(evidence, "ciphers", f"{cipher}/plain"):
            if _MODES.search(op) and op.endswith(f"-{LONG}"):
                cycles = (_cycles(evidence, "ciphers", f"{cipher}/{v}", op) for v in MASKINGS)
                yield [f"`{cipher}`", f"`{op}`", *(f"{each / LONG:.1f}" for each in cycles)]


def gadgets(evidence: Evidence) -> Iterator[Row]:
    """The masked operations. A plain conversion is a copy, and is left out."""
    for ops in (*_CONVERSIONS, *_GADGETS):
        rows = [(op, _masked(evidence, "gadgets", "gadgets", op)) for op in ops.split()]
        if ops in _CONVERSIONS:
            rows = [(op, ["", *row[1:]]) for op, row in rows]
        yield from _merged(rows)


def sliced(evidence: Evidence) -> Iterator[Row]:
    """Cycles per byte of the compiled variants."""
    for cipher in ("ascon", "gift", "aes"):
        op = _MAIN.get(cipher, "encrypt")
        found = [
            evidence.one(CycleResult, "bench/sliced", name=f"{cipher}/{v}", op=op) for v in _SLICED
        ]
        rates = [
            _beside(each.cycles / each.bytes, published.CYCLES_PER_BYTE.get((each.name, op)))
            for each in found
        ]
        yield [f"`{cipher}` `{op}`", *rates, f"{max(r.code_bytes for r in found):,} bytes"]


def bignum(evidence: Evidence, field: str) -> Iterator[Row]:
    """Cycles with their speed-ups, or instructions."""
    names = [f"bignum/{variant}" for variant in ("plain", "wide2", "wide4")]
    paper = published.CYCLES if field == "cycles" else published.INSTRUCTIONS
    for op in _ops(evidence, "bignum", names[0]):
        ours = [
            getattr(evidence.one(CycleResult, "bench/bignum", name=name, op=op), field)
            for name in names
        ]
        theirs = [int(paper[name, op].value) for name in names]
        for label, (one, two, four) in ((f"`{op}`", ours), ("in HYDRA", theirs)):
            if field == "cycles":
                yield [label, one, two, f"{one / two:.1f}", four, f"{one / four:.1f}"]
            else:
                yield [label, one, two, four]


def simd_chacha20(evidence: Evidence) -> Iterator[Row]:
    """The stream on one, two and four cores."""
    for size in (64, 256, 1024):
        op = f"stream-{size}"
        single = _cycles(evidence, "simd", "chacha20/plain", op)
        their_single = published.CYCLES["chacha20/plain", op].value
        for variant in ("plain", "simd2", "simd4"):
            name, first = f"chacha20/{variant}", variant == "plain"
            found = evidence.one(CycleResult, "bench/simd", name=name, op=op)
            theirs = int(published.CYCLES[name, op].value)
            yield [
                *(size if first else "", f"`{variant}`", found.cycles, found.instructions),
                "" if first else f"{single / found.cycles:.2f}",
                *(theirs, int(published.INSTRUCTIONS[name, op].value)),
                "" if first else f"{their_single / theirs:.2f}",
            ]


def simd_aes(evidence: Evidence) -> Iterator[Row]:
    """Four cores against four calls on one."""
    for each in evidence.results(CycleResult, "bench/simd", name="aes/simd4"):
        op, cycles = each.op, each.cycles
        rate = "" if op == "expand" else f"{cycles / each.bytes:.1f}"
        single = _cycles(evidence, "simd", "aes/sliced-d1r1t1", op)
        yield [f"`{op}`", cycles, each.instructions, rate, f"{4 * single / cycles:.2f}"]


def arx_ciphers(evidence: Evidence) -> Iterator[Row]:
    """The core against the element."""
    for cipher in ("pi", "speck", "chacha20"):
        for op in _ops(evidence, "arx", f"{cipher}/arx"):
            if not op.startswith("stream"):
                both = (_cycles(evidence, "arx", f"{cipher}/{v}", op) for v in ("plain", "arx"))
                yield [f"`{cipher}` `{op}`", *both]


def _transposed(evidence: Evidence, variant: str, op: str) -> int:
    return _cycles(evidence, "transposition", f"transpose/{variant}", op)


def transpose_square(evidence: Evidence) -> Iterator[Row]:
    """K bits of K words."""
    for variant in _TRANSPOSERS:
        ours = (_transposed(evidence, variant, f"{k}x{k}") for k in _SIZES)
        theirs = int(published.CYCLES[f"transpose/{variant}", "32x32"].value)
        yield [f"`{variant}`", *ours, published.TRANSPOSE_FITS[variant], theirs]


def transpose_word(evidence: Evidence) -> Iterator[Row]:
    """K bits of one word."""
    for variants in (_TRANSPOSERS[:2], _TRANSPOSERS[2:]):
        rows = [(v, [_transposed(evidence, v, f"1x{k}") for k in _SIZES]) for v in variants]
        yield from _merged(rows)


def transpose_layout(evidence: Evidence) -> Iterator[Row]:
    """A masked and redundant layout."""
    for op in ("to-d2r2", "from-d2r2"):
        yield [f"`{op}`", *(_transposed(evidence, variant, op) for variant in _TRANSPOSERS)]


def savings(evidence: Evidence) -> Iterator[Row]:
    """Base instructions in place of one of Xskiva."""
    columns = [
        evidence.results(SavingsResult, "savings/all", isa=isa) for isa in published.SAVINGS["isas"]
    ]
    for form, counts in published.SAVINGS["forms"].items():
        ours = [next(r.instructions for r in each if r.name == form) for each in columns]
        yield [f"`{form}`", *(f"{a} ({b})" for a, b in zip(ours, counts, strict=True))]
    for label, field, digits, theirs in (
        ("Mean of all forms", "instructions", 1, published.SAVINGS["mean"]),
        ("Mean register ratio", "register_ratio", 2, published.SAVINGS["register_ratio"]),
    ):
        means = [fmean(getattr(result, field) for result in each) for each in columns]
        yield [label, *(f"{a:.{digits}f} ({b})" for a, b in zip(means, theirs, strict=True))]
