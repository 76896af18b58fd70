"""bignum against Python's integers: carries through every lane, odd moduli, and constant time."""

import random
import shutil
from dataclasses import replace

import pytest

from tessera.spec import Call, Input
from tessera.support.sources import ROOT
from tessera.target.session import Session
from tests.support.helpers import write_files
from tests.support.implementations import select

LANES = {"plain": 1, "wide2": 2, "wide4": 4}
R = 2**1024
ONES = R - 1
RANDOM = [random.Random(seed).getrandbits(1024) for seed in range(4)]
ALTERNATE_WORDS = ONES // (2**32 + 1)
DIGITS = "#define DIGITS (8 * BYTES / WINDOW)"

# Leaves a different value in the upper lanes of every register, and keeps lane 0.
SCRAMBLE = r"""
    #include "limbs.inc"
    function scramble
            widen
            li      t1, 0x9e3779b9
            slli    t0, t1, 16
            slli    t0, t0, 16
            .irp register, SAVED, sp, a0, a1, a2, a3, a4, a5, a6, a7, t2, t3, t4, t5, t6
            add     \register, \register, t0
            mul     t0, t0, t1
            .endr
            narrow
            ret
    end_function scramble
"""


def check(session, operation, expected=None, **numbers):
    """Run an operation on integers, and return its cycles."""
    if isinstance(operation, str):
        operation = session.implementation.cipher.operation(operation)
    inputs = {name: number.to_bytes(128, "little") for name, number in numbers.items()}
    return session.check(operation, inputs, expected).cycles


def shortened(board, folder, variant, *edits):
    """A copy that reads one limb of the exponent, and whose calls find noise in the upper lanes."""
    folder = shutil.copytree(ROOT / "ciphers" / "bignum", folder / "short")
    source = (folder / "modexp.S").read_text()
    for old, new in [(DIGITS, "#define DIGITS (LIMB_BITS / WINDOW)"), *edits]:
        assert source.count(old) == 1
        source = source.replace(old, new)
    write_files(folder, {"modexp.S": source, "scramble.S": SCRAMBLE})
    description = (folder / "cipher.py").read_text() + (
        "from dataclasses import replace\n"
        "noise = [Call('scramble', [])]\n"
        "CIPHER = Cipher([replace(each, before=noise) for each in CIPHER.operations])\n"
    )
    (folder / "cipher.py").write_text(description)
    return Session(board, *select(f"short/{variant}", [folder]))


@pytest.fixture(scope="module", params=LANES)
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def session(board, variant):
    return Session(board, *select(f"bignum/{variant}"))


@pytest.fixture(scope="module")
def short(board, variant, tmp_path_factory):
    return shortened(board, tmp_path_factory.mktemp(variant), variant)


PAIRS = [
    (ONES, 1),
    (ONES, ONES),
    (ALTERNATE_WORDS, ONES),
    (RANDOM[0], R - RANDOM[0]),
]


@pytest.mark.parametrize("operation", ["add", "mul"])
def test_carries_cross_every_lane_in_the_same_time(short, operation):
    assert len({check(short, operation, a=a, b=b) for a, b in PAIRS}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["add", "mul"])
def test_a_carry_starts_and_stops_at_every_word(session, operation):
    pairs = [(a, b) for n in range(0, 1024, 32) for a, b in [(ONES, 1 << n), (ONES >> n, 1)]]
    pairs += [(0, 0), (R // 2, R // 2), (ALTERNATE_WORDS << 32, ALTERNATE_WORDS << 32)]
    assert len({check(session, operation, a=a, b=b) for a, b in pairs}) == 1


def powers(session, variant, cases):
    """Check (base, exponent, modulus) with the exponent cut to a limb, and collect the cycles."""
    cut = 2 ** (32 * LANES[variant])
    return {check(session, "modexp", base=b, exponent=e % cut, modulus=m) for b, e, m in cases}


@pytest.mark.parametrize(
    "variant", ["plain", pytest.param("wide2", marks=pytest.mark.slow), "wide4"], indirect=True
)
def test_powers_with_a_full_and_a_short_modulus_take_the_same_time(short, variant):
    cases = [(ONES - 1, ONES, ONES), (ONES, RANDOM[1], RANDOM[2] >> 900 | 1)]
    assert len(powers(short, variant, cases)) == 1


@pytest.mark.slow
def test_powers_with_awkward_operands(short, variant):
    moduli = [1, 3, 2**32 - 1, 2**64 + 1, 2**128 + 1, 2**896 + 1, 2**992 - 1, R // 2 - 1]
    moduli += [R // 2 + 1, R - 105, ALTERNATE_WORDS, RANDOM[3] | 1]
    cases = [(RANDOM[0], RANDOM[1], modulus) for modulus in moduli]
    odd = RANDOM[2] | 1
    cases += [(0, 0, odd), (0, 5, odd), (odd, 1, odd), (ONES, 1, odd), (7, 0, 1), (3, 2, 9)]
    cases += [(ONES, ONES, R - 105), (ALTERNATE_WORDS, ONES, ONES)]
    assert len(powers(short, variant, cases)) == 1


@pytest.mark.slow
def test_full_exponents_take_the_same_time(session):
    cases = [(ONES - 2, ONES, ONES), (RANDOM[0], 0, 3)]
    assert len({check(session, "modexp", base=b, exponent=e, modulus=m) for b, e, m in cases}) == 1


def test_four_cores_meet_their_targets(board):
    wide = Session(board, *select("bignum/wide4"))
    a, b, modulus = RANDOM[0], RANDOM[1] | R // 2, RANDOM[2] | R // 2 | 1
    assert check(wide, "add", a=a, b=b) <= 150
    assert check(wide, "mul", a=a, b=b) <= 1_700
    assert check(wide, "modexp", base=a, exponent=b, modulus=modulus) <= 5_000_000


def test_one_core_meets_its_target(board):
    plain = Session(board, *select("bignum/plain"))
    assert check(plain, "mul", a=RANDOM[0], b=RANDOM[1]) <= 9_500


def in_place(session, name):
    """An operation whose output starts as the input `start`, and is also its first operand."""
    operation = session.implementation.cipher.operation(name)
    output, _, *others = operation.call.arguments
    copy = Call("bignum_add", [output, Input("start", 128), Input("zero", 128)])
    call = Call(operation.call.function, [output, output, *others])
    return replace(operation, before=[copy], call=call)


def test_a_sum_may_replace_an_operand(short):
    expected = {"sum": (RANDOM[0] - 1).to_bytes(128, "little"), "result": 1}
    check(short, in_place(short, "add"), expected, start=RANDOM[0], zero=0, b=ONES)


@pytest.mark.slow
def test_a_power_may_replace_its_base(short):
    base, modulus = RANDOM[0], RANDOM[1] | 1
    expected = {"power": pow(base, 65537, modulus).to_bytes(128, "little"), "result": 0}
    operation = in_place(short, "modexp")
    check(short, operation, expected, start=base, zero=0, exponent=65537, modulus=modulus)


def test_an_even_modulus_is_refused_and_nothing_is_written(short):
    expected = {"power": RANDOM[0].to_bytes(128, "little"), "result": -1}
    operation = in_place(short, "modexp")
    check(short, operation, expected, start=RANDOM[0], zero=0, exponent=3, modulus=ONES - 1)


def path(session, name, *numbers):
    """The PC of every instruction of a call, and the base address of every load and store."""
    operation = session.implementation.cipher.operation(name)
    simulator = session.harness.link.simulator
    simulator.start_trace()
    simulator.take_trace()
    names = [each.name for each in operation.inputs]
    check(session, operation, **dict(zip(names, numbers, strict=True)))
    entry = session.image.address(operation.call.function)
    registers, steps, back = {}, [], None
    for record in simulator.take_trace():
        if record.pc == entry:
            back = registers[1]
        if record.pc == back:
            break
        if back:
            accesses = record.word & 0x5F == 0x03
            steps.append((record.pc, registers[record.word >> 15 & 31] if accesses else None))
        registers |= record.writes()
    assert any(address for _, address in steps)
    return steps


def modexp_paths_agree(session):
    first = path(session, "modexp", RANDOM[0], 0x9E3779B9, RANDOM[1] | 1)
    return first == path(session, "modexp", 0, 0, 3)


@pytest.mark.slow
def test_no_branch_or_address_depends_on_a_value(board, tmp_path, variant):
    traced = shortened(board, tmp_path, variant)
    for name in ("add", "mul"):
        assert path(traced, name, 0, 0) == path(traced, name, ONES, RANDOM[0])
    assert modexp_paths_agree(traced)


@pytest.mark.slow
def test_an_address_that_depends_on_the_exponent_is_noticed(board, tmp_path):
    digit = "srl     HI, LO, X"
    peek = f"{digit}\nslli X, HI, 2\nadd X, X, sp\nlw X, TABLE(X)"
    assert not modexp_paths_agree(shortened(board, tmp_path, "plain", (digit, peek)))
