"""Refuses an image that has an instruction which another core lacks."""

from tessera.elf import RAM_BASE, Image
from tessera.firmware.disassembly import custom_instruction
from tessera.support.errors import TesseraError


def require_standard(image: Image, what: str, core: str) -> None:
    """The assembler has already refused the standard ones that are not in its instruction set."""
    for pc in range(RAM_BASE, image.address("__text_end"), 4):
        if text := custom_instruction(image.word(pc)):
            place = image.locate([pc])[pc]
            raise TesseraError(f"{what} needs {text.split()[0]}, which {core} lacks, in {place}")
