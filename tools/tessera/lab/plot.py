"""Plots the largest |t| of each cycle, marked with the functions that run."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from tessera.lab.campaign import Findings
from tessera.support.plots import drawing

# A name is written where its function runs for this much of the window, or for the first time.
_LABEL_ROOM = 0.03
_LINEAR_T = 60


def plot_t(path: Path, title: str, findings: Findings, functions: Sequence[str]) -> None:
    """Write one panel for each order."""
    window, orders = findings.window, len(findings.peaks)
    with drawing(path, 11, 1.6 + 2 * orders) as figure:
        panels = figure.subplots(orders, sharex=True, squeeze=False)[:, 0]
        for order, (panel, peaks) in enumerate(zip(panels, findings.peaks, strict=True), start=1):
            panel.plot(window, peaks, linewidth=0.7)
            label = f"threshold {findings.threshold:.1f}"
            panel.axhline(findings.threshold, color="tab:red", linestyle="--", label=label)
            top = 1.5 * max(findings.threshold, peaks.max())
            if top > _LINEAR_T:
                panel.set_yscale("symlog", linthresh=10)
                panel.yaxis.set_major_formatter("{x:,.0f}")
                top = 2 * max(top, 100)
            panel.set(ylabel=f"order {order}: largest |t|", ylim=(0, top))
            panel.grid(axis="y", color="0.9")
            panel.margins(x=0)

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

        panels[0].set_title(title, loc="left")
        panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)
        panels[-1].set_xlabel("cycle after the trigger")
