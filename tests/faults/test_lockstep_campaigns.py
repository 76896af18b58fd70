"""Fault and leakage campaigns on two harts, mostly of programs small enough to work out by hand."""

import re
from dataclasses import replace

import pytest

from tessera.campaign.runner import Runner
from tessera.faults import flips
from tessera.faults.campaign import NAMES, FaultCampaign
from tessera.faults.model import Fault
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.faults.soc import WORD
from tessera.gates.faults import FINISHED, MISMATCHED, TRAPPED
from tessera.lab.experiment import Experiment
from tessera.serial import extensions
from tessera.support.errors import TesseraError
from tests.faults.oracle import assert_agrees
from tests.support.helpers import tessera, write_files
from tests.support.implementations import select
from tests.support.tiny_programs import (
    DESCRIPTION,
    FRAME,
    LOCKSTEP,
    RETURN,
    every_fault,
    inject,
    injected,
    lines,
)

HART_1 = "g_cluster.u_cluster.g_hart[1].u_core."
DETECTED = FaultOutcome.DETECTED_CHANGED, FaultOutcome.DETECTED_UNCHANGED

# Its instructions and its two stores are in both banks.
SUMS = """
    lw t1, 0(a1)
    addi t2, t1, 1
    nop
    sw t2, 0(a0)
    addi t2, t2, 2
    sw t2, 4(a0)
    li a0, 0
    nop
    ret
"""
EVERY_KIND = """
    lw t1, 0(a1); li t3, 2; mv t4, ra
1:  addi t1, t1, 1; addi t3, t3, -1; bnez t3, 1b
    beqz t3, 2f; addi t1, t1, 64
2:  jal 3f; sw t1, 0(a0); lbu t2, 0(a0); sb t2, 0(a0); mv ra, t4; j 4f
3:  li t2, 3; mul t1, t1, t2; ret
4:  mask.b.mask t3, t1; mask.b.and t5, t3, t3; mask.b.unmask t1, t5; sw t1, 4(a0)
"""
IN_LANES = "lw t1, 0(a1); csrwi 0x7c1, 1; csrwi 0x7c0, 2\naddi t1, t1, 1\ncsrwi 0x7c0, 0\n"


@pytest.fixture(scope="module")
def dual(board):
    return replace(board, config="dual")


@pytest.fixture(scope="module")
def program(dual, tmp_path_factory):
    def build(body, model="x + 1, x + 3", first="", kind=Reference):
        description = DESCRIPTION.format(words=model.count(",") + 1, model=model)
        files = {"cipher.py": description, "plain/t.S": first + FRAME.format(body)}
        (tiny,) = select(None, [write_files(tmp_path_factory.mktemp("p") / "tiny", files)])
        options = {"analysed": True} if kind is Reference else {}
        built = kind(dual, tiny, tiny.cipher.operation("run"), **options)
        built.lines = lines(built) if kind is Reference else None
        return built

    return build


@pytest.fixture(scope="module")
def alone(program):
    return program(SUMS)


@pytest.fixture(scope="module")
def redundant(program):
    return program(SUMS, first=LOCKSTEP)


def outcomes(reference, model, injections=None):
    return {outcome for _, _, outcome, _ in injected(reference, model, injections)}


def inject_one(reference, pokes):
    return inject(reference, [Fault(0, "", pokes)])[0]


def flip(reference, line, name, bit, delay=0):
    cycle = int(reference.history.retired[reference.lines.index(line)]) + delay
    return inject_one(reference, reference.soc.pokes(cycle, name, WORD, 1 << bit))[:2]


def test_a_skip_finds_its_instruction_in_either_bank(alone):
    right, runs = inject_one(alone, [])[2], inject(alone, every_fault(alone, "skip"))
    assert len(runs) == len(SUMS.strip().splitlines())
    assert runs[2][1] == FaultOutcome.NO_EFFECT
    assert [runs[n][2] == right for n in (3, 5)] == [False, False]
    assert runs[4][2] == [right[0], right[0]]


def test_a_word_is_struck_in_its_own_bank(program):
    reference = program("lw t1, 0(a1); sw t1, 0(a0); lw t2, 0(a0); sw t2, 4(a0)" + RETURN, "x, x")
    other = program("lw t1, 0(a1); sw t1, 4(a0); lw t2, 4(a0); sw t2, 0(a0)" + RETURN, "x, x")
    for each in reference, other:
        in_ram = [fault for fault in every_fault(each, "stuck0", 40) if "RAM" in fault.what]
        assert {fault.instruction for fault in in_ram} == {0, 2}
        assert all(words == [0, 0] for *_, words in inject(each, in_ram))


def test_each_redundant_hart_skips_alone(redundant):
    text, found = redundant.lines, {}
    for fault, _, outcome, _ in injected(redundant, "skip"):
        found.setdefault(text[fault.instruction], {})[fault.what] = outcome
    for line in map(str.strip, SUMS.strip().splitlines()):
        assert list(found[line]) == ["skipped by hart 0", "skipped by hart 1"]
        # A skipped instruction still retires, so a nop in place of a nop is not noticed.
        assert set(found[line].values()) <= set(
            (FaultOutcome.NO_EFFECT,) if line == "nop" else DETECTED
        )


def test_data_faults_strike_the_registers_of_one_redundant_hart(redundant):
    faults = list(every_fault(redundant, "data", 60))
    assert {re.match(r"hart (\d)'s t[12] XOR", fault.what)[1] for fault in faults} == {"0", "1"}
    at_once = [fault for fault in faults if "later" not in fault.what]
    assert {ending for ending, *_ in inject(redundant, at_once)} == {MISMATCHED}


@pytest.mark.parametrize("model", ["core", "pc"])
def test_lockstep_catches_what_one_hart_misses(alone, redundant, model):
    assert FaultOutcome.UNDETECTED_WRONG in outcomes(alone, model, 1500)
    found = outcomes(redundant, model, 1500)
    assert FaultOutcome.DETECTED_CHANGED in found
    assert FaultOutcome.UNDETECTED_WRONG not in found


def test_both_harts_have_their_flip_flops_and_their_whole_pc_struck(redundant):
    names = [redundant.soc.names[each][0] for each in flips.targets("flip", redundant.soc)]
    assert any("u_checker" in name for name in names)
    for hart in "u_core.", HART_1:
        own = [name for name in names if name.startswith(hart)]
        assert sum("registers_q" in name for name in own) == 31 * 32
        assert any(name.endswith("u_membership.mode_q") for name in own)
    struck = {f.what.partition(" in cycle")[0] for f in every_fault(redundant, "pc")}
    assert struck == {
        f"bit {bit} of {hart}u_control.u_fetch.pc_q"
        for hart in ("u_core.", HART_1)
        for bit in range(2, 17)
    }


@pytest.mark.parametrize("hart", ["u_core.", HART_1])
def test_a_trap_of_the_faulty_hart_is_a_mismatch(alone, redundant, hart):
    misaligns = "lw t1, 0(a1)", hart + "u_control.immediate_q", 0
    assert flip(redundant, *misaligns) == (MISMATCHED, FaultOutcome.DETECTED_CHANGED)
    if hart == "u_core.":
        assert flip(alone, *misaligns) == (TRAPPED, FaultOutcome.CRASHED)


def test_a_damaged_return_value_is_caught_in_the_caller(alone, redundant):
    a0 = "ret", "u_core.u_lane.g_bank[0].u_bank.registers_q[5]", 3, 2
    assert flip(redundant, *a0) == (MISMATCHED, FaultOutcome.DETECTED_UNCHANGED)
    assert flip(alone, *a0)[0] == FINISHED


def test_a_fault_in_the_shared_ram_is_not_detected(redundant):
    load = redundant.lines.index("lw t1, 0(a1)")
    word = int(redundant.history.address[load]) // 4 % len(redundant.soc.ram)
    poke = redundant.soc.word_poke(int(redundant.history.retired[load]), word, 0, 7)
    assert inject_one(redundant, [poke]) == (FINISHED, FaultOutcome.UNDETECTED_WRONG, [8, 10])


def test_a_campaign_counts_mismatches_as_detected(redundant, tmp_path):
    tally = FaultCampaign.of(redundant, "pc", 100).run(Runner(tmp_path, workers=1))
    assert tally.count(*DETECTED) == 100


def test_lanes_can_skip_but_have_no_model_of_data(program):
    reference = program(IN_LANES + "sw t1, 0(a0)" + RETURN, "x + 1")
    (right,) = inject_one(reference, [])[2]
    addition = list(every_fault(reference, "skip"))[reference.lines.index("addi t1, t1, 1")]
    assert inject_one(reference, addition.pokes)[2] == [right - 1]
    with pytest.raises(TesseraError, match="wide or SIMD lanes; use skip, flip or pc"):
        FaultCampaign.of(reference, "byte", 10)


def test_a_bitstream_is_named_by_its_harts():
    names = [extensions.identify(bits, 128 * 1024, None, "quad") for bits in (0x41B, 0x3B, 0x5B)]
    assert names == ["default", "dual", "quad"]


@pytest.mark.parametrize(
    ("present", "word", "lacking"),
    [
        (0x1B, 0x7C10D073, "a second hart"),  # csrwi 0x7c1, 1
        (0x1B, 0x7C3022F3, "a second hart"),  # csrr t0, 0x7c3
        (0x3B, 0x7C025073, "a third hart"),  # csrwi 0x7c0, 4
        (0x1B, 0x7E510000, "a second hart"),  # the driver's refusal
        (0x5B, 0x7C025073, None),
        (0x3B, 0x7C015073, None),  # csrwi 0x7c0, 2
        (0x1B, 0x7C5022F3, None),  # csrr t0, 0x7c5
    ],
)
def test_a_trap_is_blamed_on_a_missing_hart(present, word, lacking):
    assert extensions.lacking(present, 2, word, 0) == lacking


def test_no_flip_of_a_core_goes_unnoticed(program, tmp_path):
    reference = program(EVERY_KIND + RETURN, "3 * x + 6, 3 * x + 6", first=LOCKSTEP)
    campaign = FaultCampaign.of(reference, "core")
    tally = campaign.run(Runner(tmp_path, workers=1))
    assert (campaign.exhaustive, tally.count(FaultOutcome.UNDETECTED_WRONG)) == (True, 0)
    assert tally.count(*DETECTED) > 20_000


@pytest.mark.slow
def test_the_engine_and_verilator_agree_on_redundant_harts(program):
    reference = program(EVERY_KIND + RETURN, "3 * x + 6, 3 * x + 6", first=LOCKSTEP)
    for model in NAMES:
        assert_agrees(reference, every_fault(reference, model, 300))


@pytest.mark.slow
def test_the_netlist_has_every_hart_and_the_stores_of_every_bank(program):
    names = program(SUMS, first=LOCKSTEP, kind=Experiment).soc.netlist.signals
    registers = [
        {
            name.removeprefix(hart)
            for name in names
            if re.match(re.escape(hart) + "u_lane.*_q", name)
        }
        for hart in ("u_core.", HART_1)
    ]
    assert registers[0] == registers[1] != set()
    assert len([name for name in names if name.endswith("u_ram.words_q[changed]")]) == 2


@pytest.mark.slow
def test_masked_aes_in_lockstep_leaks_only_with_its_masks_off(board):
    options = "--only=aes/ise-masked-lockstep2", "--op=encrypt", "--config=dual", "--traces=20000"
    assert tessera("leakage", *options, "--workers=1").returncode == 0
    unmasked = tessera("leakage", *options, "--workers=1", "--masks=off")
    assert unmasked.returncode == 1
    assert "ciphers/aes/ise-masked/aes.S" in unmasked.stdout
    assert "results[" not in unmasked.stdout  # the checker's bundle has no one pipeline stage
