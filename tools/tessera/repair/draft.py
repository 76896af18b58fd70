"""The repaired variant: in the build folder while it is tested, and at last in its own."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tessera.elf import RAM_BASE, Image
from tessera.firmware.description import DESCRIPTION, describe
from tessera.firmware.implementation import Implementation
from tessera.repair import writing
from tessera.repair.code import Step, Unit
from tessera.support import digests, files
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT

SUFFIX = "-repaired"
_COMPILED = (".c", ".S", ".s", ".arx", ".v")


@dataclass(frozen=True)
class Draft(Implementation):
    """It is described by the cipher's own folder, and its files are in `staging`."""

    staging: Path = field(kw_only=True)

    @property
    def settings_folder(self) -> Path:
        return self.staging

    @property
    def sources(self) -> Path:
        return self.staging


class Workshop:
    """Writes the units of a variant as its draft."""

    def __init__(self, original: Implementation, scratch: Path) -> None:
        self._original, folder = original, original.folder
        name = folder.name + SUFFIX
        self._folder = scratch / folder.parent.name / name
        shutil.rmtree(self._folder.parent, ignore_errors=True)
        self._folder.mkdir(parents=True)
        for header in folder.glob("*.h"):
            shutil.copyfile(header, self._folder / header.name)
        files.write_text(self._folder / "variant.mk", "".join(self._settings(self._folder)))
        self.draft = Draft(
            folder.with_name(name), built_in=False, build=original.build, staging=self._folder
        )
        self._steps: dict[str, Step] = {}

    def _settings(self, folder: Path) -> Iterator[str]:
        original, settings = self._original, self._original.settings
        yield f"REPAIR_OF := {settings.get('REPAIR_OF') or original.folder.name}\n"
        yield f"SHARES := {original.shares}\nCONFIG := {original.config}\n"
        names = settings.get("IMPLEMENTATIONS", "").split()
        linked = [name for name in names if (ROOT / "ciphers" / name).parent.is_dir()]
        kept = settings | {"IMPLEMENTATIONS": " ".join(n for n in linked if n[0] not in "./")}
        for name in ("IMPLEMENTATIONS", "LDFLAGS", "LDLIBS"):
            if value := kept.get(name):
                words = value.replace("-L ", "-L").split()
                moved = " ".join(_rebased(each, original.folder, folder) for each in words)
                yield f"{name} := {moved.replace('$', '$$')}\n"

    def write(self, units: Sequence[Unit]) -> None:
        """Bring the draft's sources up to date."""
        self._steps = {}
        for unit in units:
            title = f"{unit.origin} of {self._original.name}, from `make repair`. Look for REPAIR."
            text, steps = writing.assembly(unit, title)
            files.write_text(self._folder / unit.name, text)
            path = (self._folder / unit.name).resolve()
            self._steps |= {f"{path}:{number}": step for number, step in steps.items()}

    def steps(self, image: Image) -> dict[int, Step]:
        """Find the step at each address of the draft's image."""
        places = image.locate(range(RAM_BASE, image.address("__text_end"), 4))
        lines = {pc: str(Path(place.source).absolute()) for pc, place in places.items()}
        return {pc: self._steps[line] for pc, line in lines.items() if line in self._steps}

    def rehearse(self, target: Path) -> None:
        """Fail now if the cipher's model would not work in another folder."""
        original, trial = self._original, self._folder.parents[1] / "copy" / target.parent.name
        shutil.rmtree(trial, ignore_errors=True)
        if target.parent.resolve() != original.folder.parent.resolve():
            self._copy_model(trial)
            try:
                describe(trial, original.repair_of or original.folder.name)
            except TesseraError as error:
                raise TesseraError(f"leave out OUT=: a copy of the model fails: {error}") from error

    def _copy_model(self, cipher: Path) -> None:
        for source, copy in _described(self._original, cipher):
            if not copy.exists():
                with files.replacing(copy) as partial:
                    shutil.copyfile(source, partial)

    def publish(self, target: Path) -> None:
        """Give the draft its own folder, which appears whole or not at all."""
        self._copy_model(target.parent)
        unfinished = target.parent / f".partial{SUFFIX}" / target.name
        shutil.rmtree(unfinished, ignore_errors=True)
        try:
            shutil.copytree(self._folder, unfinished)
            files.write_text(unfinished / "variant.mk", "".join(self._settings(target)))
            _require_absent(target)
            unfinished.rename(target)
        except OSError as error:
            raise TesseraError(f"cannot write {target}: {error.strerror or error}") from error
        finally:
            shutil.rmtree(unfinished.parent, ignore_errors=True)


def _rebased(word: str, old: Path, new: Path) -> str:
    """Let a linker's option name the same file from another folder."""
    option = "-L" if word.startswith("-L") else ""
    path = word.removeprefix(option)
    if path.startswith("/") or not (option or path.endswith((".a", ".o"))):
        return word
    return option + os.path.relpath((old / path).resolve(), new.resolve())


def destination(original: Implementation, out: Path | None) -> Path:
    """Return the folder of the repaired variant, unless writing it would replace anything."""
    cipher = original.folder.parent
    if out:
        # A folder cannot have the name of a built-in cipher.
        cipher = out.absolute() / (cipher.name + SUFFIX * original.built_in)
    elif original.built_in:
        raise TesseraError(f"{original.name} is built in: say where its repair goes with OUT=")
    target = cipher / (original.folder.name + SUFFIX)
    _require_absent(target)
    for source, copy in _described(original, cipher):
        if copy.exists() and not filecmp.cmp(source, copy, shallow=False):
            raise TesseraError(f"{copy} differs from {source}: choose another OUT=")
    if blocking := next((p for p in target.parents if p.exists() and not p.is_dir()), None):
        raise TesseraError(f"cannot write {target}: {blocking} is not a folder")
    return target


def _require_absent(target: Path) -> None:
    if target.exists() or target.is_symlink():
        raise TesseraError(f"{target} exists, and is never replaced: remove it, or give OUT=")


def _described(original: Implementation, cipher: Path) -> list[tuple[Path, Path]]:
    """Pair the cipher's model, its data and its headers with their places in another folder."""
    home = original.folder.parent
    if cipher.resolve() == home.resolve():
        return []
    beside = {p for p in home.iterdir() if p.suffix not in _COMPILED}
    # A copy under the cipher's own folder is no part of its model.
    below = {p for p in digests.model_files(home) if not (p.parent / DESCRIPTION).exists()}
    found = sorted(beside | below, key=lambda path: (path.name == DESCRIPTION, path))
    return [(p, cipher / p.relative_to(home)) for p in found if p.is_file() and p.name[0] != "."]
