"""Shows how the largest |t| of one order grows with the number of traces."""

from itertools import product
from pathlib import Path

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.lab import campaign
from tessera.lab.experiment import Experiment
from tessera.lab.probes import Words
from tessera.leakage import plot
from tessera.leakage.simulated import POWER_MODELS, Chosen, Settings, choose_window
from tessera.results.leakage import CurveResult
from tessera.results.store import Store

_FEWEST = 300


def _counts(traces: int) -> list[int]:
    steps = (digit * 10**zeros for zeros in range(len(str(traces))) for digit in (1, 3))
    return [*(count for count in steps if _FEWEST <= count < traces), traces]


def curves(
    board: Board, chosen: Chosen, settings: Settings, signals: str, workers: Runner, picture: Path
) -> list[CurveResult]:
    """Measure, store and plot a curve for each operation in each power model."""
    traces, order, window = settings.traces or _FEWEST, settings.order, settings.window
    store, counts, found = Store(CurveResult, board.build), _counts(traces), []
    experiments = [Experiment(board, *each) for each in chosen]
    for power, experiment in product(POWER_MODELS, experiments):
        cycles, span = choose_window(experiment, window)
        points = [
            campaign.largest(workers, cycles, Words.of(experiment, count, order, power, signals))
            for count in counts
        ]
        result = CurveResult(
            name=experiment.implementation.name,
            op=experiment.operation.name,
            order=order,
            power=power,
            window=span,
            signals=signals,
            traces=counts,
            max_t=[peak for peak, _ in points],
            threshold=[threshold for _, threshold in points],
            identity=experiment.session.identity,
            **experiment.session.origin,
        )
        found.append(result)
    store.add(found)
    plot.plot_curves(picture, found)
    workers.forget()
    return found
