"""Each board's real top level, driven through pyserial on a pty as a user would drive the board."""

# ruff: noqa: F811
import json
import random
import struct
import subprocess
import sys
from dataclasses import replace
from functools import reduce

import pytest

from tessera.bench import cycles
from tessera.boards import Board
from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.serial import loader
from tessera.serial.port import open_port
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables
from tests.conftest import BUILD
from tests.support.emulated import fast_board, on, power_on, ulx3s, ulx3s_build  # noqa: F401
from tests.support.helpers import tessera
from tests.support.implementations import select

FPGAS = sorted({path.parent.name for path in ROOT.glob("boards/*/board.mk")} - {"verilator"})
BOARDS = [pytest.param(name, marks=[pytest.mark.slow] * (name != "ulx3s")) for name in FPGAS]

# Needs no stack, so every byte of RAM belongs to the image. Prints their hash in eight letters.
HASH_OF_RAM = f"""
        .global _start
_start: li t0, {RAM_BASE}; li t1, {RAM_BASE + RAM_BYTES}; li a0, 0; li s0, 0x10000000
1:      lw t2, 0(t0); slli t3, a0, 5; add a0, a0, t3; add a0, a0, t2
        addi t0, t0, 4; bne t0, t1, 1b
        li t0, 8
2:      andi t1, a0, 15; addi t1, t1, 'a'; sw t1, 0(s0); srli a0, a0, 4
3:      lw t1, 4(s0); andi t1, t1, 2; bnez t1, 3b
        addi t0, t0, -1; bnez t0, 2b
        sw zero, 12(s0)
4:      j 4b
        .org 256
        .incbin "filler"
"""


def fill_ram(folder):
    """Return an executable as large as RAM, and what it must print."""
    (folder / "filler").write_bytes(random.Random(1).randbytes(RAM_BYTES - 256))
    (folder / "full.S").write_text(HASH_OF_RAM)
    flags = "-march=rv32i", "-mabi=ilp32", "-mno-relax", "-nostdlib", f"-Wl,-n,-Ttext={RAM_BASE:x}"
    executables.output(executables.GCC, *flags, "full.S", "-o", "full.elf", cwd=folder)
    executables.output(
        executables.TARGET + "objcopy", "-Obinary", "full.elf", "full.bin", cwd=folder
    )
    words = struct.unpack(f"<{RAM_BYTES // 4}I", (folder / "full.bin").read_bytes())
    value = reduce(lambda total, word: (33 * total + word) % 2**32, words, 0)
    return folder / "full.elf", "".join(chr(ord("a") + (value >> 4 * i & 15)) for i in range(8))


def counts(board, names):
    fields = "name", "op", "cycles", "instructions", "random_bits", "stack_bytes"
    measured = [r for each in select(names) for r in cycles.measure(board, each, runs=1)]
    assert measured
    return [[getattr(result, field) for field in fields] for result in measured]


@pytest.mark.parametrize("name", BOARDS)
def test_a_board_takes_an_image_that_fills_ram(name, tmp_path):
    image, expected = fill_ram(tmp_path)
    with power_on(fast_board(name)) as emulator:
        done = tessera("run", image, *on(emulator))
    assert (done.returncode, done.stdout) == (0, expected), done.stderr
    assert f"finished on an emulated {name}" in done.stderr


@pytest.mark.parametrize("name", BOARDS)
def test_a_board_counts_the_cycles_of_the_simulator(name, board):
    names = "speck/plain,aes/ise-masked"
    with power_on(fast_board(name)) as emulator:
        measured = counts(emulator.board, names)
        assert measured == counts(board, names)
        trigger = emulator.trigger
    assert trigger.pulses >= len(measured)
    assert not trigger.high
    assert 0 <= trigger.last_cycles - measured[-1][2] < 50


@pytest.mark.slow
def test_the_transposer_and_xskiva_count_the_same_too(ulx3s, board):
    assert counts(ulx3s.board, "gift/sliced-d2r2t1") == counts(board, "gift/sliced-d2r2t1")


@pytest.mark.slow
def test_the_usual_baud_rate_and_a_wrong_one(board):
    with power_on(Board("cw305", BUILD / "tests")) as emulator:
        with pytest.raises(TesseraError, match="answers at 230400 baud, not at 115200"):
            counts(replace(emulator.board, baud=115_200), "speck/plain")
        assert counts(emulator.board, "aes/ise-masked") == counts(board, "aes/ise-masked")


def test_the_line_follows_the_rate_that_the_host_set(ulx3s):
    right = ulx3s.board.baud
    with open_port(ulx3s.board) as port:
        loader.attention(port)
        for baud, understood in ((right * 2 // 3, False), (right - 1000, True)):
            port.baud = baud
            ulx3s.press_reset()
            heard = b""
            while data := port.read(100, 0.1 * port.patience):
                heard += data
            assert heard
            reset = loader.Reset("its reset button", restarted=False)
            assert (reset in loader.Scanner().feed(heard)) == understood


def test_an_idle_board_is_hardly_simulated(ulx3s):
    with open_port(ulx3s.board) as port:
        loader.attention(port)
        before = ulx3s.cycle
        assert port.read(1, 0.5 * port.patience) == b""
    assert ulx3s.cycle - before < 0.5 * ulx3s.board.clock_hz / 50


def test_the_command_serves_a_port_and_takes_the_emulator_with_it(ulx3s_build):
    board = ulx3s_build
    options = [f"--board={board.name}", f"--baud={board.baud}", f"--build={board.build_root}"]
    command = [sys.executable, "-m", "tessera", "emulate", "--eval=1", *options]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            port = process.stdout.readline().strip()
            done = tessera("bench", "--only=speck/plain", f"--port={port}", *options, build=None)
        finally:
            process.kill()
        # The emulator shares the pipe, which therefore ends only when it has gone too.
        assert f"PORT={port}" in process.communicate(timeout=60)[1]
    assert "from an emulated ulx3s, not from hardware" in done.stdout, done.stderr
    results = json.loads((board.build / "bench.json").read_text())["results"]
    assert {(r["board"], r["emulated"]) for r in results} == {("ulx3s", True)}
