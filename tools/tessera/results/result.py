"""What every kind of result has: its origin, its key and its strength."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, NotRequired, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from tessera.results.identity import Identity
from tessera.support import sources

Count = Annotated[int, Field(ge=0, lt=2**63)]
Positive = Annotated[int, Field(gt=0, lt=2**63)]
Amount = Annotated[float, Field(ge=0)]


class Origin(TypedDict):
    """The fields that say how a result came about."""

    commit: str
    board: str
    config: str
    core: NotRequired[str]
    tools: dict[str, str]
    flags: str
    seed: int


def origin(
    tools: dict[str, str], flags: str, config: str, seed: int = 0, board: str = "none"
) -> Origin:
    """Return the origin of a result of the present sources."""
    commit = sources.commit()
    return Origin(commit=commit, board=board, config=config, tools=tools, flags=flags, seed=seed)


_LAST = ("plot", "tested", *Origin.__annotations__, "identity")


class Model(BaseModel):
    """Checked data. Fields that this version does not know are kept."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="allow", defer_build=True)


class Result(Model):
    """One measurement. Results that agree in their `key` are of the same experiment.

    `ok` says whether the verdict is good, and `complaint` why it is not. If the store keeps a
    stronger result in its place, that is `outranked_by`. If what its `identity` describes has
    changed, or it has none, `outdated` says so, and it is not `ok`.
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
    core: str | None = None
    tools: dict[str, str] = Field(default_factory=dict)
    flags: str = ""
    seed: int = 0
    identity: Identity | None = None

    # The store sets these three, and does not write them.
    stored_in: Path | None = Field(default=None, exclude=True, repr=False)
    outranked_by: Self | None = Field(default=None, exclude=True, repr=False)
    outdated: str | None = Field(default=None, exclude=True)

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
        """Whether the verdict is good and current, and no stronger result contradicts it."""
        contradicted = self.outranked_by and self.outranked_by.complaint
        return not (self.complaint or self.outdated or contradicted)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.as_stored() == other.as_stored()

    def repeats(self, other: Self) -> bool:
        """Say whether both tested one thing in one way. Sources count only by what they built."""
        if not (self.identity and other.identity):
            return False
        mine, theirs = self.identity, other.identity
        alike = mine.data == theirs.data and mine.conditions == theirs.conditions
        return alike and self.tested == other.tested

    def outranks(self, new: Self) -> bool:
        """Say whether this stored result stays when `new` is a later run of its experiment."""
        if self.repeats(new):
            return self.strength > new.strength
        # A shorter run overturns a finding only if the code has changed, and nothing else has.
        steady = (
            self.identity and new.identity and self.identity.conditions == new.identity.conditions
        )
        mended = steady and self.tested != new.tested
        return self.finding and not new.finding and self.size > new.size and not mended

    def as_stored(self) -> dict[str, Any]:
        """Return the fields as a result file has them, with the origin last."""
        fields = self.model_dump(exclude_unset=True)
        last = {name: fields.pop(name) for name in _LAST if name in fields}
        return fields | last
