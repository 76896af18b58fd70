"""Checks that a call leaves nothing secret behind, its own or its caller's."""

from dataclasses import replace

import numpy as np

from tessera.bench import leftovers
from tessera.elf import RAM_BASE
from tessera.simulator.contents import RAM
from tessera.spec import Input, Length
from tessera.target.session import draw_inputs, host_call

# What bench/timed_call.S puts in gp and the saved registers
CANARIES = [0x600 + number for number in (3, 8, 9, *range(18, 28))]


def resized(operation, length):
    """The operation on a text, and associated data, of this length."""
    free = {each.of for each in operation.arguments if isinstance(each, Length)}
    arguments = [
        replace(each, size=length) if isinstance(each, Input) and each.name in free else each
        for each in operation.call.arguments
    ]
    return replace(operation, call=replace(operation.call, arguments=arguments))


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
