"""The centre of the page: for each cipher, what every protection costs and whether it held."""

from collections.abc import Sequence
from dataclasses import dataclass

from tessera.boards import Board
from tessera.firmware import catalog
from tessera.firmware.catalog import MAIN_OPERATIONS, TITLES
from tessera.report import cells, charts, variants, verdicts
from tessera.report.cells import Cell, Item, Row, Table, Tone, grouped, joined, make, number, when
from tessera.report.records import Results
from tessera.results import published
from tessera.results.cycles import CycleResult
from tessera.results.faults import FaultResult
from tessera.results.hardware import AreaResult
from tessera.results.leakage import LeakageResult
from tessera.toolchain.liberty import GATE_UM2

_USUAL_COMPILED = (
    *("sliced-d1r1t1", "sliced-d2r1t1", "sliced-d4r1t1"),
    *("fused-d2r1t1", "fused-d4r1t1"),
)
_COLUMNS = (
    *("Protection", "Latency, cycles", "Cycles per byte", "Published", "Set-up, cycles"),
    *("Code, bytes", "Random bits per byte", "Hardware and area", "Leakage", "Faults"),
)


@dataclass(frozen=True)
class Cipher:
    """A cipher's part of the page. `absent` names the usual variants that have no result."""

    title: str
    op: str
    tables: Sequence[Table]
    bars: Sequence[charts.Bar]
    absent: Cell


def ciphers(board: Board, results: Results) -> list[Cipher]:
    """Return the built-in ciphers, then the user's. Other workloads are in the full tables."""
    folders = {folder.path.name: folder for folder in catalog.folders(board.build)}
    simulated = [each for each in results.leakage if not each.file]
    names = {each.name for each in (*results.bench, *simulated, *results.faults)}
    measured = grouped(sorted(names), lambda name: name.partition("/")[0])
    own = [cipher for cipher in measured if cipher not in folders]
    return [
        _Builder(board, results, cipher, folders.get(cipher)).build(measured.get(cipher, []))
        for cipher in [*TITLES, *own]
    ]


class _Builder:
    def __init__(
        self, board: Board, results: Results, cipher: str, folder: catalog.Folder | None
    ) -> None:
        self._results, self._cipher, self._folder = results, cipher, folder
        self._board = "" if board.simulated else board.name
        timed: list[CycleResult | LeakageResult | FaultResult] = [
            *results.bench,
            *results.leakage,
            *results.faults,
        ]
        self._ops = [r.op for r in timed if r.name.partition("/")[0] == cipher]
        usual = [op for op in MAIN_OPERATIONS if op in self._ops or f"{op}-bytes" in self._ops]
        self._op = next(iter([*usual, *(op for op in self._ops if op != "expand")]), "")

    def build(self, names: Sequence[str]) -> Cipher:
        written = [each.name for each in self._folder.written] if self._folder else []
        usual = written + [f"{self._cipher}/{each}" for each in _USUAL_COMPILED if self._folder]
        shown: list[Row] = []
        folded: list[Row] = []
        costs = []
        for name in sorted(names, key=lambda n: usual.index(n) if n in usual else len(usual)):
            timed = [each for each in self._results.bench if each.name == name]
            for runs in grouped(timed, lambda r: (r.config, r.emulated)).values() or [[]]:
                row, variant, main = self._row(name, runs)
                (shown if variant.prominent else folded).append(row)
                charted = name in usual if self._folder else variant.prominent
                if charted and main and main.bytes and not main.outdated:
                    costs.append((row[0][0].text, variant.shares, main))
        tables = [Table(_COLUMNS, shown), Table(_COLUMNS, folded, "More bitsliced variants", True)]
        absent = [name for name in usual if name not in names]
        words = "Not measured: " + ", ".join(name.partition("/")[2] for name in absent)
        return Cipher(
            TITLES.get(self._cipher, self._cipher),
            self._op,
            [table for table in tables if table.rows],
            charts.cost_bars(costs),
            cells.missing(self._command("bench", ",".join(absent)), words) if absent else [],
        )

    def _command(self, target: str, name: str) -> str:
        board = self._board if target == "bench" else ""
        return make(target, ONLY=name, BOARD=board, WITH="" if self._folder else "your/folder")

    def _row(
        self, name: str, runs: Sequence[CycleResult]
    ) -> tuple[Row, variants.Variant, CycleResult | None]:
        leakage = [r for r in self._results.leakage if r.name == name and not r.file]
        faults = [r for r in self._results.faults if r.name == name]
        first = (runs or leakage or faults)[0]
        config = first.config
        label = name.partition("/")[2] or name
        variant = variants.describe(label, config, built_in=bool(self._folder) and not first.core)
        configs = {r.config for r in self._results.bench if r.name == name}
        label += when(len(configs) > 1 or bool(first.core), f" on {config}") + when(
            any(r.emulated for r in runs), ", emulated"
        )
        verified = {r.op: r for r in runs if r.verified}
        main = verified.get(self._op)
        row = [
            cells.name(label, variant.protection),
            *self._cost(name, main, verified.get("expand")),
            _hardware(variant, self._results.area),
            self._leakage(name, variant, leakage, config),
            self._faults(name, faults, config),
        ]
        return row, variant, main

    def _cost(self, name: str, main: CycleResult | None, expand: CycleResult | None) -> list[Cell]:
        key = name, self._op
        theirs = [
            *cells.quoted(published.CYCLES.get(key), "cycles"),
            *cells.quoted(published.CYCLES_PER_BYTE.get(key), "per byte"),
        ]
        if main is None:
            return [cells.missing(self._command("bench", name)), [], theirs, [], [], []]
        theirs += cells.quoted(published.PEER_INSTRUCTIONS.get(key), "instr.")
        if expand:
            paper = published.CYCLES.get((name, "expand"))
            set_up = cells.figure(expand.cycles, expand, f"paper {paper.value:,}" if paper else "")
        elif "expand" in self._ops:
            set_up = cells.missing(self._command("bench", name))
        else:
            set_up = cells.text("none")
        size = main.bytes
        return [
            cells.figure(main.cycles, main, f"{size:,} bytes\n{main.instructions:,} instr."),
            cells.figure(main.cycles / size if size else None, main),
            theirs,
            set_up,
            cells.figure(
                main.code_bytes, main, when(main.data_bytes, f"+ {main.data_bytes:,} data")
            ),
            cells.figure(main.random_bits / size if size else None, main),
        ]

    def _context(self, result: LeakageResult | FaultResult, config: str) -> str:
        """Say how a campaign differs from the row that it stands in."""
        other = when(result.config != config, f"on the {result.config or 'unnamed'} SoC")
        return joined(when(result.op != self._op, result.op), other)

    def _leakage(
        self, name: str, variant: variants.Variant, results: Sequence[LeakageResult], config: str
    ) -> Cell:
        """Give the main operation's verdicts, and those of others that did not pass."""
        items: list[Item] = []
        tested = False
        for campaign in verdicts.campaigns(r for r in results if r.masks == "on"):
            main = campaign[0].op == self._op
            tested |= main
            if main or any(each.verdict != "clean" for each in campaign):
                items += verdicts.leakage(campaign, self._context(campaign[0], config))
        items.sort(key=lambda item: list(Tone).index(item.tone))
        if tested:
            return items
        if variant.shares == 1:
            return [*items, Item("not masked: expect leaks", tone=Tone.MISSING)]
        return [*items, *cells.missing(self._command("leakage", name))]

    def _faults(self, name: str, results: Sequence[FaultResult], config: str) -> Cell:
        """Give one verdict for each tone, with the models that earned it."""
        judged = [(result, verdicts.faults(result)) for result in results]
        items = []
        judged.sort(key=lambda each: list(Tone).index(each[1].tone))
        for (tone, words), alike in grouped(judged, lambda e: (e[1].tone, e[1].text)).items():
            notes = grouped(alike, lambda e: joined(e[1].note, self._context(e[0], config)))
            lines = [f"{', '.join(r.label for r, _ in same)}: {n}" for n, same in notes.items()]
            items.append(Item(words, "\n".join(lines), tone, [r for r, _ in alike]))
        return items or cells.missing(self._command("faults", name))


def _hardware(variant: variants.Variant, areas: Sequence[AreaResult]) -> Cell:
    known = {each.name: each for each in areas}
    what = Item(variant.hardware)
    if not variant.designs:
        return [what, Item("area not measured", tone=Tone.MISSING)]
    if absent := [design for design in variant.designs if design not in known]:
        return [what, *cells.missing(make("area", ONLY=",".join(absent)), "area not measured")]
    parts = [known[design] for design in variant.designs]
    gates = sum(part.area_um2 for part in parts) / GATE_UM2
    return [what, Item(f"{number(round(gates / 1000, 1))} kGE", variant.area_note, records=parts)]
