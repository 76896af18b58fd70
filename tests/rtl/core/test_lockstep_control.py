"""Every flip-flop of both harts' control is flipped in every cycle of a short redundant program."""

from dataclasses import replace
from itertools import product

import pytest

from tessera.faults.injector import FINISHED, MISMATCHED, REJOINED
from tessera.faults.reference import Reference
from tests.rtl.core.directed import batched
from tests.support.helpers import write_files
from tests.support.implementations import select
from tests.support.tiny_programs import DESCRIPTION, FRAME, LOCKSTEP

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
    injector, (span,) = reference.injector, reference.job.outputs
    injector.run([])
    before, right = reference.job.arena[span], injector.read([span])
    cycles = range(int(reference.history.fetched[0]), int(reference.history.retired[-1]))
    names, found = list(filter(chosen, reference.cells)), []
    assert names
    for name in names:
        for bit, cycle in product(range(reference.widths[name]), cycles):
            ending, *_ = injector.run([(cycle, reference.cells[name], 0, 0, 0xFFFF_FFFF, 1 << bit)])
            if ending == REJOINED:
                continue
            stored = injector.read([span])
            words = zip(*(batched(each, 4) for each in (stored, before, right)), strict=True)
            harmless = ending == MISMATCHED and all(word in allowed for word, *allowed in words)
            if not harmless and (ending, stored) != (FINISHED, right):
                found.append((name, bit, cycle, ending))
    return found


def is_control(name):
    inside = "u_control." in name or "u_steering." in name
    return inside and "u_csr." not in name and "_q" in name


@pytest.mark.slow
def test_no_flip_of_control_stores_a_wrong_word(board, tmp_path):
    assert wrong_runs(board, tmp_path, LOCKSTEP, is_control) == []


@pytest.mark.slow
def test_without_lockstep_some_do(board, tmp_path):
    assert wrong_runs(board, tmp_path, "", lambda name: name == "u_core.u_control.execute_rd_q")
