"""Shows how the largest |t| of one order grows with the number of traces."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.cli import console
from tessera.firmware.implementation import Implementation
from tessera.lab import campaign
from tessera.lab.experiment import Experiment
from tessera.leakage.simulated import Settings, chosen_operations
from tessera.support import files

_FEWEST = 300


def _counts(traces: int) -> list[int]:
    steps = (digit * 10**zeros for zeros in range(len(str(traces))) for digit in (1, 3))
    return [*(count for count in steps if _FEWEST <= count < traces), traces]


def curve(
    board: Board,
    implementations: Sequence[Implementation],
    models: Sequence[Settings],
    signals: str,
    workers: Runner,
) -> None:
    """Print and plot a curve for each operation and model. The models differ in `power` alone."""
    counts, order = _counts(models[0].traces), models[0].order
    ready = implementations
    chosen = chosen_operations(ready, models[0].operations)
    curves, limits = {}, [0.0] * len(counts)
    for model in models:
        for implementation, operation in chosen:
            experiment = Experiment(board, implementation, operation, power=model.power)
            window = experiment.window(model.window)
            points = campaign.growth(experiment, workers, window, counts, order, signals)
            curves[f"{implementation.name} {operation.name}, {model.power}"] = [
                peak for peak, _ in points
            ]
            limits = [max(old, new) for old, (_, new) in zip(limits, points, strict=True)]
    console.print_table(
        [f"largest |t| at order {order}", *(f"{count:,}" for count in counts)],
        (
            [name, *(round(t, 1) for t in row)]
            for name, row in [*curves.items(), ("threshold", limits)]
        ),
    )
    picture = board.build / "leakage" / f"curve-order{order}.png"
    _plot(picture, f"signals {signals}", order, counts, curves, limits)
    console.out.print(f"\nSee {picture}")
    workers.forget()


def _plot(
    path: Path,
    title: str,
    order: int,
    counts: Sequence[int],
    curves: Mapping[str, Sequence[float]],
    limits: Sequence[float],
) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    panel = figure.subplots()
    for name, peaks in curves.items():
        panel.plot(counts, peaks, marker="o", label=name)
    panel.plot(counts, limits, color="0.3", linestyle="--", marker="_", label="threshold")
    panel.set(xscale="log", xlabel="traces", ylabel=f"order {order}: largest |t|", ylim=(0, None))
    panel.set_title(title, loc="left", parse_math=False)
    panel.grid(color="0.9")
    for text in panel.legend(frameon=False).get_texts():
        text.set_parse_math(False)
    with files.replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
