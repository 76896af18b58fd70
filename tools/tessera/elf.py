"""A firmware image: what to load, its symbols, and the source line of an address."""

import os
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tessera.support.errors import TesseraError
from tessera.toolchain import executables

RAM_BASE = 0x8000_0000
RAM_BYTES = 128 * 1024
PUBLISHED = ".published"
_BOOT_CYCLES = 40_000


@dataclass(frozen=True)
class Location:
    """Where an instruction comes from. `source` is "file:line", or empty if that is unknown."""

    function: str
    source: str

    def __str__(self) -> str:
        return f"{self.function} ({self.source})" if self.source else self.function


@dataclass(frozen=True)
class Image:
    """An ELF file for the SoC. `memory` is the start of RAM, up to the last byte that it loads.

    `writable` holds the offsets in `memory` of the initialised data, and `published` the addresses
    of the instructions that `b_publish` made.
    """

    path: Path
    memory: bytes
    symbols: dict[str, int]
    writable: range = range(0)
    published: frozenset[int] = frozenset()

    @classmethod
    def read(cls, path: Path, ram_bytes: int = RAM_BYTES) -> "Image":
        """Read an executable, and refuse one that the SoC cannot run."""
        try:
            with path.open("rb") as stream:
                elf = ELFFile(stream)
                _check_header(path, elf)
                memory = _memory(path, elf, ram_bytes)
                return cls(path, memory, _symbols(elf), _writable(elf), _published(elf))
        except ELFError as error:
            raise TesseraError(f"{path} is not a valid ELF file: {error}") from error

    @property
    def boot_cycles(self) -> int:
        """How long start-up may take to clear RAM. The UART holds one byte, so hosts wait."""
        return _BOOT_CYCLES + self.address("__bss_end") - RAM_BASE

    def address(self, symbol: str) -> int:
        """Return the address of a symbol."""
        if symbol not in self.symbols:
            raise TesseraError(f"{self.path} has no symbol {symbol}")
        return self.symbols[symbol]

    def word(self, address: int) -> int:
        """Return the word that the image loads at an address."""
        offset = address - RAM_BASE
        return int.from_bytes(self.memory[offset : offset + 4], "little") if offset >= 0 else 0

    def locate(self, addresses: Iterable[int]) -> dict[int, Location]:
        """Find the function and source line of each address."""
        return {address: chain[0] for address, chain in self.inlined(addresses).items()}

    def inlined(self, addresses: Iterable[int]) -> dict[int, list[Location]]:
        """Give each address its own place, and then those into which it was inlined."""
        wanted = sorted(set(addresses))
        if not wanted:
            return {}
        text = executables.output(
            executables.TARGET + "addr2line", "-afie", self.path.absolute(), *map(hex, wanted)
        )
        chains = [part.splitlines() for part in re.split(r"^0x\w+\n", text, flags=re.M)[1:]]
        return {
            address: [
                Location(function.replace("??", "no known function"), _source(place))
                for function, place in zip(lines[::2], lines[1::2], strict=True)
            ]
            for address, lines in zip(wanted, chains, strict=True)
        }


def _source(place: str) -> str:
    file, _, line = place.split(" (discriminator")[0].rpartition(":")
    if not line.isdigit() or line == "0":
        return ""
    path = Path(os.path.realpath(file))
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{line}"


def _check_header(path: Path, elf: ELFFile) -> None:
    if elf["e_machine"] != "EM_RISCV" or elf.elfclass != 32 or elf["e_type"] != "ET_EXEC":
        raise TesseraError(f"{path} is not a 32-bit RISC-V executable")
    if elf["e_flags"] & 1:
        raise TesseraError(f"{path} is built for compressed instructions, which the core lacks")
    if elf["e_entry"] != RAM_BASE:
        raise TesseraError(
            f"{path} starts at {elf['e_entry']:#x}, but the core starts at {RAM_BASE:#x}; "
            "link it with linker/ram.ld"
        )


def _memory(path: Path, elf: ELFFile, ram_bytes: int) -> bytes:
    memory = bytearray()
    for segment in elf.iter_segments("PT_LOAD"):
        start, size = segment["p_paddr"] - RAM_BASE, segment["p_memsz"]
        if size == 0:
            continue
        if start < 0 or start + size > ram_bytes:
            raise TesseraError(
                f"{path} does not fit: {size:,} bytes at {segment['p_paddr']:#x} are not inside "
                f"the {ram_bytes // 1024} KiB of RAM at {RAM_BASE:#x}"
            )
        data = segment.data()
        if len(data) != segment["p_filesz"]:
            raise TesseraError(f"{path} is cut short")
        memory.extend(bytes(max(0, start + len(data) - len(memory))))
        memory[start : start + len(data)] = data
    return bytes(memory)


def _writable(elf: ELFFile) -> range:
    bounds = [
        segment["p_paddr"] - RAM_BASE + offset
        for segment in elf.iter_segments("PT_LOAD")
        if segment["p_flags"] & P_FLAGS.PF_W and segment["p_filesz"]
        for offset in (0, segment["p_filesz"])
    ]
    return range(min(bounds, default=0), max(bounds, default=0))


def _published(elf: ELFFile) -> frozenset[int]:
    section = elf.get_section_by_name(PUBLISHED)
    return frozenset(
        word for (word,) in struct.iter_unpack("<I", section.data() if section else b"")
    )


def _symbols(elf: ELFFile) -> dict[str, int]:
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        return {}
    # Global symbols come last in the table, so they win over local ones of the same name.
    return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}
