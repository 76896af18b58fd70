"""Directed tests of docs/hardware/composed-cores.md: CSRs, traps, random words and mismatches."""

from itertools import product

import pytest

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.firmware.disassembly import XMASK2
from tests.rtl.core.composed_assembly import Bench
from tests.rtl.core.composed_model import MODES, REDUNDANT, SIMD, WIDE
from tests.rtl.core.directed import XMASK, batched, instruction
from tests.rtl.core.model import Cause

ILLEGAL, MISMATCH = Cause.ILLEGAL, 24
COMPOSITIONS = list(product(MODES.values(), (2, 4)))
RAM_END = RAM_BASE + RAM_BYTES


@pytest.fixture(scope="module")
def bench(board, tmp_path_factory):
    return Bench(board, tmp_path_factory.mktemp("composition"))


def causes(bench, cases, config="quad"):
    """Run each case, and return its trap's cause, or 0. A trap must leave hart 0 alone."""
    lines = [f"{case}; cause; show_csr CSR_COMPOSE; release" for case in cases]
    results = dict(zip(cases, batched(bench.run(*lines, config=config).shown, 2), strict=True))
    assert not [case for case, (cause, composed) in results.items() if cause and composed]
    return {case: cause for case, (cause, _) in results.items()}


def test_a_single_core_has_no_composition(bench):
    numbers = ("CSR_COMPOSE", "CSR_MODE", "CSR_START")
    uses = ["csrwi CSR_COMPOSE, 2", "csrwi CSR_COMPOSE, 4", *(f"csrr a0, {n}" for n in numbers)]
    lines = [f"{use}; cause" for use in uses]
    outcome = bench.run(*lines, "csrr a0, CSR_EXTENSIONS; andi t6, a0, 0x60", config="default")
    assert outcome.shown == [ILLEGAL] * len(uses) + [0]


@pytest.mark.parametrize(
    ("config", "harts"), [("quad", 4), pytest.param("dual", 2, marks=pytest.mark.slow)]
)
def test_the_values_that_the_csrs_refuse(bench, config, harts):
    odd = (1, 3, 5, 6, 8, 10, 12, 0x102, 0x8000_0004, -1)
    expected = {f"li a0, {n}; csrw CSR_COMPOSE, a0": ILLEGAL for n in odd}
    expected |= {f"csrwi CSR_COMPOSE, {n}": ILLEGAL * (n > harts) for n in (0, 2, 4)}
    expected |= {f"li a0, {n}; csrw CSR_MODE, a0": ILLEGAL for n in (3, 4, 0x101, -1)}
    expected |= {f"csrwi CSR_MODE, {n}": 0 for n in MODES.values()}
    for mode, use in product(MODES.values(), ("COMPOSE, 2", "COMPOSE, 4", "MODE, 0", "START, 1")):
        expected[f"compose {mode}, 2; csrwi CSR_{use}"] = ILLEGAL
    assert causes(bench, expected, config) == expected
    shown = bench.run("show_csr CSR_EXTENSIONS; show_csr CSR_START", config=config).shown
    assert (1 << (shown[0] >> 5), shown[1]) == (harts, (1 << harts) - 2)


def test_what_each_mode_refuses(bench):
    first = [name for name in XMASK if name not in XMASK2]
    per_lane = [f"{name} a0, a2, a4" for name in ("div", "divu", "rem", "remu", "pack", "packh")]
    per_lane += [f"{name} a0, a2" for name in ("rev8", "brev8", "zip", "unzip")]
    per_lane += [*map(instruction, (*first, "rbgsamp")), "tr2l a0, a2, a4", "subrot a0, a2, 2"]
    narrow = [f"{name} a0, 0(s0)" for name in ("lb", "lbu", "lh", "lhu", "sb", "sh")]
    shared = {
        "mret": ILLEGAL,
        instruction("mask.b.andn"): ILLEGAL,
        ".word 0": ILLEGAL,
        "ecall": Cause.ECALL,
        "ebreak": Cause.BREAKPOINT,
    }
    shared |= {"lw a0, 2(s0)": Cause.LOAD_MISALIGNED, "sw a0, 1(s0)": Cause.STORE_MISALIGNED}
    shared |= {"lw a0, 0(zero)": Cause.LOAD_FAULT, "sw a0, 0(zero)": Cause.STORE_FAULT}
    devices = {"lw a0, 0(s1)": Cause.LOAD_FAULT, "sw zero, 0(s1)": Cause.STORE_FAULT}
    setup = "la s0, buffer; li s1, SOC_TRIGGER; li a0, 1; li a2, 2; li a3, 3; li a4, 4; li a5, 5"
    for mode, harts in COMPOSITIONS:
        table = shared | dict.fromkeys(per_lane, ILLEGAL * (mode == WIDE))
        table |= dict.fromkeys(narrow, ILLEGAL * (mode != REDUNDANT))
        table |= {use: cause * (mode != REDUNDANT) for use, cause in devices.items()}
        # `cause` reads t0, which redundant lanes must agree on.
        cases = [f"compose {mode}, {harts}; li t0, 0; {setup}; {use}" for use in table]
        assert dict(zip(table, causes(bench, cases).values(), strict=True)) == table, (mode, harts)


def test_an_access_that_leaves_the_ram_stores_nothing(bench):
    lines, expected = [], []
    for mode, harts in product((WIDE, SIMD), (2, 4)):
        for outside in range(1, harts):
            for address in (RAM_BASE - 4 * outside, RAM_END - 4 * (harts - outside)):
                for name, cause in (("lw", Cause.LOAD_FAULT), ("sw", Cause.STORE_FAULT)):
                    use = f"li a0, {address}; li a1, -77; {name} a1, 0(a0)"
                    lines += [f"compose {mode}, {harts}; {use}; cause; show a1; release"]
                    expected += [cause, 2**32 - 77]
    edges = f"show_words {RAM_END - 16}, 4; show_words {RAM_BASE}, 4"
    shown = bench.run(edges, *lines, edges).shown
    assert shown[8:-8] == expected
    assert shown[:8] == shown[-8:]


@pytest.mark.parametrize(("mode", "harts"), COMPOSITIONS)
def test_harts_are_awaited_and_go_on_where_they_were(bench, mode, harts):
    outcome = bench.run(f"""
        hart worker
            csrr s0, mhartid
            slli s1, s0, 4
            la s2, buffer
            add s2, s2, s1
            addi s1, s0, 100
            csrw mscratch, s1; csrw mepc, s2
            csrwi CSR_COMPOSE, 0
            slli t5, s0, 7
        1:  addi t5, t5, -1
            bnez t5, 1b
            li s3, 0
            addi s3, s3, 1
            offer
            addi s3, s3, 1
            sw s3, 0(s2); sw a0, 4(s2)
            csrr a1, mscratch; sw a1, 8(s2)
            csrr a1, mepc; sub a1, a1, s2; csrr a2, CSR_COMPOSE; or a1, a1, a2; sw a1, 12(s2)
        endhart
        .irp number, {", ".join(map(str, range(1, harts)))}
            start \\number, worker
        .endr
asks:   compose {mode}, {harts}
has:    show_csr CSR_COMPOSE
        csrwi mscratch, 5; csrwi mepc, 8
        delay 100
        li a0, -2
        release
        show_csr CSR_COMPOSE; show_csr CSR_MODE; show_csr mscratch
        join {harts}
        show_words buffer + 16, {4 * (harts - 1)}
    """)
    upper = 2**32 - 1 - (mode != WIDE)
    workers = [word for hart in range(1, harts) for word in (2, upper, 100 + hart, 0)]
    assert outcome.shown == [harts, 0, mode, 5, *workers]
    assert outcome.cycles("asks", "has") > 2 * 128 * (harts - 1)


def test_a_hart_starts_only_when_idle(bench):
    outcome = bench.run("""
        hart slow
            delay 100
            la a0, buffer; lw a1, 0(a0); addi a1, a1, 1; sw a1, 0(a0)
        endhart
        hart intruder
            la a0, buffer; sw a0, 4(a0)
        endhart
        start 2, slow; nop; nop; nop; show_csr CSR_START
        start 2, intruder; cause
        join 4
        start 2, slow; nop; nop; nop
        join 4
        compose MODE_WIDE, 4; release; delay 100; show_csr CSR_START
        show_words buffer, 2
    """)
    assert outcome.shown[0] == 0b1010
    assert outcome.shown[2:] == [0b1110, 2, 0]


def test_an_offer_outlasts_a_composition_without_its_hart(bench):
    outcome = bench.run("""
        hart worker
            offer
            la a0, buffer; li a1, 1; sw a1, 0(a0)
        endhart
        start 3, worker; delay 20
        compose MODE_SIMD, 2; release; delay 20; show_words buffer, 1
        compose MODE_SIMD, 4; delay 20; release; delay 20; show_words buffer, 1
    """)
    assert outcome.shown == [0, 1]


def test_only_hart_0_fetches_from_outside_the_ram(bench):
    outcome = bench.run("""
        hart worker
            la a0, 1f; csrw mtvec, a0
            li a0, 0x10000; jr a0
        1:  la a0, buffer; csrr a1, mcause; sw a1, 0(a0); csrr a1, mepc; sw a1, 4(a0)
        endhart
        start 1, worker; delay 20; join 4; show_words buffer, 2
    """)
    assert outcome.shown == [Cause.FETCH_FAULT, 0x10000]


def lanes_after(bench, mode, harts, code, before=""):
    """Return a1 of every lane, and the growth of hart 0's count of random words."""
    *words, count = bench.run(f"""
        {before}
        csrr s0, CSR_RANDOM_WORDS
        compose {mode}, {harts}; {code}; release
        csrr s1, CSR_RANDOM_WORDS; sub s1, s1, s0
        compose MODE_SIMD, {harts}; la a0, buffer; sw a1, 0(a0); release
        show_words buffer, {harts}; show s1
    """).shown
    return words, count


@pytest.mark.parametrize("harts", [2, 4])
@pytest.mark.parametrize("code", ["rbgsamp a1", "mask.b.mask a0, zero"])
def test_random_words_differ_in_simd_lanes_and_not_in_redundant_ones(bench, harts, code):
    words, count = lanes_after(bench, SIMD, harts, code)
    assert (len(set(words) - {0}), count) == (harts, harts)
    words, count = lanes_after(bench, REDUNDANT, harts, code)
    assert (len(set(words)), all(words), count) == (1, True, 1)


@pytest.mark.parametrize("mode", [SIMD, REDUNDANT])
def test_masks_off_reaches_every_lane(bench, mode):
    assert lanes_after(bench, mode, 4, "rbgsamp a1", "csrwi CSR_MASKS_OFF, 1")[0] == [0] * 4


def test_independent_harts_have_their_own_random_words(bench):
    shown = bench.run("""
        hart worker
            jal sample
        endhart
        j 2f
sample: csrr a0, mhartid; slli a0, a0, 7; la a1, buffer; add a0, a0, a1; addi a1, a0, 128
1:      rbgsamp a2; sw a2, 0(a0); addi a0, a0, 4; bne a0, a1, 1b
        ret
2:      start 1, worker; start 2, worker; start 3, worker
        jal sample
        join 4; show_words buffer, 128
    """).shown
    assert len(set(shown)) == 128


# In one lane, a0 and s2 are four higher than in the others.
USES = {
    "register write": "addi a3, a0, 0",
    "late register write": "mul a3, a0, a2",
    "division": "divu a3, a0, a2",
    "share 0": "mask.b.xor a4, a0, a6",
    "branch": "beq a0, a1, 1f; 1:",
    "load address": "lw zero, 0(a0)",
    "store address": "sw a2, 0(a0)",
    "store data": "sw a0, 0(a1)",
    "byte": "sb a0, 0(a1)",
    "CSR operand": "csrw mscratch, a0",
    "jump": "jr s2",
}


@pytest.mark.parametrize(("harts", "lane"), [(2, 0), (2, 1), (4, 0), (4, 2), (4, 3), (2, 3)])
def test_a_register_that_differs_traps_before_any_store(bench, harts, lane):
    """Lane 3 of two is the control: nothing differs, so the stores go through."""
    lines = [".data", "skew:", *(f".word {4 * (i == lane)}" for i in range(4)), ".text"]
    for number, use in enumerate(USES.values()):
        lines += [
            f"""
            la t0, caught{number}; csrw mtvec, t0; csrwi mcause, 0
            compose MODE_SIMD, 4
            la a1, buffer; sw zero, 0(a1); la a0, skew; lw a0, 0(a0)
            la s2, after{number}; add s2, s2, a0; add a0, a0, a1
            li a2, 1; li a6, 0; li a7, 0
            release
            compose MODE_REDUNDANT, {harts}
            {use}
after{number}: sw a2, 8(a1)
            sw a2, 12(a1)
            release
caught{number}: show_csr mcause; show_csr CSR_COMPOSE
            lw a0, 0(a1); lw a3, 4(a1); or a0, a0, a3; lw a3, 8(a1); or a0, a0, a3
            lw a3, 12(a1); or a0, a0, a3; snez t6, a0
            """
        ]
    results = dict(zip(USES, batched(bench.run(*lines).shown, 3), strict=True))
    assert results == dict.fromkeys(USES, (MISMATCH, 0, 0) if lane < harts else (0, 0, 1))


def test_a_mismatch_just_before_the_release_is_not_lost(bench):
    lines = []
    for number, use in enumerate(("addi a3, a0, 0", "mul a3, a0, a0", "mask.b.and a4, a0, a0")):
        lines += [
            f"la t0, caught{number}; csrw mtvec, t0; csrwi mcause, 0",
            "compose MODE_SIMD, 4; csrr a0, mhartid; li a1, 0; release",
            f"compose MODE_REDUNDANT, 4; {use}; release",
            f"la a1, buffer; sw a1, 0(a1); caught{number}: show_csr mcause; show_words buffer, 1",
        ]
    assert bench.run(*lines).shown == [MISMATCH, 0] * 3


def test_the_instruction_that_a_mismatch_stops_writes_no_csr(bench):
    outcome = bench.run("""
        la t0, caught; csrw mtvec, t0; csrwi mscratch, 1
        compose MODE_SIMD, 4; csrr a0, mhartid; la a1, buffer; release
        compose MODE_REDUNDANT, 4; sw a0, 0(a1); csrwi mscratch, 2; release
caught: show_csr mcause; show_csr mscratch
    """)
    assert outcome.shown == [MISMATCH, 1]
