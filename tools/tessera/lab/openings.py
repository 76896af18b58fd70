"""Withholds from a leakage test the values that an operation makes public, such as ciphertext.

They depend on the key, so a t-test would flag them. The program marks each instruction that opens
one with `b_publish`, and the operation says what it `opens`. If the two agree, the tested program
has a constant in place of that instruction.
"""

from collections import Counter, defaultdict

import numpy as np

from tessera.simulator.link import SimulatorLink
from tessera.spec import Operation
from tessera.support.errors import TesseraError
from tessera.target.session import Session, draw_inputs, host_call

# A bit that is not public passes for one with a chance of some hundreds in 2^_RUNS.
_RUNS = 24
_LOAD_CONSTANT, _DESTINATION = 0x05A00013, 0xF80  # li zero, 0x5a


def withheld(session: Session, operation: Operation) -> dict[int, int]:
    """Return the new instructions by address. It is an error if one opened anything else."""
    opens, link = operation.opens, session.harness.link
    if not opens or not session.image.published:
        return {}
    assert isinstance(link, SimulatorLink)
    link.simulator.start_trace()
    public: list[bytes] = []
    opened: dict[tuple[int, int], list[int]] = defaultdict(list)
    for _ in range(_RUNS):
        inputs = draw_inputs(session.implementation, operation, session.rng)
        session.check(operation, inputs)
        public += host_call(session.implementation, lambda **x: {"": opens(**x)}, inputs).values()
        turns = Counter[int]()
        for each in link.simulator.take_trace():
            if each.pc in session.image.published:
                turns[each.pc] += 1
                opened[each.pc, turns[each.pc]].append(sum(each.writes().values()))
    allowed = _histories(public) | _histories([b"\1"] * _RUNS)
    addresses = set()
    for (pc, _), words in opened.items():
        if len(words) < _RUNS or _histories([w.to_bytes(4) for w in words]) - allowed:
            place = session.image.locate([pc])[pc]
            raise TesseraError(
                f"{session.implementation.name} {operation.name}: b_publish in {place} gives a "
                "value that is not among those that the operation `opens`"
            )
        # Some cores do not show their results.
        if any(words):
            addresses.add(pc)
    return {pc: _LOAD_CONSTANT | session.image.word(pc) & _DESTINATION for pc in addresses}


def _histories(runs: list[bytes]) -> set[bytes]:
    """Return what each bit of a value was in all runs."""
    if len(set(map(len, runs))) > 1:
        raise TesseraError("what an operation `opens` must have the same length for all inputs")
    rows = np.frombuffer(b"".join(runs), np.uint8).reshape(len(runs), len(runs[0]))
    return {column.tobytes() for column in np.unpackbits(rows, axis=1).T}
