"""The glitch model on the whole SoC: what it adds to the gates, and what the core keeps apart."""

import pytest

from tessera import assess_leakage
from tessera.lab.places import Rule
from tests.leakage.test_cases import DESCRIPTION, FRAME
from tests.support.helpers import assert_bad_verdict, private_build, tessera, write_files

GAP = "nop; nop; nop\n"
# The two shares of a bit lie side by side in t1, and no net ever settles on a value of both.
SIDE_BY_SIDE = f"andi t1, a4, 1; nop; andi t5, a5, 1; slli t5, t5, 1; nop; or t1, t1, t5; {GAP}"


@pytest.fixture
def folder(tmp_path):
    def write(body):
        files = {"cipher.py": DESCRIPTION, "masked/f.S": FRAME.format(body)}
        return write_files(tmp_path / "planted", files)

    return write


@pytest.fixture
def plant(folder, tmp_path):
    build = private_build(tmp_path)

    def run(body, **options):
        (result,) = assess_leakage(folder=folder(body), build=build, traces=4000, **options)
        return result

    return run


def test_a_leak_that_needs_a_glitch_fails_by_default_and_not_on_the_gates(plant):
    body = SIDE_BY_SIDE + f"srli t2, t1, 1; {GAP} li t1, 0; li t2, 0"
    gates, result = plant(body, model="gates"), plant(body)
    assert (gates.model, gates.verdict, gates.proved) == ("gates", "clean", None)
    assert (result.model, result.verdict) == ("glitch", "leaks")
    assert result.leaking > 0
    assert result.proved + result.leaking + result.open == result.probes

    leak = result.leaks[0]
    assert "u_alu" in leak.signal
    assert sorted(wire.split(" of ")[0] for wire in leak.wires) == ["bit 0", "bit 1"]
    assert (leak.instructions[-1].text, leak.advice) == ("srl t2, t1, 0x1", Rule.GLITCH.advice)


def test_the_command_names_the_wires_and_counts_the_probes(folder, tmp_path):
    where = folder(SIDE_BY_SIDE + f"srli t2, t1, 1; {GAP} li t1, 0; li t2, 0")
    done = tessera("leakage", f"--with={where}", "--traces=4000", build=private_build(tmp_path))
    assert_bad_verdict(done, "leaks")
    for phrase in "sees bit 0 of", "sees bit 1 of", "srl t2, t1, 0x1", "probes proved":
        assert phrase in done.stdout


def test_bitwise_instructions_may_read_such_a_word(plant):
    result = plant(SIDE_BY_SIDE + f"xori t2, t1, 3; and t2, t2, a6; {GAP} li t1, 0; li t2, 0")
    assert (result.model, result.verdict, result.leaking) == ("glitch", "clean", 0)


def test_registers_that_an_instruction_does_not_name_stay_out_of_sight(plant):
    """Both shares lie in one bank, and each read changes the selects."""
    reads = "".join(f"xori t5, {each}, 1; li t5, 0\n" for each in ("a2", "a6", "a4", "t1", "t3"))
    result = plant(f"xori a2, a5, 0; {GAP} {reads} li a2, 0")
    assert (result.verdict, result.proved) == ("clean", result.probes)


@pytest.mark.parametrize(
    "permute", ["rori a5, a5, 5", "rori a5, a5, 6", "brev8 a5, a5; rev8 a5, a5"]
)
def test_a_permuted_share_may_follow_the_other_from_either_bank(plant, permute):
    result = plant(f"{permute}; {GAP} xori t3, a4, 0; xori t6, a5, 0; {GAP} li t3, 0; li t6, 0")
    assert (result.model, result.verdict) == ("glitch", "clean")


def test_only_one_path_is_followed_and_the_result_says_so(plant):
    result = plant("rbgsamp t1; andi t1, t1, 1; beqz t1, 1f; nop; 1: nop")
    assert (result.verdict, result.strayed > 0) == ("clean", True)
    assert "one of its paths" in result.coverage
