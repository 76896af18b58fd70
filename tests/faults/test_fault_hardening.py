"""Skips instructions in the code around a circuit's rounds, which both time copies depend on."""

from dataclasses import replace

import numpy as np
import pytest

from tessera.campaign.runner import Runner
from tessera.faults.campaign import FaultCampaign
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.faults.skips import Skip
from tessera.firmware import catalog
from tests.support.helpers import private_build
from tests.support.toy_circuit import toy


def outcomes(board, name, operation="encrypt-bytes", folders=()):
    """Skip each instruction of the wrapper and of the circuit's entry and exit. In a loop, that is
    its first and its last pass."""
    implementation = catalog.select(board.build, name, folders)[0]
    reference = Reference(board, implementation, implementation.cipher.operation(operation))
    pc, function = reference.history.pc, reference.operation.call.function.rpartition("_")[0]
    entry = int(np.argmax(pc == reference.image.address(function)))
    back = entry + int(np.argmax(pc[entry:] == pc[entry - 1] + 4))
    around = np.r_[: entry + 80, back - 80 : len(pc)]
    ends = [order[np.unique(pc[order], return_index=True)[1]] for order in (around, around[::-1])]
    campaign = FaultCampaign(Skip(reference, np.union1d(*ends)), "skip", "around", None)
    workers = Runner(board.build / "checkpoints", workers=1)
    runs = campaign.run(workers).runs
    workers.forget()
    if implementation.protection.time_copies > 1:
        assert not runs["strayed"].any()
    return runs["outcome"].tolist()


@pytest.mark.slow
def test_no_skip_around_the_rounds_goes_unnoticed_with_two_time_copies(board):
    found = outcomes(board, "gift/sliced-d1r1t2")
    assert FaultOutcome.UNDETECTED_WRONG not in found
    assert FaultOutcome.DETECTED_CHANGED in found


def test_nor_does_one_where_shares_are_added_up(board, tmp_path):
    own = replace(board, build_root=private_build(tmp_path))
    found = outcomes(own, "toy/sliced-d2r2t2", "mix-shares", [toy(tmp_path)])
    assert FaultOutcome.UNDETECTED_WRONG not in found
    assert FaultOutcome.DETECTED_CHANGED in found


def test_some_do_with_one(board, tmp_path):
    own = replace(board, build_root=private_build(tmp_path))
    found = outcomes(own, "toy/sliced-d1r1t1", "mix-bytes", [toy(tmp_path)])
    assert FaultOutcome.UNDETECTED_WRONG in found
