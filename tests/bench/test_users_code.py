"""C and settings as people write them, and code that misbehaves."""

import json

import pytest

from tessera import TesseraError, assess_leakage, measure_cycles
from tessera.boards import Board
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import assert_refused, private_build, tessera, write_files
from tests.support.implementations import select

HEAD = "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <assert.h>\n"
COPY = 'Operation("f", Call("f", [Output("z", 4), Input("x", 4)]), lambda x: {"z": x}, 4)'
BODY = "void f(volatile uint32_t *z, const uint32_t *x) { %s }"


@pytest.fixture
def cipher(tmp_path):
    def write(files, operation=COPY):
        description = f"from tessera.spec import *\nCIPHER = Cipher([{operation}])"
        files = {name: HEAD * name.endswith(".c") + text for name, text in files.items()}
        folder = write_files(tmp_path / "mine", {"cipher.py": description} | files)
        return {"folder": folder, "build": build}

    build = private_build(tmp_path)
    return write


def test_a_variant_has_its_own_flags_and_sources(cipher, tmp_path):
    write_files(
        tmp_path,
        {
            "library/copy.c": "#include <limit.h>\n"
            "void f(int *z, const int *x) { for (int i = 0; i < N; i++) z[i] = x[i] + TEXT[3]; }",
            "headers/limit.h": "#define N MINE_SHARES",
            "common.mk": "SOURCES = $(wildcard ../../library/*.c)\n"
            "CPPFLAGS := -I ../../headers '-DTEXT=\"a b\"'",
        },
    )
    # These would break the harness.
    flags = "-O0 -Dtimed_call=gone -Duart_put=gone"
    files = {
        "fast/variant.mk": "include ../../common.mk\n  SHARES := 3",
        "slow/variant.mk": f"include ../../common.mk\nCFLAGS += {flags}",
        "forced/variant.mk": f"include ../../common.mk\noverride CFLAGS += {flags}",
    }
    fast, forced, slow = measure_cycles(**cipher(files))
    assert fast.cycles < slow.cycles == forced.cycles
    assert "-O0" in slow.flags
    assert str(tmp_path / "common.mk") in fast.identity.sources


@pytest.mark.parametrize("flags", ["", "-flto", "-std=c89", "-isystem ../system -DOTHER"])
def test_own_headers_come_first_and_usual_flags_work(cipher, flags):
    source = '#include "heap.h"\n#include "soc.h"\n#ifdef OTHER\n#include <other.h>\n#endif\n'
    files = {"plain/f.c": source + BODY % "*z = *x + HEAP + SOC;", "system/other.h": ""}
    files |= {"heap.h": "#define HEAP 0", "more/soc.h": "#define SOC 0"}
    files["plain/variant.mk"] = f"CFLAGS := -I../more {flags}"
    assert measure_cycles(**cipher(files))[0].verified


def test_a_model_must_return_bytes(cipher):
    operation = COPY.replace('"z": x', '"z": __import__("numpy").frombuffer(x, "u1")')
    with pytest.raises(TesseraError, match="must return z as bytes, not as ndarray"):
        measure_cycles(**cipher({"plain/f.c": BODY % "*z = *x;"}, operation))


def test_one_variants_wrong_settings_do_not_stop_another(cipher):
    files = {"f.c": BODY % "*z = *x;", "plain/variant.mk": "", "lower/variant.mk": "shares := 1"}
    files |= {"lost/variant.mk": "SOURCES := gone.c", "broken/variant.mk": "ifeq"}
    with pytest.raises(TesseraError, match=r"(?s)invalid syntax.*no .*gone.c.*capitals") as caught:
        measure_cycles(**cipher(files))
    assert [each.name for each in caught.value.results] == ["mine/plain"]


def test_a_folder_links_a_built_in_cipher(cipher):
    source = """#include "speck.h"
        _Static_assert(SPECK_SHARES == 2, "");
        void f(uint32_t *z, const uint32_t *x, const uint32_t *key) {
          static speck_schedule schedule;
          speck_expand(&schedule, (const void *)key);
          speck_encrypt((void *)z, (const void *)x, &schedule);
          speck_decrypt((void *)z, (const void *)z, &schedule);
        }"""
    call = 'Call("f", [Output("z", 8), Input("x", 8), Input("key", 16)])'
    files = {"v/f.c": source, "v/variant.mk": "IMPLEMENTATIONS := speck/ise-masked"}
    (result,) = measure_cycles(
        **cipher(files, f'Operation("f", {call}, lambda x, key: {{"z": x}}, 8)')
    )
    assert result.random_bits


def test_arguments_on_the_stack_and_of_64_bits(cipher):
    source = """void f(uint64_t *z, int a, int b, int c, int d, int e, int g, uint64_t split,
                       int h, int i, uint64_t aligned, const uint8_t *x, uint64_t length) {
      *z = a + b + c + d + e + g + split + 10 * h + 100 * i + aligned + x[0] + length; }"""
    numbers = "*map(Constant, range(6)), Constant(2**40, 64), Constant(-1), Constant(3)"
    rest = 'Word("w", 2**50, 64), Input("x", 3), Length("x", bits=64)'
    model = 'lambda w, x: {"z": (15 + 2**40 + 290 + w + x[0] + 3).to_bytes(8, "little")}'
    operation = f'Operation("f", Call("f", [Output("z", 8), {numbers}, {rest}]), {model}, 8)'
    with pytest.raises(TesseraError, match="more than 16"):
        measure_cycles(**cipher({"plain/f.c": source}, operation))
    source = source.replace("uint64_t length", "uint32_t length")
    options = cipher({"plain/f.c": source}, operation.replace(", bits=64", ""))
    assert measure_cycles(**options)[0].verified
    assert assess_leakage(traces=1000, **options)[0].verdict == "leaks"


def test_buffers_fill_the_ram(cipher):
    source = "void f(uint8_t *x, int n) { x[0] = ~x[0]; x[n - 1] = ~x[n - 1]; }"
    model = 'lambda x: {"x": bytes([x[0] ^ 255, *x[1:-1], x[-1] ^ 255])}'
    operation = f'Operation("f", Call("f", [InOut("x", %d), Length("x")]), {model}, 1)'
    options = cipher({"v/f.c": source}, operation % 50_000)
    assert measure_cycles(**options)[0].verified
    with pytest.raises(TesseraError, match=r"with 129,024 bytes of buffers does not fit"):
        measure_cycles(**cipher({}, operation % 64_100))

    cipher({}, operation % 4)
    with Session(Board(build_root=options["build"]), *select(None, options["folder"])) as session:
        (call,) = session.implementation.cipher.operations
        longer = draw_inputs(session.implementation, call, session.rng, x=bytes(40_000))
        assert session.check(call, longer).cycles
        session.harness.write(70_000, b"far")
        assert session.harness.read(70_000, 3) == b"far" != session.harness.read(70_000 % 2**16, 3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("z[200] = 7;", "wrote outside its outputs.* 800 of z"),
        ("z[200] = 0;", "wrote outside its outputs.* 800 of z"),
        ("z[-20] = 0;", "at offset -80 of z"),
        ("z[10000] = 7;", "wrote outside its outputs.* 40,000 of z"),
        ("*(uint32_t *)x = ~*x;", "offset 0 of x.*InOut"),
        (r'printf("debug %d\n", 5);', r"it printed 'debug 5\\n'"),
        ("assert(!x);", 'exited with status 134. It had printed .*"!x" failed'),
    ],
)
def test_misbehaviour_is_named(cipher, body, message):
    with pytest.raises(TesseraError, match=message):
        measure_cycles(**cipher({"plain/f.c": BODY % f"*z = *x; {body}"}))


@pytest.mark.parametrize("command", [measure_cycles, assess_leakage])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("*z = *x ^ ((*x & 0xff) == 0x2a);", "should be 2a"),
        ("*z = *x; while ((*z & 0xff) == 0x2a);", "did not finish.*f.c:5"),
    ],
)
def test_a_rare_failure_is_found_with_its_input(cipher, monkeypatch, command, body, message):
    options = cipher({"plain/f.c": BODY % body})
    monkeypatch.undo()
    with pytest.raises(TesseraError, match=f"(?s){message}.*other inputs.*x=2a"):
        command(**options)


@pytest.mark.parametrize(
    ("mask", "fresh"),
    [
        ("srand(1), rand()", True),
        ("({ uint32_t r; randombytes((uint8_t *)&r, 4); r; })", True),
        ("rand_r(&(unsigned){1})", False),
    ],
)
def test_random_bits_come_from_the_soc_or_that_is_said(cipher, mask, fresh):
    body = f"uint32_t r = ({mask}); z[0] = x[0] ^ r; z[1] = x[1] ^ r;"
    options = cipher({"v/f.c": '#include "randombytes.h"\n' + BODY % body})
    for command, more in ("bench", []), ("leakage", ["--traces=1000", "--model=gates"]):
        done = tessera(command, "--with", options["folder"], *more, build=options["build"])
        assert ("drew no random bit" not in done.stdout + done.stderr) == fresh
    (result,) = json.loads((options["build"] / "verilator/bench.json").read_text())["results"]
    assert result["random_bits"] == 32 * fresh


SHARINGS = {
    "interleaved": ("Interleaved(word=4)", 4),
    "rotated": ("Interleaved(4, Rotated(32))", 4),
    "modular": ("Modular(3329, word=2)", 8),
    "custom": (
        "Custom(lambda v, r: (m := r.randbytes(8)) + xor(m, v), lambda s: xor(s, s[8:]))",
        8,
    ),
}


@pytest.mark.parametrize("name", SHARINGS)
@pytest.mark.parametrize("careful", [False, True])
def test_the_declared_sharing_decides_the_verdict(cipher, name, careful):
    sharing, partner = SHARINGS[name]
    xor = "(xor := lambda a, b: bytes(x ^ y for x, y in zip(a, b)))"
    loads = f"lw a4, 0(a0); {'nop;' * careful} lw a5, {partner}(a0); nop; li a4, 0; li a5, 0"
    source = f'.include "function.inc"\nfunction f\n{loads}; ret\nend_function f\n'
    call = f'Call("f", [InOut("x", 8, {xor} and {sharing})])'
    options = cipher({"v/f.S": source}, f'Operation("f", {call}, lambda x: {{"x": x}}, 8)')
    (result,) = assess_leakage(traces=4000, model="glitch", **options)
    assert result.verdict == ("clean" if careful else "leaks")
    assert bool(result.leaking) != careful
    assert (result.proved == result.probes) == (careful and name in ("interleaved", "rotated"))


def test_a_compiler_that_cannot_serve_is_refused(cipher):
    options = cipher({"plain/f.c": BODY % "*z = *x;"})
    for name, message in ("gone", "no 'gone'"), ("g++", "neither Clang nor a GCC for RISC-V"):
        done = tessera("bench", "--with", options["folder"], "--cc", name, build=options["build"])
        assert_refused(done, message)


def test_a_result_names_its_compiler(cipher):
    options = cipher({"f.c": BODY % "z[0] = x[0]; z[1] = x[1];", "a/variant.mk": "CC := clang"})
    cipher({"b/variant.mk": ""})
    own, usual = measure_cycles(**options)
    (chosen,) = measure_cycles("mine/b", cc="clang", **options)
    assert ["clang" in each.tools.get("cc", "") for each in (own, usual, chosen)] == [1, 0, 1]
    assert any("clang" in name for name in chosen.identity.sources)
