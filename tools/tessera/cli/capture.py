"""The command that records power traces."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.capture.settings import CaptureSettings, InputPlan, Protocol, refuse
from tessera.cli import options as o
from tessera.firmware import catalog
from tessera.support.errors import TesseraError

_USUAL = "aes/plain"


@o.on_board
def capture(
    target: Board,
    only: Annotated[str | None, Option(help=f"The implementation; {_USUAL} by default.")] = None,
    out: Annotated[
        Path | None, Option(help="A .npz, .cwp, .h5 or .trs file; a new one by default.")
    ] = None,
    op: Annotated[str, Option(help="The operation.")] = "encrypt",
    traces: Annotated[int, Option(min=0, help="How many; 0 only loads the firmware.")] = 1_000,
    noise: Annotated[float, Option(min=0, help="Simulated noise: its deviation in toggles.")] = 0,
    masks: o.Masks = o.Switch.ON,
    window: o.Window = None,
    folders: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    campaign: Annotated[InputPlan, Option(help="How the data varies.")] = InputPlan.RANDOM,
    samples: Annotated[int | None, Option(min=1, help="The length of a trace.")] = None,
    gain: Annotated[float | None, Option(help="The scope's gain in dB.")] = None,
    batch: Annotated[int | None, Option(min=1, help="Traces that the target queues.")] = None,
    protocol: Annotated[Protocol | None, Option(help="SimpleSerial; 2.1 by default.")] = None,
    part: Annotated[str | None, Option(help="The FPGA, if the board must be flashed.")] = None,
) -> None:
    """Record power traces with a fixed key: simulated, or with a ChipWhisperer scope."""
    from tessera.capture import hardware
    from tessera.capture import recording as job

    chosen = catalog.select(target.build, only or (None if folders else _USUAL), folders)
    if len(chosen) != 1:
        names = ", ".join(each.name for each in chosen)
        raise TesseraError(f"a capture is of one implementation; choose from: {names}")
    on = masks is o.Switch.ON
    settings = CaptureSettings(
        traces, op, noise, on, window, campaign, samples, gain, batch, protocol, part
    )
    settings.check(target)
    if not target.simulated:
        refuse("a board is not simulated", WORKERS=workers, SCHEDULER=scheduler)
    if not traces:
        refuse("TRACES=0 only loads the firmware", OUT=out)
        hardware.load(target, chosen[0], settings)
        return
    with Runner(target.build / "checkpoints", scheduler, workers) as runner:
        job.capture(target, chosen[0], settings, runner, out or job.default_file(target))
