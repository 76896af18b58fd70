"""What every built-in implementation must do. `make campaigns` runs the long leakage campaigns."""

import pytest

from tessera import assess_leakage
from tessera.spec import Length
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import private_build
from tests.support.implementations import is_mode, select

CIPHERS = ("aes", "ascon", "chacha20", "gift", "sm4", "sparx", "speck")
VARIANTS = ("plain", "isa-masked", "ise-masked", "ise2-masked")
MATRIX = select(",".join(f"{c}/{v}" for c in CIPHERS for v in VARIANTS))
MASKED = [each for each in MATRIX if each.shares > 1]
LENGTHS = (0, 1, 3, 15, 16, 17, 63, 64, 65, 130)


def by_name(implementations):
    return pytest.mark.parametrize("implementation", implementations, ids=lambda each: each.name)


def of_kernels(implementation):
    """The modes are the same code in all variants, and have tests/modes."""
    return [op for op in implementation.cipher.operations if op.bytes <= 64 and not is_mode(op)]


def free_inputs(operation):
    return [each.of for each in operation.arguments if isinstance(each, Length)]


@by_name(MATRIX)
def test_right_and_equally_long_on_extreme_and_random_inputs(board, implementation):
    session = Session(board, implementation)
    for operation in of_kernels(implementation):
        extremes = [{i.name: bytes([b]) * i.size for i in operation.inputs} for b in (0, 255)]
        cycles = {
            session.check(
                operation, draw_inputs(implementation, operation, session.rng, **given)
            ).cycles
            for given in [*extremes, {}, {}, {}]
        }
        assert len(cycles) == 1, operation.name


@by_name([each for each in MATRIX if any(map(free_inputs, of_kernels(each)))])
def test_empty_unaligned_and_long_messages(board, implementation):
    session = Session(board, implementation)
    rng = session.rng
    for operation in of_kernels(implementation):
        names = free_inputs(operation)
        if not names:
            continue
        cases = [(n, *rng.choice(LENGTHS, len(names) - 1)) for n in LENGTHS]
        for index, lengths in enumerate([*cases, (0, 0), (1025, 300)]):
            given = {name: rng.bytes(n) for name, n in zip(names, lengths, strict=False)}
            inputs = draw_inputs(implementation, operation, rng, **given)
            assert session.check(operation, inputs, skew=index % 4).cycles > 0


@by_name([each for each in MASKED if each.folder.name == "isa-masked"])
def test_software_masking_needs_no_masked_alu(board, implementation):
    image = Session(board, implementation).image
    words = range(image.address("_start"), image.address("__text_end"), 4)
    assert not [hex(pc) for pc in words if image.word(pc) & 0x7F == 0x5B]


def main_operation(implementation):
    operations = implementation.cipher.operations
    return next(each for each in operations if each.name in ("encrypt", "block", "permute"))


def quick_or_slow(implementation):
    long = implementation.name.startswith(("sm4/", "chacha20/"))
    return pytest.param(implementation, id=implementation.name, marks=[pytest.mark.slow] * long)


@pytest.mark.parametrize("implementation", list(map(quick_or_slow, MASKED)))
def test_the_main_operation_is_clean(implementation, tmp_path):
    """The Xmask variants get the default of a million traces. With glitches, ChaCha20 takes too
    long for this suite, so its gadgets stand in for it."""
    traces = 10_000 if implementation.name.endswith("/isa-masked") else None
    model = "gates" if implementation.name.startswith("chacha20/") else None
    options = {"op": main_operation(implementation).name, "build": private_build(tmp_path)}
    (result,) = assess_leakage(implementation.name, traces=traces, model=model, **options)
    assert (result.verdict, result.model, result.window) == ("clean", model or "glitch", "all")
    assert result.traces == (traces or 1_000_000)
