"""The cycles of composed cores, and independent harts that contend for the memory."""

from dataclasses import replace
from itertools import product

import pytest

from tessera.bench.cycles import measure
from tessera.firmware.disassembly import XMASK2
from tests.rtl.core.composed_assembly import Bench
from tests.rtl.core.composed_model import MODES, REDUNDANT, WIDE
from tests.rtl.core.directed import XMASK, batched, instruction
from tests.support.implementations import select

ROUNDS = 200


@pytest.fixture(scope="module")
def bench(board, tmp_path_factory):
    return Bench(board, tmp_path_factory.mktemp("timing"))


def timed(cases):
    return [f"before{i}: nop; {case}; after{i}: nop" for i, case in enumerate(cases)]


def cycles(outcome, cases):
    return {case: outcome.cycles(f"before{i}", f"after{i}") for i, case in enumerate(cases)}


@pytest.mark.parametrize(("mode", "harts"), list(product(MODES.values(), (2, 4))))
def test_the_cycles_of_composed_instructions(bench, mode, harts):
    wide = mode == WIDE
    expected = {f"{name} a0, {4 * i}(s0)": 1 for name in ("lw", "sw") for i in range(4)}
    expected |= {f"{name} a0, a2, a4": 1 for name in ("add", "sub", "sltu", "sll", "ror", "xor")}
    expected |= {"lw a0, 4(s0); add a0, a0, a0": 3, "add a0, a2, a4; add a0, a0, a0": 2}
    expected |= {"sw a2, 4(s0); lw a0, 8(s0)": 2, "j 1f; 1:": 1, "csrr a0, mscratch": 1}
    expected |= {"bne a2, a2, 1f; 1:": 1 + wide, "beq a2, a2, 1f; nop; 1:": 3 + wide}
    expected |= {"auipc a0, 0; jr 8(a0)": 4, "fence.i": 3}
    for name in ("mul", "mulh", "mulhsu", "mulhu"):
        expected[f"{name} a0, a2, a4"] = 1 + harts * wide
        expected[f"{name} a0, a2, a4; mv a1, a0"] = 3 + harts * wide
    if not wide:
        expected |= {"div a0, a2, a4": 34, "mask.b.add a0, a2, a4": 5, "mask.b.and a0, a2, a4": 1}
    setup = "la s0, buffer; li a0, 1; li a2, 2; li a3, 3; li a4, 4; li a5, 5"
    outcome = bench.run(f"compose {mode}, {harts}; {setup}", *timed(expected), "release")
    assert cycles(outcome, expected) == expected


def test_composing_and_releasing_take_five_cycles(bench):
    lines, cases = [], list(product(MODES.values(), (2, 4)))
    for i, (mode, harts) in enumerate(cases):
        lines += [f"csrwi CSR_MODE, {mode}; a{i}_: nop; csrwi CSR_COMPOSE, {harts}"]
        lines += [f"b{i}_: nop; release; c{i}_: nop"]
    outcome = bench.run(*lines)
    for i in range(len(cases)):
        assert (outcome.cycles(f"a{i}_", f"b{i}_"), outcome.cycles(f"b{i}_", f"c{i}_")) == (5, 5)


def test_hart_0_alone_has_the_cycles_of_a_single_core(board):
    (aes,) = select("aes/ise-masked")
    single, quad = (
        {r.op: r.cycles for r in measure(replace(board, config=config), aes, runs=1)}
        for config in ("default", "quad")
    )
    assert single
    assert quad == single


def transfer(items):
    return f"""
        .bss; .balign 4; slices: .zero {4 * items}; .text
        li s4, SOC_TDMA; li a0, SOC_RAM; sw a0, 0(s4); li a0, 32 << 16 | {items}; sw a0, 4(s4)
        sw zero, 8(s4); la a0, slices; sw a0, 16(s4)
    """


def test_hart_0_alone_has_the_cycles_of_a_single_core_beside_a_transfer(bench):
    accesses = [f"{name} a0, {4 * i}(s0)" for name in ("lw", "sw") for i in range(5)]
    masked = [instruction(name) for name in XMASK if name not in XMASK2]
    poll = "lw a1, 24(s4); bnez a1, 1b"
    image = bench.assemble("la s0, buffer", *masked, transfer(128), "1:", *accesses, poll)
    single, quad = (bench.run_image(image, config).records for config in ("no-xmask2", "quad"))
    assert [(r.pc, r.cycle - quad[0].cycle) for r in quad] == [
        (r.pc, r.cycle - single[0].cycle) for r in single
    ]


# What every hart does in a round, with s0 the buffer, s1 its number and s2 = s0 + 16 * s1.
CONTESTS = {
    "one bank": "lw a0, 0(s2); addi a0, a0, 1; sw a0, 0(s2)",
    "one word": "add a1, s0, s1; lbu a0, 0(a1); addi a0, a0, 1; sb a0, 0(a1)",
    "a device": "li a1, SOC_TDMA; lw a0, 4(a1); lw a2, 0(s2); add a0, a0, a2; sw a0, 0(s2)",
}


def contest(bench, code, before="", after=""):
    return bench.run(f"""
        hart worker
            jal work
        endhart
        j 2f
work:   la s0, buffer; csrr s1, mhartid; slli s2, s1, 4; add s2, s2, s0; li s3, {ROUNDS // 4}
1:      .rept 4; {code}; .endr
        addi s3, s3, -1; bnez s3, 1b
        ret
2:      {before}
        start 1, worker; start 2, worker; start 3, worker
        jal work
        {after}
        join 4; show_words buffer, 16
    """).shown


@pytest.mark.parametrize("beside_a_transfer", [False, True])
@pytest.mark.parametrize("name", CONTESTS)
def test_contending_harts_lose_no_write(bench, name, beside_a_transfer):
    shape = 32 << 16 | 2048
    before = (
        transfer(2048) if beside_a_transfer else f"li a0, SOC_TDMA; li a1, {shape}; sw a1, 4(a0)"
    )
    total = ROUNDS * shape if name == "a device" else ROUNDS
    expected = [ROUNDS * 0x0101_0101] + [0] * 15 if name == "one word" else [total, 0, 0, 0] * 4
    assert contest(bench, CONTESTS[name], before) == expected


def test_a_transfer_is_not_disturbed_by_contending_harts(bench):
    wait = "3: lw a0, 24(s4); bnez a0, 3b; lw t6, 20(s4)"
    reverse = """
        la a0, slices; sw a0, 0(s4); li a0, 1; sw a0, 8(s4); la a0, buffer + 256; sw a0, 16(s4)
    """
    outcome = bench.run(f"""
        hart worker
            la s0, buffer
        1:  .rept 4; lw a0, 4(s0); sw a0, 8(s0); lw a0, 12(s0); sw a0, 16(s0); .endr
            j 1b
        endhart
        start 1, worker; start 2, worker; start 3, worker
        {transfer(64)}; {wait}; {reverse}; {wait}
        show_words buffer + 256, 64; show_words SOC_RAM, 64
    """)
    assert outcome.shown[:2] == [0, 0]
    assert outcome.shown[2:66] == outcome.shown[66:]


@pytest.mark.parametrize(
    "hog",
    [".rept 32; sw zero, 0(s0); .endr", ".rept 32; lw zero, 4(s1); .endr", ""],
    ids=["bank", "devices", "fetch"],
)
def test_no_hart_starves(bench, hog):
    """Each hart in turn counts, while the others ask for its port in every cycle."""
    lines = []
    for victim in range(4):
        lines += [
            f"""
            hart worker{victim}
                jal play{victim}
            endhart
            j 5f
play{victim}: la s0, buffer; li s1, SOC_TDMA; csrr a0, mhartid; li a1, {victim}; bne a0, a1, 3f
            li a0, 50
1:          sw zero, 0(s0); lw zero, 4(s1); addi a0, a0, -1; bnez a0, 1b
            sw s0, {16 + 16 * victim}(s0)
            ret
3:          {hog}
            lw a0, {16 + 16 * victim}(s0); beqz a0, 3b
            ret
5:          start 1, worker{victim}; start 2, worker{victim}; start 3, worker{victim}
first{victim}: jal play{victim}
            join 4
last{victim}: nop
            """
        ]
    outcome = bench.run(*lines)
    # A fetch and an access each wait for at most three other harts.
    for victim in range(4):
        assert outcome.cycles(f"first{victim}", f"last{victim}") < 50 * (4 + 2) * 4 + 400


@pytest.mark.parametrize("mode", MODES.values())
def test_a_pair_and_two_hogs_all_advance(bench, mode):
    access = "sw a0, 0(s0); sw a0, 4(s0); lw a1, 12(s0)"
    outcome = bench.run(f"""
        hart hog
            la s0, buffer; csrr a0, mhartid; slli a0, a0, 2; add s0, s0, a0; li a0, 0
        1:  .rept 16; addi a0, a0, 1; sw a0, 64(s0); sw a0, 80(s0); sw a0, 96(s0); .endr
            j 1b
        endhart
        start 2, hog; start 3, hog
        compose {mode}, 2; la s0, buffer; li a0, 0; li a2, 20
first:  nop
2:      addi a0, a0, 1; .rept 8; {access}; .endr; bne a0, a2, 2b
last:   release
        show_words buffer, 2; show_words buffer + 72, 2
    """)
    (low, high), hogs = batched(outcome.shown, 2)
    assert (low, high) == (20, 20)
    assert min(hogs) >= outcome.cycles("first", "last") // 16
    assert outcome.cycles("first", "last") < 20 * 26 * 4


def test_a_redundant_store_is_one_access(bench):
    outcome = bench.run(f"""
        compose {REDUNDANT}, 4; la a0, buffer; li a1, -1; sw a1, 4(a0); sb a1, 13(a0); release
        show_words buffer, 5
    """)
    assert outcome.shown == [0, 2**32 - 1, 0, 0xFF00, 0]
