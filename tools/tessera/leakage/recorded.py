"""Gives the traces of a file a leakage verdict at each order."""

import re
import zlib
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.cli import console
from tessera.formats import trace_files
from tessera.formats.stored import StoredTraces
from tessera.leakage import plot, ttest
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_LEAKS_KEPT, _LEAKS_SHOWN = 100, 8
_COLUMNS = {
    "name": "file",
    "order": "order",
    "traces": "traces",
    "fixed": "fixed",
    "samples": "samples",
    "max_t": "max |t|",
    "threshold": "threshold",
    "verdict": "verdict",
}
_NO_CONTROL = (
    "Clean means only that no leak was found in these traces. A file has no control, and a loose "
    "probe looks clean too: check that the same set-up leaks with MASKS=off."
)


def leakage(
    board: Board, file: Path, order: int = 1, window: str | None = None, count: int | None = None
) -> None:
    """Assess the first `count` traces, store and print the results, and fail unless clean."""
    store = ResultFile(board.build / "leakage.json", ("file", "order", "window"))
    store.read()
    with trace_files.opened(file) as traces:
        assessed = _assess(board, file, traces, order, window, count or len(traces))
    store.update(assessed)
    for result in assessed:
        _print_findings(result)
    console.print_table(list(_COLUMNS.values()), ([r[c] for c in _COLUMNS] for r in assessed))
    console.out.print(f"\nSee {store.path} and {board.build / assessed[0]['plot']}")
    if complaints := [_complaint(each) for each in assessed if each["verdict"] != "clean"]:
        raise TesseraError("\n".join(dict.fromkeys(complaints)))
    console.out.print(_NO_CONTROL)


def _assess(
    board: Board, file: Path, traces: StoredTraces, order: int, text: str | None, count: int
) -> list[Result]:
    try:
        if count > len(traces):
            raise TesseraError(f"it has {len(traces):,} traces, not {count:,}")
        window = _window(text or ":", traces.samples.shape[1])
        fixed = ttest.classes(traces, count)
    except TesseraError as error:
        raise TesseraError(f"cannot test {file}: {error}") from error
    _describe_classes(traces, fixed)
    findings = ttest.run(traces.samples, fixed, window, order)

    whole = len(window) == traces.samples.shape[1]
    # Files of one name in different folders each keep their plot.
    stem = f"{file.name[:50]}-{zlib.crc32(bytes(file.resolve())):08x}-order{order}"
    stem += f"-{window.start}-{window.stop}" * (not whole)
    picture = Path("leakage", re.sub(r"[^\w.+-]", "-", stem) + ".png")
    title = f"{file.name}, {count:,} traces"
    plot.plot_t(board.build / picture, title, window, findings.t, findings.threshold)
    common = {
        "name": file.name,
        "op": "file",
        "file": str(file.resolve()),
        "notes": traces.notes,
        "masks": "off" if re.search(r"\bmasks\W+off\b", traces.notes, re.IGNORECASE) else "on",
        "window": "all" if whole else f"{window.start}:{window.stop}",
        "samples": len(window),
        "traces": count,
        "fixed": int(fixed.sum()),
        "probes": 1,
        "threshold": round(findings.threshold, 2),
        "control_leaks": None,
        "plot": str(picture),
    } | results.provenance(board.name, "", {"numpy": np.__version__}, "", board.seed)
    return [common | _judge(findings, window, each) for each in range(1, order + 1)]


def _window(text: str, samples: int) -> range:
    try:
        return patterns.window(text, samples)
    except TesseraError as error:
        raise TesseraError(str(error).replace(" cycles", " samples")) from error


def _describe_classes(traces: StoredTraces, fixed: Array) -> None:
    if traces.fixed is None:
        text = traces.textin[fixed.argmax()].tobytes().hex()
        console.out.print(f"The fixed class is the {fixed.sum():,} traces with the input {text}")
    if np.count_nonzero(np.diff(fixed)) < min(fixed.sum(), (~fixed).sum()) / 10:
        log.warning("the classes are not interleaved, so drift can pass for a leak")


def _judge(findings: ttest.Findings, window: range, order: int) -> Result:
    t, leaks = findings.t[order - 1], np.flatnonzero(findings.leaks[order - 1])
    unsure = findings.doubtful[order - 1].any() or not findings.tested.any()
    worst = leaks[np.argsort(-np.abs(t[leaks]), kind="stable")][:_LEAKS_KEPT]
    place = {"signal": "power", "pc": None, "source": None}
    return {
        "order": order,
        "tests": int(findings.tested[order - 1].sum()),
        "max_t": round(float(np.abs(t).max()), 2),
        "confirmed": len(leaks),
        "unconfirmed": int(findings.unconfirmed[order - 1].sum()),
        "verdict": "leaks" if len(leaks) else "inconclusive" if unsure else "clean",
        "leaks": [place | {"sample": window[at], "t": round(float(t[at]), 2)} for at in worst],
    }


def _print_findings(result: Result) -> None:
    if result["leaks"]:
        console.out.print(f"{_complaint(result)}:")
        for leak in result["leaks"][:_LEAKS_SHOWN]:
            console.out.print(f"  t = {leak['t']:,.1f} in sample {leak['sample']:,}")
        if result["confirmed"] > _LEAKS_SHOWN:
            console.out.print(f"  and {result['confirmed'] - _LEAKS_SHOWN:,} more samples")
        console.out.print()
    elif result["unconfirmed"]:
        found = f"{result['unconfirmed']:,} at order {result['order']}"
        console.out.print(f"Exceedances that did not repeat in both halves of the traces: {found}")


def _complaint(result: Result) -> str:
    if result["verdict"] == "leaks":
        return f"{result['name']} leaks at order {result['order']}"
    if result["unconfirmed"]:
        return f"{result['name']} is inconclusive at order {result['order']}: add traces"
    return f"{result['name']} is inconclusive: no sample varies between traces"
