"""No library function leaves a secret behind, its own or its caller's, at any length."""

from dataclasses import replace

import numpy as np
import pytest

from tessera.bench import leftovers
from tessera.campaign.runner import Runner
from tessera.elf import RAM_BASE
from tessera.leakage import simulated
from tessera.simulator.contents import RAM
from tessera.spec import Input, Length
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs, host_call
from tests.support.helpers import private_build
from tests.support.implementations import select, written

# What bench/timed_call.S puts in gp and the saved registers
CANARIES = [0x600 + number for number in (3, 8, 9, *range(18, 28))]
LIBRARY = [each for each in written() if each.folder.is_relative_to(ROOT / "ciphers")]
COMPILED = select("aes/simd4,aes/sliced-d1r1t1,gift/sliced-d2r1t1,speck/sliced-d2r2t2")


def by_name(implementations):
    return pytest.mark.parametrize("implementation", implementations, ids=lambda each: each.name)


def resized(operation, length):
    """The operation on a text, and associated data, of this length."""
    free = {each.of for each in operation.arguments if isinstance(each, Length)}
    arguments = [
        replace(each, size=length) if isinstance(each, Input) and each.name in free else each
        for each in operation.call.arguments
    ]
    return replace(operation, call=replace(operation.call, arguments=arguments))


def of_any_length(implementation):
    operations = implementation.cipher.operations
    return [op for op in operations if op.bytes <= 64 and resized(op, 0) != resized(op, 1)]


def assert_nothing_is_left(session, operation, runs, skew=0):
    watched = []
    for _ in range(runs):
        inputs = draw_inputs(session.implementation, operation, session.rng)
        watched.append(session.watch(operation))
        depth = session.check(operation, inputs, skew=skew).stack_bytes
    returns = "result" in host_call(session.implementation, operation.model, inputs)
    assert leftovers.find(session.image, watched, 0, returns=returns) == [], operation.name
    after = watched[-1][1]
    top = int(after["sp"].view("<u4")[0]) - RAM_BASE
    assert not np.isin(after[RAM][top - depth : top].view("<u4"), CANARIES).any(), operation.name


@by_name([*LIBRARY, *COMPILED])
def test_nothing_is_left(board, implementation):
    """Eight runs show a single bit, such as a carry."""
    session = Session(board, implementation)
    for operation in implementation.cipher.operations:
        if not operation.long and operation.name != "stream-1024":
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
