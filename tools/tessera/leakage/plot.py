"""Plots what the analyses of a trace file found."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tessera.support import files
from tessera.support.arrays import Array

_LINEAR_T = 60


def plot_ranks(path: Path, title: str, counts: Sequence[int], ranks: Array) -> None:
    """Write a PNG, given ranks by byte and count."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    panel = figure.subplots()
    panel.plot(counts, ranks.T, color="0.7", linewidth=0.6)[0].set_label("each key byte")
    panel.plot(counts, ranks.max(axis=0), color="tab:red", marker=".", label="the worst byte")
    panel.set(xscale="log", yscale="log", ylim=(0.9, 300), xlabel="traces")
    panel.set_ylabel("rank among 256 guesses")
    panel.set_yticks([1, 4, 16, 64, 256], ["1", "4", "16", "64", "256"])
    panel.set_title(title, parse_math=False)
    panel.legend(loc="lower left")
    with files.replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)


def plot_t(path: Path, title: str, window: range, t: Array, threshold: float) -> None:
    """Write a PNG with a panel for each order, given t by order and sample."""
    figure = Figure(figsize=(11, 1.6 + 2 * len(t)), layout="constrained")
    panels = figure.subplots(len(t), sharex=True, squeeze=False)[:, 0]
    for order, (panel, values) in enumerate(zip(panels, t, strict=True), start=1):
        panel.plot(window, values, linewidth=0.7, marker="." * (len(window) == 1))
        for limit in (threshold, -threshold):
            panel.axhline(limit, color="tab:red", linestyle="--")
        if abs(values).max() > _LINEAR_T:
            panel.set_yscale("symlog", linthresh=10)
            panel.yaxis.set_major_formatter("{x:,.0f}")
        panel.set_ylabel(f"order {order}: t")
        panel.margins(x=0)
    panels[0].set_title(f"{title}, threshold {threshold:.1f}", loc="left", parse_math=False)
    panels[-1].set_xlabel("sample")
    with files.replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
