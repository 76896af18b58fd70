"""No library function leaves a secret behind, its own or its caller's, at any length."""

from dataclasses import replace

import pytest

from tessera.campaign.runner import Runner
from tessera.leakage import simulated
from tessera.support.sources import ROOT
from tessera.target.session import Session
from tests.support.helpers import private_build
from tests.support.implementations import is_mode, select, written
from tests.support.leftovers import assert_nothing_is_left, resized

LIBRARY = [each for each in written() if each.folder.is_relative_to(ROOT / "ciphers")]
COMPILED = select("aes/simd4,aes/sliced-d1r1t1,gift/sliced-d2r1t1,speck/sliced-d2r2t2")


def by_name(implementations):
    return pytest.mark.parametrize("implementation", implementations, ids=lambda each: each.name)


def of_any_length(implementation):
    operations = (op for op in implementation.cipher.operations if not is_mode(op))
    return [op for op in operations if op.bytes <= 64 and resized(op, 0) != resized(op, 1)]


@by_name([*LIBRARY, *COMPILED])
def test_nothing_is_left(board, implementation):
    """Eight runs show a single bit, such as a carry."""
    session = Session(board, implementation)
    for operation in implementation.cipher.operations:
        if not (operation.long or is_mode(operation) or operation.name == "stream-1024"):
            assert_nothing_is_left(session, operation, 2 if implementation.protection else 8)


@by_name([each for each in LIBRARY if of_any_length(each)])
def test_every_short_length_is_right_and_leaves_nothing(board, implementation):
    session = Session(board, implementation)
    for operation in of_any_length(implementation):
        for length in range(34):
            assert_nothing_is_left(session, resized(operation, length), 2, skew=length // 2 % 4)


def length_cases():
    """Below four bytes, the two shares of a byte lie in one word."""
    for implementation in select("ascon/is?-masked,gift/is?-masked,chacha20/ise-masked"):
        for length in range(34):
            quick = implementation.name == "ascon/ise-masked" and length in (1, 2)
            marks = [] if quick else [pytest.mark.slow]
            if length < 6 or implementation.name.endswith("/ise-masked"):
                name = f"{implementation.name}-{length}"
                yield pytest.param(implementation, length, marks=marks, id=name)


@pytest.mark.parametrize(("implementation", "length"), list(length_cases()))
def test_every_short_length_is_clean(board, implementation, length, tmp_path):
    board = replace(board, build_root=private_build(tmp_path))
    operations = [op for op in of_any_length(implementation) if op.name != "open-forged"]
    chosen = [(implementation, resized(op, length)) for op in operations]
    with Runner(tmp_path / "checkpoints", None, 1) as runner:
        results = simulated.assess_all(board, chosen, simulated.Settings(10_000), runner)
    assert [result.verdict for result in results] == ["clean"] * len(operations)
