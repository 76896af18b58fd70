"""A table for each result file, with every result in it."""

from collections.abc import Sequence

from tessera.report import cells, verdicts
from tessera.report.cells import Cell, Item, Row, Table, Tone, figures, grouped, joined, text, when
from tessera.results import published
from tessera.results.cycles import CycleResult
from tessera.results.faults import FaultResult
from tessera.results.hardware import AreaResult, DatapathResult, FitResult, ProofResult
from tessera.results.leakage import GlitchResult, LeakageResult
from tessera.toolchain.liberty import GATE_UM2

_UNVERIFIED = [Item("Output not verified", "so no figure is given", Tone.BAD)]


def _by_cipher(columns: Sequence[str], rows: Sequence[Row]) -> list[Table]:
    ordered = sorted(rows, key=lambda row: row[0][0].text)
    groups = grouped(ordered, lambda row: row[0][0].text.partition("/")[0])
    return [Table(columns, group, cipher, folded=True) for cipher, group in groups.items()]


def _name(result: CycleResult | LeakageResult | FaultResult, more: str = "") -> Cell:
    usual = result.config in ("", "default")
    return cells.name(result.name, joined(when(not usual, f"on the {result.config} SoC"), more))


def bench(results: Sequence[CycleResult]) -> list[Table]:
    """Tabulate cycles and sizes."""
    columns = ["Implementation", "Operation", "Cycles", "Instructions", "Published", "Bytes"]
    columns += ["Code", "Data", "Stack", "Random bits", "Secrets left in"]
    rows = []
    for r in results:
        key = r.name, r.op
        theirs = [
            *cells.quoted(published.CYCLES.get(key), "cycles"),
            *cells.quoted(published.INSTRUCTIONS.get(key), "instr."),
        ]
        sizes = figures(r, r.bytes, r.code_bytes, r.data_bytes, r.stack_bytes, r.random_bits)
        measured = [*figures(r, r.cycles, r.instructions), theirs, *sizes, _leftovers(r)]
        name = _name(r, when(r.emulated, "emulated"))
        rows.append([name, text(r.op), *(measured if r.verified else [_UNVERIFIED])])
    return _by_cipher(columns, rows)


def cost(results: Sequence[CycleResult]) -> list[Table]:
    """Tabulate the same without other people's figures."""
    columns = "Implementation", "Operation", "Cycles", "Code", "Stack", "Random bits"
    rows = [
        [_name(r, when(r.emulated, "emulated")), text(r.op)]
        + (
            figures(r, r.cycles, r.code_bytes, r.stack_bytes, r.random_bits)
            if r.verified
            else [_UNVERIFIED]
        )
        + [_leftovers(r)] * r.verified
        for r in results
    ]
    return [Table((*columns, "Secrets left in"), rows)] if rows else []


def _leftovers(result: CycleResult) -> Cell:
    left = result.leftovers
    return text("not checked" if left is None else ", ".join(left) or "nothing")


def leakage(results: Sequence[LeakageResult]) -> list[Table]:
    """Tabulate the leakage campaigns."""
    columns = "Implementation", "Operation", "Verdict", "Largest |t|", "Probes", "First leak"
    rows = []
    for campaign in verdicts.campaigns(results):
        first = campaign[0]
        peaks = [
            Item(peak, f"order {r.order}, threshold {r.threshold:g}", records=[r])
            for r in campaign
            for peak in ["unknown" if r.max_t is None else f"{r.max_t:,.2f}"]
        ]
        leaks = [
            Item(leak.signal, leak.source or "", records=[r]) for r in campaign for leak in r.leaks
        ]
        name = _name(first, when(first.file, "a trace file"))
        probes = cells.figure(first.probes, first)
        rows.append([name, text(first.op), verdicts.leakage(campaign), peaks, probes, leaks[:1]])
    return _by_cipher(columns, rows)


def faults(results: Sequence[FaultResult]) -> list[Table]:
    """Tabulate the fault campaigns."""
    columns = ["Implementation", "Operation", "Model", "Verdict", "Injections", "No effect"]
    columns += ["Detected", "Crashed", "Undetected wrong"]
    rows = [
        [
            *(_name(r), text(r.op), text(r.label), [verdicts.faults(r)]),
            *figures(r, r.injections, r.no_effect, r.detected, r.crashed, r.undetected_wrong),
        ]
        for r in results
    ]
    theirs = [
        [cells.name(what), text(f"{each.value:g}%", joined(each.source, each.note))]
        for what, each in published.UNDETECTED_SKIPS.items()
    ]
    title = "Published: AES under instruction skips"
    quoted = [Table(("Protection", "Undetected wrong"), theirs, title, folded=True)]
    return _by_cipher(columns, rows) + quoted if rows else []


def area(results: Sequence[AreaResult]) -> list[Table]:
    """Tabulate the area of each design."""
    columns = ["Design", "Cells", "µm²", "Gate equivalents", "LUT4", "Flip-flops", "RAM blocks"]
    columns += ["Published, by another method"]
    rows = [
        [
            cells.name(r.name),
            *figures(r, r.cells, r.area_um2, r.area_um2 / GATE_UM2),
            *figures(r, r.luts, r.flip_flops, r.ram_blocks),
            _published_area(r.name),
        ]
        for r in results
    ]
    absent = [
        [cells.name(name), cells.missing(cells.make("area", ONLY=name)), _published_area(name)]
        for name in published.AREA
        if all(r.name != name for r in results)
    ]
    others = Table(("Design", "Here", columns[-1]), absent, "Not measured", folded=True)
    return [table for table in (Table(columns, rows), others) if rows and table.rows]


def _published_area(design: str) -> Cell:
    theirs = published.AREA.get(design, ())
    return [Item(each.text, f"{each.source}: {each.method}") for each in theirs]


def fit(results: Sequence[FitResult]) -> list[Table]:
    """Tabulate what each design takes of its FPGA."""
    columns = "Design", "Part", "LUTs", "Flip-flops", "RAM blocks", "MHz"
    rows = [
        [
            cells.name(r.name, joined(r.config, when(r.board != "none", r.flags))),
            text(r.part, r.stage),
            *figures(r, r.luts, r.flip_flops, r.ram_blocks),
            cells.figure(r.fmax_mhz, r) or cells.missing("", "not timed"),
        ]
        for r in results
    ]
    return [Table(columns, rows)] if rows else []


def arx(results: Sequence[DatapathResult]) -> list[Table]:
    """Tabulate the ARX element against the fixed datapaths."""
    columns = ["Datapath", "Cycles", "Bits per clock", "Published", "LUT4", "RAM blocks", "MHz"]
    columns += ["Mbit/s"]
    rows = []
    for r in results:
        slide = published.ARX.get(r.name)
        theirs = published.Figure(slide.bits_per_clock, "ARX slides") if slide else None
        measured = [
            *figures(r, r.cycles, r.bits_per_clock),
            cells.quoted(theirs, "per clock"),
            *figures(r, r.luts, r.ram_blocks, r.fmax_mhz, r.mbit_per_s),
        ]
        rows.append([cells.name(r.name), *(measured if r.verified else [_UNVERIFIED])])
    return [Table(columns, rows)] if rows else []


def proofs(results: Sequence[ProofResult]) -> list[Table]:
    """Tabulate each family of proofs."""
    return [
        Table(
            ("Proof", "Verdict"),
            [[cells.name(r.name), [verdicts.proof(r, results)]] for r in members],
            family,
            folded=True,
        )
        for family, members in grouped(results, lambda r: r.family).items()
    ]


def glitches(results: Sequence[GlitchResult]) -> list[Table]:
    """Tabulate the cases of `make glitch`."""
    rows = [
        [
            *(cells.name(r.name), text(r.check), [verdicts.glitch(r, results)]),
            *figures(r, r.order, r.probes, r.traces or None),
        ]
        for r in results
    ]
    columns = "Case", "Check", "Verdict", "Order", "Probes", "Traces"
    return [Table(columns, rows)] if rows else []
