"""Reads proofs/claims.toml: the proofs, each with the bugs that it must find."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from tessera.support.sources import ROOT


@dataclass(frozen=True)
class Bug:
    """A change to one file under rtl/, and the first cycle in which it can show."""

    name: str
    file: str
    old: str
    new: str
    cycle: int = 0


@dataclass(frozen=True)
class Proof:
    """A top module under proofs/. One that states its `cycles` needs no induction.

    The induction of the others looks back over so many `steps`.
    """

    name: str
    top: str
    bugs: Sequence[Bug]
    parameters: Mapping[str, int] = field(default_factory=dict)
    cycles: int | None = None
    steps: int = 1

    @property
    def family(self) -> str:
        """The part of the name before the slash."""
        return self.name.partition("/")[0]


_CLAIMS = tomllib.loads((ROOT / "proofs" / "claims.toml").read_text())
PROOFS = TypeAdapter(list[Proof]).validate_python(_CLAIMS["proofs"])
