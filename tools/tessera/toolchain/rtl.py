"""Reads the data beside the RTL: its file lists, its configurations and its signals' roles."""

import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tessera.support import digests
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT

FOLDER = ROOT / "rtl"


@dataclass(frozen=True)
class Config:
    """A configuration of the SoC, with every parameter, and the clock that it can reach."""

    parameters: Mapping[str, int]
    max_clock_hz: int | None

    @property
    def assignments(self) -> str:
        """The parameters as the makefiles take them."""
        return " ".join(f"{name}={value}" for name, value in self.parameters.items())


_parse = cache(tomllib.loads)


def table(name: str) -> dict[str, Any]:
    """Read one of the TOML files, as it is now."""
    try:
        return _parse((FOLDER / name).read_text())
    except tomllib.TOMLDecodeError as error:
        raise TesseraError(f"{FOLDER / name}: {error}") from error


def files(*lists: str) -> list[str]:
    """Return the paths under rtl/ in some of its lists, such as `soc` for soc.f."""
    return [path for name in lists for path in (FOLDER / f"{name}.f").read_text().split()]


def digest() -> str:
    """Name the content of the RTL."""
    return digests.of_files(FOLDER, FOLDER.rglob("*"))


def copy(lists: Sequence[str], directory: Path, folder: Path | None = None) -> list[str]:
    """Copy the RTL for a tool that sees only its directory, and name the listed files there."""
    shutil.rmtree(directory / "rtl", ignore_errors=True)
    shutil.copytree(folder or FOLDER, directory / "rtl")
    return [f"rtl/{path}" for path in files(*lists)]


def configs() -> dict[str, Config]:
    """Return every configuration, by name."""
    return {
        name: Config(completed(each["parameters"]), each.get("max_clock_hz"))
        for name, each in table("configs.toml").items()
    }


def completed(parameters: Mapping[str, int]) -> dict[str, int]:
    """Add the defaults, and turn off what cannot be built, as a top does by config_pkg.sv."""
    built: dict[str, int] = {**table("configs.toml")["default"]["parameters"], **parameters}
    return built | {"Xmask2": int(bool(built["Xmask"] and built["Xmask2"] and built["Harts"] == 1))}


def gadgets(parameters: Mapping[str, int]) -> list[str]:
    """Name the masked gadgets that some parameters build in."""
    needs = table("designs.toml")["gadgets"]
    return [name for name in needs if all(map(parameters.get, needs[name]))]


def designs(kind: str) -> dict[str, dict[str, Any]]:
    """Return the fields of each design in a table of designs.toml."""
    default = config("default").parameters
    return {
        name: {"name": name, "gadgets": gadgets({**default, **each.get("parameters", {})})} | each
        for name, each in table("designs.toml")[kind].items()
    }


def config(name: str) -> Config:
    """Return the configuration that a user named."""
    if name not in (known := configs()):
        choices = " ".join(sorted(known))
        raise TesseraError(f"unknown SoC configuration {name!r}; choose one of: {choices}")
    return known[name]


def scope(kind: str, number: int = 0) -> str:
    """Return the prefix of the signals of a `hart`, or of a bank of `ram`."""
    first, others = table("signals.toml")["scopes"][kind]
    return str(others.format(number=number) if number else first)


def signal(role: str, **indices: int | str) -> str:
    """Name the signal that has a role, within its scope."""
    return str(table("signals.toml")["roles"][role].format(**indices))
