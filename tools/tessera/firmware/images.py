"""Builds firmware images with bsp/firmware.mk, and measures the size of their functions."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tessera.elf import RAM_BYTES, Image
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import USUAL_ARENA
from tessera.firmware.requirements import require_standard
from tessera.support import options
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.progress import log
from tessera.support.sources import ROOT
from tessera.toolchain import executables, rtl
from tessera.toolchain.cores import Core
from tessera.toolchain.make import PLAIN_NAME, Make

_OBJECTS, _ARENA_FLAG = "objects", "-DHARNESS_ARENA_BYTES=%d"
# -P, because make works in a folder that has a link named tessera.
_THIS_COMMAND = shlex.join([sys.executable, "-P", "-m", "tessera"]).replace("$", "$$")


@dataclass(frozen=True)
class Footprint:
    """The bytes that a function needs, with all that it calls or refers to."""

    code: int
    data: int


@dataclass(frozen=True)
class Target:
    """The compiler and the core, if they are not the usual ones."""

    cc: str | None = None
    core: Core | None = None

    @property
    def variables(self) -> dict[str, str]:
        """What firmware.mk needs to know of them."""
        given = {"CC": self.cc, "GUEST_ISA": self.core and self.core.isa}
        return {name: value for name, value in given.items() if value}


USUAL = Target()


def build_harness(
    build: Path, implementation: Implementation, target: Target = USUAL, arena: int = USUAL_ARENA
) -> Image:
    """Link the harness, with so many bytes for buffers, and one implementation."""
    sources = [path.name for path in sorted(ROOT.glob("bench/*.[cS]"))]
    # Users' folders may have one name, and be built at one time.
    whose = "" if implementation.built_in else fingerprint(implementation.folder.resolve())[:8]
    directory = build / "firmware" / whose / implementation.name
    return build_caller(
        directory, implementation, sources, shared=build, target=target, arena=arena
    )


def build_caller(
    directory: Path,
    implementation: Implementation,
    sources: Sequence[str],
    flags: Sequence[str] = (),
    shared: Path | None = None,
    target: Target = USUAL,
    arena: int = USUAL_ARENA,
) -> Image:
    """Link sources of bench/ with every function that an implementation's operations call."""
    operations = implementation.cipher.operations
    functions = {call.function for op in operations for call in (*op.calls, op.overhead) if call}
    functions |= {"harness_repeat"} if "repeat.S" in sources else set()
    for function in functions:
        if not re.fullmatch(r"[A-Za-z_]\w*", function, re.ASCII):
            raise TesseraError(f"{implementation.name}: {function!r} is not the name of a function")
    what = implementation.name
    if arena != USUAL_ARENA:
        what, flags = f"{what} with {arena:,} bytes of buffers", [*flags, _ARENA_FLAG % arena]
        directory = directory.with_name(f"{directory.name}@{arena}")
    variables = {
        "SOURCES": " ".join(f"tessera/bench/{name}" for name in sources),
        "LDFLAGS": " ".join(f"-Wl,--require-defined={name}" for name in sorted(functions)),
        "CFLAGS": " ".join([*flags, "-Werror"] if implementation.built_in else flags),
    }
    return _build(what, directory, variables, {}, [implementation], shared, target)


def build_program(
    build: Path, source: Path, libraries: Sequence[Implementation] = (), target: Target = USUAL
) -> Image:
    """Build a user's C or assembly file, which defines `main`, and its ARX programs."""
    if source.suffix not in (".c", ".S", ".s"):
        raise TesseraError(f"{source}: expected a .c, .S or .s source, or an ELF file")
    links = {"source": source.absolute().parent}
    name = f"source/{source.name}"
    if not PLAIN_NAME.fullmatch(source.name):
        name = f"program{source.suffix}"
        links[name] = source
    names = [name]
    if programs_file := arx_source(source):
        names.append(str(Path(name).with_suffix(".arx")))
        if name in links:
            raise TesseraError(f"rename {programs_file}: use only letters, digits and . _ + -")
    directory = build / "programs" / f"{Path(name).stem}-{fingerprint(source.resolve())[:8]}"
    if len({each.folder.parent for each in libraries}) < len(libraries):
        raise TesseraError("variants of a cipher share their function names, so link only one")
    variables = {"SOURCES": " ".join(names), "CFLAGS": "-Isource"}
    return _build(str(source), directory, variables, links, libraries, build, target)


def arx_source(source: Path) -> Path | None:
    """Find the file that is assembled with a user's program: main.arx for main.c."""
    path = source.parent / f"{source.stem}.arx"
    return path if path.is_file() else None


def needed_config(source: Path | None, libraries: Sequence[Implementation]) -> str:
    """Return the SoC configuration for a user's program."""
    if source and arx_source(source):
        return "arx"
    special = [each.config for each in libraries if each.config != "default"]
    return max(special, key=lambda name: rtl.config(name).parameters["Harts"], default="default")


def read_or_build(
    build: Path, source: Path, libraries: Sequence[Implementation] = (), target: Target = USUAL
) -> Image:
    """Read a user's ELF file, or build their source."""
    with source.open("rb") as stream:
        is_elf = stream.read(4) == b"\x7fELF" or source.suffix == ".elf"
    if is_elf:
        options.refuse(f"{source} is compiled already", CC=target.cc)
    return Image.read(source) if is_elf else build_program(build, source, libraries, target)


def _build(
    what: str,
    directory: Path,
    variables: Mapping[str, str],
    links: Mapping[str, Path],
    implementations: Sequence[Implementation],
    shared: Path | None,
    target: Target,
) -> Image:
    """Images with the same flags share the objects of Tessera's own sources, under `shared`."""
    executables.require_firmware_tools()
    # firmware.mk takes a cipher's name from its folder, so the link has to be named the same.
    ciphers = {f"with/{each.folder.parent.name}": each.sources.parent for each in implementations}
    linked = " ".join(f"with/{each.name}" for each in implementations)
    variables = {**variables, "IMPLEMENTATIONS": linked, "TESSERA_COMMAND": _THIS_COMMAND}
    variables["OBJECT_DIR"] = _OBJECTS
    if target.variables:
        variables |= target.variables
        directory = directory.with_name(f"{directory.name}@{fingerprint(target.variables)[:8]}")
    if shared:
        links = {**links, "common": _common_objects(shared, variables)}
        variables["COMMON_DIR"] = "common"
    make = Make("bsp/firmware.mk", directory, variables, {**links, **ciphers})
    try:
        warnings = make.run(f"Building {what}")
    except TesseraError as error:
        if overflow := re.search(r"overflowed by (\d+) bytes", str(error)):
            raise TesseraError(
                f"{what} does not fit: with its stack, it is {int(overflow[1]):,} bytes larger "
                f"than the {RAM_BYTES // 1024} KiB of RAM"
            ) from error
        raise
    if warnings:
        log.warning(warnings)
    image = Image.read(directory / "firmware.elf")
    if target.core:
        require_standard(image, what, target.core.name)
    return image


def _common_objects(build: Path, variables: Mapping[str, str]) -> Path:
    ours = [name for name in variables["SOURCES"].split() if name.startswith("tessera/")]
    chosen = {"SOURCES": " ".join(ours), "CFLAGS": variables["CFLAGS"], "OBJECT_DIR": _OBJECTS}
    chosen |= {name: value for name, value in variables.items() if name == "GUEST_ISA"}
    directory = build / "common" / fingerprint(chosen)
    if warnings := Make("bsp/firmware.mk", directory, chosen).run("Building bsp", "all-objects"):
        log.warning(warnings)
    return directory / _OBJECTS


def compiler_flags(image: Image) -> str:
    """Return the options that an image was compiled with, less the include paths."""
    return " ".join(
        flag for flag in _recorded(image, 1) if not flag.startswith(("-I", "-idirafter", "-iquote"))
    )


def other_compilers(image: Image) -> list[str]:
    """Name the compilers that had a part in an image, besides the usual one."""
    return [each for each in _recorded(image, 0) if each != executables.GCC]


def _recorded(image: Image, line: int) -> list[str]:
    """Read a line of what firmware.mk noted: the compilers, the flags, and last the objects."""
    text = (image.path.parent / _OBJECTS / "flags").read_text(errors="replace")
    return text.splitlines()[line].split()


def searched(image: Image) -> list[Path]:
    """List the files that an image's own objects were made from, or that were looked for."""
    directory = image.path.parent
    objects = _recorded(image, -1)
    lists = [directory / f"{name}.paths" for name in objects if name.startswith(_OBJECTS)]
    names = {os.fsdecode(line) for each in lists for line in each.read_bytes().splitlines()}
    return [directory / name for name in names if not name.startswith("/usr/")]


def own_objects(image: Image) -> dict[Path, Path]:
    """Give each object of the implementation's own sources its source."""
    found = {}
    for name in _recorded(image, -1):
        path = image.path.parent.absolute() / name
        if name.startswith((f"{_OBJECTS}/with-", f"{_OBJECTS}/-")):
            read = Path(f"{path}.paths").read_text(errors="replace").splitlines()
            flat = {each.replace("..", "up").replace("/", "-") + ".o": each for each in read}
            found[path] = Path(flat[path.name])
    return found


def archives(image: Image) -> list[Path]:
    """List the libraries that an image was linked with."""
    words = (image.path.parent / _OBJECTS / "firmware.elf.d").read_text().split()
    return [image.path.parent / each for each in dict.fromkeys(words) if each.endswith(".a")]


def footprint(image: Image, function: str) -> Footprint:
    """Link one function by itself and measure what the linker keeps."""
    directory = image.path.parent
    objects = [*_recorded(image, -1), *(w for w in _recorded(image, 2) if w[:3] != "-Wl")]
    linked = f"{_OBJECTS}/{function}.elf"
    base = _recorded(image, 1)[0].partition("_")[0]
    link = ["--specs=picolibc.specs", base, "-mabi=ilp32", "-nostartfiles"]
    script = [f"-T{ROOT}/linker/footprint.ld", f"-Wl,--gc-sections,--entry={function}"]
    executables.output(executables.GCC, *link, *script, "-o", linked, *objects, cwd=directory)
    table = executables.output(executables.TARGET + "size", "-A", linked, cwd=directory)
    sizes = {name: int(size) for name, size in re.findall(r"^(\.\w+)\s+(\d+)", table, re.MULTILINE)}
    return Footprint(sizes.get(".text", 0), sizes.get(".data", 0))
