"""Commands that record and analyse traces. They import their jobs late, to start quickly."""

from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Option

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.cli import options as o
from tessera.firmware import catalog
from tessera.support.errors import TesseraError

File = Annotated[Path | None, Option(help="Recorded traces: .npz, .cwp, .h5, .hdf5 or .trs.")]


class Power(Enum):
    """What a sample counts in a probe."""

    TOGGLES = "toggles"
    WEIGHT = "weight"


@o.on_board
def leakage(
    target: Board,
    only: o.Only = None,
    op: Annotated[str | None, Option(help="Operations: names or globs; all by default.")] = None,
    traces: Annotated[
        int | None, Option(min=60, help="Traces of all classes together: 10,000, or all of a file.")
    ] = None,
    order: Annotated[int, Option(min=1, max=4, help="Test orders 1 to this.")] = 1,
    masks: o.Masks = o.Switch.ON,
    power: Annotated[Power, Option(help="Count bits that toggle, or ones.")] = Power.TOGGLES,
    window: o.Window = None,
    folders: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    file: File = None,
) -> None:
    """Test every RTL signal for leakage and name the instructions that leak, or test a file."""
    if file is not None:
        from tessera.leakage import recorded

        given = {"ONLY": only, "WITH": folders, "OP": op, "SCHEDULER": scheduler}
        others = {"MASKS": masks is o.Switch.OFF, "POWER": power is Power.WEIGHT}
        if names := [f"{name}=" for name, value in {**given, **others}.items() if value]:
            raise TesseraError(f"FILE= tests recorded traces, so leave out {' and '.join(names)}")
        recorded.leakage(target, file, order, window, traces)
        return

    from tessera.leakage import simulated as job

    if not only and not folders:
        raise TesseraError(
            "name what to assess with ONLY= or --only, such as aes/ise-masked, or traces with FILE="
        )
    settings = job.Settings(traces or 10_000, order, masks is o.Switch.ON, op, window, power.value)
    with Runner(target.build / "checkpoints", scheduler, workers) as runner:
        job.leakage(target, catalog.select(target.build, only, folders), settings, runner)


@o.on_board
def curve(
    target: Board,
    only: o.Only = None,
    op: Annotated[str | None, Option(help="Operations: names or globs; all by default.")] = None,
    traces: Annotated[int, Option(min=60, help="Traces of the last point.")] = 10_000,
    order: Annotated[int, Option(min=1, max=4, help="The order of the test.")] = 2,
    signals: Annotated[str, Option(help="The probes that count: names or globs.")] = "*",
    window: o.Window = None,
    folders: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
) -> None:
    """Tabulate and plot the largest |t| against the number of traces, in both power models."""
    from tessera.leakage import curve as job
    from tessera.leakage.simulated import Settings

    if not only and not folders:
        raise TesseraError("name what to compare with ONLY= or --only, such as slices/d2r2")
    models = [Settings(traces, order, operations=op, window=window, power=p.value) for p in Power]
    with Runner(target.build / "checkpoints", scheduler, workers) as runner:
        job.curve(target, catalog.select(target.build, only, folders), models, signals, runner)


def cpa(
    file: File = None,
    out: Annotated[Path | None, Option(help="The plot; FILE.rank.png by default.")] = None,
) -> None:
    """Attack the first round of AES-128, and plot key rank against traces."""
    from tessera.leakage import cpa as job

    if file is None:
        raise TesseraError("name the traces with FILE= or --file")
    job.cpa(file, out or Path(f"{file}.rank.png"))
