"""The gadgets on slice words: their values on the RTL, their transitions, and the lab's verdict."""

import random
from itertools import product

import pytest

from tessera.compiler.protection import Protection
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.gadgets.lane_model import is_strongly_non_interfering, leaks
from tests.support.helpers import private_build, tessera
from tests.support.instructions import assemble
from tests.support.slice_words import LAYOUTS, MASKED, encode, value

PUBLISHED = ROOT / "examples" / "published-and"


def select(layout, base_isa=False):
    return f"sliced_layout {layout.shares}, {layout.copies}, {layout.complementary:d}, {base_isa:d}"


def gadget(folder, layout, *lines):
    return assemble(folder, ['.include "sliced.inc"', select(layout), *lines])


@pytest.mark.parametrize("layout", MASKED, ids=lambda layout: layout.name)
def test_no_transition_leaks_below_the_number_of_shares(tmp_path, layout):
    calls = ["sl_and {}, a4, a5", "sl_refresh {}, a4", "sl_nina {}, a4, a5"]
    for call, z in product(calls[: 2 + (layout.copies > 1)], ("a3", "a4", "a5")):
        assert leaks(gadget(tmp_path, layout, call.format(z)), layout.shares, z) == [], (call, z)


def test_the_published_order_fails_the_check(tmp_path):
    words = assemble(tmp_path, [f'.include "{PUBLISHED}/d2r1/gadget.inc"', "published a3, a4, a5"])
    assert (8, "rs1") in leaks(words, 2, "a3")  # a sharing, then its rotation


@pytest.mark.parametrize(
    ("shares", "lines", "leak"),
    [
        (2, ["subrot t4, a5, 2", "sl_refresh a3, a4"], (0, "result")),
        (2, ["rbgsamp t5", "and t4, a4, a5", "sl_refresh a3, a4"], (1, "t4")),
        (2, ["sl_refresh a3, a4", "subrot t4, a3, 2"], (4, "next result")),
        (
            4,
            ["rbgsamp t4", "subrot t4, a4, 4", "subrot t5, t4, 4", "sl_refresh a3, a4"],
            (2, "rs1"),
        ),
    ],
)
def test_planted_transitions_fail_the_check(tmp_path, shares, lines, leak):
    assert leak in leaks(gadget(tmp_path, Protection(shares), *lines), shares, "a3")


@pytest.mark.parametrize("shares", [2, 4])
def test_and_and_refresh_are_strongly_non_interfering(tmp_path, shares):
    def holds(line):
        return is_strongly_non_interfering(gadget(tmp_path, Protection(shares), line), shares)

    assert holds("sl_and a3, a4, a5")
    assert holds("sl_refresh a3, a4")
    assert not holds("sl_xor a3, a4, a5")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sliced_layout 3, 1", "not 3"),
        ("sl_and a3, a4, a5", "needs 2 or 4 shares"),
        ("sl_nina a3, a4, a5", "needs 2 or 4 copies"),
    ],
)
def test_a_gadget_that_the_layout_lacks_is_an_error(tmp_path, line, message):
    with pytest.raises(TesseraError, match=message):
        gadget(tmp_path, Protection(), line)


def run(folder, cases):
    """Run each (line, a4, a5, s11) on the RTL, and return a3, a4, a5 and s11 after it."""
    lines = list(dict.fromkeys(case[0] for case in cases))
    source = ['.include \\"sliced.inc\\"', ".text"]
    for n, line in enumerate(lines):
        source += [f"f{n}: mv a7, s11; lw a4, 4(a0); lw a5, 8(a0); lw s11, 12(a0)", line]
        source += ["sw a3, 0(a0); sw a4, 4(a0); sw a5, 8(a0); sw s11, 12(a0); mv s11, a7; ret"]
    rows = "".join(f"{{f{lines.index(line)}, {{0, {a}u, {b}u, {s}}}}}," for line, a, b, s in cases)
    (folder / "gadgets.c").write_text(
        "#include <stdio.h>\n__asm__("
        + "".join(f'"{line}\\n"' for line in source)
        + ");\n"
        + "".join(f"void f{n}(unsigned *);\n" for n in range(len(lines)))
        + f"struct {{ void (*f)(unsigned *); unsigned words[4]; }} cases[] = {{{rows}}};\n"
        f"int main(void) {{ for (int i = 0; i < {len(cases)}; i++) {{\n"
        "unsigned *w = cases[i].words; cases[i].f(w);\n"
        'printf("%x %x %x %x\\n", w[0], w[1], w[2], w[3]); } }\n'
    )
    done = tessera("run", folder / "gadgets.c")
    assert done.returncode == 0, done.stderr
    return [[int(word, 16) for word in line.split()] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("base_isa", [False, True])
def test_values_and_faults_in_every_layout(tmp_path, base_isa):
    rng, cases, checks = random.Random(0), [], []
    for layout in LAYOUTS:
        prefix, spread = select(layout, base_isa) + "; ", 2**layout.shares - 1
        for z in (0, 1, 2):
            a, b = encode(layout, rng), encode(layout, rng)
            x, y = value(layout, a), value(layout, b)
            multiply = "sl_and" if layout.shares > 1 else "sl_and_bits"
            expected = {f"{multiply} Z, a4, a5": x & y, "sl_xor Z, a4, a5": x ^ y}
            expected |= {"sl_refresh Z, a4": x, "sl_open Z, a4": x * spread ^ layout.inversion}
            if layout.copies > 1:
                expected["sl_nina Z, a4, a5"] = x & y
            for line, result in expected.items():
                cases.append((prefix + line.replace("Z", f"a{3 + z}"), a, b, 0))
                checks.append((layout, z, result, False))
        if layout.copies > 1:
            ones = layout.first_shares ^ layout.inversion
            faults = [(ones ^ 1 << i, ones, 0) for i in range(32)]
            faults += [(b, a, 0) for a, b, _ in faults] + [(ones, ones, 1)]
            cases += [(prefix + "sl_nina a3, a4, a5", *fault) for fault in faults]
            checks += [(layout, 0, 0, True)] * len(faults)

    for case, check, (*words, flags) in zip(cases, checks, run(tmp_path, cases), strict=True):
        (line, *operands, _), (layout, z, result, faulty) = case, check
        assert (words[z] if "sl_open" in line else value(layout, words[z])) == result, case
        assert bool(flags) == faulty, case
        assert all(words[i] == operands[i - 1] for i in {1, 2} - {z}), case


def test_the_lab_catches_the_published_order_and_passes_ours(tmp_path):
    build = private_build(tmp_path)
    options = ["--traces=1500", "--workers=1", "--op=and"]
    assert tessera("leakage", "--only=slices/d2r1", *options, build=build).returncode == 0
    done = tessera("leakage", f"--with={PUBLISHED}", *options, build=build)
    assert "published-and/d2r1 and leaks at order 1" in done.stdout
    assert done.returncode == 1
