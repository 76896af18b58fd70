"""The RTL's assertions hold in every other test. Here bugs are planted, and they must fail."""

import re
import subprocess

import pytest

from tessera import emulator
from tessera.elf import RAM_BASE, Image
from tessera.simulator.soc import Simulator, Stop, build_simulator
from tessera.support.errors import TesseraError
from tessera.toolchain import executables, rtl, verilator
from tests.support.benches import SIMULATORS, build_bench
from tests.support.emulated import fast_board

# For each assertion, the bug that breaks it and the instructions that show the bug
BUGS = {
    "ram_output_returns_to_zero": (
        ("soc/ram.sv", "read_data_o <= '0", "read_data_o <= read_data_o"),
        "auipc a0, 0; lw a1, 0(a0)",
    ),
    "divider_is_cleared": (
        ("core/divider.sv", "      quotient_q <= '0;\n", ""),
        "li a0, 9; li a1, 2; div a2, a0, a1",
    ),
    "one_source_at_most": (
        ("core/hazard.sv", "writeback_i) & ~in_execute & ~in_memory;", "writeback_i);"),
        "li a0, 1; li a0, 2; nop; mv a1, a0",
    ),
    "squashed_instruction_does_not_issue": (
        ("core/control.sv", "flush = redirect || own_trap", "flush = redirect"),
        "ecall",
    ),
}
KEPT_SEED = "system/entropy.sv", "default: seed_o <= '0;", "default: ;"


def plant(folder, bugs, *lists):
    """Copy the RTL with some bugs, and name its files as make does."""
    names = rtl.copy(lists, folder)
    for file, old, new in bugs:
        path = folder / "rtl" / file
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))
    return " ".join(names)


def bare_image(folder, instructions):
    """A program without start-up code, which would run into every bug."""
    (folder / "bare.S").write_text(f".global _start\n_start: nop; {instructions}\n1: j 1b\n")
    flags = "-march=rv32im", "-mabi=ilp32", "-nostdlib", f"-Wl,-n,-Ttext={RAM_BASE:x}"
    executables.output(executables.GCC, *flags, "bare.S", "-o", "bare.elf", cwd=folder)
    return Image.read(folder / "bare.elf")


def test_each_planted_bug_is_named(board, tmp_path):
    variables = {
        "RTL": plant(tmp_path, [bug for bug, _ in BUGS.values()], "soc"),
        "PARAMETERS": rtl.config("base").assignments,
        "OPTIMISE": "-O0",
    }
    verilator.build("a faulty SoC", "sim/soc/soc.mk", tmp_path, SIMULATORS, **variables)
    faulty, sound = tmp_path / "simulator.so", build_simulator(board.build)
    assert Simulator(faulty, bare_image(tmp_path, "nop"), 0).run(100) is Stop.LIMIT
    for name, (_, instructions) in BUGS.items():
        image = bare_image(tmp_path, instructions)
        assert Simulator(sound, image, 0).run(100) is Stop.LIMIT
        with pytest.raises(TesseraError, match=rf"broke its assertion {name} in cycle \d+$"):
            Simulator(faulty, image, 0).run(100)


def test_a_program_ends_and_names_the_assertion(tmp_path):
    sources = [name for name in plant(tmp_path, [KEPT_SEED], "system").split() if "entropy" in name]
    program = build_bench("tests/rtl/entropy_unit.mk", tmp_path, ENTROPY=" ".join(sources))
    with (
        pytest.raises(TesseraError, match=r"^the RTL broke its assertion seed_is_wiped$"),
        verilator.reporting_assertions() as environment,
    ):
        subprocess.run([program], input=b"source 17000", env=environment, check=True)


@pytest.mark.slow
def test_an_emulated_board_names_the_assertion(tmp_path, monkeypatch):
    board = fast_board()
    variables = {"BOARD": board.name, "SYSTEM_RTL": plant(tmp_path, [KEPT_SEED], "system")}
    program = build_bench("sim/emulator/emulator.mk", tmp_path, **variables)
    monkeypatch.setattr(emulator, "build_emulator", lambda *_, **__: program)
    with pytest.raises(TesseraError, match="seed_is_wiped"), emulator.emulate(board) as running:
        running.process.wait(60)


def test_no_two_assertions_have_one_name():
    sources = rtl.FOLDER.rglob("*.sv")
    names = re.findall(r"`SEC_ASSERT\w*\((\w+)", "".join(path.read_text() for path in sources))
    assert len(names) > 50
    assert sorted(names) == sorted(set(names))
