"""What the SoC in a bitstream can do, from the extension bits that its boot ROM reports."""

from dataclasses import replace

from tessera.boards import Board
from tessera.firmware.disassembly import XMASK2, XSKIVA, custom_instruction
from tessera.serial.records import Hello
from tessera.support.errors import LinkError
from tessera.support.progress import log
from tessera.toolchain import rtl

# For each parameter of the SoC, its bit in CSR 0xfc0 and its name
_EXTENSIONS = {
    "Xmask": (0x1, "Xmask"),
    "XmaskField": (0x2, "Xmask's field instructions"),
    "Xmask2": (0x400, "Xmask2"),
    "Xskiva": (0x8, "Xskiva"),
    "Tdma": (0x10, "the T-DMA"),
    "Arx": (0x80, "the ARX element"),
    "Fused": (0x100, "the fused AND"),
}
# The base-2 logarithm of the parameter Harts
_HARTS_SHIFT, _HARTS = 5, 0x60
_NO_BLINDING = 0x200
MASKS_OFF = 0x4  # EVAL=1, which any configuration with Xmask may have
_SYSTEM, _CLUSTER_CSRS, _FUSED_CSR = 0x73, (0x7C0, 0x7C1, 0x7C3), 0x7C4
_COMPOSE_FOUR = 0x7C025073  # csrwi 0x7c0, 4
_NO_SUCH_HART = 0x7E510000  # a driver's refusal; see bsp/trap.h
_DEVICE_PAGES = {0x0300_0000 >> 12: "Tdma", 0x0400_0000 >> 12: "Arx"}
_ILLEGAL_INSTRUCTION = 2
_UNMAPPED = (5, 7)


def reported(config: rtl.Config) -> tuple[int, int]:
    """Return the extension bits and the RAM bytes that a configuration's boot ROM reports."""
    built = dict(config.parameters)
    built["XmaskField"] &= built["Xmask"]
    bits = sum(bit for name, (bit, _) in _EXTENSIONS.items() if built[name])
    if built["XmaskField"] and not built["Blinding"]:
        bits |= _NO_BLINDING
    return bits | (built["Harts"].bit_length() - 1) << _HARTS_SHIFT, 1 << built["RamBits"]


def identify(extensions: int, ram_bytes: int, asked: str | None, usual: str) -> str:
    """Name a bitstream's configuration, and refuse it if the user asked for another."""
    if asked:
        rtl.config(asked)  # refuses an unknown name
    said = extensions & ~MASKS_OFF, ram_bytes
    fitting = [name for name, config in rtl.configs().items() if reported(config) == said]
    if not fitting:
        raise LinkError(
            f"the bitstream (CSR 0xfc0 is {extensions:#x}, RAM {ram_bytes:,} bytes) has no "
            "configuration of rtl/configs.toml: add it there, or run `make flash`"
        )
    found = next((name for name in (asked, usual) if name and name in fitting), fitting[0])
    if asked and found != asked:
        raise LinkError(
            f"the bitstream has the configuration {found}, not {asked}: "
            f"run `make flash` with CONFIG={asked}"
        )
    return found


def as_flashed(board: Board, hello: Hello, usual: str) -> Board:
    """Return the board with its bitstream's configuration, and so with that one's clock."""
    if not hello.wipes:
        raise LinkError(
            "the bitstream is of release 0.1.0, and does not tell all of its configuration: "
            "run `make flash`"
        )
    board = replace(board, config=identify(hello.extensions, hello.ram_bytes, board.config, usual))
    if hello.clock_hz != board.clock_hz:
        raise LinkError(
            f"this is not {board.name}'s bitstream: it is built for a clock of "
            f"{hello.clock_hz:,} Hz, not {board.clock_hz:,}. Check BOARD= and PORT="
        )
    if hello.extensions & MASKS_OFF:
        log.warning("the bitstream was built with EVAL=1, so software can turn its masks off")
    return board


def _csr(word: int) -> int | None:
    return word >> 20 if word & 0x7F == _SYSTEM and word >> 12 & 3 else None


def _lacking_hart(extensions: int, word: int) -> str | None:
    """Name the first hart that is missing, if an illegal instruction asked for it."""
    harts = 1 << ((extensions & _HARTS) >> _HARTS_SHIFT)
    if word in (_COMPOSE_FOUR, _NO_SUCH_HART) or (_csr(word) in _CLUSTER_CSRS and harts == 1):
        return {1: "a second hart", 2: "a third hart"}.get(harts)
    return None


def lacking(extensions: int, cause: int, word: int, address: int) -> str | None:
    """Name the missing extension that explains a trap of the instruction `word`, if one does."""
    if cause == _ILLEGAL_INSTRUCTION and (hart := _lacking_hart(extensions, word)):
        return hart
    needed = []
    if cause in _UNMAPPED and address >> 12 in _DEVICE_PAGES:
        needed = [_DEVICE_PAGES[address >> 12]]
    elif cause == _ILLEGAL_INSTRUCTION and _csr(word) == _FUSED_CSR:
        needed = ["Fused"]
    elif cause == _ILLEGAL_INSTRUCTION and (text := custom_instruction(word)):
        name = text.split()[0]
        needed = ["Fused" if name == "suband" else "Xskiva" if name in XSKIVA else "Xmask"]
        if name.startswith("mask.f."):
            needed.append("XmaskField")
        if name in XMASK2:
            needed.append("Xmask2")
    wanted = (_EXTENSIONS[parameter] for parameter in needed)
    return next((name for bit, name in wanted if not extensions & bit), None)
