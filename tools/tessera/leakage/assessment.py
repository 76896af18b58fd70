"""Does it leak? The test of an implementation on the RTL, or of a file of traces."""

from pathlib import Path
from typing import Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.firmware import catalog
from tessera.leakage import recorded, simulated
from tessera.results.leakage import LeakageResult
from tessera.support.options import File, masks_are_on, refuse, require_within


def assess_leakage(
    only: str | None = None,
    *,
    op: str | None = None,
    traces: int | None = None,
    order: int = 1,
    masks: str | bool = "on",
    power: str = "toggles",
    window: str | None = None,
    file: File | None = None,
    folder: catalog.Folders = None,
    scheduler: str | None = None,
    workers: int | None = None,
    **options: Unpack[BoardOptions],
) -> list[LeakageResult]:
    """Run a fixed-against-random t-test (TVLA), as `make leakage` does.

    There is a result for each operation, or for the `file`, at each order from 1 to `order`.
    """
    board, masked = Board.chosen(**options), masks_are_on(masks)
    require_within(simulated.FEWEST_TRACES, TRACES=traces)
    require_within(1, 4, ORDER=order)
    if file is not None:
        refuse(
            "FILE= tests recorded traces",
            **{"ONLY": only, "WITH": folder or None, "OP": op, "SCHEDULER": scheduler},
            MASKS=None if masked else masks,
            POWER=None if power == "toggles" else power,
        )
        return recorded.assess(board, Path(file), int(order), window, traces)
    count = int(traces or simulated.USUAL_TRACES)
    settings = simulated.Settings(count, int(order), masked, window, power)
    board.require_simulator("leakage")
    chosen = simulated.chosen_operations(board, only, folder, op)
    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        return simulated.assess_all(board, chosen, settings, runner)
