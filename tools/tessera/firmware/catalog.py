"""Finds implementations by their folders: `<cipher>/cipher.py` and `<cipher>/<variant>/`.

A cipher with a `circuit.v` also has a sliced variant for each protection, without a folder, and a
fused one for each that is masked. A folder whose `variant.mk` sets `SLICED_HARTS` asks for one
more, on so many harts in SIMD mode.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from os import PathLike
from pathlib import Path

from tessera.compiler.protection import Protection
from tessera.firmware.description import DESCRIPTION
from tessera.firmware.implementation import Implementation
from tessera.firmware.sliced.variant import CIRCUIT
from tessera.support.errors import TesseraError
from tessera.support.options import Folders
from tessera.support.sources import ROOT
from tessera.toolchain.make import PLAIN_NAME

# The ciphers of the headline tables, and the operation that stands for a cipher: the first it has
TITLES = {"aes": "AES-128", "sm4": "SM4", "speck": "Speck-64/128", "sparx": "Sparx-64/128"}
TITLES |= {"chacha20": "ChaCha20", "ascon": "Ascon", "gift": "GIFT-128"}
MAIN_OPERATIONS = ("encrypt", "block", "permute")


@dataclass(frozen=True)
class Folder:
    """The folder of a cipher. Its compiled variants go into `build`."""

    path: Path
    built_in: bool
    build: Path

    @cached_property
    def written(self) -> list[Implementation]:
        """The variants whose sources are in a folder."""
        return [each for each in self._with_folder if not _is_composed(each)]

    @cached_property
    def composed(self) -> list[Implementation]:
        """The variants that are compiled from its circuit for several harts."""
        several = (each for each in self._with_folder if _is_composed(each))
        return [replace(each, protection=Protection()) for each in several]

    @cached_property
    def _with_folder(self) -> list[Implementation]:
        sources = sorted(self.path.glob("*/*.[cS]"))
        variants = {path.parent for path in [*sources, *self.path.glob("*/variant.mk")]}
        others = [*self.path.glob("*.[cS]"), *self.path.glob("*/*.arx")]
        for path in [self.path, *variants, *sources, *others]:
            if not PLAIN_NAME.fullmatch(path.name):
                raise TesseraError(f"rename {path}: use only letters, digits and . _ + -")
        ordered = sorted(variants, key=lambda variant: (variant.name != "plain", variant.name))
        return [Implementation(variant, self.built_in, self.build) for variant in ordered]

    @cached_property
    def sliced(self) -> list[Implementation]:
        """The variants that are compiled from its circuit. A folder of the same name wins."""
        return self._from_circuit(Protection.every())

    def _from_circuit(self, protections: Sequence[Protection]) -> list[Implementation]:
        if not (self.path / CIRCUIT).is_file():
            return []
        taken = {each.folder for each in self._with_folder}
        return [
            Implementation(folder, self.built_in, self.build, protection)
            for protection in protections
            if (folder := self.path / protection.variant) not in taken
        ]

    @property
    def usual(self) -> list[Implementation]:
        """The variants that its name stands for."""
        return self.written or ([] if self.built_in else self.sliced)

    def candidates(self, pattern: str) -> list[Implementation]:
        """The variants that a pattern may match: compiled ones only if it begins like them."""
        if pattern.startswith("sliced"):
            return self.written + self.sliced
        if pattern.startswith("fused"):
            return self.written + self._from_circuit(Protection.every_fused())
        named = [e for e in self.composed if pattern.startswith("simd") or pattern == e.folder.name]
        return self.usual + named

    def require_variant(self) -> None:
        """Refuse a cipher that has nothing to run."""
        if not self.written and not self.sliced:
            raise TesseraError(
                f"{self.path} has no variant: no folder in it holds a .c or .S file, "
                f"and there is no {CIRCUIT}"
            )


def _is_composed(variant: Implementation) -> bool:
    """A variant whose settings are wrong fails when it is used, and does not stop the others."""
    try:
        return variant.settings.get("SLICED_HARTS", "1") != "1"
    except TesseraError:
        return False


def folders(build: Path, own: Folders = None) -> list[Folder]:
    """List the built-in ciphers and those in the user's folders."""
    found = [
        Folder(folder, built_in=True, build=build)
        for parent in ("ciphers", "bench")
        for folder in _cipher_folders(ROOT / parent)
    ]
    given = [own] if isinstance(own, str | PathLike) else own or []
    for user_folder in dict.fromkeys(Path(folder).resolve() for folder in given):
        if not user_folder.is_dir():
            raise TesseraError(f"{user_folder} is not a folder")
        paths = _cipher_folders(user_folder)
        if not paths:
            raise TesseraError(f"there is no {DESCRIPTION} in {user_folder} or a folder just below")
        for path in paths:
            if any(other.path.name == path.name for other in found):
                raise TesseraError(f"{path}: there is another cipher named {path.name}")
            found.append(Folder(path, built_in=False, build=build))
    return found


def select(
    build: Path,
    only: str | None,
    own: Folders = None,
    suits: Callable[[Implementation], bool] = lambda _: True,
) -> list[Implementation]:
    """Choose by names or globs, separated by commas; a cipher's name means all its usual variants.

    Without any, choose the user's own implementations, or else the headline ones, which all run
    on the default SoC, and so on one bitstream. A built-in variant that does not suit the SoC is
    chosen only if the first word of its name is given.
    """
    chosen = _select(build, only, own)
    named = [e for e in chosen if not e.built_in or e.folder.name.split("-")[0] in (only or "")]
    return [each for each in chosen if each in named or suits(each)] or chosen


def _select(build: Path, only: str | None, own: Folders) -> list[Implementation]:
    if not isinstance(only, str | None):
        raise TesseraError(f"ONLY= takes one text with commas between the names, not {only!r}")
    known = folders(build, own)
    patterns = [pattern.strip() for pattern in (only or "").split(",") if pattern.strip()]
    if patterns:
        return list(dict.fromkeys(each for one in patterns for each in _matches(one, known)))
    theirs = [folder for folder in known if not folder.built_in]
    for folder in theirs:
        folder.require_variant()
    if theirs:
        return [each for folder in theirs for each in folder.usual]
    usual = (each for folder in known for each in folder.usual)
    return [each for each in usual if each.cipher.headline and each.config == "default"]


def locate(build: Path, name: str) -> Implementation:
    """Find a variant as bsp/firmware.mk does: by its name, or else by its path."""
    cipher = Path(name).parent
    if (ROOT / "ciphers" / cipher / DESCRIPTION).is_file() and len(cipher.parts) == 1:
        found = select(build, name)
    else:
        folder = cipher.resolve()
        own = [] if any(each.path == folder for each in folders(build)) else [folder]
        found = select(build, f"{folder.name}/{Path(name).name}", own)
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
        f"Also sliced-d[124]r[124]t[12] and fused-d[24]r[124]t[12], with or without -direct "
        f"after r[24], of: {ciphers}"
    )


def _cipher_folders(folder: Path) -> list[Path]:
    if (folder / DESCRIPTION).is_file():
        return [folder]
    return sorted(path.parent for path in folder.glob(f"*/{DESCRIPTION}"))
