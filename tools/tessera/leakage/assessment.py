"""Does it leak? The test of an implementation on the RTL, or of a file of traces."""

from pathlib import Path
from typing import Annotated, Unpack

from tessera.boards import Board, BoardOptions
from tessera.campaign.runner import Runner
from tessera.leakage import recorded, simulated
from tessera.results.leakage import LeakageResult
from tessera.support import options as o
from tessera.support import patterns


def assess_leakage(
    only: o.Only = None,
    *,
    op: o.Operations = None,
    traces: Annotated[
        int | None, "Traces of all classes: up to 1,000,000, or all of a file."
    ] = None,
    model: Annotated[
        str | None, "glitch, gates or words. By default gates, and glitch for two shares."
    ] = None,
    order: Annotated[int, "Test orders 1 to this, which is at most 4."] = 1,
    masks: o.Masks = "on",
    power: Annotated[str | None, "What a word counts: toggles or weight."] = None,
    window: Annotated[str | None, "FIRST:END in cycles from the trigger, or a function."] = None,
    file: o.TraceFile = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    **options: Unpack[BoardOptions],
) -> list[LeakageResult]:
    """Run a fixed-against-random t-test (TVLA), as `make leakage` does.

    There is a result for each operation, or for the `file`, at each order from 1 to `order`.
    An operation's first result is of the gates, with glitches if it was checked for them. If words
    are asked for, theirs follow from order 1.
    """
    board, masked = Board.chosen(**options), o.masks_are_on(masks)
    o.require_within(simulated.FEWEST_TRACES, TRACES=traces)
    o.require_among(simulated.MODELS, MODEL=model)
    o.require_among(simulated.POWER_MODELS, POWER=power)
    o.require_within(1, 4, ORDER=order)
    o.require_workers(scheduler, workers)
    patterns.require_window(window)
    if file is not None:
        o.refuse(
            "FILE= tests recorded traces",
            **{"ONLY": only, "WITH": folder or None, "OP": op, "SCHEDULER": scheduler},
            MASKS=None if masked else masks,
            MODEL=model,
            WORKERS=workers,
            **board.run_options,
            POWER=None if power == "toggles" else power,
        )
        return recorded.assess(board, Path(file), int(order), window, traces)
    if model in ("gates", "glitch"):
        o.refuse(f"MODEL={model} tests both the value and the toggle of each net", POWER=power)
    count, words = traces and int(traces), model == "words" or power is not None
    glitches = model == "glitch" if model or words else None
    settings = simulated.Settings(
        count, int(order), masked, window, power or "toggles", words, glitches
    )
    board.require_simulator("leakage")
    chosen = simulated.chosen_operations(board, only, folder, op)
    with Runner(board.build / "checkpoints", scheduler, workers) as runner:
        return simulated.assess_all(board, chosen, settings, runner)
