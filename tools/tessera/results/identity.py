"""What a result depends on, by content, and whether that is still so.

Files and folders of the tree are named relative to it, so another checkout can judge a result too.
Judging one builds nothing, and runs none of its code.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from tessera.support import digests
from tessera.support.sources import FOLDERS, ROOT
from tessera.toolchain import versions

MISSING, UNSTEADY = "missing", "changed during the run"
MODEL = "*.py"  # after a folder, all the Python in it and below it, with its data
SOURCE_SUFFIXES = (
    ".c",
    ".h",
    ".S",
    ".s",
    ".inc",
    ".arx",
    ".mk",
    ".v",
    ".vh",
    ".sv",
    ".svh",
    ".toml",
)
_WITH_CIPHERS = ("bench", "ciphers")
Digests = dict[str, str]


class Identity(BaseModel):
    """Digests of the `sources` of a program, of the `data` that the host reads, which is a model or
    traces, and of the `platform`, which is Tessera's own RTL and firmware; and versions of `tools`.
    """

    model_config = ConfigDict(strict=True, extra="allow", defer_build=True)

    sources: Digests = Field(default_factory=dict)
    data: Digests = Field(default_factory=dict)
    platform: Digests = Field(default_factory=dict)
    tools: Digests = Field(default_factory=dict)

    @property
    def conditions(self) -> tuple[Digests, Digests]:
        """All but the thing that was tested."""
        return self.platform, self.tools


def identify(tools: Iterable[str], *platform: str) -> Identity:
    """Describe some tools, and folders of the tree, as they are now. Call it before the work."""
    named = {tool: versions.of(tool) for tool in (*tools, versions.TESSERA)}
    return Identity(platform=describe(ROOT / folder for folder in platform), tools=named)


def identify_traces(file: Path, companions: Iterable[Path]) -> Identity:
    """Describe a trace file with its loose arrays, or those of a ChipWhisperer project."""
    file = file.resolve()
    arrays = sorted((file.parent / f"{file.stem}_data").glob("traces/*"))
    data = describe([file, *arrays] if file.suffix.lower() == ".cwp" else [file])
    data |= describe(each.resolve() for each in companions)
    return identify(["numpy"]).model_copy(update={"data": data})


def name(path: Path) -> str:
    """Name an absolute path as an identity does."""
    return str(path.relative_to(ROOT) if path.is_relative_to(ROOT) else path)


def describe(paths: Iterable[Path]) -> Digests:
    """Describe files and folders as they are now."""
    return {each: _digest(each) for each in map(name, paths)}


def _digest(entry: str) -> str:
    """A folder of the platform counts whole, and any other by the sources directly in it."""
    path = ROOT / entry
    try:
        if path.name == MODEL:
            return digests.of_model(path.parent) if path.parent.is_dir() else MISSING
        if entry in FOLDERS and entry not in _WITH_CIPHERS:
            return digests.of_files(path, path.rglob("*"))
        if path.is_dir():
            return digests.of_files(
                path, (p for p in path.iterdir() if p.suffix in SOURCE_SUFFIXES)
            )
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        pass
    return MISSING


class Present:
    """The files and tools of this moment. Each file is read once."""

    def __init__(self) -> None:
        self._digest = cache(_digest)

    def objection(self, identity: Identity) -> str | None:
        """Name the first thing that is no longer as an identity has it, if there is one."""
        for entry, then in (identity.sources | identity.data | identity.platform).items():
            if then == UNSTEADY:
                return f"{entry} {UNSTEADY}"
            if (now := self._digest(entry)) != then:
                return f"{entry} {'is missing' if now == MISSING else 'has changed'}"
        for tool, then in identity.tools.items():
            if versions.of(tool) != then:
                return f"the version of {tool} has changed"
        return None

    def settled(self, identity: Identity) -> Identity:
        """Void the digest of whatever changed during a run, which may have read either content."""
        groups = {
            group: {entry: then if self._digest(entry) == then else UNSTEADY for entry, then in old}
            for group in ("sources", "data", "platform")
            for old in [getattr(identity, group).items()]
        }
        return identity.model_copy(update=groups)
