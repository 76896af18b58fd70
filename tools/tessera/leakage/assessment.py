"""Does it leak? The test of an implementation on the RTL, or of a file of traces."""

from pathlib import Path
from typing import Annotated, Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.leakage import recorded, simulated
from tessera.results.leakage import LeakageResult
from tessera.support import options as o


def assess_leakage(
    only: o.Only = None,
    *,
    op: o.Operations = None,
    traces: Annotated[int | None, "Traces of all classes: 10,000, or all of a file."] = None,
    order: Annotated[int, "Test orders 1 to this, which is at most 4."] = 1,
    masks: o.Masks = "on",
    power: Annotated[str, "What a probe counts: toggles or weight."] = "toggles",
    window: o.Window = None,
    file: o.TraceFile = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> list[LeakageResult]:
    """Run a fixed-against-random t-test (TVLA), as `make leakage` does.

    There is a result for each operation, or for the `file`, at each order from 1 to `order`.
    """
    board, masked = Board.chosen(**options), o.masks_are_on(masks)
    o.require_within(simulated.FEWEST_TRACES, TRACES=traces)
    o.require_within(1, 4, ORDER=order)
    if file is not None:
        o.refuse(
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
