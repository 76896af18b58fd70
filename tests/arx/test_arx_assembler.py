"""The ARX assembler: its language, its errors, and its place in the firmware build."""

import os
import subprocess
import sys
from contextlib import chdir

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessera.arx.assembler import assemble
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support.helpers import assert_refused, private_build, tessera, write_files

PI = ROOT / "ciphers/pi/arx/pi.arx"


def words(folder, body):
    path = folder / "a.arx"
    path.write_text(f".program p\n{body}\nhalt\n")
    return assemble(path).programs["p"][:-1]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("add.16 d0, d0, d0", 0x20000000),
        ("sub.32 d1, d2, d3", 0x48004103),
        ("xor.64 d127, d0, d127, rol 63", 0x77FFC07F),
        ("and.16 d0, d127, d0, ror 1", 0x81E03F80),
        ("or.32 d0, d0, d1, ror 0", 0xA8000001),
        ("mov.64 d1, d2, rol 32", 0xB4004102),
        ("halt", 1),
        (
            ".set in, 3\n.name x, d[4*in+1]\nADD.16\tD0,x[-1][ 7/2 ],d[~0&0x11] , ROL(1<<2)",
            0x20800791,
        ),
    ],
)
def test_encodings(tmp_path, text, word):
    assert words(tmp_path, text) == [word]


def test_macros_repeats_and_includes_expand(tmp_path):
    macros = r"""
        .macro define w
        .macro copy\w a, ab  # neither parameter hides the other
        mov.\w \a, \ab
        .endm
        .endm
    """
    write_files(tmp_path, {"x/a#.inc": '.include "b.inc"', "x/b.inc": macros})
    body = '.include "x/a#.inc"\ndefine 32\n.set i, 0\n.rept 2\n.rept 2\ncopy32 d[i], d9\n'
    body += ".set i, i + 1\n.endr\n.rept 0\nnonsense\n.endr\n.endr"
    assert words(tmp_path, body) == words(
        tmp_path, "\n".join(f"or.32 d{i}, d9, d9" for i in range(4))
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-8"])
def test_a_source_is_read_however_it_was_saved(tmp_path, encoding):
    text = "# \xe9\n" + PI.read_text().upper().replace("  ", "\t")
    (tmp_path / "a.arx").write_text(text, encoding=encoding, newline="\r\n")
    assert [*assemble(tmp_path / "a.arx").programs.values()] == [*assemble(PI).programs.values()]


def test_a_comment_may_be_in_a_code_page(tmp_path):
    (tmp_path / "a.arx").write_text(".program p\nhalt  # \xe9\n", encoding="cp1252")
    assert len(assemble(tmp_path / "a.arx").programs["p"]) == 1


def test_the_64_bit_star_has_36_instructions():
    assert len(assemble(PI).programs["pi_arx_star64"]) == 36 + 1


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("mul.32 d0, d0, d0", 2, "unknown instruction"),
        ("add d0, d0, d0", 2, "needs the width"),
        ("add.32 d0, d0", 2, "expected add.32 d, a, b"),
        ("add.32 d0, d0, d128", 2, "outside 0 to 127"),
        ("add.32 d0, d0, d[-1]", 2, "outside 0 to 127"),
        ("add.32 d0, d0, 5", 2, "expected d0 to d127"),
        ("mov.32 d0, d0, d1", 2, "expected rol n"),
        ("mov.16 d0, d0, rol 16", 2, "rotates by 0 to 15, not 16"),
        ("halt 1", 2, "no operands"),
        (".set i, j", 2, "j is not a number"),
        (".set i, 1 / 0", 2, "divides by zero"),
        (".set i, 9 ** 9 ** 9", 2, "not an integer expression"),
        (".set i, 1.5", 2, "not an integer expression"),
        (".set i, exit()", 2, "not an integer expression"),
        (".set i, " + "-" * 990 + "x(", 2, "not an integer expression"),
        (".set i, 1 << (1 << 40)", 2, "a shift must be"),
        (".set i, 2\n.rept 99\n.set i, i * i\n.endr", 4, "more than 64 bits"),
        (".set i", 2, "expected .set name, expression"),
        (".name d1, d2", 2, "already names"),
        (".word 1", 2, "unknown directive"),
        (".endr", 2, "nothing to end"),
        (".rept 2", 2, "has no .endr"),
        (".rept -1\n.endr", 2, "repeats 0 to"),
        (".rept 1 << 60\n.endr", 2, "repeats 0 to"),
        (".rept 99999\n.rept 99999\n.endr\n.endr", 3, "expands to more than"),
        (".rept 40000\nhalt\n.endr", 3, "more than the RAM"),
        (".macro m\nm\n.endm\nm", 3, "nest more than"),
        (".macro m a\nm \\a\\a\n.endm\nm x", 3, "longer than"),
        (".macro m a\n.endm\nm", 4, "expected m a"),
        (".macro m a, a\n.endm", 2, "two parameters"),
        (".macro halt\n.endm", 2, "already an instruction"),
        ('.include "a.arx"', 1, "does not end with halt"),
        ('.include "/dev/zero"', 2, "there is no file"),
        (".include a", 2, 'expected .include "file"'),
        ("halt\n.program p", 3, "second program p"),
        ("halt\n.program a;b", 3, "expected a name"),
        ("mov.64 d0, d0\n.program q", 1, "does not end with halt"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_its_line(tmp_path, body, line, message):
    with pytest.raises(TesseraError, match=f"a.arx:{line}: .*{message}") as caught:
        words(tmp_path, body)
    assert len(str(caught.value).splitlines()) < 10


def test_an_error_names_the_macros_and_includes_on_its_way(tmp_path):
    files = {"m.inc": ".macro inner x\nmov.64 \\x, d0\n.endm", "b.inc": "\n\ninner d200"}
    with pytest.raises(TesseraError) as caught:
        words(write_files(tmp_path, files), '.include "m.inc"\n.include "b.inc"')
    assert str(caught.value).replace(f"{tmp_path}/", "").splitlines() == [
        "m.inc:2: d200 is word 200, outside 0 to 127",
        "  in inner, called from b.inc:3",
        "  included from a.arx:3",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "has no .program"), ("halt", "needs a .program"), ('.include "a.arx"', "nest more than")],
)
def test_a_file_needs_a_program(tmp_path, text, message):
    with pytest.raises(TesseraError, match=message):
        assemble(write_files(tmp_path, {"a.arx": text}) / "a.arx")


@given(st.data())
def test_damaged_sources_fail_cleanly(tmp_path_factory, data):
    text = (ROOT / "ciphers/speck/arx/speck.arx").read_text()
    at = data.draw(st.integers(text.index(".set"), len(text)))
    damage = data.draw(st.text(' \n,[]()\\"#.d09-\0\xb2\u0663', max_size=3))
    path = tmp_path_factory.getbasetemp() / "damaged.arx"
    path.write_text(text[:at] + damage + text[at + 1 :])
    try:
        outcome = all(program[-1] == 1 for program in assemble(path).programs.values())
    except TesseraError as error:
        outcome = str(error).startswith(f"{path}:")
    assert outcome


def test_the_command_spoils_no_file(tmp_path):
    good, bad = ".program p\nhalt\n", ".program p\nhlat\n"
    write_files(tmp_path, {"good.arx": good, "bad.arx": bad, "out.s": "kept"})

    def command(*arguments):
        with chdir(tmp_path):
            return tessera("arx-asm", *arguments, build=None)

    assert command("good.arx").stdout.split() == ["p:", "0", "00000001"]
    assert_refused(command("bad.arx", "--out=out.s"), "bad.arx:2: unknown instruction")
    assert_refused(command("good.arx", "--out=./good.arx"), "will not write over")
    assert [(tmp_path / name).read_text() for name in ("good.arx", "out.s")] == [good, "kept"]


TURN = '.include "by how much.inc"\n.program turn\nmov.32 d0, d0, rol N\nhalt\n'


def test_a_users_makefile_follows_includes(tmp_path):
    main = """
        #include <stdio.h>
        #include "arx.h"
        extern const arx_program_t turn;
        int main(void) {
          arx_write(0, 1);
          if (arx_run(&turn)) return 1;
          printf("%d", (int)arx_read(0));
        }
    """
    makefile = f"SOURCES := main.c turn.arx\ninclude {ROOT}/bsp/firmware.mk\n"
    write_files(tmp_path, {"main.c": main, "turn.arx": TURN, "Makefile": makefile})
    for distance in 3, 5:
        (tmp_path / "by how much.inc").write_text(f".set N, {distance}")
        make = ["make", "-s", f"TESSERA_COMMAND={sys.executable} -m tessera"]
        subprocess.run(make, cwd=tmp_path, check=True, env={**os.environ, "MAKEFLAGS": ""})
        assert tessera("run", tmp_path / "firmware.elf", "--config=arx").stdout == str(2**distance)


def test_a_users_cipher_runs_on_the_element(tmp_path):
    files = {
        "cipher.py": """
            from tessera.families import with_arx
            from tessera.spec import Call, Cipher, Input, Operation, Output
            call = Call("toy", [Output("y", 4), Input("x", 4)])
            CIPHER = with_arx(Cipher([Operation("turn", call, lambda x: {"y": x[3:] + x[:3]}, 4)]))
        """,
        "arx/variant.mk": "SHARES := 1\nCONFIG := arx\n",
        "arx/toy.c": """
            #include "arx_call.h"
            ARX_LOADER(toy, turn)
            void toy(uint32_t *y, const uint32_t *x) {
              ARX_HALF(0, 0) = *x;
              arx_call(&turn);
              *y = ARX_HALF(0, 0);
            }
        """,
        "arx/turn.arx": TURN,
        "arx/by how much.inc": ".set N, 8",
    }
    folder, build = write_files(tmp_path / "my work" / "toy", files), private_build(tmp_path)
    assert "Every output matched" in tessera("bench", "--with", folder, build=build).stdout
    (folder / "arx/by how much.inc").write_text(".set N, 32")
    assert_refused(tessera("bench", "--with", folder, build=build), f"{folder}/arx/turn.arx:3: ")
