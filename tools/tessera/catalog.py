"""Finds implementations by their folders: `<cipher>/cipher.py` and `<cipher>/<variant>/`."""

import importlib.util
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from tessera.errors import TesseraError
from tessera.make import PLAIN_NAME
from tessera.spec import Cipher
from tessera.tree import ROOT

DESCRIPTION = "cipher.py"
_SETTING = re.compile(r"^(\w+)\s*:?=\s*(\S+)\s*(?:#.*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Implementation:
    """One variant of one cipher."""

    folder: Path
    built_in: bool

    @property
    def name(self) -> str:
        """Such as "aes/plain"."""
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def cipher(self) -> Cipher:
        """The description that its cipher's folder gives."""
        return _describe(self.folder.parent / DESCRIPTION, self.folder.name)

    @property
    def shares(self) -> int:
        """The number of shares of a secret, by the same rule as bsp/firmware.mk."""
        text = self._setting("SHARES", "1" if self.folder.name == "plain" else "2")
        if not re.fullmatch("[1-8]", text):
            raise TesseraError(f"{self.folder / 'variant.mk'}: SHARES must be 1 to 8, not {text}")
        return int(text)

    @property
    def config(self) -> str:
        """The SoC configuration that it runs on."""
        return self._setting("CONFIG", "default")

    def _setting(self, name: str, default: str) -> str:
        path = self.folder / "variant.mk"
        settings: dict[str, str] = dict(_SETTING.findall(path.read_text())) if path.exists() else {}
        return settings.get(name, default)


def discover(user_folders: Sequence[Path] = ()) -> list[Implementation]:
    """List the built-in implementations and those in the user's folders."""
    found = [
        implementation
        for parent in ("ciphers", "bench")
        for folder in _cipher_folders(ROOT / parent)
        for implementation in _variants(folder, built_in=True)
    ]
    for user_folder in dict.fromkeys(folder.resolve() for folder in user_folders):
        if not user_folder.is_dir():
            raise TesseraError(f"{user_folder} is not a folder")
        folders = _cipher_folders(user_folder)
        if not folders:
            raise TesseraError(f"there is no {DESCRIPTION} in {user_folder} or a folder just below")
        for folder in folders:
            if any(other.folder.parent.name == folder.name for other in found):
                raise TesseraError(f"{folder}: there is another cipher named {folder.name}")
            found += _variants(folder, built_in=False)
    return found


def select(only: str | None, user_folders: Sequence[Path] = ()) -> list[Implementation]:
    """Choose by names or globs, separated by commas; a cipher's name means all its variants.

    Without any, choose the user's own implementations, or else the headline ones.
    """
    known = discover(user_folders)
    patterns = [pattern.strip() for pattern in (only or "").split(",") if pattern.strip()]
    if not patterns:
        own = [each for each in known if not each.built_in]
        return own or [each for each in known if each.cipher.headline]
    chosen: list[Implementation] = []
    for pattern in patterns:
        glob = pattern if "/" in pattern.rstrip("/") else pattern.rstrip("/") + "/*"
        matches = [each for each in known if fnmatchcase(each.name, glob.rstrip("/"))]
        if not matches:
            names = ", ".join(each.name for each in known)
            raise TesseraError(f"{pattern!r} matches no implementation; choose from: {names}")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _cipher_folders(folder: Path) -> list[Path]:
    if (folder / DESCRIPTION).is_file():
        return [folder]
    return sorted(path.parent for path in folder.glob(f"*/{DESCRIPTION}"))


def _variants(folder: Path, *, built_in: bool) -> list[Implementation]:
    sources = sorted(folder.glob("*/*.[cS]"))
    variants = {path.parent for path in [*sources, *folder.glob("*/variant.mk")]}
    if not variants:
        raise TesseraError(f"{folder} has no variant: no folder in it holds a .c or .S file")
    _check_names([folder, *variants, *sources, *folder.glob("*.[cS]")])
    ordered = sorted(variants, key=lambda variant: (variant.name != "plain", variant.name))
    return [Implementation(variant, built_in) for variant in ordered]


def _check_names(paths: Iterable[Path]) -> None:
    for path in paths:
        if not PLAIN_NAME.fullmatch(path.name):
            raise TesseraError(f"rename {path}: use only letters, digits and . _ + -")


@cache
def _describe(path: Path, variant: str) -> Cipher:
    cipher = _load(path)
    if callable(cipher):
        try:
            cipher = cipher(variant)
        except Exception as error:
            raise describe_failure(path.parent, error) from error
    if not isinstance(cipher, Cipher):
        raise TesseraError(
            f"{path} must set CIPHER to a tessera.spec.Cipher, "
            "or to a function that returns one for the name of a variant"
        )
    return cipher


@cache
def _load(path: Path) -> object:
    """Run a description as a package, so that it can import its neighbours with `from . import`."""
    name = f"_tessera_cipher_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    if spec is None or spec.loader is None:
        raise TesseraError(f"cannot load {path}")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    keep_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise describe_failure(path.parent, error) from error
    finally:
        sys.dont_write_bytecode = keep_bytecode
    return getattr(module, "CIPHER", None)


def describe_failure(folder: Path, error: Exception) -> TesseraError:
    """Turn an exception in a cipher's Python code into one line that says where it arose."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else folder / DESCRIPTION
    return TesseraError(f"{place}: {type(error).__name__}: {error}")
