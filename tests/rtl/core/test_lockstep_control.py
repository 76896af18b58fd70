"""Every flip-flop of both harts' control is flipped in every cycle of a short redundant program."""

from dataclasses import replace

import numpy as np
import pytest

from tessera.faults.flips import Flip
from tessera.faults.model import Fault
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.gates.faults import MISMATCHED
from tests.support.helpers import write_files
from tests.support.implementations import select
from tests.support.tiny_programs import DESCRIPTION, FRAME, LOCKSTEP, inject

# The first store follows its load at once, and -64 is also the number of a CSR.
BODY = """
    lw t1, 0(a1); sw t1, 0(a0)
    li t2, -64; mul t3, t1, t2; sw t3, 4(a0)
    csrr t2, 0xfc0; srli t2, t2, 5; beqz t2, 1f; addi t1, t1, 1
1:  mask.b.mask t3, t1; mask.b.and t3, t3, t3; mask.b.unmask t1, t3; sw t1, 8(a0)
    li a0, 0; ret
"""
WORDS = "x, -64 * x, x + 1"


def wrong_runs(board, folder, first, chosen):
    """Name the flips after which a wrong word was stored, or the call ended without all of them."""
    files = {
        "cipher.py": DESCRIPTION.format(words=3, model=WORDS),
        "plain/t.S": first + FRAME.format(BODY),
    }
    (tiny,) = select(None, [write_files(folder / "tiny", files)])
    reference = Reference(replace(board, config="dual"), tiny, tiny.cipher.operation("run"))
    model = Flip(reference, np.arange(len(reference.history.pc)), reference.soc.targets(chosen))
    faults = [model.fault(place, 0) for place in range(model.count)]
    assert faults
    (_, _, right), *runs = inject(reference, [Fault(0, "none", []), *faults])
    before = reference.arena.view(np.uint32)[reference.judge.words].tolist()
    found = []
    for fault, (ending, outcome, stored) in zip(faults, runs, strict=True):
        words = zip(stored, before, right, strict=True)
        harmless = ending == MISMATCHED and all(word in allowed for word, *allowed in words)
        if not harmless and outcome != FaultOutcome.NO_EFFECT:
            found.append((fault.what, outcome))
    return found


CONTROL = r"(?!.*u_csr\.).*u_(control|steering)\..*"


@pytest.mark.slow
def test_no_flip_of_control_stores_a_wrong_word(board, tmp_path):
    assert wrong_runs(board, tmp_path, LOCKSTEP, CONTROL) == []


@pytest.mark.slow
def test_without_lockstep_some_do(board, tmp_path):
    assert wrong_runs(board, tmp_path, "", r"u_core\.u_control\.u_selects\.execute_rd_q")
