"""Finds implementations by their folders: `<cipher>/cipher.py` and `<cipher>/<variant>/`.

A cipher with a `circuit.v` also has a sliced variant for each protection, without a folder, and a
fused one for each that is masked. A folder whose `variant.mk` sets `SLICED_HARTS` asks for one
more, on so many harts in SIMD mode.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from tessera.compiler.protection import Protection
from tessera.firmware.description import DESCRIPTION as DESCRIPTION
from tessera.firmware.description import describe
from tessera.firmware.description import describe_failure as describe_failure
from tessera.spec import Cipher
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain.make import PLAIN_NAME

CIRCUIT = "circuit.v"
SLICED, FUSED = "sliced", "fused"
_SIMD = "simd"
_SETTING = re.compile(r"^(\w+)\s*:?=\s*(\S+)\s*(?:#.*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Compiled:
    """The generated folder of a sliced variant, and its operations on all lanes."""

    folder: Path
    cipher: Cipher


@dataclass(frozen=True)
class Implementation:
    """One variant of one cipher. One with a `protection` is compiled by `sliced.variant.ready`."""

    folder: Path
    built_in: bool
    protection: Protection | None = None
    compiled: Compiled | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """Such as "aes/plain"."""
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def sources(self) -> Path:
        """The folder to link."""
        return self._compiled().folder if self.protection else self.folder

    @property
    def cipher(self) -> Cipher:
        """Its operations."""
        return self._compiled().cipher if self.protection else self.description

    @property
    def description(self) -> Cipher:
        """What its cipher's folder says, which for a sliced variant is true of each lane."""
        return describe(self.folder.parent / DESCRIPTION, self.folder.name)

    @property
    def shares(self) -> int:
        """The number of shares of a secret, by the same rule as bsp/firmware.mk."""
        if self.protection:
            return self.protection.shares
        text = self._setting("SHARES", "1" if self.folder.name == "plain" else "2")
        if not re.fullmatch("[1-8]", text):
            raise TesseraError(f"{self.folder / 'variant.mk'}: SHARES must be 1 to 8, not {text}")
        return int(text)

    @property
    def config(self) -> str:
        """The SoC configuration that it runs on."""
        fused = self.protection and self.protection.fused
        return self._setting("CONFIG", FUSED if fused else "default")

    @property
    def harts(self) -> int:
        """The harts that its circuit is compiled for."""
        text = self._setting("SLICED_HARTS", "1")
        if text not in ("1", "2", "4"):
            raise TesseraError(
                f"{self.folder / 'variant.mk'}: SLICED_HARTS must be 2 or 4, not {text}"
            )
        return int(text)

    def _compiled(self) -> Compiled:
        assert self.compiled, f"{self.name} has not been through sliced.variant.ready"
        return self.compiled

    def _setting(self, name: str, default: str) -> str:
        path = self.folder / "variant.mk"
        settings: dict[str, str] = dict(_SETTING.findall(path.read_text())) if path.exists() else {}
        return settings.get(name, default)


@dataclass(frozen=True)
class Folder:
    """The folder of a cipher."""

    path: Path
    built_in: bool

    @cached_property
    def written(self) -> list[Implementation]:
        """The variants whose sources are in a folder."""
        return [each for each in self._with_folder if each.harts == 1]

    @cached_property
    def composed(self) -> list[Implementation]:
        """The variants that are compiled from its circuit for several harts."""
        return [
            replace(each, protection=Protection()) for each in self._with_folder if each.harts > 1
        ]

    @cached_property
    def _with_folder(self) -> list[Implementation]:
        sources = sorted(self.path.glob("*/*.[cS]"))
        variants = {path.parent for path in [*sources, *self.path.glob("*/variant.mk")]}
        others = [*self.path.glob("*.[cS]"), *self.path.glob("*/*.arx")]
        _check_names([self.path, *variants, *sources, *others])
        ordered = sorted(variants, key=lambda variant: (variant.name != "plain", variant.name))
        return [Implementation(variant, self.built_in) for variant in ordered]

    @cached_property
    def sliced(self) -> list[Implementation]:
        """The variants that are compiled from its circuit. A folder of the same name wins."""
        return self._from_circuit(Protection.every())

    @cached_property
    def fused(self) -> list[Implementation]:
        """The same with the fused AND."""
        return self._from_circuit(Protection.every_fused())

    def _from_circuit(self, protections: Sequence[Protection]) -> list[Implementation]:
        if not (self.path / CIRCUIT).is_file():
            return []
        taken = {each.folder for each in self._with_folder}
        return [
            Implementation(folder, self.built_in, protection)
            for protection in protections
            if (folder := self.path / protection.variant) not in taken
        ]

    @property
    def usual(self) -> list[Implementation]:
        """The variants that its name stands for."""
        return self.written or ([] if self.built_in else self.sliced)

    def candidates(self, pattern: str) -> list[Implementation]:
        """The variants that a pattern may match: compiled ones only if it begins like them."""
        if pattern.startswith(SLICED):
            return self.written + self.sliced
        if pattern.startswith(FUSED):
            return self.written + self.fused
        named = [e for e in self.composed if pattern.startswith(_SIMD) or pattern == e.folder.name]
        return self.usual + named

    def require_variant(self) -> None:
        """Refuse a cipher that has nothing to run."""
        if not self.written and not self.sliced:
            raise TesseraError(
                f"{self.path} has no variant: no folder in it holds a .c or .S file, "
                f"and there is no {CIRCUIT}"
            )


def discover(user_folders: Sequence[Path] = ()) -> list[Implementation]:
    """List the built-in implementations and those in the user's folders.

    Sliced variants are left out, unless a user's cipher has no others.
    """
    return [each for folder in folders(user_folders) for each in folder.usual]


def folders(user_folders: Sequence[Path] = ()) -> list[Folder]:
    """List the built-in ciphers and those in the user's folders."""
    found = [
        Folder(folder, built_in=True)
        for parent in ("ciphers", "bench")
        for folder in _cipher_folders(ROOT / parent)
    ]
    for user_folder in dict.fromkeys(folder.resolve() for folder in user_folders):
        if not user_folder.is_dir():
            raise TesseraError(f"{user_folder} is not a folder")
        paths = _cipher_folders(user_folder)
        if not paths:
            raise TesseraError(f"there is no {DESCRIPTION} in {user_folder} or a folder just below")
        for path in paths:
            if any(other.path.name == path.name for other in found):
                raise TesseraError(f"{path}: there is another cipher named {path.name}")
            found.append(Folder(path, built_in=False))
    return found


def select(only: str | None, user_folders: Sequence[Path] = ()) -> list[Implementation]:
    """Choose by names or globs, separated by commas; a cipher's name means all its usual variants.

    Without any, choose the user's own implementations, or else the headline ones, which all run
    on the default SoC, and so on one bitstream.
    """
    known = folders(user_folders)
    patterns = [pattern.strip() for pattern in (only or "").split(",") if pattern.strip()]
    if patterns:
        return list(dict.fromkeys(each for one in patterns for each in _matches(one, known)))
    own = [folder for folder in known if not folder.built_in]
    for folder in own:
        folder.require_variant()
    if own:
        return [each for folder in own for each in folder.usual]
    usual = (each for folder in known for each in folder.usual)
    return [each for each in usual if each.cipher.headline and each.config == "default"]


def needed_config(implementations: Iterable[Implementation]) -> str:
    """Return the SoC configuration for a program that links these."""
    return next((each.config for each in implementations if each.config != "default"), "default")


def locate(name: str) -> Implementation:
    """Find a variant as bsp/firmware.mk does: by its name, or else by its path."""
    cipher = Path(name).parent
    if (ROOT / "ciphers" / cipher / DESCRIPTION).is_file() and len(cipher.parts) == 1:
        found = select(name)
    else:
        folder = cipher.resolve()
        own = [] if any(each.path == folder for each in folders()) else [folder]
        found = select(f"{folder.name}/{Path(name).name}", own)
    if len(found) > 1:
        raise TesseraError(f"{name} matches {len(found)} implementations; name one")
    return found[0]


def _matches(pattern: str, known: Sequence[Folder]) -> list[Implementation]:
    cipher, _, variant = pattern.rstrip("/").partition("/")
    named = [folder for folder in known if fnmatchcase(folder.path.name, cipher)]
    matches = [
        each
        for folder in named
        for each in folder.candidates(variant)
        if fnmatchcase(each.folder.name, variant or "*")
    ]
    if matches:
        return matches
    if len(named) == 1:
        named[0].require_variant()
    names = ", ".join(each.name for folder in known for each in folder.written)
    raise TesseraError(
        f"{pattern!r} matches no implementation; choose from: {names}\n{describe_sliced(known)}"
    )


def describe_sliced(known: Sequence[Folder]) -> str:
    """Say which variants are compiled on demand."""
    ciphers = ", ".join(folder.path.name for folder in known if folder.sliced)
    composed = ", ".join(each.name for folder in known for each in folder.composed)
    return (
        f"Compiled when named: {composed}\n"
        f"Also {SLICED}-d[124]r[124]t[12] and {FUSED}-d[24]r[124]t[12], with or without -direct "
        f"after r[24], of: {ciphers}"
    )


def _cipher_folders(folder: Path) -> list[Path]:
    if (folder / DESCRIPTION).is_file():
        return [folder]
    return sorted(path.parent for path in folder.glob(f"*/{DESCRIPTION}"))


def _check_names(paths: Iterable[Path]) -> None:
    for path in paths:
        if not PLAIN_NAME.fullmatch(path.name):
            raise TesseraError(f"rename {path}: use only letters, digits and . _ + -")
