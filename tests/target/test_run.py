"""`tessera run`: the BSP, the simulator board and the ways a program can end."""

import re

import pytest

from tessera.firmware import images
from tessera.support.sources import ROOT
from tessera.target import run as running
from tessera.toolchain import executables
from tests.support.full_disk import room_for
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera

HELLO = ROOT / "examples" / "hello.c"


@pytest.fixture
def run(tmp_path):
    build = private_build(tmp_path)

    def run_source(text, *options, name="main.c"):
        (tmp_path / name).write_text(text)
        return tessera("run", tmp_path / name, *options, build=build)

    return run_source


def test_seed_decides_the_shares_and_not_the_value():
    first, again, other = (tessera("run", HELLO, "--seed", seed) for seed in (1, 1, 2))
    assert first.returncode == 0
    assert first.stdout == again.stdout != other.stdout
    for done in (first, other):
        share0, share1, value = re.match(r"(\w+) \^ (\w+) = (\d+)", done.stdout).groups()
        assert int(share0, 16) ^ int(share1, 16) == int(value) == 1234


def test_the_c_library_works(run):
    done = run(r"""
        #include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include "counters.h"
        static int zeroed[40], constructed;
        static _Thread_local int local = 7, blank;
        __attribute__((constructor)) static void construct(void) { constructed = 1; }
        int main(void) {
          strtol("99999999999", NULL, 10);
          blank++;
          printf("%d %d %d %d %d ", errno == ERANGE, zeroed[39], constructed, local, blank);
          printf("%d %d %.2f ", malloc(50000) != NULL, malloc(100000) == NULL, 2.5);
          csr_write(mcycleh, 5);
          printf("%d\n", (int)(read_cycles64() >> 32));
        }""")
    assert (done.returncode, done.stdout) == (0, "1 0 1 7 1 1 1 2.50 5\n")


def test_input_reaches_stdin_and_every_byte_survives(run, tmp_path):
    (tmp_path / "in").write_bytes(bytes(range(256)))
    source = r"""
        #include <stdio.h>
        int main(void) { for (int i = 0; i < 256; i++) printf("%02x", getchar()); }"""
    assert run(source, "--input", tmp_path / "in").stdout == bytes(range(256)).hex()


def test_assembly_with_an_awkward_name(run):
    source = ".global main\nmain: li a0, 0\nret\n"
    assert run(source, name="it's $(my) `first`; go.S").returncode == 0


def test_a_program_can_link_a_cipher(run):
    source = r"""
        #include <stdio.h>
        #include "aes.h"
        int main(void) {
          static aes_schedule schedule; static aes_block block;
          aes_expand(&schedule, &block);
          aes_encrypt(&block, &block, &schedule);
          for (int i = 0; i < 16; i++) printf("%02x", block.share[0][i] ^ block.share[1][i]);
        }"""
    assert run(source, "--only=aes/ise-masked").stdout == "66e94bd4ef8a2c3b884cfa59ca342b2e"


@pytest.mark.parametrize(
    ("body", "phrases"),
    [
        ("return 3;", ["exited with status 3"]),
        ("return 256;", ["exited with status 1"]),
        ("assert(1 == 2);", ["exited with status 134"]),
        ("for (;;) {}", ["did not finish in 100,000 cycles", "main.c:3", "CYCLES="]),
        ('__asm__(".word 0");', ["trapped: illegal instruction", "in main"]),
        ("return *(volatile int *)0x4000;", ["unmapped address", "0x00004000", "main.c:3"]),
        ('__asm__("addi sp, sp, 1; sw ra, -4(sp)");', ["misaligned store", "main.c:3"]),
        ("((void (*)(void))64)();", ["fetch from an unmapped address", "pc 0x00000040"]),
        ("extern int getchar(void); return getchar();", ["waiting for input", "INPUT="]),
    ],
)
def test_bad_ends_are_explained(run, body, phrases):
    done = run(f"#include <assert.h>\nint main(void) {{\n{body}\n}}\n", "--cycles=100000")
    assert_bad_verdict(done, *phrases)


@pytest.mark.parametrize(
    ("body", "phrases"),
    [
        ("static volatile char big[130000]; return big[1];", ["does not fit", "128 KiB"]),
        ("return nothing;", ["main.c:3", "undeclared"]),
    ],
)
def test_a_program_that_does_not_build_is_an_error(run, body, phrases):
    assert_refused(run(f"\nint main(void) {{\n{body}\n}}\n"), *phrases)


def test_a_stack_overflow_is_named_and_ends_the_run(run):
    done = run("""
        int f(int n) { volatile int a[50]; a[0] = n; return n ? f(n + 1) + a[0] : 0; }
        int main(void) { return f(1); }""")
    assert_bad_verdict(done, "trapped: stack overflow", "in f")
    assert "overwritten" not in done.stderr


def test_a_trap_in_the_trap_handler_ends_the_run(run):
    done = run("""
        extern volatile int trap_handler;
        int main(void) { trap_handler = 0; __asm__ volatile("fence.i; ebreak"); }""")
    assert_bad_verdict(done, "exited with status 254", "overwritten its own code")


def test_the_trap_handler_prints_cause_and_pc(run):
    done = run('int main(void) { __asm__("ebreak"); }')
    assert re.search(r"trap: breakpoint, mcause 0x00000003, pc 0x8000\w{4}", done.stdout)


def test_xmask_is_illegal_on_the_base_configuration():
    assert_bad_verdict(tessera("run", HELLO, "--config=base"), "illegal instruction")


def test_trace_names_custom_instructions_and_their_results(tmp_path):
    assert tessera("run", HELLO, "--trace", tmp_path / "trace").returncode == 0
    trace = (tmp_path / "trace").read_text()
    shares = re.search(r"mask\.b\.add a4, a4, a6 +a4=(\w+) a5=(\w+)", trace)
    assert int(shares[1], 16) ^ int(shares[2], 16) == 1234
    assert re.search(r"csrw mtvec, t0", trace)


def test_waveforms_are_kept_when_the_program_hangs(run, tmp_path):
    done = run("int main(void) { for (;;) {} }", "--cycles=300", "--waves", tmp_path / "w.vcd")
    assert_bad_verdict(done, "did not finish")
    waves = (tmp_path / "w.vcd").read_text()
    assert "uart_tx_o" in waves
    assert "#600\n" in waves


@pytest.mark.parametrize("option", ["--waves", "--trace"])
def test_a_full_disk_leaves_the_old_waveforms_or_trace(tmp_path, monkeypatch, option):
    path, run_to_end = tmp_path / "out", running._run_to_end

    def on_a_full_disk(*arguments):
        with room_for(1_000):
            return run_to_end(*arguments)

    path.write_text("old")
    monkeypatch.setattr(running, "_run_to_end", on_a_full_disk)
    done = tessera("run", HELLO, "--cycles=2000", option, path)
    assert_refused(done, f"cannot write {path}: File too large")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_elf_files_run_and_unsuitable_ones_are_refused(board, tmp_path):
    elf = images.build_program(board.build, HELLO).path
    assert "= 1234" in tessera("run", elf).stdout

    (tmp_path / "cut.elf").write_bytes(elf.read_bytes()[:5000])
    assert_refused(tessera("run", tmp_path / "cut.elf"), "cut.elf")
    assert_refused(tessera("run", "/bin/sh"), "not a 32-bit RISC-V executable")
    (tmp_path / "a.S").write_text(".global _start\n_start: nop\n.space SPACE\n")
    for flags, phrase in [
        (["-march=rv32im", "-DSPACE=4"], "the core starts at 0x80000000"),
        (["-march=rv32imc", "-DSPACE=4"], "compressed"),
        (["-march=rv32im", "-DSPACE=140000", "-Wl,-N,-Ttext=0x80000000"], "does not fit"),
    ]:
        executables.output(executables.GCC, "-mabi=ilp32", "-nostdlib", *flags, "a.S", cwd=tmp_path)
        assert_refused(tessera("run", tmp_path / "a.out"), phrase)


def test_an_output_never_replaces_the_program(run, tmp_path):
    assert_refused(run("int main(void) {}", "--trace", tmp_path / "main.c"), "overwrite")
    assert (tmp_path / "main.c").read_text() == "int main(void) {}"


@pytest.mark.parametrize(("option", "role"), [("--input", "input"), ("--waves", "waveforms")])
def test_a_trace_never_replaces_another_file_of_the_run(tmp_path, option, role):
    path = tmp_path / "file"
    path.write_text("kept")
    assert_refused(tessera("run", HELLO, option, path, "--trace", path), f"overwrite the {role}")
    assert path.read_text() == "kept"
