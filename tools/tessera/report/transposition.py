"""Draws the cycles of transposition against its size, from the results of `tessera bench`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tessera.boards import Board
from tessera.results.cycles import CycleResult
from tessera.results.store import Store
from tessera.support.errors import TesseraError
from tessera.support.plots import drawing

SIZES = (2, 4, 8, 16, 32)
# The markers are hollow and differ in size, so that equal curves both show.
_VARIANTS = {
    "plain": ("RV32I and Zbkb", "s", 10),
    "skiva": ("Xskiva", "o", 5),
    "tdma": ("T-DMA", "^", 7),
}
_PANELS = {"1x{k}": "K bits of one word", "{k}x{k}": "K bits of K words"}


def plot(board: Board, out: Path | None) -> Path:
    """Write both charts as one picture, in the format that the file's name gives."""
    path = out or board.build / "transpose.png"
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TesseraError(f"cannot write {path}: the name must end in .png, .svg or .pdf")
    with drawing(path, 10, 4.5) as figure:
        draw(figure, Store(CycleResult, board.build).read(), board.config or "default")
    return path


def draw(figure: Any, results: Sequence[CycleResult], config: str) -> None:
    """Chart the results of one SoC configuration. Every point must be there."""
    for panel, (op, title) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        for variant, (label, marker, size) in _VARIANTS.items():
            name = f"transpose/{variant}"
            cycles = [_cycles(results, name, op.format(k=k), config) for k in SIZES]
            panel.plot(SIZES, cycles, label=label, marker=marker, ms=size, fillstyle="none")
        panel.set(title=title, xlabel="K", ylabel="cycles", xticks=SIZES, ylim=(0, None))
        panel.grid(color="0.9")
        panel.legend(loc="upper left")


def _cycles(results: Sequence[CycleResult], name: str, op: str, config: str) -> int:
    for result in results:
        if result.verified and (result.name, result.op, result.config) == (name, op, config):
            if result.outdated:
                raise TesseraError(
                    f"the cycles of {name} are outdated, since {result.outdated}: "
                    "run `make bench ONLY=transpose` again"
                )
            return result.cycles
    raise TesseraError(
        f"bench.json has no verified cycles for {name} {op} on the configuration {config}: "
        "run `make bench ONLY=transpose` first"
    )
