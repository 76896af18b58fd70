"""The fused AND on the core, against its specification; its macro, its intrinsic and its name."""

import random
from itertools import pairwise, product

import pytest

from tessera.compiler.protection import Protection
from tessera.firmware.disassembly import custom_instruction
from tessera.serial import extensions
from tessera.support.errors import TesseraError
from tests.rtl.core.directed import (
    EDGES,
    ILLEGAL_INSTRUCTION,
    accepted,
    assemble,
    batched,
    costs,
    trace,
    written,
)
from tests.rtl.core.xskiva_sweep import INCLUDE, specified, sweep, words_of
from tests.support.helpers import tessera
from tests.support.instructions import compile_intrinsics
from tests.support.slice_words import MASKED, encode, rank, value

FORMS = list(product(MASKED, range(8)))
A0, A1, T0 = 10, 11, 5
READ, CLEAR = "csrr a1, 0x7c4", "csrw 0x7c4, zero"
FLAG_WORDS = [0x7C4025F3, 0x7C401073]  # those two
# Two direct copies, which differ in a5
GOOD, BAD = "suband a0, a3, a4, 2, 2", "suband a0, a3, a5, 2, 2"
OPERANDS = "li a3, 0x55555555; mv a4, a3; xori a5, a3, 2"


def options(layout, invert):
    return f"{layout.shares}, {layout.copies}, {layout.complementary:d}, {invert}"


def text(layout, invert=0, registers="a0, a3, a4"):
    return f"suband {registers}, {options(layout, invert)}"


def word(layout, invert, rs2=14):
    bits = (layout.shares == 4, layout.copies == 2, layout.copies == 4, layout.complementary)
    top = sum(bit << n for n, bit in enumerate(bits)) | invert << 4
    return top << 25 | rs2 << 20 | 13 << 15 | 10 << 7 | 0x600B


def legal():
    return {word(*form, rs2) for form in FORMS for rs2 in range(32)}


def expected(layout, invert, a, b):
    x, y, z = (layout.first_shares * (invert >> bit & 1) for bit in range(3))
    return (value(layout, a) ^ x) & (value(layout, b) ^ y) ^ z


@pytest.fixture
def run(board, tmp_path):
    return lambda *lines: trace(board, assemble(tmp_path, [INCLUDE, *lines]), "fused")


def test_every_form_gives_its_value_in_equal_copies(run):
    rng, cases = random.Random(0), []
    for layout, invert in FORMS:
        edges = [each ^ layout.inversion for each in (0, layout.first_shares, 0xFFFFFFFF)]
        seeded = [(encode(layout, rng), encode(layout, rng)) for _ in range(12)]
        cases += [(layout, invert, a, b) for a, b in (*product(edges, repeat=2), *seeded)]
    records = run(*(f"li a3, {a}; li a4, {b}; {text(p, n)}" for p, n, a, b in cases), READ)
    assert len(FORMS) == 80
    for case, result in zip(cases, written(records, A0), strict=True):
        assert value(case[0], result) == expected(*case), case
    assert written(records, A1) == [0]


def test_layouts_may_alternate_and_registers_may_coincide(run):
    rng, lines, cases = random.Random(1), [], []
    for _ in range(200):
        a, b = (rng.getrandbits(8) * 0x01010101 for _ in range(2))
        forms = rng.choices([form for form in FORMS if not form[0].complementary], k=3)
        registers = ("a0, a3, a4", "a0, a4, a4", "a3, a3, a4")
        lines += [f"li a3, {a}; li a4, {b}"]
        lines += [*(text(*form, r) for form, r in zip(forms, registers, strict=True)), "mv a0, a3"]
        cases += [(*form, x, b) for form, x in zip(forms, (a, b, a), strict=True)]
    records = run(*lines, READ)
    for case, result in zip(cases, written(records, A0), strict=True):
        assert value(case[0], result) == expected(*case), case
    assert written(records, A1) == [0]


def test_exactly_the_specified_words_are_legal(board, tmp_path):
    assert accepted(board, tmp_path, sweep(), "fused") == specified(32) | legal()


def test_the_default_core_has_neither_instruction_nor_flag(board, tmp_path):
    words = [*(word(*form) for form in FORMS), *FLAG_WORDS]
    assert accepted(board, tmp_path, words) == set()
    assert accepted(board, tmp_path, words, "fused") == set(words)


def test_results_are_fresh_sharings_of_any_operands(run):
    rng, repeats = random.Random(2), 64
    cases = [(p, a) for p in MASKED for a in (p.inversion, encode(p, rng))]
    lines = [f"li a3, {a}; mv a4, a3" + f"; {text(p)}" * repeats for p, a in cases]
    for (p, a), group in zip(cases, batched(written(run(*lines), A0), repeats), strict=True):
        assert {value(p, each) for each in group} == {value(p, a)}
        assert rank(each ^ group[0] for each in group) == p.lanes * (p.shares - 1), p


def test_with_masks_off_a_result_follows_from_its_operands(run):
    rng = random.Random(3)
    cases = [(p, 0, encode(p, rng), encode(p, rng)) for p in MASKED]
    body = [f"li a3, {a}; li a4, {b}" + f"; {text(p)}" * 8 for p, _, a, b in cases]
    groups = batched(written(run("csrwi 0x7c2, 1", *body, "csrwi 0x7c2, 0", *body), A0), 8)
    for case, off, on in zip(cases, *batched(groups, len(cases)), strict=True):
        assert {value(case[0], each) for each in (*off, *on)} == {expected(*case)}
        assert len(set(off)) == 1 < len(set(on))


def test_the_random_words_are_counted(run):
    work = {text(layout): layout.shares - 1 for layout in MASKED}
    work |= {f"lw a3, -4(sp); {GOOD}": 1, f"div a3, a3, a4; {GOOD}; {GOOD}": 2}
    work |= {f"beqz zero, 1f; {GOOD}; 1:": 0, f"suband zero, a3, a4, 4; {READ}": 3}
    counts = written(run(*(f"{line}; csrr s2, 0xfc1" for line in ("nop", *work))), 18)
    assert dict(zip(work, (b - a for a, b in pairwise(counts)), strict=True)) == work


def test_the_result_is_late_and_a_csr_instruction_waits(run):
    cycles = dict.fromkeys(("nop", "mv a6, a3", GOOD, "suband a6, a3, a4, 4"), 1)
    cycles |= dict.fromkeys(("mv a6, a0", "sw a0, -4(sp)", READ, CLEAR, "csrr a6, mscratch"), 2)
    cycles |= dict.fromkeys(("suband a6, a0, a4, 2", "suband a6, a3, a0, 4"), 2)
    for layout in MASKED[0], MASKED[-1]:
        lines = [f"nop; {text(layout)}; {reader}" for reader in cycles]
        assert dict(zip(cycles, costs(run(*lines)), strict=True)) == cycles


def test_the_duration_depends_on_neither_data_nor_faults(run):
    cases = list(product((MASKED[0], MASKED[-1]), EDGES, EDGES))
    lines = [f"li a3, {a}; li a4, {b}; {CLEAR}; {text(p)}; mv a6, a0" for p, a, b in cases]
    records = run(*lines)
    gaps = [b.cycle - a.cycle for a, b in pairwise(records) if {A0, 16} & b.writes().keys()]
    assert gaps == [1, 2] * len(cases)


@pytest.mark.parametrize("layout", MASKED, ids=lambda layout: layout.name)
def test_every_flipped_bit_of_an_operand_is_flagged_if_there_are_copies(run, layout):
    """Beside an operand of zeros the product hides the fault, and the flag must not."""
    rng, zeros = random.Random(4), layout.inversion
    errors = [(0, 0), *((1 << i, 0) for i in range(32)), *((0, 1 << i) for i in range(32))]
    errors += [(1 << i, 1 << i) for i in range(32)]
    lines = [
        f"li a3, {a ^ x}; li a4, {b ^ y}; {CLEAR}; {text(layout, invert)}; {READ}"
        for x, y in errors
        for a, b, invert in ((zeros, zeros, 0), (encode(layout, rng), encode(layout, rng), x % 7))
    ]
    assert written(run(*lines), A1) == [0, 0] + [layout.copies > 1] * (len(lines) - 2)


def test_the_flag_starts_clear_shows_at_once_and_stays(run):
    later = ["nop; " * gap for gap in range(4)] + [f"{GOOD}; ", "suband a0, a3, a4, 4; ", "ecall; "]
    lines = [f"{CLEAR}; {BAD}; {between}{READ}; {READ}" for between in later]
    flags = written(run(READ, OPERANDS, GOOD, READ, *lines), A1)
    assert flags == [0, 0] + [1, 1] * len(later)


def test_every_write_clears_the_flag_and_nothing_else_does(run):
    sources = {"": ("zero", "a6", "a3"), "i": ("0", "1", "30")}
    stays = {
        f"csrr{kind}{suffix} a1, 0x7c4, {source}": kind != "w" and source in ("zero", "0")
        for kind in "wsc"
        for suffix in sources
        for source in sources[suffix]
    }
    lines = [f"{BAD}; {access}; {READ}" for access in stays]
    others = ["csrw mscratch, a3", "csrwi 0x7c2, 0", "csrw 0x7c7, a3", "addi a6, zero, 0x7c4"]
    flags = written(run(OPERANDS, "li a6, 0", *lines, BAD, *others, READ), A1)
    assert dict(zip(stays, batched(flags[:-1], 2), strict=True)) == {
        access: (1, flag) for access, flag in stays.items()
    }
    assert flags[-1] == 1


def test_a_flagged_unit_withholds_redundant_products_until_it_is_cleared(run):
    ones = [f"li a6, {p.first_shares ^ p.inversion}" for p, _ in FORMS]
    lines = [
        f"{load}; {BAD}; {text(*form, 'a1, a6, a6')}; {CLEAR}; {text(*form, 'a1, a6, a6')}"
        for load, form in zip(ones, FORMS, strict=True)
    ]
    results = batched(written(run(OPERANDS, *lines), A1), 2)
    for (p, invert), (flagged, cleared) in zip(FORMS, results, strict=True):
        right = expected(p, invert, *[p.first_shares ^ p.inversion] * 2)
        assert value(p, cleared) == right
        if p.copies > 1:
            assert flagged == p.inversion ^ p.first_shares * (invert >> 2)
        else:
            assert value(p, flagged) == right


def test_an_instruction_that_does_not_run_neither_sets_nor_clears_the_flag(run):
    # The handler returns behind the instruction that trapped, and this skips the one after it too.
    handler = "j 1f; 2: csrr t0, mcause; csrr t1, mepc; jr 8(t1); 1: la t1, 2b; csrw mtvec, t1"
    ways = ["beqz zero, 1f; {}; 1:", "j 1f; {}; 1:", "la t1, 1f; jr t1; {}; 1:", "ecall; {}"]
    ways += ["lw a6, 1(zero); {}", "csrr a6, 0x7c7; {}"]
    illegal = word(Protection(2, 2, direct=True), 0, rs2=15) | 1 << 27
    lines = [f"{way.format(BAD)}; {READ}" for way in ways] + [f".word {illegal}; nop; {READ}", BAD]
    records = run(OPERANDS, handler, *lines, *(f"{way.format(CLEAR)}; {READ}" for way in ways))
    assert written(records, A1) == [0] * (len(ways) + 1) + [1] * len(ways)
    assert written(records, T0)[3] == ILLEGAL_INSTRUCTION
    assert len(written(records, A0)) == 1


def test_the_macro_the_intrinsic_and_the_names_agree(tmp_path):
    words = [word(*form) for form in FORMS]
    assert words_of(tmp_path, [text(*form) for form in FORMS], 32) == words
    assert words_of(tmp_path, ["suband a0, a3, a4, 2"], 32) == [word(Protection(2), 0)]
    assert list(map(custom_instruction, words)) == [text(*form) for form in FORMS]
    assert {each for each in sweep() if each >> 12 & 7 == 6 and custom_instruction(each)} == legal()
    calls = [f"xskiva_suband(a, b, {options(*form)})" for form in FORMS]
    fixed = 0xFE00707F
    compiled = compile_intrinsics(tmp_path, 32, calls)
    assert [each & fixed for each in compiled] == [each & fixed for each in words]


@pytest.mark.parametrize(
    ("operands", "message"),
    [
        ("a4, 1", "2 or 4 shares, not 1"),
        ("a4, 8", "2 or 4 shares, not 8"),
        ("a4, 2, 3", "1, 2 or 4 copies, not 3"),
        ("a4, 2, 0", "1, 2 or 4 copies, not 0"),
        ("a4, 4, 1, 1", "for them to be complementary"),
        ("a4, 2, 2, 1, 8", "0 to 7, not 8"),
        ("a4, 2, 2, 1, -1", "0 to 7, not -1"),
        ("a4", "Missing value"),
        ("q7, 2", "q7"),
    ],
)
def test_the_macro_refuses(tmp_path, operands, message):
    with pytest.raises(TesseraError, match=message):
        words_of(tmp_path, [f"suband a0, a3, {operands}"], 32)


def test_the_intrinsic_draws_new_masks_in_every_call(tmp_path):
    (tmp_path / "twice.c").write_text("""
        #include <stdio.h>
        #include "xskiva.h"
        int main(void) {
          for (int i = 0; i < 2; i++)
            printf("%lx\\n", (unsigned long)xskiva_suband(0x12345678, 0x9e3779b9, 4, 1, 0, 1));
        }
    """)
    done = tessera("run", tmp_path / "twice.c", "--config=fused")
    first, second = (int(each, 16) for each in done.stdout.split())
    assert first != second
    layout = Protection(4)
    assert {value(layout, first), value(layout, second)} == {
        expected(layout, 1, 0x12345678, 0x9E3779B9)
    }


def test_the_host_names_the_extension(run):
    (present,) = written(run("csrr a0, 0xfc0"), A0)
    assert present == 0x51F
    assert extensions.identify(0x51B, 1 << 17, None, "default") == "fused"
    assert extensions.identify(0x41B, 1 << 17, None, "fused") == "default"
    for each in word(*FORMS[0]), *FLAG_WORDS:
        assert extensions.lacking(0x1B, ILLEGAL_INSTRUCTION, each, 0) == "the fused AND"
        assert extensions.lacking(present, ILLEGAL_INSTRUCTION, each, 0) is None
    assert extensions.lacking(0x1B, ILLEGAL_INSTRUCTION, word(MASKED[0], 0) | 3 << 26, 0) is None
