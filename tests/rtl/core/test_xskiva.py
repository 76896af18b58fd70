"""Xskiva on the core and, for 64-bit words, on the unit alone; its macros and its names."""

import csv
import random
import subprocess
from itertools import product

import pytest

from tessera.firmware.disassembly import custom_instruction
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables
from tests.rtl.core.directed import accepted, assemble, costs, trace, written
from tests.rtl.core.xskiva_model import operations
from tests.rtl.core.xskiva_sweep import INCLUDE, specified, sweep, word, words_of
from tests.support.benches import build_bench

WIDTHS = (32, 64)
SUBAND = 6  # its funct3


def text(operation):
    """An instruction that writes a0 and reads a3 and a4."""
    return f"{operation.mnemonic} a0, a3, {operation.imm or 'a4'}"


@pytest.fixture(scope="module")
def unit():
    """Gives the 64-bit unit's result for each (word, a, b), or None where the word is illegal."""
    program = build_bench("tests/rtl/core/skiva_unit.mk")

    def run(cases):
        lines = "".join(f"{word:x} {a:x} {b:x}\n" for word, a, b in cases)
        answers = subprocess.check_output([program], input=lines, text=True)
        return [None if answer == "illegal" else int(answer, 16) for answer in answers.split()]

    return run


@pytest.fixture
def execute(board, tmp_path, unit):
    """Gives the hardware's result for each (operation, a, b)."""

    def run(width, cases):
        if width == 64:
            return unit([(word(operation), a, b) for operation, a, b in cases])
        lines = [f"li a3, {a}; li a4, {b}; {text(operation)}" for operation, a, b in cases]
        return written(trace(board, assemble(tmp_path, [INCLUDE, *lines])), 10)

    return run


@pytest.mark.parametrize("width", WIDTHS)
def test_known_answers(vectors, execute, width):
    cases, expected = [], []
    for row in csv.DictReader((vectors / f"xskiva{width}.csv").read_text().splitlines()):
        operation = operations(width)[f"{row['mnemonic']} {row['imm']}".strip()]
        assert operation.match == int(row["encoding"], 16)
        cases.append((operation, int(row["rs1"], 16), int(row["rs2"], 16)))
        expected.append(int(row["rd"], 16))
    assert {operation for operation, _, _ in cases} == set(operations(width).values())
    assert [operation(a, b) for operation, a, b in cases] == expected
    assert execute(width, cases) == expected


@pytest.mark.parametrize("width", WIDTHS)
def test_seeded_operands(execute, width):
    generator = random.Random(width)
    pairs = list(product((0, 2**width - 1), repeat=2))
    pairs += [(generator.getrandbits(width), generator.getrandbits(width)) for _ in range(32)]
    cases = [(operation, a, b) for operation in operations(width).values() for a, b in pairs]
    assert execute(width, cases) == [operation(a, b) for operation, a, b in cases]


@pytest.mark.parametrize("width", WIDTHS)
def test_ftchk_passes_good_copies_and_finds_every_flipped_bit(execute, width):
    forms, cases, expected = operations(width), [], []
    for copies, inverted in product((2, 4, 8)[: width // 32 + 1], (0, 1)):
        good = forms[f"redl {copies + inverted}"](0x9E37_79B9, 0)
        check = forms[f"ftchk {copies + inverted * (16 if width == 64 else 1)}"]
        bits = width // copies
        cases += [(check, good, 0), *((check, good ^ 1 << i, 0) for i in range(width))]
        expected += [0, *(forms[f"redl {copies}"](1 << i % bits, 0) for i in range(width))]
    assert execute(width, cases) == expected


def test_every_instruction_takes_one_cycle_and_forwards_its_result(board, tmp_path):
    lines = [f"addi a3, a0, 1; {text(o)}; mv a4, a0" for o in operations(32).values()]
    assert costs(trace(board, assemble(tmp_path, [INCLUDE, *lines]))) == [1] * len(lines)


def test_exactly_the_specified_words_are_legal_on_the_core(board, tmp_path):
    assert accepted(board, tmp_path, sweep()) == specified(32)
    assert len(specified(32)) == 22 + 10 * 32


def test_exactly_the_specified_words_are_legal_on_the_unit(unit):
    results = zip(sweep(), unit((word, 0, 0) for word in sweep()), strict=True)
    assert {word for word, result in results if result is not None} == specified(64)
    assert len(specified(64)) == 43 + 13 * 32


def test_the_base_core_traps(board, tmp_path):
    assert accepted(board, tmp_path, sorted(specified(32)), "base") == set()


def test_exactly_the_legal_words_have_names():
    named = {word for word in filter(custom_instruction, sweep()) if word >> 12 & 7 != SUBAND}
    assert named == specified(32)
    for operation in operations(32).values():
        assert custom_instruction(word(operation)) == text(operation)


@pytest.mark.parametrize("width", WIDTHS)
def test_every_macro_assembles(tmp_path, width):
    forms = operations(width).values()
    assert words_of(tmp_path, map(text, forms), width) == list(map(word, forms))


@pytest.mark.parametrize("width", WIDTHS)
def test_the_include_files_go_together_in_any_order(tmp_path, width):
    includes = [INCLUDE, '.include "xmask.inc"', INCLUDE]
    (tmp_path / "both.s").write_text("\n".join([*includes, "redl a0, a1, 2; rbgsamp a0", ""]))
    flags = [f"-march=rv{width}i", f"-I{ROOT}/gadgets"]
    executables.output(executables.TARGET + "as", *flags, "both.s", cwd=tmp_path)
    listing = executables.output(executables.TARGET + "objdump", "-d", "a.out", cwd=tmp_path)
    assert "0025950b" in listing
    assert "00500573" in listing


@pytest.mark.parametrize("width", WIDTHS)
def test_every_other_immediate_is_refused(tmp_path, width):
    forms = product(("subrot", "redl", "redh", "ftchk"), range(-2, 36))
    bad = [(name, imm) for name, imm in forms if f"{name} {imm}" not in operations(width)]
    with pytest.raises(TesseraError) as error:
        words_of(tmp_path, [f"{name} a0, a1, {imm}" for name, imm in bad], width)
    for name, imm in bad:
        assert f"the immediate {imm} of {name} is not one of" in str(error.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("subrot a0, x10, 2", "rd and rs1 to differ"),
        ("redl a0, q7, 2", "q7 is not a register"),
        ("tr2l a0, a1", "Missing value"),
        *((f"{name} a0, a1, a2", "needs RV64") for name in ("andc32", "xorc32", "xnorc32")),
    ],
)
def test_other_bad_operands(tmp_path, line, message):
    with pytest.raises(TesseraError, match=message):
        words_of(tmp_path, [line], 32)
