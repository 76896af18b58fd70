"""The same firmware, answers and verdicts on other people's cores."""

import random
import shutil

import pytest

from tessera import (
    TesseraError,
    assess_leakage,
    check_answers,
    inject_faults,
    measure_cycles,
    profile_cycles,
)
from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.gates.engine import LEAKING
from tessera.lab import campaign
from tessera.lab.experiment import WHOLE, Experiment
from tessera.lab.glitches import Glitches
from tessera.support.sources import ROOT
from tessera.target.session import Session
from tessera.toolchain import cores
from tests.support.helpers import (
    assert_bad_verdict,
    assert_refused,
    private_build,
    tessera,
    write_files,
)
from tests.support.implementations import select

CORES = ["ibex", "picorv32"]
CIPHERS = ["aes", "sm4", "speck", "sparx", "chacha20", "ascon", "gift"]
COPY = """
    from tessera.spec import *
    call = Call("f", [Output("z", 4), Input("x", 4)])
    CIPHER = Cipher([Operation("f", call, lambda x: {"z": x}, 4)])
"""


@pytest.fixture
def build(tmp_path):
    return private_build(tmp_path)


def planted(tmp_path, body):
    source = f'.include "function.inc"\n.include "xmask.inc"\nfunction f\n{body}\nret\n'
    return write_files(tmp_path / "mine", {"cipher.py": COPY, "v/f.S": source})


@pytest.mark.parametrize("cipher", CIPHERS)
def test_every_cipher_is_right_on_a_core_without_zbkb_or_a_multiplier(build, cipher):
    op = {"chacha20": "block", "ascon": "permute"}.get(cipher, "encrypt")
    results = measure_cycles(cipher, op=op, core="picorv32", build=build)
    assert [(each.name, each.core, each.verified) for each in results] == [
        (f"{cipher}/{variant}", "picorv32", True) for variant in ("plain", "isa-masked")
    ]
    assert all(3 * each.instructions < each.cycles for each in results)


def test_known_answers_pass_on_ibex(build, vectors):
    for result in check_answers("speck", file=vectors / "speck.rsp", core="ibex", build=build):
        assert (result.passed, result.core) == (result.records, "ibex")


@pytest.mark.parametrize("core", CORES)
def test_the_engine_and_verilator_agree(build, core):
    """An experiment checks the outputs of both. Here each instruction ends in the same cycle."""
    board, (speck,) = Board.chosen(core=core, build=build), select("speck/isa-masked")
    experiment = Experiment(board, speck, operation := speck.cipher.operation("encrypt"))
    on_gates = [(cycle, pc) for cycle, pc, _ in experiment.timeline().retirements()]
    with Session(board, speck) as session:
        simulator = session.harness.link.simulator
        simulator.start_trace()
        session.check(operation, experiment.stimuli.inputs.fixed)
        on_rtl = [(each.cycle, each.pc) for each in simulator.take_trace()]
    entry = experiment.image.address("speck_encrypt")
    gates, rtl = (t[[pc for _, pc in t].index(entry) :][:3900] for t in (on_gates, on_rtl))
    assert len(gates) == 3900
    assert [(c - gates[0][0], pc) for c, pc in gates] == [(c - rtl[0][0], pc) for c, pc in rtl]


def test_a_register_leaks_on_any_core_and_is_named(build, tmp_path):
    folder = planted(tmp_path, "lw t0, 0(a1); sw t0, 0(a0)\nlw t0, 4(a1); sw t0, 4(a0); li t0, 0")
    for core in CORES:
        (result,) = assess_leakage(folder=folder, core=core, traces=4000, build=build)
        leak = next(each for each in result.leaks if each.signal == "t0")
        assert [each.text for each in leak.instructions] == ["lw t0, 0(a1)", "lw t0, 4(a1)"]
        assert result.core == core


def test_glitches_in_the_register_file_of_ibex_combine_what_its_gates_do_not(build, tmp_path):
    """The shares are far apart in its multiplexers, but those are selected in their own cycle."""
    body = "lw t0, 0(a1); nop; lw t4, 4(a1); nop; sw t0, 0(a0); nop; sw t4, 4(a0); forget t0, t4"
    options = {"folder": planted(tmp_path, body), "traces": 4000, "build": build}
    (gates,) = assess_leakage(core="ibex", model="gates", **options)
    (glitches,) = assess_leakage(core="ibex", **options)
    (ours,) = assess_leakage(**options)
    assert (gates.verdict, glitches.verdict, ours.verdict) == ("clean", "leaks", "clean")
    assert any(leak.signal.endswith("of t0") for leak in glitches.leaks)

    board = Board.chosen(core="ibex", build=build)
    (variant,) = select(None, options["folder"])
    probes = Glitches.of(Experiment(board, variant, variant.cipher.operation("f")), 4000)
    with Runner(tmp_path / "checkpoints", None, 1) as workers:
        (found,) = campaign.run(workers, WHOLE, [probes]).found
    read_port = probes.experiment.soc.netlist.signals["u_core.register_file_b"]
    assert set(probes.locate(found).verdicts[read_port]) == {LEAKING}


def test_zbkb_in_base_instructions_is_zbkb(tmp_path):
    """With tp to spare, and without. Our own core has the real instructions."""
    rng = random.Random(0)
    unary = [f"{name} R, A" for name in ("rev8", "brev8", "zip", "unzip")]
    binary = [f"{n} R, A, B" for n in ("ror", "rol", "andn", "orn", "xnor", "pack", "packh")]
    lines = []
    for text in [*unary, *binary, "rori R, A, 0", "rori R, A, 32 - 5"]:
        for rd, a, b in ("t0", "s10", "s11"), ("s10", "s10", "s8"), ("s9", "s11", "s9"):
            lines.append(f"li {a}, {rng.getrandbits(32)}; li {b}, {rng.getrandbits(32)}")
            lines.append(text.replace("R", rd).replace("A", a).replace("B", b))
            lines.append(f"sw {rd}, 0(a0); sw s10, 4(a0); sw s11, 8(a0); addi a0, a0, 12")
    body = "li s10, 1; li s11, 2\n" + "\n".join(lines)
    (tmp_path / "main.S").write_text(f"""
        .include "function.inc"
        function lending; {body}; ret
        function saving; enter 16, tp; {body}; leave 16, tp
        function main
        enter 16, ra
        la a0, results; call lending; call saving
        la s0, results; mv s1, a0
        1: la a0, format; lw a1, 0(s0); call printf; addi s0, s0, 4; bne s0, s1, 1b
        li a0, 0
        leave 16, ra
        .data; format: .asciz "%x "; .balign 4; results: .zero 1024
    """)
    ours, theirs = (tessera("run", tmp_path / "main.S", *core) for core in ([], ["--core=ibex"]))
    assert len(ours.stdout.split()) == 2 * len(lines)
    assert (theirs.returncode, theirs.stdout) == (0, ours.stdout)


def test_c_runs_and_a_trap_is_placed(tmp_path):
    (source := tmp_path / "main.c").write_text("""#include <stdio.h>
        #include <stdlib.h>
        #include "counters.h"
        int main(void) {
          const unsigned start = read_cycles(), product = (rand() != rand()) * 7u * getchar();
          printf("%u %d", product, read_cycles() > start), fflush(stdout);
          return *(volatile int *)0x20000000;
        }""")
    (tmp_path / "input").write_text("!")
    for core in CORES:
        done = tessera("run", source, "--core", core, "--input", tmp_path / "input")
        assert done.stdout.startswith("231 1")
        assert_bad_verdict(done, "trapped, or used an unmapped address", "main.c:7")


def test_a_profile_adds_up(build):
    (result,) = profile_cycles("speck/plain", op="encrypt", core="picorv32", build=build)
    assert sum(each.cycles for each in result.lines) == result.cycles
    assert set(result.stalls) == {"further cycles"}


def test_a_core_in_a_folder_elsewhere(build, tmp_path):
    folder = shutil.copytree(ROOT / "examples/serv", tmp_path / "my cores/serial")
    (result,) = measure_cycles("speck/plain", op="encrypt", core=folder, build=build)
    assert (result.core, result.outdated) == ("serial", None)
    assert result.cycles > 32 * result.instructions
    assert str(folder) in result.identity.platform


def test_an_instruction_that_the_core_lacks_is_named(build, tmp_path):
    with pytest.raises(TesseraError, match=r"needs mask\.b\.\w+, which ibex lacks, in speck_"):
        measure_cycles("speck/ise-masked", core="ibex", build=build)
    with pytest.raises(TesseraError, match="needs our arx SoC"):
        measure_cycles("speck/arx", core="ibex", build=build)
    with pytest.raises(TesseraError, match="mul a4,a4,a5"):
        measure_cycles(folder=planted(tmp_path, "mul a4, a4, a5"), core="picorv32", build=build)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('isa = "rv64i"\nsources = []', "isa must be RV32I"),
        ('isa = "rv32e"\nsources = []', "isa must be RV32I"),
        ('isa = "rv32i"', "sources: field required"),
        ('isa = "rv32i"\nsources = []\nsorces = 1', "sorces: extra inputs"),
        ('isa = "rv32i"\nsources = ["gone/*.v"]', "there is no .*gone"),
        ('isa = "rv32i"\nsources = []\npackage = "gone"', "not installed: gone"),
        ('isa = "rv32i"\nsources = []\ndefines = ["A; B"]', "NAME=word"),
        ("isa = rv32i", "line 1"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, message):
    write_files(tmp_path / "mine", {"core.toml": settings, "wrapper.sv": ""})
    with pytest.raises(TesseraError, match=f"core.toml: .*{message}"):
        cores.find(str(tmp_path / "mine"))


def test_what_needs_our_own_core_is_refused(build):
    assert_refused(tessera("bench", "--core=gone"), "CORE= takes tessera, ibex, picorv32")
    assert_refused(tessera("bench", "--core=ibex", "--config=quad"), "leave out CONFIG=")
    with pytest.raises(TesseraError, match="only on Tessera's own core"):
        inject_faults("speck/plain", core="ibex", build=build)
