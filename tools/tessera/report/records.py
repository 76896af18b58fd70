"""The stored results that a page shows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tessera.boards import Board
from tessera.results.cycles import CycleResult
from tessera.results.faults import FaultResult
from tessera.results.hardware import AreaResult, DatapathResult, FitResult, ProofResult
from tessera.results.leakage import GlitchResult, LeakageResult
from tessera.results.result import Result
from tessera.results.store import Store
from tessera.support.sources import ROOT

R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Results:
    """All that a page shows."""

    bench: list[CycleResult]
    leakage: list[LeakageResult]
    faults: list[FaultResult]
    area: list[AreaResult] = field(default_factory=list)
    fit: list[FitResult] = field(default_factory=list)
    arx: list[DatapathResult] = field(default_factory=list)
    prove: list[ProofResult] = field(default_factory=list)
    glitch: list[GlitchResult] = field(default_factory=list)

    @property
    def every(self) -> list[Result]:
        """The results of all files."""
        return [record for records in vars(self).values() for record in records]


def load(board: Board) -> Results:
    """Read a board's own results, those that only the simulator can give, and every board's fit."""
    shared = list(dict.fromkeys([board.build, Board(build_root=board.build_root).build]))
    fitted = [
        board.build_root / path.parent.name for path in sorted(ROOT.glob("boards/*/board.mk"))
    ]
    return Results(
        _read(CycleResult, [board.build]),
        _read(LeakageResult, shared),
        _read(FaultResult, shared),
        _read(AreaResult, shared),
        _read(FitResult, fitted),
        _read(DatapathResult, shared),
        _read(ProofResult, shared),
        _read(GlitchResult, shared),
    )


def _read(kind: type[R], folders: list[Path]) -> list[R]:
    return [result for folder in folders for result in Store(kind, folder).read()]
