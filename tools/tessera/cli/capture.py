"""The commands that record power traces, and attack them."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tessera
from tessera.boards import Board, BoardOptions
from tessera.cli import console
from tessera.cli import options as o
from tessera.results.leakage import AttackResult
from tessera.support.errors import TesseraError


@o.on_board
def capture(
    options: BoardOptions,
    only: Annotated[str | None, Option(help="The implementation; aes/plain by default.")] = None,
    out: Annotated[
        Path | None, Option(help="A .npz, .cwp, .h5 or .trs file; a new one by default.")
    ] = None,
    op: Annotated[str, Option(help="The operation.")] = "encrypt",
    traces: Annotated[int, Option(help="How many; 0 only loads the firmware.")] = 1_000,
    noise: Annotated[float, Option(help="Simulated noise: its deviation in toggles.")] = 0,
    masks: o.Masks = "on",
    window: o.Window = None,
    folder: o.With = None,
    scheduler: o.Scheduler = None,
    workers: o.Workers = None,
    campaign: Annotated[str, Option(help="The inputs: random, or fixed-vs-random.")] = "random",
    samples: Annotated[int | None, Option(help="The length of a trace.")] = None,
    gain: Annotated[float | None, Option(help="The scope's gain in dB.")] = None,
    batch: Annotated[int | None, Option(help="Traces that the target queues.")] = None,
    protocol: Annotated[str | None, Option(help="SimpleSerial 2.1, the default, or 1.1.")] = None,
    part: Annotated[str | None, Option(help="The FPGA, if the board must be flashed.")] = None,
) -> None:
    """Record power traces with a fixed key: simulated, or with a ChipWhisperer scope."""
    recording = tessera.record_traces(
        only,
        out=out,
        op=op,
        traces=traces,
        noise=noise,
        masks=masks,
        window=window,
        campaign=campaign,
        samples=samples,
        gain=gain,
        batch=batch,
        protocol=protocol,
        part=part,
        folder=folder,
        scheduler=scheduler,
        workers=workers,
        **options,
    )
    saved = f"Saved {recording.count:,} traces in {recording.path}: " if recording.path else ""
    console.out.print(saved + recording.notes)


def cpa(
    file: o.TraceFile = None,
    out: Annotated[Path | None, Option(help="The plot; FILE.rank.png by default.")] = None,
    build: o.Build = o.BUILD,
) -> None:
    """Attack the first round of AES-128, and plot key rank against traces."""
    from tessera.leakage.cpa import attack

    if file is None:
        raise TesseraError("name the traces with FILE= or --file")
    picture = out or Path(f"{file}.rank.png")
    result = attack(file, picture, Board(build_root=build).build)
    console.out.print(f"best guess  {result.guess}")
    if result.true_key:
        console.out.print(f"key         {result.true_key}")
    console.out.print(f"{_outcome(result)}\nSee {picture}")


def _outcome(result: AttackResult) -> str:
    traces = f"{result.traces:,} traces"
    if result.recovered_from:
        return f"Recovered: every byte ranks first from {result.recovered_from:,} of {traces}"
    if result.true_key:
        return f"Not recovered: {result.bytes_ranked_first} of 16 bytes rank first after {traces}"
    if result.has_ciphertexts:
        return "Not recovered: the guess does not give the file's ciphertexts"
    return "Not checked: the file has neither a key nor ciphertexts"
