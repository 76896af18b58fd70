"""Xskiva from C: the intrinsics, their portable equivalents, and `tessera savings`."""

import csv
import json
import random
import subprocess

import pytest

from tessera.bench.savings import Cost, Form, compiler_flags, count, forms
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables
from tests.support.helpers import assert_refused, tessera
from tests.support.instructions import compile_intrinsics


def read_vectors(vectors, width):
    with (vectors / f"xskiva{width}.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [(Form(row["mnemonic"], int(row["imm"]) if row["imm"] else None), row) for row in rows]


@pytest.mark.parametrize("width", [32, 64])
def test_portable_c_gives_the_known_answers(tmp_path, vectors, width):
    rows = read_vectors(vectors, width)
    assert {form for form, _ in rows} == set(forms(width))
    cases = "".join(
        f"case {i}: a = {form.call('portable')}; break;\n" for i, form in enumerate(forms(width))
    )
    (tmp_path / "a.c").write_text(
        '#include <stdio.h>\n#include "xskiva_portable.h"\n'
        "int main(void) { int form; unsigned long long a, b;\n"
        f'while (scanf("%d %llx %llx", &form, &a, &b) == 3) {{ switch (form) {{ {cases} }}\n'
        'printf("%llx\\n", a); } }\n'
    )
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}/gadgets", f"-DXSKIVA_WIDTH={width}"]
    executables.output("gcc", "-O1", *flags, "a.c", cwd=tmp_path)
    inputs = "".join(f"{forms(width).index(f)} {row['rs1']} {row['rs2']}\n" for f, row in rows)
    printed = subprocess.check_output([tmp_path / "a.out"], input=inputs, text=True).split()
    assert [int(word, 16) for word in printed] == [int(row["rd"], 16) for _, row in rows]


def test_intrinsics_equal_portable_c_on_the_core(tmp_path):
    rng = random.Random(5)
    words = [0, 2**32 - 1, *(rng.getrandbits(32) for _ in range(30))]
    # Copies that agree, or nearly: random words make ftchk report almost every bit.
    words += [word ^ bit for word in (0x5C5C5C5C, 0xA35CA35C) for bit in (0, 1, 1 << 13, 1 << 31)]
    checks = "".join(
        f'check("{form}", {form.call("xskiva")}, {form.call("portable")});\n' for form in forms(32)
    )
    (tmp_path / "all.c").write_text(f"""
        #include <stdio.h>
        #include "xskiva.h"
        #include "xskiva_portable.h"
        static const slice_t words[] = {{{", ".join(map(hex, words))}}};
        static int equal;
        static void check(const char *name, slice_t x, slice_t y) {{
          if (x == y) equal++; else puts(name);
        }}
        int main(void) {{
          for (int i = 0; i < {len(words)}; i++) {{
            const slice_t a = words[i], b = words[(7 * i + 1) % {len(words)}];
            {checks}
          }}
          check("control", xskiva_redl(0x12345678, 2), portable_redh(0x12345678, 2));
          printf("%d\\n", equal);
        }}""")
    done = tessera("run", tmp_path / "all.c")
    assert "warning" not in done.stderr
    assert done.stdout.split() == ["control", str(len(words) * len(forms(32)))], done.stderr


@pytest.mark.parametrize("width", [32, 64])
def test_each_intrinsic_is_its_instruction(tmp_path, vectors, width):
    encodings = {form: int(row["encoding"], 16) for form, row in read_vectors(vectors, width)}
    words = compile_intrinsics(tmp_path, width, [form.call("xskiva") for form in encodings])
    for (form, encoding), word in zip(encodings.items(), words, strict=True):
        registers = 0x000F_8F80 if form.imm else 0x01FF_8F80
        assert word & ~registers == encoding & ~registers, form


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_nested_subrot_never_overwrites_its_operand(tmp_path, level):
    words = compile_intrinsics(tmp_path, 64, ["xskiva_subrot(xskiva_subrot(a, 8), 2)"], level)
    assert [word >> 7 & 31 != word >> 15 & 31 for word in words] == [True, True]


@pytest.mark.parametrize("call", ["xskiva_subrot(a, 8)", "xskiva_ftchk(a, 18)"])
def test_a_64_bit_form_does_not_compile_for_rv32(tmp_path, call):
    with pytest.raises(TesseraError, match=call[7:12]):
        compile_intrinsics(tmp_path, 32, [call])


def test_counting_known_functions():
    source = """
        unsigned clear(unsigned a, unsigned b) { return a & ~b; }
        unsigned rotate(unsigned a) { return a >> 5 | a << 27; }
        int negate(int a) { return -a; }"""
    base = {"clear": Cost(2, 2), "rotate": Cost(3, 2), "negate": Cost(1, 1)}
    assert count(source, compiler_flags(32)) == base
    extended = {"clear": Cost(1, 2), "rotate": Cost(1, 1), "negate": Cost(1, 1)}
    assert count(source, compiler_flags(32, "_zbb")) == extended


@pytest.mark.parametrize("body", ["return a * *p;", "while (*p) a++; return a;"])
def test_code_with_a_call_or_a_loop_is_not_counted(body):
    with pytest.raises(TesseraError, match="f has a branch or a call"):
        count(f"int f(int a, volatile int *p) {{ {body} }}", compiler_flags(32))


def test_the_command_tabulates_every_form(tmp_path):
    done = tessera("savings", build=tmp_path)
    assert done.returncode == 0, done.stderr
    stored = json.loads((tmp_path / "verilator" / "savings.json").read_text())["results"]
    found = {(result["name"], result["isa"]): result for result in stored}
    assert set(found) == {(str(f), f"RV{w}{x}") for w in (32, 64) for x in "IB" for f in forms(w)}
    # A rotation and an XOR; the base ISA builds the rotation from three instructions.
    # With Zbb it is one, but GCC 12 loads the distance into a register.
    assert [found["ftchk 2", isa]["instructions_saved"] for isa in ("RV32I", "RV32B")] == [3, 2]
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["ftchk", "2", "4", "3", "1.50", "3", "2", "1.00"] in rows


def test_the_command_keeps_a_damaged_result_file(tmp_path):
    path = tmp_path / "verilator" / "savings.json"
    path.parent.mkdir()
    path.write_text("{")
    assert_refused(tessera("savings", build=tmp_path), "not valid JSON")
    assert path.read_text() == "{"
