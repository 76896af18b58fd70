"""The commands that record power traces, and attack them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import tessera
from tessera.boards import Board
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.leakage.cpa import attack
from tessera.results.leakage import AttackResult
from tessera.support import options as o
from tessera.support.errors import TesseraError


@like(tessera.record_traces)
def capture(**options: Any) -> None:
    """Record power traces with a fixed key: simulated, or with a ChipWhisperer scope."""
    recording = tessera.record_traces(**options)
    saved = f"Saved {recording.count:,} traces in {recording.path}: " if recording.path else ""
    console.out.print(saved + recording.notes)


def cpa(
    file: o.TraceFile = None,
    out: Annotated[Path | None, "The plot; FILE.rank.png by default."] = None,
    build: o.Build = "build",
) -> None:
    """Attack the first round of AES-128, and plot key rank against traces."""
    if file is None:
        raise TesseraError("name the traces with FILE= or --file")
    picture = out or Path(f"{file}.rank.png")

    def show(results: Sequence[AttackResult]) -> None:
        (result,) = results
        console.out.print(f"best guess  {result.guess}")
        if result.true_key:
            console.out.print(f"key         {result.true_key}")
        console.out.print(f"{_outcome(result)}\nSee {picture}")

    present(lambda: [attack(Path(file), picture, Board.chosen(build=build).build)], show)


def _outcome(result: AttackResult) -> str:
    traces = f"{result.traces:,} traces"
    if result.recovered_from:
        return f"Recovered: every byte ranks first from {result.recovered_from:,} of {traces}"
    if result.true_key:
        return f"Not recovered: {result.bytes_ranked_first} of 16 bytes rank first after {traces}"
    if result.has_ciphertexts:
        return "Not recovered: the guess does not give the file's ciphertexts"
    return "Not checked: the file has neither a key nor ciphertexts"
