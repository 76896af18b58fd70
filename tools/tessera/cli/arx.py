"""The command that assembles programs for the ARX element."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tessera.arx import output
from tessera.arx.assembler import assemble
from tessera.cli import console
from tessera.support import files
from tessera.support.errors import TesseraError


def arx_asm(
    source: Annotated[Path | None, Argument(help="A .arx file.")] = None,
    src: Annotated[Path | None, Option(hidden=True)] = None,
    out: Annotated[Path | None, "The .s file to write."] = None,
    depends: Annotated[Path | None, "A file for the make rules of --out."] = None,
) -> None:
    """Assemble programs for the ARX element. Without --out, print their words."""
    path = source or src
    if path is None:
        raise TesseraError("name a .arx file: `make arx-asm SRC=file` or `tessera arx-asm file`")
    if depends and not out:
        raise TesseraError("--depends needs --out")
    assembly = assemble(path)
    if out is None:
        for symbol, words in assembly.programs.items():
            listing = "".join(f"\n{at:5}  {word:08x}" for at, word in enumerate(words))
            console.out.print(f"{symbol}:{listing}")
        return
    texts = {depends: output.as_make_rules(assembly, out)} if depends else {}
    texts[out] = output.as_gnu_assembly(assembly)
    for target in texts:
        if target.exists() and any(map(target.samefile, assembly.sources)):
            raise TesseraError(f"will not write over the source {target}")
    for target, text in texts.items():
        files.write_text(target, text)
