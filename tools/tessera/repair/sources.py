"""Gathers the code of a variant from the objects of its build."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tessera.elf import Image
from tessera.firmware import images
from tessera.repair import jumps
from tessera.repair.code import Unit
from tessera.repair.lifting import lift
from tessera.toolchain import executables

# Compilers move shares through these, so a repaired variant gets copies of its own.
_HELPERS = re.compile(r"mem(cpy|move|set)|__[a-z]+[sd]i[23]")


def units(image: Image, cipher: str, scratch: Path) -> list[Unit]:
    """Return a unit for each of the variant's sources, and one for the library's helpers."""
    objects = images.own_objects(image)
    defined = {name for path in objects for name in _globals(path, defined=True)}
    wanted = {name for path in objects for name in _globals(path, defined=False)} - defined
    renamed = {}
    if helpers := sorted(filter(_HELPERS.fullmatch, wanted)):
        library = scratch / "helpers.o"
        pulled = (f"--undefined={name}" for name in helpers)
        group = "--start-group", *map(str, images.archives(image)), "--end-group"
        executables.output(
            executables.TARGET + "ld", "-melf32lriscv", "-r", *pulled, *group, "-o", library
        )
        prefix = re.sub(r"\W", "_", f"repaired_{cipher}_")
        renamed = {name: prefix + name for name in _globals(library, defined=True)}
        objects[library] = Path("helpers")
    found: dict[str, Unit] = {}
    for path, source in objects.items():
        stem = re.sub(r"[^\w.+-]", "_", source.stem, flags=re.ASCII)
        names = (f"{stem}-{n}.S" if n > 1 else f"{stem}.S" for n in count(1))
        name = next(each for each in names if each not in found)
        found[name] = lift(path, name, source.name, renamed)
    jumps.require_labelled(list(found.values()))
    return [unit for unit in found.values() if unit.sections or unit.declarations]


def _globals(path: Path, *, defined: bool) -> Iterator[str]:
    with path.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
            if symbol["st_info"]["bind"] != "STB_LOCAL" and defined != (
                symbol["st_shndx"] == "SHN_UNDEF"
            ):
                yield symbol.name
