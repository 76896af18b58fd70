"""Plots the largest |t| of each cycle, marked with the functions that run."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

from tessera import files
from tessera.lab.campaign import Findings

# A name is written where its function runs for this much of the window, or for the first time.
_LABEL_ROOM = 0.03


def plot_t(path: Path, title: str, findings: Findings, functions: Sequence[str]) -> None:
    """Write one panel for each order."""
    window, orders = findings.window, len(findings.peaks)
    figure = Figure(figsize=(11, 1.6 + 2 * orders))
    figure.subplots_adjust(left=0.07, right=0.98, top=1 - 0.45 / (1.6 + 2 * orders), bottom=0.14)
    panels = figure.subplots(orders, sharex=True, squeeze=False)[:, 0]
    for order, (panel, peaks) in enumerate(zip(panels, findings.peaks, strict=True), start=1):
        panel.plot(window, peaks, linewidth=0.7)
        label = f"threshold {findings.threshold:.1f}"
        panel.axhline(findings.threshold, color="tab:red", linestyle="--", label=label)
        panel.set_yscale("symlog", linthresh=10)
        panel.set(ylabel=f"order {order}: largest |t|", ylim=(0, 4 * max(10, peaks.max())))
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
            panels[0].annotate(function, (start, 0.98), fontsize=8, parse_math=False, **place)
        start += length

    panels[0].set_title(title, parse_math=False)
    panels[0].legend(loc="upper right")
    panels[-1].set_xlabel("cycle after the trigger")
    with files.replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
