"""What every kind of result has: its origin, its key and its strength."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from tessera.support import sources

Count = Annotated[int, Field(ge=0, lt=2**63)]
Positive = Annotated[int, Field(gt=0, lt=2**63)]
Amount = Annotated[float, Field(ge=0)]


class Origin(TypedDict):
    """The fields that say how a result came about."""

    commit: str
    board: str
    config: str
    tools: dict[str, str]
    flags: str
    seed: int


def origin(
    tools: dict[str, str], flags: str, config: str, seed: int = 0, board: str = "none"
) -> Origin:
    """Return the origin of a result of the present sources."""
    commit = sources.commit()
    return Origin(commit=commit, board=board, config=config, tools=tools, flags=flags, seed=seed)


_LAST = ("plot", "tested", *Origin.__annotations__)


class Model(BaseModel):
    """Checked data. Fields that this version does not know are kept."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="allow", defer_build=True)


class Result(Model):
    """One measurement. Results that agree in their `key` are of the same experiment.

    `ok` says whether the verdict is good, and `complaint` why it is not. If the store keeps a
    stronger result in its place, that is `outranked_by`.
    """

    FILE: ClassVar[str]
    KEY: ClassVar[tuple[str, ...]] = ("name",)
    WITH_CSV: ClassVar[bool] = False

    name: str
    tested: str | None = None
    plot: str | None = None
    commit: str = "unknown"
    board: str = "unknown"
    config: str = ""
    tools: dict[str, str] = Field(default_factory=dict)
    flags: str = ""
    seed: int = 0

    # The store sets these two, and does not write them.
    stored_in: Path | None = Field(default=None, exclude=True, repr=False)
    outranked_by: Self | None = Field(default=None, exclude=True, repr=False)

    @property
    def folder(self) -> Path:
        """The folder of its file, to which `plot` is relative."""
        return self.stored_in.parent if self.stored_in else Path()

    @property
    def key(self) -> tuple[object, ...]:
        """What tells its experiment from the others of its kind."""
        return tuple(getattr(self, field) for field in self.KEY)

    @property
    def complaint(self) -> str | None:
        """Why the verdict of this run is bad, if it is."""
        return None

    @property
    def finding(self) -> bool:
        """Whether it found a flaw that another run of the same experiment could miss."""
        return False

    @property
    def size(self) -> tuple[int, ...]:
        """How hard it looked."""
        return ()

    @property
    def strength(self) -> tuple[int, ...]:
        """A finding outranks a run that found nothing, and a longer run a shorter one."""
        return self.finding, *self.size

    @property
    def ok(self) -> bool:
        """Whether the verdict is good, and no stronger result in the store contradicts it."""
        return not (self.complaint or (self.outranked_by and self.outranked_by.complaint))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.as_stored() == other.as_stored()

    def outranks(self, new: Self) -> bool:
        """Say whether this stored result stays when `new` is a later run of its experiment."""
        if self.tested is None:
            # It does not say what it tested, so only as long a run can overturn its finding.
            return self.finding and not new.finding and self.size > new.size
        return self.tested == new.tested and self.strength > new.strength

    def as_stored(self) -> dict[str, Any]:
        """Return the fields as a result file has them, with the origin last."""
        fields = self.model_dump(exclude_unset=True)
        last = {name: fields.pop(name) for name in _LAST if name in fields}
        return fields | last
