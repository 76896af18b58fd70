"""Other people's cores: a folder with a `core.toml` and a `wrapper.sv`."""

import importlib.util
import re
import shutil
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from tessera.support import digests
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.sources import ROOT
from tessera.support.text import read_text
from tessera.toolchain.make import PLAIN_NAME

OURS, _SETTINGS, _WRAPPER = "tessera", "core.toml", "wrapper.sv"
_ISA = re.compile(r"rv32([ig][a-y]*)((?:_?z[a-z0-9]+)*)")


class _Settings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    isa: str
    sources: list[str]
    package: str | None = None
    includes: list[str] = []
    defines: list[str] = []
    register_name: str | None = None


@dataclass(frozen=True)
class Core:
    """`register` names the flip-flops of register {number} in the wrapper, if known."""

    folder: Path
    letters: str
    extensions: frozenset[str]
    sources: tuple[Path, ...]
    includes: tuple[Path, ...]
    defines: tuple[str, ...]
    register: str | None

    @property
    def name(self) -> str:
        """That of its folder."""
        return self.folder.name

    @property
    def isa(self) -> str:
        """The part of its instruction set that firmware uses."""
        return "rv32i" + "m" * ("m" in self.letters) + "_zbkb" * ("zbkb" in self.extensions)

    @property
    def folders(self) -> list[Path]:
        """Those of all that it is made of."""
        return sorted({self.folder, *self.includes, *(each.parent for each in self.sources)})

    @cached_property
    def digest(self) -> str:
        """Name its content."""
        included = (digests.of_files(each, each.iterdir()) for each in self.includes)
        own = (each.read_bytes() for each in (*self.sources, self.folder / _WRAPPER))
        return fingerprint(*own, *included, self.defines)

    @property
    def build_name(self) -> str:
        """A name for its builds, since two folders may have one name."""
        return f"{self.name}-{fingerprint(self.folder)[:8]}"

    def copy(self, directory: Path) -> tuple[list[str], list[str]]:
        """Copy it for a tool that sees only its directory. Return the options and the files."""
        target = directory / "core"
        shutil.rmtree(target, ignore_errors=True)
        searched = [*self.includes, *dict.fromkeys(each.parent for each in self.sources)]
        for number, folder in enumerate(searched):
            (target / str(number)).mkdir(parents=True)
            headers = folder.iterdir() if folder in self.includes else folder.glob("*.*vh")
            for header in (each for each in headers if each.is_file()):
                shutil.copyfile(header, target / str(number) / header.name)
        names = [f"core/{number}-{each.name}" for number, each in enumerate(self.sources)]
        for name, source in zip(names, self.sources, strict=True):
            shutil.copyfile(source, directory / name)
        shutil.copyfile(self.folder / _WRAPPER, directory / _WRAPPER)
        options = [f"-Icore/{number}" for number in range(len(searched))]
        options += [f"-D{each}" for each in ("SYNTHESIS", *self.defines)]
        return options, [*names, f"./{_WRAPPER}"]


def find(name: str) -> Core | None:
    """Read a core of cores/ by its name, or any other by its folder. Ours is None."""
    built_in = sorted(path.parent.name for path in ROOT.glob(f"cores/*/{_SETTINGS}"))
    if name == OURS:
        return None
    folder = (ROOT / "cores" / name if name in built_in else Path(name)).resolve()
    if not (folder / _SETTINGS).is_file():
        names = ", ".join([OURS, *built_in])
        raise TesseraError(f"CORE= takes {names}, or a folder with a {_SETTINGS}; not {name!r}")
    try:
        return _read(folder)
    except (tomllib.TOMLDecodeError, TesseraError) as error:
        raise TesseraError(f"{folder / _SETTINGS}: {error}") from error


def _read(folder: Path) -> Core:
    table = tomllib.loads(read_text(folder / _SETTINGS))
    try:
        settings = _Settings.model_validate(
            {"register_name" if key == "register" else key: table[key] for key in table}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise TesseraError(f"{first['loc'][0]}: {first['msg'].lower()}") from error
    if not (isa := _ISA.fullmatch(settings.isa.lower())):
        raise TesseraError(
            f"isa must be RV32I with any extensions, as in rv32im_zbkb, not {settings.isa}"
        )
    if not (folder / _WRAPPER).is_file():
        raise TesseraError(f"there is no {_WRAPPER} beside it")
    base = _package(settings.package) if settings.package else folder
    sources = [path for pattern in settings.sources for path in _matches(base, pattern)]
    includes = [path for pattern in settings.includes for path in _matches(base, pattern)]
    for path in (folder, *sources):
        if not PLAIN_NAME.fullmatch(path.name):
            raise TesseraError(f"rename {path}: use only letters, digits and . _ + -")
    for define in settings.defines:
        if not re.fullmatch(r"\w+(=\w+)?", define, re.ASCII):
            raise TesseraError(f"a define is NAME or NAME=word, not {define!r}")
    return Core(
        folder,
        isa[1].replace("g", "im"),
        frozenset(re.findall(r"z[a-z0-9]+", isa[2])),
        tuple(each for each in dict.fromkeys(sources) if each != folder / _WRAPPER),
        tuple(includes),
        tuple(settings.defines),
        settings.register_name,
    )


def _package(name: str) -> Path:
    """A pythondata package has its sources in one of these two folders."""
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    homes = (Path(each) for each in (spec and spec.submodule_search_locations) or ())
    for folder in (home / data for home in homes for data in ("system_verilog", "verilog")):
        if folder.is_dir():
            return folder
    raise TesseraError(f"not installed: {name}. Run `make setup`, or `pip install {name}`")


def _matches(base: Path, pattern: str) -> list[Path]:
    whole = base / pattern
    if not (found := sorted(whole.parent.glob(whole.name) if whole.name != ".." else [whole])):
        raise TesseraError(f"there is no {whole}")
    return [each.resolve() for each in found]
