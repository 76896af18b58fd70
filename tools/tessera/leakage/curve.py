"""Shows how the largest |t| of one order grows with the number of traces."""

from itertools import product
from pathlib import Path

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.lab import campaign
from tessera.lab.experiment import Experiment
from tessera.leakage import plot
from tessera.leakage.simulated import POWER_MODELS, Chosen, Settings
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
    store, counts, found = Store(CurveResult, board.build), _counts(settings.traces), []
    for power, (implementation, operation) in product(POWER_MODELS, chosen):
        experiment = Experiment(board, implementation, operation, power=power)
        window = experiment.window(settings.window)
        points = campaign.growth(experiment, workers, window, counts, settings.order, signals)
        result = CurveResult(
            name=implementation.name,
            op=operation.name,
            order=settings.order,
            power=power,
            window="all" if len(window) == experiment.cycles else f"{window.start}:{window.stop}",
            signals=signals,
            traces=counts,
            max_t=[peak for peak, _ in points],
            threshold=[threshold for _, threshold in points],
            **experiment.session.origin,
        )
        found.append(result)
    store.add(found)
    plot.plot_curves(picture, found)
    workers.forget()
    return found
