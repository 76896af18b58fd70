"""A leakage test withholds what an operation makes public, and nothing else."""

import pytest

from tessera import TesseraError, assess_leakage, repair_leaks
from tests.support.helpers import private_build, write_files

DESCRIPTION = """
    from tessera.spec import *
    call = Call("f", [Output("z", 4, "none"), Input("x", 8)])
    CIPHER = Cipher([Operation("f", call, lambda x: {{"z": x[:4]}}, 4, opens={})])
"""
FIRST_WORD = "lambda x: x[:4]"
OPEN_FIRST = "lw a4, 0(a1); nop; lw a5, 8(a1); nop; b_publish a4, a4, a5; sw a4, 0(a0); forget a5"


def planted(tmp_path, body, opens=FIRST_WORD):
    source = f'.include "boolean.inc"\n.include "function.inc"\nfunction f\n{body}\nret\n'
    folder = write_files(
        tmp_path / "mine", {"cipher.py": DESCRIPTION.format(opens), "v/f.S": source}
    )
    return {"folder": folder, "traces": 4000, "build": private_build(tmp_path)}


def test_a_published_value_is_no_leak_and_the_result_says_so(tmp_path):
    (result,) = assess_leakage(**planted(tmp_path, OPEN_FIRST))
    assert (result.verdict, result.model, result.withheld) == ("clean", "glitch", 1)
    assert "but what it makes public" in result.coverage


@pytest.mark.parametrize(
    ("body", "opens"),
    [
        (OPEN_FIRST, "None"),
        (OPEN_FIRST.replace("b_publish", "b_unmask"), FIRST_WORD),
        (f"{OPEN_FIRST}; lw a2, 4(a1); nop; lw a2, 12(a1); forget a2", FIRST_WORD),
    ],
)
def test_all_else_still_leaks(tmp_path, body, opens):
    (result,) = assess_leakage(**planted(tmp_path, body, opens))
    assert result.verdict == "leaks"


def test_a_leak_after_a_withheld_instruction_is_blamed_where_it_is(tmp_path):
    waiting = OPEN_FIRST.replace("nop; b_publish", "b_publish")
    body = f".rept 4; {waiting}; .endr; lw a2, 4(a1); nop; lw a2, 12(a1); forget a2; nop; nop; nop"
    (result,) = assess_leakage(**planted(tmp_path, body))
    assert {each.instructions[-1].text for each in result.leaks} == {"lw a2, 12(a1)"}


def test_publishing_one_secret_bit_is_refused(tmp_path):
    more = "lw a2, 4(a1); andi a2, a2, 8; lw a3, 12(a1); andi a3, a3, 8; b_publish a2, a2, a3"
    with pytest.raises(
        TesseraError, match=r"b_publish in f \(.*f\.S:5\) gives a value that is not"
    ):
        assess_leakage(**planted(tmp_path, f"{OPEN_FIRST}\n{more}"))


def test_a_repair_keeps_the_mark(tmp_path):
    (result,) = repair_leaks(**planted(tmp_path, OPEN_FIRST.replace("nop;", "", 1)))
    assert (result.ok, result.leaks > 0, result.operations[0].leakage.withheld) == (True, True, 1)


@pytest.mark.parametrize(
    ("only", "op"),
    [
        ("keys/masked", None),
        ("speck/ise2-masked", "ctr"),
        pytest.param("speck/ise2-masked", "cmac,cmac-forged", marks=pytest.mark.slow),
        pytest.param("aes/isa-masked", "ctr", marks=pytest.mark.slow),
        pytest.param("ascon/isa-masked", "open-forged", marks=pytest.mark.slow),
        ("ascon/ise2-masked", "open-bytes-forged"),
    ],
)
def test_the_modes_are_clean(tmp_path, only, op):
    """`make campaigns` has the other ciphers and variants."""
    results = assess_leakage(only, op=op, traces=6000, build=private_build(tmp_path))
    assert {(each.model, each.verdict) for each in results} == {("glitch", "clean")}
