"""A program that the boot ROM loads finds nothing of the one before."""

import struct
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.serial import extensions, loader
from tessera.serial.port import open_port
from tessera.serial.records import Exited, Refused, Scanner, Started
from tessera.support.sources import ROOT
from tessera.toolchain import executables, rtl
from tests.support.emulated import fast_board, power_on

SOURCE = Path(__file__).with_name("leftovers.S")
SECRETS = 0x35A1_7C13, 0x711E_83E8  # both are legal instructions of the ARX element


def assemble(folder, *defines):
    flags = "-march=rv32i_zicsr", "-mabi=ilp32", "-mno-relax", "-nostdlib", f"-Ttext={RAM_BASE:x}"
    includes = (f"-I{ROOT / name}" for name in ("bsp", "drivers"))
    executables.output(executables.GCC, *flags, *includes, *defines, str(SOURCE), cwd=folder)
    executables.output(executables.TARGET + "objcopy", "-Obinary", "a.out", "a.bin", cwd=folder)
    return (folder / "a.bin").read_bytes()


@pytest.fixture(scope="module")
def fillers(tmp_path_factory):
    return [assemble(tmp_path_factory.mktemp("fill"), f"-DSECRET={each}") for each in SECRETS]


@pytest.fixture(scope="module")
def dumper(tmp_path_factory):
    padded = assemble(tmp_path_factory.mktemp("dump"))
    return padded[: (len(padded) - 1 & ~3) + 1]


def request(memory, *, data=0, data_size=0, copy=0):
    """What a host of one's own would send."""
    header = struct.pack("<6I", len(memory), zlib.crc32(memory), data, data_size, copy, 0)
    return b"L" + loader.with_fillers(header + struct.pack("<I", zlib.crc32(header)) + memory)


def run(port, sent):
    """Return the output of a request that is accepted, or else the refusal."""
    port.write(sent)
    scanner, items = Scanner(), []
    while not (items and isinstance(items[-1], Exited | Refused)):
        data = port.read(4096, port.patience)
        assert data, "the board is silent"
        items += scanner.feed(data)
    if items[0] != Started():
        return items[0]
    assert items[-1] == Exited(0)
    return b"".join(items[1:-1])


@pytest.fixture
def port():
    with power_on(fast_board()) as emulator, open_port(emulator.board) as port:
        loader.attention(port)
        yield port


def assert_dumps_agree(port, fillers, dumper):
    on_a_new_board = run(port, request(dumper))
    assert len(on_a_new_board) == 1040
    for filler in fillers:
        assert run(port, request(filler)) == b""
        assert run(port, request(dumper)) == on_a_new_board


def test_two_secrets_leave_what_a_new_board_has(port, fillers, dumper):
    assert_dumps_agree(port, fillers, dumper)


@pytest.mark.slow
def test_so_do_four_harts_and_the_arx_element(fillers, dumper, monkeypatch):
    quad = rtl.config("quad")
    full = replace(quad, parameters={**quad.parameters, "Arx": 1, "Fused": 1, "Blinding": 0})
    configs = {**rtl.configs(), "full": full}
    monkeypatch.setattr(rtl, "configs", lambda: configs)
    board = replace(fast_board(), config="full", baud=full.max_clock_hz // 4)
    with power_on(board) as emulator, open_port(emulator.board) as port:
        hello = loader.attention(port)
        assert extensions.identify(hello.extensions, hello.ram_bytes, None, "default") == "full"
        assert_dumps_agree(port, fillers, dumper)


def test_loads_that_fail_keep_nothing_for_the_next(port, fillers, dumper):
    on_a_new_board = run(port, request(dumper))
    run(port, request(fillers[0]))
    port.write(request(bytes(RAM_BYTES))[:40])
    loader.attention(port)
    assert run(port, request(dumper)) == on_a_new_board
    assert "checksum" in run(port, request(fillers[1])[:-1] + b"\0").reason
    assert run(port, request(dumper)) == on_a_new_board


def test_a_header_cannot_copy_old_memory_under_the_crc(port, fillers, dumper):
    """The copy lands on zeros in the image, whose CRC therefore holds only if it brought zeros."""
    on_a_new_board = run(port, request(dumper))
    run(port, request(fillers[0]))
    zeros = RAM_BASE + len(dumper) - 65
    copying = request(dumper, data=RAM_BASE + RAM_BYTES - 64, data_size=64, copy=zeros)
    assert run(port, copying) == on_a_new_board
