"""Fault and leakage campaigns on two harts, mostly of programs small enough to work out by hand."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tessera.campaign.runner import Runner
from tessera.faults import models
from tessera.faults.campaign import FaultCampaign
from tessera.faults.injector import FINISHED, MISMATCHED, TRAPPED
from tessera.faults.reference import FaultOutcome, Reference
from tessera.lab.experiment import Experiment
from tessera.serial import extensions
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera, write_files
from tests.support.implementations import select
from tests.support.tiny_programs import (
    DESCRIPTION,
    FRAME,
    LOCKSTEP,
    RETURN,
    every_fault,
    inject,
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
        built = kind(dual, tiny, tiny.cipher.operation("run"))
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
    return {inject(reference, fault)[1] for fault in every_fault(reference, model, injections)}


def flip(reference, line, name, bit, delay=0):
    cycle = int(reference.history.retired[reference.lines.index(line)]) + delay
    poke = cycle, reference.cells[name], 0, 0, 0xFFFFFFFF, 1 << bit
    return inject(reference, models.Fault(0, name, [poke]))[:2]


def test_a_skip_finds_its_instruction_in_either_bank(alone):
    right = inject(alone, models.Fault(0, "none", []))[2]
    faults = list(every_fault(alone, "skip"))
    assert len(faults) == len(SUMS.strip().splitlines())
    assert inject(alone, faults[2])[1] == FaultOutcome.NO_EFFECT
    assert [inject(alone, faults[n])[2] == right for n in (3, 5)] == [False, False]
    assert inject(alone, faults[4])[2] == [right[0], right[0]]


def test_a_word_is_struck_in_its_own_bank(program):
    reference = program("lw t1, 0(a1); sw t1, 0(a0); lw t2, 0(a0); sw t2, 4(a0)" + RETURN, "x, x")
    other = program("lw t1, 0(a1); sw t1, 4(a0); lw t2, 4(a0); sw t2, 0(a0)" + RETURN, "x, x")
    for each in reference, other:
        in_ram = [fault for fault in every_fault(each, "stuck0", 40) if "RAM" in fault.what]
        assert {fault.instruction for fault in in_ram} == {0, 2}
        assert all(inject(each, fault)[2] == [0, 0] for fault in in_ram)


def test_each_redundant_hart_skips_alone(redundant):
    text, found = redundant.lines, {}
    for fault in every_fault(redundant, "skip"):
        found.setdefault(text[fault.instruction], {})[fault.what] = inject(redundant, fault)[1]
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
    assert {inject(redundant, fault)[0] for fault in at_once} == {MISMATCHED}


@pytest.mark.parametrize("model", ["flip", "pc"])
def test_lockstep_catches_what_one_hart_misses(alone, redundant, model):
    assert FaultOutcome.UNDETECTED_WRONG in outcomes(alone, model, 1500)
    found = outcomes(redundant, model, 1500)
    assert FaultOutcome.DETECTED_CHANGED in found
    assert FaultOutcome.UNDETECTED_WRONG not in found


def test_both_harts_have_their_flip_flops_and_their_whole_pc_struck(redundant):
    names = [name for name, _ in models.core_bits(redundant)]
    for hart in "u_core.", HART_1:
        own = [name for name in names if name.startswith(hart)]
        assert sum("registers_q" in name for name in own) == 31 * 32
        assert any(name.endswith("u_membership.mode_q") for name in own)
    struck = {f.what.partition(" in cycle")[0] for f in every_fault(redundant, "pc", 10**6)}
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
    word = len(redundant.cells) + int(redundant.history.ram_word[load])
    fault = models.Fault(load, "", [(int(redundant.history.retired[load]), word, 0, 0, 0, 7)])
    assert inject(redundant, fault) == (FINISHED, FaultOutcome.UNDETECTED_WRONG, [8, 10])


def test_a_campaign_counts_mismatches_as_detected(redundant, tmp_path):
    tally = FaultCampaign(redundant, "pc", 100, None).run(Runner(tmp_path, workers=1))
    assert tally.count(*DETECTED) == 100


def test_lanes_can_skip_but_have_no_model_of_data(program):
    reference = program(IN_LANES + "sw t1, 0(a0)" + RETURN, "x + 1")
    (right,) = inject(reference, models.Fault(0, "none", []))[2]
    addition = list(every_fault(reference, "skip"))[reference.lines.index("addi t1, t1, 1")]
    assert inject(reference, addition)[2] == [right - 1]
    with pytest.raises(TesseraError, match="wide or SIMD lanes; use skip, flip or pc"):
        FaultCampaign(reference, "byte", 10, None)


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


@pytest.mark.slow
def test_no_flip_of_a_pipeline_bit_goes_unnoticed(program):
    """Most of a sample falls on registers and generators, so try all the rest in every cycle."""
    reference = program(EVERY_KIND + RETURN, "3 * x + 6, 3 * x + 6", first=LOCKSTEP)
    bits = [
        bit for bit in models.core_bits(reference) if not re.search("registers_q|u_rbg", bit[0])
    ]
    model = models.Flip(reference, np.arange(len(reference.history.pc)), bits)
    faults = (model.fault(place, [0]) for place in range(model.count))
    assert [
        f.what for f in faults if inject(reference, f)[1] == FaultOutcome.UNDETECTED_WRONG
    ] == []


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
