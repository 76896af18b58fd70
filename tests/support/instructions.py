"""Assembles the macros and compiles the intrinsics of gadgets/."""

import struct

from tessera.bench.savings import compiler_flags
from tessera.support.sources import ROOT
from tessera.toolchain import executables


def assemble(folder, lines, width=32):
    (folder / "a.s").write_text('.include "xmask.inc"\n' + "\n".join(lines) + "\n")
    flags = [
        f"-march=rv{width}im",
        "-mabi=ilp32" if width == 32 else "-mabi=lp64",
        f"-I{ROOT}/gadgets",
    ]
    executables.output(executables.GCC, *flags, "-c", "a.s", cwd=folder)
    executables.output(executables.TARGET + "objcopy", "-Obinary", "a.o", "a.bin", cwd=folder)
    return [word for (word,) in struct.iter_unpack("<I", (folder / "a.bin").read_bytes())]


def compile_intrinsics(folder, width, expressions, *flags):
    """Return the custom instructions in the object code."""
    (folder / "a.c").write_text(
        '#include "xskiva.h"\n'
        + "".join(
            f"slice_t f{i}(slice_t a, slice_t b) {{ (void)b; return {expression}; }}\n"
            for i, expression in enumerate(expressions)
        )
    )
    flags = [*compiler_flags(width), *flags, "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/gadgets"]
    executables.output(executables.GCC, *flags, "-c", "a.c", cwd=folder)
    executables.output(
        executables.TARGET + "objcopy", "-Obinary", "-j.text", "a.o", "a.bin", cwd=folder
    )
    words = struct.iter_unpack("<I", (folder / "a.bin").read_bytes())
    return [word for (word,) in words if word & 0x7F == 0x0B]
