"""One variant of one cipher: its sources, its settings and its operations."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tessera.compiler.protection import Protection
from tessera.firmware.description import describe
from tessera.firmware.sliced.variant import CompiledVariant
from tessera.spec import Cipher
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import make

_SETTINGS = ("SHARES", "CONFIG", "SLICED_HARTS", "CC", "CFLAGS", "SOURCES", "IMPLEMENTATIONS")


@dataclass(frozen=True)
class Implementation:
    """A variant with a `protection` is compiled from its cipher's circuit, into `build`."""

    folder: Path
    built_in: bool
    build: Path = field(compare=False)
    protection: Protection | None = None

    @property
    def name(self) -> str:
        """Such as "aes/plain"."""
        return f"{self.folder.parent.name}/{self.folder.name}"

    @cached_property
    def description(self) -> Cipher:
        """What its cipher's folder says, which for a sliced variant is true of each lane."""
        return describe(self.folder.parent, self.repair_of or self.folder.name)

    @property
    def sources(self) -> Path:
        """The folder to link."""
        return self._compiled.sources() if self._compiled else self.folder

    @property
    def cipher(self) -> Cipher:
        """Its operations."""
        return self._compiled.cipher if self._compiled else self.description

    @property
    def operation_names(self) -> list[str]:
        """The names of its operations, which take no compilation."""
        if self._compiled:
            return self._compiled.operation_names()
        return [each.name for each in self.cipher.operations]

    @property
    def shares(self) -> int:
        """The number of shares of a secret."""
        if self.protection:
            return self.protection.shares
        return self._number("SHARES", "[1-8]", "1 to 8")

    @property
    def harts(self) -> int:
        """The harts that its circuit is compiled for."""
        return self._number("SLICED_HARTS", "[124]", "2 or 4") if self._file.is_file() else 1

    @property
    def config(self) -> str:
        """The SoC configuration that it runs on."""
        fused = self.protection and self.protection.fused
        needed = [each.config for each in self._linked if each.config != "default"]
        return self.settings.get("CONFIG", "fused" if fused else next(iter(needed), "default"))

    @property
    def _linked(self) -> list["Implementation"]:
        """The built-in variants that it links."""
        folders = (ROOT / "ciphers" / n for n in self.settings.get("IMPLEMENTATIONS", "").split())
        fused = {each.variant: each for each in Protection.every_fused()}
        return [
            Implementation(
                folder, built_in=True, build=self.build, protection=fused.get(folder.name)
            )
            for folder in folders
        ]

    @cached_property
    def _compiled(self) -> CompiledVariant | None:
        if self.protection is None:
            return None
        return CompiledVariant(
            self.folder, self.description, self.protection, self.harts, self.build
        )

    @property
    def repair_of(self) -> str | None:
        """The variant from which `make repair` made it."""
        return self.settings.get("REPAIR_OF")

    @property
    def settings_folder(self) -> Path:
        """Where its variant.mk is read."""
        return self.folder

    @property
    def _file(self) -> Path:
        return self.settings_folder / "variant.mk"

    @cached_property
    def settings(self) -> dict[str, str]:
        """What make finds in its variant.mk."""
        rules, file = ROOT / "bsp" / "variant.mk", self._file
        if file.is_file() and re.search(rb"\r[^\r\n]|\0", file.read_bytes()):
            raise TesseraError(f"{file}: make reads only UTF-8 with LF or CRLF line endings")
        if not file.parent.is_dir():
            return {}
        found = make.variables(rules, file.parent, VARIANT=self.folder.name)
        for name in found:
            if name != name.upper() and name.upper() in _SETTINGS:
                raise TesseraError(f"{file}: write {name} in capitals")
        return found

    def _number(self, name: str, allowed: str, in_words: str) -> int:
        text = self.settings.get(name, "1")
        if not re.fullmatch(allowed, text):
            raise TesseraError(f"{self._file}: {name} must be {in_words}, not {text}")
        return int(text)
