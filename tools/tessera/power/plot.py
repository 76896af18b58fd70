"""Plots the rank of each key byte against the number of traces."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tessera import files
from tessera.power.traces import Array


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
