"""Leaks that are balanced, faint or rare, paths that vary, and reports that lead to the fix."""

import shutil
from pathlib import Path

import pytest

from tessera import TesseraError, assess_leakage
from tessera.gates import jobs
from tessera.lab import blame, pilot
from tessera.lab.places import Rule
from tessera.support.sources import ROOT
from tests.support.helpers import private_build, write_files

CASES = Path(__file__).with_name("cases")
DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    call = Call("f", [Output("zero", 4), Input("x", 4), Input("p", 4, "none", secret=False)])
    CIPHER = Cipher([Operation("run", call, lambda **_: {"zero": bytes(4)}, bytes=4)])
"""
FRAME = """
.include "function.inc"
.include "xmask.inc"
.bss
.balign 4
table: .zero 4096
function f
    lw a4, 0(a1); nop; lw a5, 4(a1); nop; lw a6, 0(a2); nop
{}
    nop; li a4, 0; li a5, 0; li t5, 0; sw zero, 0(a0); sw zero, 4(a0)
    ret
end_function f
"""


@pytest.fixture
def assess(tmp_path):
    build = private_build(tmp_path)
    return lambda folder, **options: assess_leakage(folder=folder, build=build, **options)


@pytest.fixture
def plant(assess, tmp_path):
    def run(body, file="f.S", more=None, **options):
        source = FRAME.format(body) if file == "f.S" else body
        files = {"cipher.py": DESCRIPTION, f"masked/{file}": source}
        return assess(write_files(tmp_path / "planted", files | (more or {})), **options)[-1]

    return run


@pytest.mark.parametrize(
    ("case", "signal", "rule", "instructions"),
    [
        ("sbox63", "t5", Rule.UNMASKED, ["xor t5, t1, a5"]),
        ("dualrail", "t5", Rule.UNMASKED, ["xor t5, t1, t2"]),
        ("bit1", "t3", Rule.REGISTER, ["mv t3, t1", "mv t3, a5"]),
        ("and1", "t5", Rule.UNMASKED, ["xor t5, t5, t6"]),
        ("pubinput", "t5", Rule.UNMASKED, ["xor t5, a4, t2"]),
        ("second_call", "the RAM word", Rule.STORED, ["sw a5, 0(t3)", "sw a4, 0(t3)"]),
        ("wipe_pair", "u_ram.words_q[read", Rule.RAM_READ, ["sw zero, 0(t3)", "sw zero, 4(t3)"]),
        ("loop", "a4", Rule.REGISTER, ["lw a4, 0(a2)", "lw a4, 0(a2)"]),
    ],
)
def test_a_leak_is_found_and_explained(assess, case, signal, rule, instructions):
    (result,) = assess(CASES / case)
    (leak,) = result.leaks
    assert (result.verdict, result.traces, result.secrets) == ("leaks", 1_000_000, 124)
    assert (leak.signal[: len(signal)], leak.advice) == (signal, rule.advice)
    assert [each.text for each in leak.instructions] == instructions
    assert leak.call == 1 + (case == "second_call")


@pytest.mark.parametrize("case", ["control", "after_return", "caller_saved"])
def test_sound_code_is_clean_around_a_shipped_cipher_too(assess, tmp_path, case):
    folder = shutil.copytree(CASES / case, tmp_path / case)
    shutil.copytree(ROOT / "ciphers/aes/ise-masked", folder / "ise-masked", dirs_exist_ok=True)
    for name in "constants.h", "long_keys.inc":
        shutil.copy(ROOT / "ciphers/aes" / name, folder)
    assert [each.verdict for each in assess(folder, traces=100_000)] == ["clean"]


@pytest.mark.parametrize("traces", [60, 200, 999, 1000])
def test_a_leak_of_a_whole_word_shows_in_the_fewest_traces(assess, traces):
    (result,) = assess(CASES / "second_call", traces=traces)
    assert (result.model, result.verdict, result.leaks[0].call) == ("gates", "leaks", 2)


def test_order_2_combines_two_cycles(assess):
    first, second = assess(CASES / "two_cycles", order=2, traces=4000)
    assert (first.verdict, second.verdict) == ("clean", "leaks")
    assert (second.pairs, second.pair_traces) == ("all pairs of nets", 4000)
    assert {leak.advice for leak in second.leaks} == {Rule.TWO_CYCLES.advice}
    assert second.leaks[0].instructions[0].text == "xor a2, a2, a4"


THREE = {"masked/variant.mk": "SHARES := 3"}
GAP = "nop; nop; nop; nop\n"


@pytest.mark.parametrize(("nops", "pairs"), [(300, "all pairs of nets"), (0, "flip-flops up")])
def test_idle_cycles_cost_no_pairs_and_a_long_call_has_near_ones(plant, nops, pairs):
    busy = "" if nops else ".rept 150; rbgsamp t1; xor t2, t2, t1; .endr\n"
    body = f"{busy} xor a4, a4, a5; .rept {nops}; nop; .endr; {GAP} lw t5, 8(a1); {GAP}"
    result = plant(body.replace(GAP, GAP + "sw zero, 8(a0);"), more=THREE, order=2, traces=2000)
    assert (result.pairs[: len(pairs)], result.verdict) == (pairs, "leaks")


def test_order_2_sees_the_second_call(plant):
    body = f"la t3, table; sw a4, 0(t3); {GAP} sw zero, 0(t3); {GAP} sw a5, 0(t3); {GAP}"
    body += f"lw t5, 8(a1); {GAP} sw zero, 8(a0)"
    result = plant(body, more=THREE, order=2, traces=2000)
    assert (result.order, result.verdict) == (2, "leaks")


def test_a_secret_that_only_a_public_input_hides_leaks(plant):
    assert plant("xor t5, a4, a6; nop; xor t5, t5, a5", traces=2000).verdict == "leaks"


def test_a_leak_of_one_secret_in_32_needs_the_many_secrets(plant):
    """Bit 8 is opened if the low five bits of x are 21, so the mean of all secrets hardly moves."""
    body = "xori a4, a4, 21; nop; nop; mask.b.not a4, a4; mask.b.slli a2, a4, 0\n"
    body += "".join(f"mask.b.srli t3, a4, {n}; mask.b.and a2, a2, t3\n" for n in range(1, 5))
    body += (
        "mask.b.srli t3, a4, 8; mask.b.not t5, t3; mask.b.and t3, t3, a2; mask.b.and t5, t5, a2\n"
    )
    body += "mask.b.slli t3, t3, 31; mask.b.slli t5, t5, 31; nop; nop; mask.b.unmask t1, t3\n"
    assert plant(body, traces=1000).verdict == "clean"
    assert plant(body).verdict == "leaks"


def test_a_path_that_follows_random_bits_is_no_leak(assess, monkeypatch):
    join, joined = pilot.Pilot.joined_by, []
    monkeypatch.setattr(pilot.Pilot, "joined_by", lambda *a: joined.append(0) or join(*a))
    assert [each.verdict for each in assess(CASES / "reject", traces=20_000)] == ["clean"]
    assert joined


def test_a_path_that_follows_a_public_input_is_no_leak(plant):
    loop = "andi a6, a6, 3; 1: addi a6, a6, -1; bgez a6, 1b"
    assert plant(loop, traces=20_000).verdict == "clean"


def test_a_leak_on_a_path_that_no_pilot_trace_takes_is_found(plant):
    """One trace in 2,048 opens all of x, and the others keep t5 at zero."""
    rare = "rbgsamp t1; srli t1, t1, 21; bnez t1, 1f; nop; nop; nop; xor t5, a4, a5; 1: nop"
    result = plant(rare, traces=4_000_000)
    assert result.verdict == "leaks"
    assert [(leak.signal, leak.advice) for leak in result.leaks] == [("t5", blame.OTHER_PATHS)]


def test_a_trace_that_never_ends_is_an_error(plant):
    with pytest.raises(TesseraError, match="did not finish"):
        plant("rbgsamp t1; srli t1, t1, 22; 1: beqz t1, 1b", traces=10_000)


@pytest.mark.parametrize(("mask", "verdict"), [("", "clean"), ("xor t1, t1, a5; nop", "leaks")])
def test_an_address_may_follow_a_share_but_not_a_secret(plant, mask, verdict):
    index = f"mv t1, a4; nop; {mask}\n slli t1, t1, 22; srli t1, t1, 20; la t2, table"
    body = f"{index}; add t1, t1, t2; sw a6, 0(t1); nop; lw t3, 0(t1); li t1, 0"
    assert plant(body, traces=4000).verdict == verdict


INTRINSIC = """
    #include "xmask.h"
    static inline uint32_t opened(const volatile uint32_t *x) {
      const uint32_t first = x[0];
      __asm__ volatile("nop" ::: "memory");
      return mask_b_unmask((masked_t){first, x[1]});
    }
    __attribute__((noipa)) static uint32_t helper(const uint32_t *x) { return opened(x); }
    void f(uint32_t *out, const uint32_t *x) {
      helper(x);
      out[0] = out[1] = 0;
    }
"""


def test_a_leak_in_an_intrinsic_points_into_the_users_file(plant):
    leaks = plant(INTRINSIC, "f.c", traces=2000).leaks
    (leak,) = (each for each in leaks if each.instructions[-1].text.startswith("mask.b.unmask"))
    blamed = leak.instructions[-1]
    assert "xmask.h" in blamed.source
    assert [each.split()[0] for each in blamed.callers][-3:] == ["opened", "helper", "f"]
    assert f"opened ({leak.source})" in blamed.callers


def test_a_window_may_name_a_function(plant):
    whole, helper = (plant(INTRINSIC, "f.c", traces=2000, window=w) for w in (None, "helper"))
    assert helper.verdict == "leaks"
    assert 4 < helper.cycles < whole.cycles - 4
    assert plant(INTRINSIC, "f.c", traces=2000, window="opened").cycles <= helper.cycles


# These run the function `helper`, which leaks, at other cycles than the first trace's first call.
HELPER = "mv t6, ra; jal helper; mv ra, t6; j 2f\nfunction helper\n xor t5, a4, a5; ret\n"
HELPER += "end_function helper\n.section .text.f\n2:"
LAZY = "la t3, table; lw t4, 0(t3); bnez t4, 1f; sw t3, 0(t3); li a5, 0; .rept 60; nop; .endr; 1:"
PUBLIC = "andi a6, a6, 1; {} a6, 1f; li a5, 0; .rept 30; nop; .endr; 1:"


@pytest.mark.parametrize("before", [LAZY, PUBLIC.format("beqz"), PUBLIC.format("bnez")])
def test_a_named_window_follows_its_function(plant, before):
    assert plant(f"{before}\n{HELPER}", traces=4000, window="helper").verdict == "leaks"


def test_a_slower_second_call_can_be_split(plant, monkeypatch):
    monkeypatch.setattr(jobs, "TALLY_BYTES", 20_000)
    slow = "la t3, table; lw t4, 0(t3); sw t3, 0(t3); beqz t4, 1f; .rept 90; nop; .endr\n"
    assert plant(slow + "xor t5, a4, a5; 1:", model="words", traces=400).verdict == "leaks"


def test_a_loop_that_needs_a_mask_ends_soon_without_one(plant):
    with pytest.raises(TesseraError, match="every random bit is zero"):
        plant("1: rbgsamp t1; beqz t1, 1b", masks="off")


def test_the_time_of_an_earlier_call_is_no_leak_of_this_one(plant):
    earlier = "function g\n lw t3, 0(a1); nop; lw t4, 4(a1); xor t3, t3, t4; andi t3, t3, 1\n"
    earlier += "beqz t3, 1f; nop; nop; nop; nop; 1: li t3, 0; li t4, 0; ret\nend_function g"
    source = FRAME.format("") + earlier
    description = DESCRIPTION.replace("bytes=4", 'bytes=4, before=[Call("g", call.arguments)]')
    assert plant(source, "g.S", {"cipher.py": description}, traces=4000).verdict == "clean"


def test_a_public_input_must_not_be_prepared_from_a_secret(plant):
    description = DESCRIPTION.replace("bytes=4", 'bytes=4, prepare=lambda x, p: {"p": x}')
    with pytest.raises(TesseraError, match="derives p from a secret"):
        plant("", more={"cipher.py": description}, traces=4000)
