"""Gives the traces of a file a leakage verdict at each order."""

import re
import zlib
from pathlib import Path

import numpy as np

from tessera.boards import Board
from tessera.campaign import decision
from tessera.formats import trace_files
from tessera.formats.stored import StoredTraces
from tessera.leakage import plot, screening, ttest
from tessera.results.identity import identify_traces
from tessera.results.leakage import Leak, LeakageResult
from tessera.results.result import origin
from tessera.results.store import Store, plot_name
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.progress import log

_LISTED = 100
_MASKS_OFF = re.compile(r"\bmasks\W+off\b", re.IGNORECASE)  # no trace format has a field for it
# A noiseless simulation has no ADC, and its idle cycles would look clipped.
_NOISELESS = ", noise 0, seed "


def assess(
    board: Board, file: Path, highest: int, span: str | None, count: int | None
) -> list[LeakageResult]:
    """Test the first `count` traces at orders 1 to `highest`, and store the results."""
    store, identity = (
        Store(LeakageResult, board.build),
        identify_traces(file, trace_files.companions(file)),
    )
    with trace_files.opened(file) as traces:
        count = int(count or len(traces))
        try:
            if count > len(traces):
                raise TesseraError(f"it has {len(traces):,} traces, not {count:,}")
            window = patterns.window(span or ":", traces.samples.shape[1], "samples")
            fixed = ttest.classes(traces, count)
            damage = screening.find_damage(traces.samples, count, window)
            choices = damage.choices(lambda kept: ttest.is_enough(fixed[kept]))
        except TesseraError as error:
            raise TesseraError(f"cannot test {file}: {error}") from error
        _describe_classes(traces, fixed)
        runs = [
            (kept, ttest.run(traces.samples.only(kept), fixed[kept], window, highest))
            for kept in choices
        ]
        leaking = any(findings.leaks.any() for _, findings in runs)
        doubt: str | None = "no sample varies between traces"
        if runs[0][1].tested.any():
            doubt = _doubt(traces, damage, choices[0], window, leaking=leaking)
        tested = _identity(traces)

    whole = len(window) == traces.samples.shape[1]
    span = "all" if whole else f"{window.start}:{window.stop}"
    # Files of one name in different folders each keep their plot.
    place = f"{zlib.crc32(bytes(file.resolve())):08x}"
    picture = plot_name("leakage", file.name[:50], place, f"order{highest}", "" if whole else span)
    results = []
    panels, remarks = {}, []
    for index in range(highest):
        kept, findings = next((run for run in runs if run[1].leaks[index].any()), runs[0])
        panels[f"order {index + 1}"] = t = findings.t[index]
        remarks.append(damage.describe(~kept))
        leaks = np.flatnonzero(findings.leaks[index])
        worst = leaks[np.argsort(-np.abs(t[leaks]), kind="stable")][:_LISTED]
        sensitive = not doubt and not findings.doubtful[index].any()
        result = LeakageResult(
            name=file.name,
            op="file",
            order=index + 1,
            file=str(file.resolve()),
            notes=traces.notes,
            masks="off" if _MASKS_OFF.search(traces.notes) else "on",
            window=span,
            samples=len(window),
            traces=int(kept.sum()),
            fixed=int(fixed[kept].sum()),
            damaged=int((~kept).sum()),
            left_out=np.flatnonzero(~kept)[:_LISTED].tolist(),
            doubt=None if len(leaks) else doubt,
            probes=1,
            tests=int(findings.tested[index].sum()),
            max_t=round(float(np.abs(t).max()), 2),
            threshold=round(findings.threshold, 2),
            confirmed=len(leaks),
            unconfirmed=int(findings.unconfirmed[index].sum()),
            control_leaks=None,
            verdict=decision.verdict(leaks=len(leaks) > 0, sensitive=sensitive),
            leaks=[
                Leak(signal="power", pc=None, source=None, sample=window[at], t=round(t[at], 2))
                for at in worst
            ],
            t=t,
            plot=picture,
            tested=tested,
            identity=identity,
            **origin({"numpy": np.__version__}, "", "", board.seed, board.name),
        )
        results.append(result)
    for remark in filter(None, dict.fromkeys(remarks)):
        log.warning(f"{file}: tested without {remark}")
    title = f"{file.name}, {results[0].traces:,} traces"
    return store.add(
        results, lambda path: plot.plot_t(path, title, window, panels, findings.threshold)
    )


def _doubt(
    traces: StoredTraces, damage: screening.Damage, kept: Array, window: range, *, leaking: bool
) -> str | None:
    """Say why finding no leak would mean nothing. A leak shows that the probe and trigger work."""
    samples = traces.samples.only(kept)
    if damage.widespread or not damage.sound[kept].all():
        return damage.summary
    if _NOISELESS not in traces.notes and len(clipped := screening.clipped(samples, window)):
        return f"most traces are clipped in sample {clipped[0]:,}: lower the gain"
    return None if leaking or screening.shows_a_program(samples) else screening.NO_PROGRAM


def _identity(traces: StoredTraces) -> str:
    """Tell recordings apart by their data and by the traces that every test of them reads."""
    first = traces.samples[: 2 * ttest.FEWEST_OF_A_CLASS, :]
    classes = b"" if traces.fixed is None else traces.fixed.tobytes()
    data = (each.tobytes() for each in (first, traces.textin, traces.textout, traces.key))
    return fingerprint(traces.samples.shape, classes, *data)


def _describe_classes(traces: StoredTraces, fixed: Array) -> None:
    if traces.fixed is None:
        parts = {"input": traces.textin[: len(fixed)], "key": traces.key[: len(fixed)]}
        shared = " and ".join(
            f"the {name} {rows[fixed.argmax()].tobytes().hex()}"
            for name, rows in parts.items()
            if (rows[fixed] == rows[fixed.argmax()]).all() and (rows != rows[0]).any()
        )
        log.info(f"The fixed class is the {fixed.sum():,} traces with {shared}")
    if np.count_nonzero(np.diff(fixed)) < min(fixed.sum(), (~fixed).sum()) / 10:
        log.warning("the classes are not interleaved, so drift can pass for a leak")
