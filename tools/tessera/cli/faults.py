"""The command for fault campaigns. It imports its job late, so that the others start quickly."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.cli import options as o
from tessera.firmware import catalog
from tessera.support.errors import TesseraError

_MODELS = "skip, flip, data, bits2, byte, halfword, word, stuck0, stuck1 or pc; or globs."


@o.on_board
def faults(
    target: Board,
    only: o.Only = None,
    model: Annotated[str, Option(help=_MODELS)] = "skip",
    op: Annotated[str | None, Option(help="Operations; the main one by default.")] = None,
    injections: Annotated[int | None, Option(min=1, help="The size of a sample.")] = None,
    window: o.Window = None,
    out: Annotated[Path | None, Option(help="Write the wrong outputs, for phoenixAES.")] = None,
    replay: Annotated[int | None, Option(min=0, help="Repeat the run of this number.")] = None,
    waves: Annotated[Path | None, Option(help="Write its waveforms to this VCD file.")] = None,
    folders: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
) -> None:
    """Inject faults into the running RTL, and count the wrong outputs that go unnoticed."""
    from tessera.faults import assessment as job

    if not only and not folders:
        raise TesseraError("name what to attack with ONLY= or --only, such as aes/sliced-d2r2t2")
    if waves and replay is None:
        raise TesseraError("waveforms are for one run: name it with REPLAY= or --replay")
    if out and replay is not None:
        raise TesseraError("OUT= takes the outputs of a campaign, so it does not go with REPLAY=")
    chosen = catalog.select(target.build, only, folders)
    settings = job.Settings(model, op, injections, window)
    if replay is not None:
        job.replay(target, chosen, settings, replay, waves)
        return
    with Runner(target.build / "checkpoints", scheduler, workers) as runner:
        job.faults(target, chosen, settings, runner, out)
