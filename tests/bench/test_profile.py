"""`make profile`: every cycle is charged once, to the right line and for the right reason."""

import pytest

from tessera import measure_cycles, profile_cycles
from tests.support.helpers import assert_refused, private_build, tessera, write_files

DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    call = Call("f", [Output("y", 4), Input("x", 4)])
    CIPHER = Cipher([Operation("run", call, lambda x: {"y": MODEL}, bytes=4)])
"""
STALLS = """\
.include "function.inc"
.include "xmask.inc"
function f
    lw a2, 0(a1)
    mv a3, a2
    divu a4, a0, a1
    mask.b.add a4, a6, a6
    mask.b.and t1, a6, a6
    mask.b2a t1, a6
    sw a3, 0(a0)
    ret
end_function f
"""
REMAINDERS = """\
#include <stdint.h>
__attribute__((noipa)) static uint32_t reduce(uint32_t x, uint32_t m) { return x % m; }
void f(uint32_t *y, const uint32_t *x) {
  for (int i = 0; i < 10; ++i) *y = *x + reduce(3329, 3329);
}
"""


def own(tmp_path, file, source, model="x"):
    files = {"cipher.py": DESCRIPTION.replace("MODEL", model), f"plain/{file}": source}
    return write_files(tmp_path / "mine", files)


@pytest.mark.parametrize("only", ["chacha20/ise2-masked", "speck/isa-masked", "aes/lockstep2"])
def test_the_parts_add_up_to_the_cycles_of_the_benchmark(tmp_path, only):
    options = {"op": "block" if "chacha20" in only else "encrypt"}
    options["build"] = private_build(tmp_path)
    (profile,), (measured,) = profile_cycles(only, **options), measure_cycles(only, **options)
    assert (profile.cycles, profile.instructions) == (measured.cycles, measured.instructions)
    assert profile.instructions + sum(profile.stalls.values()) == measured.cycles
    for costs in profile.functions, profile.lines:
        assert sum(each.cycles for each in costs) == measured.cycles


def test_each_stall_is_charged_to_its_line(tmp_path):
    (result,) = profile_cycles(folder=own(tmp_path, "f.S", STALLS), build=private_build(tmp_path))
    ours = [each for each in result.lines if "f.S" in each.place and each.stalls]
    assert {each.dearest.split()[0]: each.stalls for each in ours} == {
        "mv": {"late operand": 1},
        "divu": {"multiply or divide": 33},
        "mask.b.and": {"masked adder": 4},
        "mask.b2a": {"masked adder": 6},
        "ret": {"jump": 2},
    }


def test_the_command_leads_to_the_remainder(tmp_path):
    folder = own(tmp_path, "f.c", REMAINDERS)
    done = tessera("profile", f"--with={folder}", build=private_build(tmp_path))
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines() if "remu" in line]
    assert [row[0].rpartition("/")[2] for row in rows] == ["reduce", "f.c:2"]
    assert "multiply or divide 330" in done.stdout


def test_a_wrong_output_gets_no_profile(tmp_path):
    folder = own(tmp_path, "f.S", STALLS, model="bytes(4)")
    assert_refused(
        tessera("profile", f"--with={folder}", build=private_build(tmp_path)), "should be"
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ([], "name what to profile"),
        (["--only=aes/plain", "--op=seal"], "seal"),
        (["--only=aes/plain", "--board=ulx3s"], "simulator"),
    ],
)
def test_bad_options_are_refused(options, phrase):
    assert_refused(tessera("profile", *options), phrase)
