"""Composed cores with what a board adds: the boot ROM, the entropy source and the debugger."""

import subprocess
from dataclasses import replace

import pytest

from tessera.bench import cycles as bench
from tessera.debug import openocd
from tessera.debug.gdb import gdb_command
from tessera.firmware import images
from tests.support.emulated import power_on
from tests.support.helpers import write_files
from tests.support.implementations import select

pytestmark = pytest.mark.slow

PROGRAM = """
    #include "compose.h"
    .global main, composing, lockstep, again
    main:
      li a0, 0
    composing:
      compose_enter MODE_WIDE, 2
      li a0, -1
      srli a0, a0, 4    /* all ones in lane 0 only if the shift is wide */
      compose_release
    lockstep:
      li a0, 2
      call compose_lockstep_enter
    again:
      csrr a1, CSR_COMPOSE
      j again
"""
SCRIPT = r"""
    break *composing
    continue
    delete
    monitor step
    monitor step
    maintenance flush register-cache
    printf "= %d %d\n", $pc == &lockstep, $a0
    set $pc = &lockstep
    break *again
    continue
    stepi
    printf "= %d %d\n", $a1, $mcause
"""


def test_an_emulated_board_counts_the_cycles_of_the_simulator(board):
    def cycles(target):
        chosen = select("aes/ise-masked-lockstep2,chacha20/simd2")
        return [r.cycles for each in chosen for r in bench.measure(target, each, runs=1)]

    dual = replace(board, config="dual")
    fpga = replace(dual, name="ulx3s")
    with power_on(replace(fpga, baud=fpga.clock_hz // 4)) as emulator:
        assert cycles(emulator.board) == cycles(dual)


def test_a_hardware_step_passes_over_wide_mode_and_a_halt_ends_lockstep(board, tmp_path):
    dual = replace(board, config="dual")
    write_files(tmp_path, {"composed.S": PROGRAM, "script.gdb": SCRIPT})
    image = images.build_program(board.build, tmp_path / "composed.S")
    with openocd.simulator(dual) as environment:
        target = openocd.gdb_target(dual, environment)
        command = gdb_command(target, image, tmp_path / "script.gdb")
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    shown = [line for line in done.stdout.splitlines() if line.startswith("= ")]
    assert shown == ["= 1 -1", "= 0 0"], done.stdout + done.stderr
