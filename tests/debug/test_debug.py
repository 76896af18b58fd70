"""Real OpenOCD and GDB against the RTL of the debug module. No test opens a USB adapter."""

import os
import random
import re
import signal
import socket
import subprocess
import sys
import textwrap
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tessera.boards import Board
from tessera.debug import openocd
from tessera.debug.gdb import debug, gdb_command
from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.firmware import images
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.conftest import BUILD
from tests.support.helpers import assert_refused, tessera_process
from tests.support.implementations import select

PROGRAM = Path(__file__).with_name("debugged.S")
ADAPTER = ROOT / "boards/verilator/adapter.cfg"
FPGA_BOARDS = sorted({path.parent.name for path in ROOT.glob("boards/*/board.mk")} - {"verilator"})
ONE_OF_A_FAMILY = ("arty-a7", "ulx3s")
PATIENCE = 600


@pytest.fixture(scope="module")
def image(board):
    return images.build_program(board.build, PROGRAM)


@pytest.fixture
def run_gdb(image, tmp_path):
    def run(target, text):
        script = tmp_path / "script.gdb"
        script.write_text(textwrap.dedent(text))
        command = gdb_command(target, image, script)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    return run


@pytest.fixture(scope="module")
def target(board):
    with openocd.simulator(board) as environment:
        yield openocd.gdb_target(board, environment)


def show(*expressions):
    """A line of GDB that prints values for `shown` to find."""
    return f'printf "={" %u" * len(expressions)}\\n", {", ".join(expressions)}'


def shown(done):
    assert done.returncode == 0, done.stderr
    return [tuple(map(int, row.split())) for row in re.findall(r"^= (.*)$", done.stdout, re.M)]


MASKED_PAIR = f"""
    break *masked
    continue
    {show("$pc", "$a2 ^ $a3", "$a2 != 1200 && $a3 != 1200")}
    set $a2 = 0x12345678
    set $a3 = 0x12345678 ^ 6766
    stepi
    {show("$a2 ^ $a3")}
    set ((int *)&words)[1] = 0xcafef00d
    {show("((int *)&words)[1]")}
    continue
    {show("$pc", "$a0")}
"""


def assert_masked_pair(done, image):
    assert shown(done) == [
        (image.address("masked"), 1200, 1),
        (6800,),
        (0xCAFEF00D,),
        (image.address("_exit"), 200),
    ]


def test_both_registers_of_a_masked_pair_are_read_and_written(target, run_gdb, image):
    assert_masked_pair(run_gdb(target, MASKED_PAIR), image)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[] if n in ONE_OF_A_FAMILY else pytest.mark.slow) for n in FPGA_BOARDS],
)
def test_a_board_is_debugged_through_its_fpga_s_own_port(board, name, run_gdb, image):
    fpga = replace(board, name=name)
    with openocd.simulator(board, fpga.settings["FAMILY"]) as environment:
        target = openocd.gdb_target(fpga, {**environment, "JTAG_ADAPTER": str(ADAPTER)})
        assert_masked_pair(run_gdb(target, MASKED_PAIR), image)


@pytest.mark.parametrize("name", FPGA_BOARDS)
def test_a_board_s_own_adapter_is_configured_and_slow_enough(name):
    board = Board(name)
    # Without `init`, OpenOCD opens no device.
    questions = "echo [adapter name]; echo [adapter speed]; shutdown"
    command = ["openocd", "-f", "openocd.cfg", "-c", questions]
    environment = {**os.environ, "JTAG_ADAPTER": ""}
    done = subprocess.run(
        command, cwd=board.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^(ftdi|ft232r)$", done.stderr, re.M)
    khz = int(re.findall(r"^adapter speed: (\d+)", done.stderr, re.M)[-1])
    assert 0 < 12_000 * khz < int(board.settings["CLOCK_HZ"])


def test_a_step_is_one_instruction_however_many_cycles_it_takes(target, run_gdb, image):
    # GDB steps with breakpoints, so OpenOCD is asked for the hart's own step.
    step = "monitor step\nmaintenance flush register-cache\n"
    state = show("$pc", "$minstret - $before", "$dcsr >> 6 & 7", "$a2 ^ $a3", "$a2 - $a3", "$a0")
    script = "tbreak *masked\ncontinue\nset $before = $minstret\n" + f"{step}{state}\n" * 5
    script += "set $pc = flow\nset $mtvec = handler\n" + f"{step}{show('$pc')}\n" * 3
    *rows, branched, trapped, looped = shown(run_gdb(target, script))
    start, by_step = image.address("masked"), 4
    assert [row[:3] for row in rows] == [(start + 4 * n, n, by_step) for n in range(1, 6)]
    assert [rows[0][3], rows[1][4], rows[2][3], rows[3][5], rows[4][5]] == [1234] * 4 + [36]
    assert branched == (image.address("flow") + 8,)
    assert trapped == looped == (image.address("handler"),)


@pytest.mark.parametrize("halts", [6, pytest.param(40, marks=pytest.mark.slow)])
def test_a_halt_falls_between_two_instructions(target, run_gdb, image, halts):
    state = show("$pc", "$minstret - $before", "$a2 ^ $a3", "$a2 - $a3", "$s1", "$dcsr >> 6 & 7")
    script = "tbreak *masked\ncontinue\nset $pc = counting\nset $s1 = 0\nset $before = $minstret\n"
    for wait in range(halts):
        script += f"monitor resume; runtest {wait}; halt\n"
        script += f"maintenance flush register-cache\n{state}\n"
    places = set()
    for pc, retired, boolean, arithmetic, counter, cause in shown(run_gdb(target, script)):
        rounds, place = divmod(retired, 7)
        assert pc == image.address("counting") + 4 * place
        assert (arithmetic if place == 3 else boolean) == 1200 + 34 * (2 * rounds + min(place, 2))
        assert (counter, cause) == (rounds + (place > 4), 3)
        places.add(place)
    assert len(places) > halts // 40


def test_memory_is_reached_in_bytes_halves_and_words(target, run_gdb):
    words = show(*(f"((int *)&words)[{i}]" for i in range(3)))
    script = f"""
        {show("((unsigned char *)&words)[3]", "((unsigned short *)&words)[3]")}
        set ((char *)&words)[1] = 0xa5
        set ((short *)&words)[3] = 0xbeef
        set ((int *)&words)[2] = 0x01020304
        {words}
    """
    assert shown(run_gdb(target, script)) == [(0x11, 0x5566), (0x1122A544, 0xBEEF7788, 0x01020304)]


def test_an_unmapped_address_is_an_error_that_the_program_does_not_see(target, run_gdb):
    done = run_gdb(target, "set $mcause = 11\nset $mepc = 0x1234\nx/w 0x40000000")
    assert_refused(done, "Cannot access memory at address 0x40000000", status=1)
    script = f"""
        set $mcause = 11
        set $mepc = 0x1234
        monitor catch {{mww 0x40000000 1}}
        maintenance flush register-cache
        {show("$mcause", "$mepc", "$pc")}
    """
    assert shown(run_gdb(target, script)) == [(11, 0x1234, RAM_BASE)]


def test_a_reset_halts_before_the_boot_rom_s_first_instruction(target, run_gdb, image):
    script = f"""
        continue
        monitor reset halt
        maintenance flush register-cache
        {show("$pc", "$minstret", "$mtvec")}
        reload
        continue
        {show("$pc", "$a0")}
    """
    assert shown(run_gdb(target, script)) == [(0x1_0000, 0, 0), (image.address("_exit"), 36)]


def test_a_program_cannot_reach_what_belongs_to_debug_mode(target, run_gdb):
    script = "set $mtvec = record\nset $t1 = 0x800\nset $s1 = 0\nset $pc = outside\n"
    done = run_gdb(target, script + f"continue\n{show('$s1')}\n")
    assert shown(done) == [(0x572221,)]  # a digit of mcause for each attempt


def test_abstract_commands_report_their_errors(target, run_gdb):
    read_s0, wide, run_program, illegal, endless = 0x221008, 0x321008, 0x40000, 0, 0x6F
    cases = [
        f"riscv dmi_write 0x17 {read_s0}",
        f"riscv dmi_write 0x17 {wide}",
        f"riscv dmi_write 0x20 {illegal}; riscv dmi_write 0x17 {run_program}",
        f"resume; riscv dmi_write 0x17 {read_s0}",
        f"riscv dmi_write 0x20 {endless}; riscv dmi_write 0x17 {run_program}; riscv dmi_write 4 0",
    ]
    report = 'echo "error [expr {[riscv dmi_read 0x16] >> 8 & 7}]"; riscv dmi_write 0x16 0x700'
    script = "set $pc = handler\n"
    script += "".join(f"monitor {case}; {report}; halt\n" for case in cases[:-1])
    # Only a reset ends a program buffer that loops.
    script += f"monitor {cases[-1]}; {report}; riscv dmi_write 0x10 3; riscv dmi_write 0x16 0x700\n"
    done = run_gdb(target, script + "monitor reset halt\n")
    assert re.findall(r"^error (\d)", done.stdout + done.stderr, re.M) == list("02341")


@pytest.mark.slow
def test_a_load_fills_ram(target, run_gdb, tmp_path):
    sent, back = tmp_path / "sent", tmp_path / "back"
    sent.write_bytes(random.Random(0).randbytes(RAM_BYTES))
    script = f"""
        restore {sent} binary {RAM_BASE}
        dump binary memory {back} {RAM_BASE} {RAM_BASE + RAM_BYTES}
    """
    assert run_gdb(target, script).returncode == 0
    assert back.read_bytes() == sent.read_bytes()


def test_the_command_shows_the_uart_and_takes_any_file_name(tmp_path):
    source, script = tmp_path / "a [b] $c.c", tmp_path / "my $script;.gdb"
    source.write_text('#include "uart.h"\nint main(void) { uart_put(64); uart_put(10); }\n')
    script.write_text("continue\nprint 6 * 7\nno-such-command\n")
    done = tessera_process("debug", source, f"--gdb={script}", timeout=PATIENCE)
    assert "@\n" in done.stdout
    assert "$1 = 42" in done.stdout
    assert_refused(done, "GDB ended with status 1", script.name)


def test_an_implementation_is_debugged_on_the_soc_that_it_needs(board, monkeypatch):
    def name_it(board):
        raise TesseraError(board.config)

    monkeypatch.setattr(openocd, "simulator", name_it)
    with pytest.raises(TesseraError, match=r"^quad$"):
        debug(board, libraries=select("aes/lockstep4"))


def test_bad_arguments_are_refused(tmp_path):
    assert_refused(tessera_process("debug", f"--gdb={tmp_path / 'none'}"), "there is no GDB script")
    assert_refused(
        tessera_process("debug", "--only=aes/plain,sm4/plain"), "must name one implementation"
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_servers_are_closed_to_other_users_and_end_with_the_command(tmp_path_factory, ending):
    tmp_path = tmp_path_factory.mktemp("d")  # a socket's path must be short
    script = tmp_path / "script.gdb"
    script.write_text("set $pc = spinning\ncontinue\nprint $pc == handler\n")
    arguments = ["debug", PROGRAM, f"--gdb={script}", f"--build={BUILD / 'tests'}"]
    with psutil.Popen(
        [sys.executable, "-m", "tessera", *arguments],
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(tmp_path)},  # a killed command leaves its socket
        start_new_session=True,
    ) as command:
        assert "@\n" in iter(command.stdout.readline, "")
        children = command.children(recursive=True)
        assert [each for p in children for each in p.net_connections("inet")] == []
        (path,) = {each.laddr for p in children for each in p.net_connections("unix")} - {""}
        assert Path(path).parent.stat().st_mode & 0o077 == 0
        if ending == signal.SIGINT:
            os.killpg(command.pid, ending)  # as a terminal would
            assert "$1 = 1" in command.stdout.read()
            assert command.wait() == 0
        else:
            command.kill()
    assert len(children) == 3
    _, left = psutil.wait_procs(children, timeout=5)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


def refusal(board, environment):
    with pytest.raises(TesseraError) as caught:
        openocd.gdb_target(board, environment)
    return str(caught.value)


@pytest.mark.parametrize("level", [b"0", b"1"])
def test_a_dead_link_is_explained(board, level, tmp_path):
    def answer(listener):
        with listener.accept()[0] as client, suppress(ConnectionError):
            while requests := client.recv(4096):
                client.sendall(level * requests.count(b"R"))

    path = str(tmp_path / "s")
    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        message = refusal(board, {"SIMULATOR_SOCKET": path})
    assert "the JTAG link is dead" in message


def test_a_missing_adapter_is_explained(board, tmp_path):
    arty = replace(board, name="arty-a7")
    assert "Check JTAG_ADAPTER" in refusal(arty, {"JTAG_ADAPTER": str(tmp_path / "none.cfg")})
    environment = {"JTAG_ADAPTER": str(ADAPTER), "SIMULATOR_SOCKET": str(tmp_path / "s")}
    assert "adapter is not there" in refusal(arty, environment)


def test_another_fpga_and_a_design_without_the_module_are_explained(board, tmp_path):
    # Nothing is behind USER1, as nothing is behind USER3 in a design built with DEBUG=0.
    astray = tmp_path / "astray.cfg"
    astray.write_text(ADAPTER.read_text() + "proc init_board {} {riscv set_ir dtmcs 0x02}\n")
    with openocd.simulator(board, "xilinx7") as environment:
        ulx3s, arty = replace(board, name="ulx3s"), replace(board, name="arty-a7")
        assert "Check BOARD=" in refusal(ulx3s, {**environment, "JTAG_ADAPTER": str(ADAPTER)})
        assert "without DEBUG=0" in refusal(arty, {**environment, "JTAG_ADAPTER": str(astray)})
