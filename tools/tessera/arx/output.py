"""Writes assembled programs for the firmware's toolchain and for make."""

import re
from pathlib import Path

from tessera.arx.assembler import Assembly
from tessera.support.errors import TesseraError


def as_gnu_assembly(assembly: Assembly) -> str:
    """Define each program as an `arx_program`, in a section of its own."""
    lines = []
    for symbol, words in assembly.programs.items():
        lines += [f'\t.section .rodata.{symbol}, "a"', "\t.balign 4", f"\t.global {symbol}"]
        lines += [f"\t.type {symbol}, @object", f"{symbol}:", f"\t.word {len(words)}"]
        lines += [f"\t.word {word:#010x}" for word in words]
        lines.append(f"\t.size {symbol}, . - {symbol}")
    return "\n".join(lines) + "\n"


def as_make_rules(assembly: Assembly, target: Path) -> str:
    """Make the target depend on every source, and let a source disappear."""
    sources = [_for_make(path) for path in dict.fromkeys(assembly.sources)]
    return "".join(f"{_for_make(target)}: {name}\n{name}:\n" for name in sources)


def _for_make(path: Path) -> str:
    if odd := re.search(r"[^\w ./+,@~-]", str(path)):
        raise TesseraError(f"rename {path}: make cannot follow a name with {odd[0]!r}")
    return str(path).replace(" ", "\\ ")
