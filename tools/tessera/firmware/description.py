"""Loads a cipher's `cipher.py`, and says where its code failed."""

import importlib.util
import site
import sys
import sysconfig
import traceback
from functools import cache
from pathlib import Path

from tessera.results import identity
from tessera.spec import Cipher
from tessera.support import digests
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint

DESCRIPTION = "cipher.py"
_CODE: dict[int, str] = {}  # by the id of a description, which `_describe` keeps alive
_IMPORTED: dict[tuple[Path, str], identity.Digests] = {}  # by a folder and its digest


def describe(folder: Path, variant: str) -> Cipher:
    """Return what a cipher's folder says about a variant, as its files are now."""
    return _describe(folder / DESCRIPTION, digests.of_model(folder), variant)


def loaded_from(folder: Path, cipher: Cipher) -> identity.Digests:
    """Describe a cipher's Python files as they were when they gave this description."""
    code = _CODE[id(cipher)]
    return {identity.name(folder / identity.MODEL): code, **_IMPORTED[folder, code]}


@cache
def _describe(path: Path, code: str, variant: str) -> Cipher:
    cipher = _load(path, code)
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
    _CODE[id(cipher)] = code
    return cipher


@cache
def _load(path: Path, code: str) -> object:
    """Run a description as a package, so that it can import its neighbours with `from . import`."""
    name = f"_tessera_cipher_{fingerprint(str(path), code)}"
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    if spec is None or spec.loader is None:
        raise TesseraError(f"cannot load {path}")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    known = set(sys.modules)
    keep_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise describe_failure(path.parent, error) from error
    finally:
        sys.dont_write_bytecode = keep_bytecode
        imported = _forget_own_modules(set(sys.modules) - known, path.parent)
    _IMPORTED[path.parent.resolve(), code] = identity.describe(imported)
    return getattr(module, "CIPHER", None)


def _forget_own_modules(names: set[str], folder: Path) -> list[Path]:
    """Return the user's files that a description imported from elsewhere. Forgetting them makes
    the next description import them too."""
    others = [
        folder,
        digests.PACKAGE,
        *map(Path, [sysconfig.get_path("stdlib"), *site.getsitepackages()]),
    ]
    found = []
    for name in sorted(names):
        file = getattr(sys.modules[name], "__file__", None)
        if file and not any(Path(file).resolve().is_relative_to(each.resolve()) for each in others):
            found.append(Path(file).resolve())
            del sys.modules[name]
    return found


def describe_failure(folder: Path, error: Exception) -> TesseraError:
    """Turn an exception in a cipher's Python code into one line that says where it arose."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else folder / DESCRIPTION
    kind = "" if isinstance(error, TesseraError) else f"{type(error).__name__}: "
    return TesseraError(f"{place}: {kind}{error}")
