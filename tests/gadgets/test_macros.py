"""The assembler macros and the C intrinsics of the custom instructions."""

import pytest

from tessera.firmware.disassembly import XMASK, XMASK2, custom_instruction
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera
from tests.support.instructions import assemble

CUSTOM = XMASK | XMASK2
OPERANDS = {"P": ["a0", "s2", "t5"], "R": ["a1", "t6", "ra"], "N": ["31"] * 4, "S": ["2"] * 4}


def example(name, odd=None):
    kinds = CUSTOM[name][1]
    operands = ["a3" if i == odd else OPERANDS[kind][i] for i, kind in enumerate(kinds)]
    return f"{name} {', '.join(operands)}"


def test_every_instruction_assembles_and_is_named_again(tmp_path):
    lines = [example(name) for name in CUSTOM]
    assert [custom_instruction(word) for word in assemble(tmp_path, lines)] == lines


def test_encodings_by_hand(tmp_path):
    lines = ["mask.b.and a0, a2, a4", "mask.a2b x2, fp", "mask.b.rori a0, a0, 1+2", "rbgsamp t6"]
    assert assemble(tmp_path, lines) == [0x80E6755B, 0x0004815B, 0xC035255B, 0x00500FF3]
    assert custom_instruction(0x80E6755B | 1 << 7) is None


@pytest.mark.parametrize("name", [name for name in CUSTOM if "P" in CUSTOM[name][1]])
def test_an_odd_register_in_a_pair_is_an_error(tmp_path, name):
    for position, kind in enumerate(CUSTOM[name][1]):
        if kind == "P":
            with pytest.raises(TesseraError, match="a3 is an odd register"):
                assemble(tmp_path, [example(name, odd=position)])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mask.b.slli a0, a0, 32", "not in 0..31"),
        ("mask.b.srli a0, a0, -1", "not in 0..31"),
        ("mask.b.rorxor a0, a0, a2, 32", "not in 0..31"),
        ("mask.b.zip a0, a0, 3", "not in 1..2"),
        ("mask.f.sqrmul a0, a0, a2, 0", "not in 1..3"),
        ("mask.b.not a0, q7", "q7 is not a register"),
        ("mask.b.xor a0, a2", "Missing value"),
    ],
)
def test_other_bad_operands(tmp_path, line, message):
    with pytest.raises(TesseraError, match=message):
        assemble(tmp_path, [line])


def test_every_intrinsic(tmp_path):
    x, y = 0x57C1_8002, 0x83FF_0187
    boolean = {
        "mask_b_remask(x)": x,
        "mask_b_not(x)": ~x,
        "mask_b_and(x, y)": x & y,
        "mask_b_ior(x, y)": x | y,
        "mask_b_xor(x, y)": x ^ y,
        "mask_b_add(x, y)": x + y,
        "mask_b_sub(x, y)": x - y,
        "mask_b_slli(mask_b_srli(x, 3), 1)": x >> 3 << 1,
        "mask_b_rori(x, 8)": 0x0257_C180,
        "mask_a2b(mask_a_add(mask_b2a(x), mask_a_mask(5)))": x + 5,
        "mask_b_mask(mask_a_unmask(mask_a_remask(mask_a_sub(mask_b2a(x), mask_b2a(y)))))": x - y,
        "mask_f_mul(mask_b_mask(0x57570201), mask_b_mask(0x83138799))": 0xC1FE_1599,
        "mask_f_sqr(mask_b_mask(0x01021080))": 0x0104_1B9A,
        "mask_f_aff(x, 0x0102040810204080)": 0xEA83_0140,
        "mask_b_rorxor(x, y, 8)": 0x0257_C180 ^ y,
        "mask_b_xorror(x, mask_b_xor(x, y), 16)": 0x0187_83FF,
        "mask_b_andn(x, y)": x & ~y,
        "mask_b_unzip(mask_b_add2(mask_b_zip(x, 1), mask_b_zip(x, 1)), 1)": 0xAF82_0004,
        "mask_b_unzip(mask_b_sub2(mask_b_zip(y, 1), mask_b_zip(x, 1)), 1)": 0x2C3E_8185,
        "mask_b_packe(x, y)": 0xFF87_C102,
        "mask_b_packo(x, y)": 0x8301_5780,
        "mask_f_sqrmul(mask_b_mask(0x01021080), mask_b_mask(0x02020101), 1)": 0x0208_1B9A,
        "mask_b_mask(rbgsamp() != rbgsamp())": 1,
    }
    prints = "".join(f'printf("%08lx\\n", mask_b_unmask({call}));\n' for call in boolean)
    (tmp_path / "all.c").write_text(
        '#include <stdio.h>\n#include "xmask.h"\nint main(void) {\n'
        f"masked_t x = mask_b_mask({x}u), y = mask_b_mask({y}u);\n{prints}}}\n"
    )
    done = tessera("run", tmp_path / "all.c")
    assert "warning" not in done.stderr
    assert done.stdout.split() == [f"{value % 2**32:08x}" for value in boolean.values()]
