"""The programs of `make glitch`."""

import fnmatch
from collections.abc import Iterator
from dataclasses import dataclass

from tessera.support import patterns
from tessera.support.sources import ROOT

SEQUENCES = ROOT / "bench" / "glitch"
_XMASK, _SEQUENCES = "xmask/ise-masked", "sequences/masked"
_BINARY = "b.and", "b.ior", "b.add", "b.sub", "f.mul"
_LAYOUTS = "r1", "r2", "r2-direct", "r4"


@dataclass(frozen=True)
class Case:
    """Some operations of an implementation. A control must leak, and guards the cases it names."""

    name: str
    implementation: str
    operations: str = "*"
    config: str | None = None
    guards: str | None = None


def _cases() -> Iterator[Case]:
    yield Case("one-word", _SEQUENCES, "one_word", guards="*")
    yield Case("f.mul/no-blinding", _XMASK, "f.mul.same", "no-blinding", guards="f.mul*")
    for name in "a2b", "b2a", *_BINARY:
        yield Case(name, _XMASK, name)
    for name in _BINARY:
        yield Case(f"{name}/dependent", _XMASK, f"{name}.*")
    for name in "forwarded", "round-trip", "back-to-back", "linear":
        yield Case(name, _SEQUENCES, name.replace("-", "_"))
    yield Case("nets", _XMASK)
    yield Case("xmask2", "xmask2/ise2-masked")
    for name in (f"fused-d{shares}{layout}" for shares in (2, 4) for layout in _LAYOUTS):
        yield Case(name, f"slices/{name}", "and")
        yield Case(f"{name}/dependent", f"slices/{name}", "chain")


CASES = {case.name: case for case in _cases()}


def select(only: str | None) -> list[Case]:
    """Choose cases by names or globs. Each brings its controls, which come first."""
    chosen = patterns.choose("check", only or "*", CASES)
    return [
        case
        for name, case in CASES.items()
        if name in chosen or (case.guards and fnmatch.filter(chosen, case.guards))
    ]
