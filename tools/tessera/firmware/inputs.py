"""Builds an implementation's harness, and says what went into it."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from tessera.compiler import yosys
from tessera.elf import Image
from tessera.firmware import description, images
from tessera.firmware.implementation import Implementation
from tessera.firmware.sliced.variant import CIRCUIT
from tessera.results import identity
from tessera.results.identity import Identity
from tessera.support.sources import ROOT
from tessera.toolchain import versions

_PLATFORM = ("rtl", "sim", "bsp", "drivers", "modes", "linker", "bench")


def build_identified(
    build: Path,
    implementation: Implementation,
    tools: Iterable[str],
    target: images.Target,
    arena: int,
) -> tuple[Image, Identity]:
    """Return the harness, and the identity of results that `tools` get from it."""
    folder = implementation.folder.parent.resolve()
    found = identity.identify([*versions.FIRMWARE, *tools], *_PLATFORM)
    found.platform |= identity.describe(target.core.folders if target.core else [])
    found.data = description.loaded_from(folder, implementation.description)
    before = identity.describe([folder, folder / implementation.folder.name, ROOT / "gadgets"])
    image = images.build_harness(build, implementation, target, arena)
    circuits = yosys.gather(folder / CIRCUIT)[0] if implementation.protection else []
    compilers = (Path(shutil.which(each) or each) for each in images.other_compilers(image))
    read = {path.resolve() for path in (*images.searched(image), *circuits, *compilers)}
    others = identity.describe(sorted(set(_entries(read, folder, image, build))))
    found.sources = before | {name: each for name, each in others.items() if name not in before}
    return image, found


def _entries(paths: Iterable[Path], folder: Path, image: Image, build: Path) -> Iterator[Path]:
    """Of the cipher's own folder, a file that is not there counts too: it would hide another."""
    generated = [image.path.parent.resolve(), (build / "sliced").resolve()]
    known = [*generated, *(ROOT / name for name in (*_PLATFORM, "gadgets") if name != "bench")]
    for path in paths:
        if any(map(path.is_relative_to, known)) or path.parent == ROOT / "bench":
            continue
        if path.is_relative_to(folder):
            yield path.parent if path.suffix in identity.SOURCE_SUFFIXES else path
        elif path.is_file():
            yield path
