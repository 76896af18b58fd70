"""Draws the cycles of transposition against its size, from the results of `tessera bench`."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tessera.bench.cycles import result_file
from tessera.boards import Board
from tessera.cli import console
from tessera.results.store import Result
from tessera.support import files
from tessera.support.errors import TesseraError

SIZES = (2, 4, 8, 16, 32)
# The markers are hollow and differ in size, so that equal curves both show.
_VARIANTS = {
    "plain": ("RV32I and Zbkb", "s", 10),
    "skiva": ("Xskiva", "o", 5),
    "tdma": ("T-DMA", "^", 7),
}
_PANELS = {"1x{k}": "K bits of one word", "{k}x{k}": "K bits of K words"}


def plot(board: Board, out: Path | None) -> None:
    """Write both charts as one picture, in the format that the file's name gives."""
    path = out or board.build / "transpose.png"
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TesseraError(f"cannot write {path}: the name must end in .png, .svg or .pdf")
    figure = draw(result_file(board).read(), board.config or "default")
    with files.replacing(path) as partial:
        figure.savefig(partial, dpi=100)
    console.out.print(f"See {path}")


def draw(results: Sequence[Result], config: str) -> Figure:
    """Chart the results of one SoC configuration. Every point must be there."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    for panel, (op, title) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        for variant, (label, marker, size) in _VARIANTS.items():
            name = f"transpose/{variant}"
            cycles = [_cycles(results, name, op.format(k=k), config) for k in SIZES]
            panel.plot(SIZES, cycles, label=label, marker=marker, ms=size, fillstyle="none")
        panel.set(title=title, xlabel="K", ylabel="cycles", xticks=SIZES, ylim=(0, None))
        panel.grid(color="0.9")
        panel.legend(loc="upper left")
    return figure


def _cycles(results: Sequence[Result], name: str, op: str, config: str) -> int:
    for result in results:
        cycles = result.get("cycles")
        same = [result.get(field) for field in ("name", "op", "config")] == [name, op, config]
        if same and result.get("verified") is True and isinstance(cycles, int):
            return cycles
    raise TesseraError(
        f"bench.json has no verified cycles for {name} {op} on the configuration {config}: "
        "run `make bench ONLY=transpose` first"
    )
