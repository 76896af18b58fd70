"""The commands that record power traces, and attack them."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap
from typing import Annotated, Any

import tessera
from tessera.boards import Board
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import present
from tessera.leakage.aes import BLOCK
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
    """Attack the outer rounds of AES, and plot key rank against traces."""
    if file is None:
        raise TesseraError("name the traces with FILE= or --file")
    picture = out or Path(f"{file}.rank.png")

    def show(results: Sequence[AttackResult]) -> None:
        (result,) = results
        for name, value in _findings(result).items():
            console.out.print(f"{name:<12}{value}")
        console.out.print(f"{_outcome(result)}\nSee {picture}")

    present(lambda: [attack(Path(file), picture, Board.chosen(build=build).build)], show)


def _findings(result: AttackResult) -> dict[str, str]:
    """Show no byte of a guess that is noise."""
    shown = range(BLOCK) if result.recovered_from else result.standing_out or ()
    found = {}
    if shown or (result.bytes_ranked_first or 0) > BLOCK // 2:
        kind = "plaintexts" if result.round == "first" else "ciphertexts"
        model = "a T-table's weight" if result.model == "table" else f"Hamming {result.model}"
        found["attack"] = f"{result.round} round key, by {model}, with {result.text} as {kind}"
    if shown:
        pairs = enumerate(wrap(result.round_key or "", 2))
        name = "best guess" if result.round == "first" else "round key"
        found[name] = "".join(pair if place in shown else "??" for place, pair in pairs)
    unrefuted = len(shown) == BLOCK and not (result.true_key or result.has_ciphertexts)
    if result.guess == result.true_key or unrefuted:
        found["best guess"] = result.guess
    return found | ({"key": result.true_key} if result.true_key else {})


def _outcome(result: AttackResult) -> str:
    traces, standing = f"{result.traces:,} traces", len(result.standing_out or ())
    if result.recovered_from:
        bits = 4 * len(result.true_key or "")
        part = f" one round key of AES-{bits}" if bits > 8 * BLOCK else ""
        return f"Recovered{part}: every byte ranks first from {result.recovered_from:,} of {traces}"
    if result.true_key:
        return f"Not recovered: {result.bytes_ranked_first} of 16 bytes rank first after {traces}"
    longer = "begin" if result.round == "first" else "be the last round key of"
    guess = f"{result.round_key} stands out, and may {longer} a longer key"
    if standing < BLOCK:
        some = f"only {standing} of 16 bytes stand" if standing else "no guess stands"
        guess = f"{some} out from the noise of {traces}"
    if not result.has_ciphertexts:
        return f"Not checked, as the file has neither a key nor both inputs and outputs: {guess}"
    if standing < BLOCK:
        return f"Not recovered: {guess}"
    return f"{guess} (AES-192 or AES-256): AES-128 with it does not give the file's outputs"
