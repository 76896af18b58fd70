"""The lab finds each leak that is planted for it, and blames the right line and signal."""

import re
import shutil
from pathlib import Path

import pytest

from tessera import assess_leakage
from tessera.compiler.machine import Line
from tessera.lab.places import Rule
from tessera.support.sources import ROOT
from tests.support.helpers import private_build, write_files
from tests.support.implementations import select

# A gadget gets the two shares of x at a1. The line that is to be blamed ends in `# leaks`.
DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    call = Call("gadget", [Output("zero", 4), Input("x", 4, secret={secret})])
    CIPHER = Cipher([Operation("run", call, lambda x: {{"zero": bytes(4)}}, bytes=4)])
"""
FRAME = """
.include "function.inc"
.include "xmask.inc"
function gadget
{body}
    nop
    sw zero, 0(a0)
    sw zero, 4(a0)
    ret
end_function gadget
"""
LOAD = "lw a4, 0(a1); nop; lw a5, 4(a1); nop\n"
# The shares are cut to one bit. For whole bytes, x0 * x1 has a biased bit for only 8 secrets of
# 256, which a short campaign cannot see.
SELF_PRODUCT = LOAD + "andi a4, a4, 1; nop; andi a5, a5, 1; nop\n mask.f.mul a6, a4, a4 # leaks"


def assess(tmp_path, only, op, traces=1500, **options):
    build = private_build(tmp_path)
    (result,) = assess_leakage(only, op=op, traces=traces, workers=1, build=build, **options)
    return result


@pytest.fixture
def plant(tmp_path):
    def run(body, config=None, secret=True, traces=1500):
        files = {
            "cipher.py": DESCRIPTION.format(secret=secret),
            "masked/gadget.S": FRAME.format(body=body),
        }
        folder = write_files(tmp_path / "planted", files)
        return assess(tmp_path, None, "run", traces, folder=folder, config=config)

    return run


def line(place):
    path, number = place.source.rsplit(":", 1)
    return Path(path).read_text().splitlines()[int(number) - 1].strip()


def assert_blamed(result, signal, rule=None):
    """The marked line is the only cause, and the signal leaks most."""
    assert result.verdict == "leaks"
    assert [line(leak).endswith("# leaks") for leak in result.leaks] == [True], result.leaks
    worst = result.leaks[0]
    assert re.search(signal, worst.signal), worst.signals
    assert rule is None or (worst.advice, worst.any_core) == (rule.advice, rule.any_core)
    return worst


def test_a_register_overwritten_with_the_other_share(plant):
    result = plant("lw a4, 0(a1)\n nop\n nop\n lw a4, 4(a1) # leaks")
    worst = assert_blamed(result, "^a4$", Rule.REGISTER)
    assert line(worst.instructions[0]) == "lw a4, 0(a1)"


def test_the_two_shares_loaded_back_to_back(plant):
    result = plant("lw a4, 0(a1)\n lw a5, 4(a1) # leaks")
    worst = assert_blamed(result, "read_data|ram_data|loaded|memory_result", Rule.BUS)
    assert line(worst.instructions[0]) == "lw a4, 0(a1)"


def test_one_share_stored_over_the_other(plant):
    assert_blamed(
        plant(LOAD + "sw a4, 0(a0); nop\n sw a5, 0(a0) # leaks"), "the RAM word at", Rule.STORED
    )


def test_a_pair_times_itself_leaks_without_blinding(plant):
    assert_blamed(plant(SELF_PRODUCT, config="no-blinding"), r"u_mul\.")


def test_blinding_removes_that_leak(plant):
    assert plant(SELF_PRODUCT).verdict == "clean"


def test_a_single_bit(plant):
    """Bit 0 of share 1 replaces that of share 0, among 31 bits that toggle at random."""
    body = "rbgsamp a6; andi a6, a6, -2; andi a5, a5, 1; nop; or a6, a6, a5; nop\n"
    result = plant(LOAD + body + "mv a4, a6 # leaks", traces=30_000)
    assert_blamed(result, "^a4$", Rule.REGISTER)


def test_a_running_time_that_depends_on_a_secret(plant):
    branch = "beqz a4, 1f # leaks\n nop; nop; nop; nop; nop\n1:"
    result = plant(LOAD + "xor a4, a4, a5; andi a4, a4, 1; nop\n" + branch)
    assert result.verdict == "leaks"
    worst = result.leaks[0]
    assert worst.signal.startswith("timing: ")
    assert line(worst).endswith("# leaks")


def test_an_operation_with_nothing_secret_is_inconclusive(plant):
    result = plant(LOAD, secret=False)
    assert (result.verdict, result.control_leaks) == ("inconclusive", False)


def test_the_example_leaks_and_its_twin_is_clean(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "whiten", tmp_path / "whiten")
    build = private_build(tmp_path)
    leaky, repaired = assess_leakage(folder=folder, traces=1500, workers=1, build=build)
    assert (leaky.complaint, repaired.ok) == ("whiten/leaky whiten leaks at order 1", True)
    assert (leaky.verdict, repaired.verdict) == ("leaks", "clean")
    blamed = sorted(line(leak).split("/*")[1] for leak in leaky.leaks)
    assert blamed == [" key, share 1 */", " text, share 1 */"]


@pytest.fixture(scope="module")
def xmask():
    (implementation,) = select("xmask")
    return implementation


@pytest.mark.parametrize(
    "name", ["b2a", "a2b", "b.and.same", "b.sub.inverted", "a.add", "f.mul.rotated", "f.aff"]
)
def test_xmask_instructions_are_clean(tmp_path, name):
    assert assess(tmp_path, "xmask", name).verdict == "clean"


@pytest.mark.parametrize("name", ["b.mask", "a.mask", "b.unmask", "a.unmask"])
def test_instructions_that_handle_the_plain_value_leak(tmp_path, xmask, name):
    assert xmask.cipher.operation(name).handles_plain
    result = assess(tmp_path, "xmask", name, traces=300)
    blamed = [leak.instructions[-1].text.split()[0] for leak in result.leaks]
    assert (f"mask.{name}" if "unmask" in name else "lw") in blamed


# a6 is a slice word of two shares.
SLICED = '.include "xskiva.inc"\n' + LOAD + "tr2l a6, a4, a5; nop\n"


def test_xskiva_keeps_the_shares_of_a_slice_word_apart(plant):
    steps = ["subrot t0, a6, 2", "subrot t1, t0, 2", "redl t2, a6, 3", "ftchk t3, a6, 4"]
    steps += ["andc16 t4, a6, a6", "xorc8 t5, t0, zero", "invtr2l a2, a6, a6", "invtr2h a3, a6, a6"]
    clear = "".join(f"li {step.split()[1]} 0\n" for step in steps)
    assert plant(clear + SLICED + "; nop; nop; nop\n".join(steps)).verdict == "clean"


def test_a_slice_word_followed_by_its_own_rotation(plant):
    result = plant(
        SLICED + "subrot t2, a6, 2; nop; nop; nop; xori t0, a6, 0\n xori t1, t2, 0 # leaks"
    )
    assert_blamed(result, "port|u_a|u_bank")


def test_mv_passes_a_slice_word_through_the_adder(plant):
    assert_blamed(plant(SLICED + "mv t0, a6 # leaks", traces=4000), "gate|alu", Rule.UNIT)


def test_the_compilers_copy_does_not(plant):
    assert plant(SLICED + "".join(Line("mv", "t0", ("a6",)).text()), traces=4000).verdict == "clean"
