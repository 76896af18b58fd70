"""The result files, checked field by field. Only the documented fields are required."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tessera.boards import Board
from tessera.results.store import ResultFile
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT

Count = Annotated[int, Field(ge=0, lt=2**63)]
Positive = Annotated[int, Field(gt=0, lt=2**63)]
Amount = Annotated[float, Field(ge=0)]


class Record(BaseModel):
    """What every result has. `folder` is that of its file."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    name: str
    folder: Path
    commit: str = "unknown"
    board: str = "unknown"
    config: str = ""
    tools: dict[str, str] = {}


class Bench(Record):
    op: str
    cycles: Count
    instructions: Count
    bytes: Count
    code_bytes: Count
    data_bytes: Count
    stack_bytes: Count
    random_bits: Count
    verified: bool
    emulated: bool | None = None


class Leak(BaseModel):
    signal: str
    source: str | None = None


class Leakage(Record):
    op: str
    order: Positive
    masks: Literal["on", "off"]
    window: str
    traces: Count
    probes: Count
    max_t: Annotated[float, Field(allow_inf_nan=True)] | None
    threshold: float
    verdict: Literal["clean", "leaks", "inconclusive"]
    leaks: list[Leak]
    power: str = "toggles"
    control_leaks: bool | None = None
    file: str | None = None
    plot: str | None = None


class Faults(Record):
    model: str
    injections: Positive
    no_effect: Count
    detected: Count
    crashed: Count
    undetected_wrong: Count
    op: str = ""
    window: str = "not recorded"
    exhaustive: bool = False
    plot: str | None = None

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        total = self.no_effect + self.detected + self.crashed + self.undetected_wrong
        if total != self.injections:
            raise ValueError(f"its outcomes add up to {total}, not to {self.injections} injections")
        return self


class Area(Record):
    cells: Count
    area_um2: Annotated[float, Field(ge=1)]
    luts: Count
    flip_flops: Count
    ram_blocks: Count | None = None


class Fit(Record):
    luts: Count
    flip_flops: Count
    ram_blocks: Amount
    fmax_mhz: Amount | None
    part: str = "ECP5-85F"
    stage: str = "routed"
    flags: str = ""


class Arx(Record):
    cycles: Count
    bits_per_clock: Amount
    luts: Count
    ram_blocks: Count
    fmax_mhz: Amount
    mbit_per_s: Amount
    verified: bool


class Proof(Record):
    family: str
    verdict: Literal["proved", "failed"]
    planted: bool


class Glitch(Record):
    check: Literal["probing", "netlist"]
    verdict: Literal["secure", "clean", "leaks", "inconclusive"]
    control: bool
    order: Count | None = None
    probes: Count | None = None
    traces: Count | None = None


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Results:
    """All that a page shows."""

    bench: list[Bench]
    leakage: list[Leakage]
    faults: list[Faults]
    area: list[Area]
    fit: list[Fit]
    arx: list[Arx]
    prove: list[Proof]
    glitch: list[Glitch]

    @property
    def every(self) -> list[Record]:
        """The results of all files."""
        return [record for records in vars(self).values() for record in records]


def load(board: Board) -> Results:
    """Read a board's own results, those that only the simulator can give, and every board's fit."""
    shared = list(dict.fromkeys([board.build, Board(build_root=board.build_root).build]))
    fitted = [
        board.build_root / path.parent.name for path in sorted(ROOT.glob("boards/*/board.mk"))
    ]
    return Results(
        _read(Bench, "bench", [board.build]),
        _read(Leakage, "leakage", shared),
        _read(Faults, "faults", shared),
        _read(Area, "area", shared),
        _read(Fit, "fit", fitted),
        _read(Arx, "arx", shared),
        _read(Proof, "prove", shared),
        _read(Glitch, "glitch", shared),
    )


def _read(kind: type[R], stem: str, folders: list[Path]) -> list[R]:
    records = []
    for folder in folders:
        path = folder / f"{stem}.json"
        for number, result in enumerate(ResultFile(path, ()).read(), start=1):
            try:
                records.append(kind.model_validate(result | {"folder": folder}))
            except ValidationError as error:
                first = error.errors()[0]
                why = ": ".join([*map(str, first["loc"]), first["msg"]])
                raise TesseraError(
                    f"cannot use {path}: result {number}: {why}. Mend the file or move it away"
                ) from error
    return records
