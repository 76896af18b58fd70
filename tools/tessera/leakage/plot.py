"""Plots key ranks, t-values, and t against traces."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from tessera.results.leakage import CurveResult
from tessera.support.arrays import Array
from tessera.support.plots import drawing

# A name is written where its function runs for this much of the window, or for the first time.
_LABEL_ROOM = 0.03
_LINEAR_T = 60


def plot_ranks(path: Path, title: str, counts: Sequence[int], ranks: Array) -> None:
    """Write a PNG, given ranks by byte and count."""
    with drawing(path, 8, 4.5) as figure:
        panel = figure.subplots()
        panel.plot(counts, ranks.T, color="0.7", linewidth=0.6)[0].set_label("each key byte")
        panel.plot(counts, ranks.max(axis=0), color="tab:red", marker=".", label="the worst byte")
        panel.set(xscale="log", yscale="log", ylim=(0.9, 300), xlabel="traces")
        panel.set_ylabel("rank among 256 guesses")
        panel.set_yticks([1, 4, 16, 64, 256], ["1", "4", "16", "64", "256"])
        panel.set_title(title)
        panel.legend(loc="lower left")


def plot_t(
    path: Path,
    title: str,
    window: range,
    t: Mapping[str, Array],
    threshold: float,
    functions: Sequence[str] = (),
) -> None:
    """Write a panel for each test: t by sample, or |t| by cycle with the function of each."""
    with drawing(path, 11, 1.6 + 2 * len(t)) as figure:
        panels = figure.subplots(len(t), sharex=True, squeeze=False)[:, 0]
        for panel, (name, values) in zip(panels, t.items(), strict=True):
            panel.plot(window, values, linewidth=0.7, marker="." if len(window) == 1 else "")
            for limit in [threshold] if functions else [threshold, -threshold]:
                panel.axhline(limit, color="tab:red", linestyle="--")
            top = 1.5 * max(threshold, abs(values).max())
            if top > _LINEAR_T:
                panel.set_yscale("symlog", linthresh=10)
                panel.yaxis.set_major_formatter("{x:,.0f}")
                top = 2 * max(top, 100)
            panel.set_ylabel(f"{name}\n{'largest |t|' if functions else 't'}")
            panel.set_ylim(0 if functions else -top, top)
            panel.grid(axis="y", color="0.9")
            panel.margins(x=0)
        _mark_functions(panels, window, functions)
        panels[0].set_title(f"{title}, threshold {threshold:.1f}", loc="left")
        panels[-1].set_xlabel("cycle after the trigger" if functions else "sample")


def _mark_functions(panels: Array, window: range, functions: Sequence[str]) -> None:
    start, free, named = window.start, float(window.start), set()
    for function, run in groupby(functions):
        length = len(list(run))
        long = length >= _LABEL_ROOM * len(window)
        if long or (function not in named and start >= free and function != "timed_call"):
            named.add(function)
            free = start + _LABEL_ROOM * len(window)
            for panel in panels:
                panel.axvline(start, color="0.7", linewidth=0.6)
            place = {"xycoords": ("data", "axes fraction"), "rotation": 90, "va": "top"}
            panels[0].annotate(function, (start, 0.98), fontsize=8, **place)
        start += length


def plot_curves(path: Path, curves: Sequence[CurveResult]) -> None:
    """Write a PNG of curves that share their order, signals and numbers of traces."""
    first = curves[0]
    with drawing(path, 8, 4.5) as figure:
        panel = figure.subplots()
        for each in curves:
            panel.plot(each.traces, each.max_t, marker="o", label=each.label)
        limits = [max(point) for point in zip(*(each.threshold for each in curves), strict=True)]
        panel.plot(first.traces, limits, color="0.3", linestyle="--", marker="_", label="threshold")
        panel.set(xscale="log", xlabel="traces", ylabel=f"order {first.order}: largest |t|")
        panel.set_ylim(bottom=0)
        panel.set_title(f"signals {first.signals}", loc="left")
        panel.grid(color="0.9")
        panel.legend(frameon=False)
