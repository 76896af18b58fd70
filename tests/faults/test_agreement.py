"""The gate engine and Verilator agree, run by run, on a seeded sample of each model."""

from dataclasses import replace

import pytest

from tessera.campaign.runner import Runner
from tessera.faults import pairs
from tessera.faults.campaign import NAMES
from tessera.faults.ineffective import RUNS, IneffectiveCampaign
from tessera.faults.reference import Reference
from tests.faults.oracle import assert_agrees, disagreements
from tests.support.implementations import select
from tests.support.tiny_programs import every_fault


@pytest.fixture(scope="module")
def speck(board):
    (masked,) = select("speck/ise2-masked")
    return Reference(board, masked, masked.cipher.operation("encrypt"), analysed=True)


def test_on_single_faults(speck):
    sizes = dict.fromkeys(NAMES, 100) | {"flip": 1500}
    assert_agrees(
        speck, [f for name, size in sizes.items() for f in every_fault(speck, name, size)]
    )


@pytest.mark.parametrize("model", ["skip", "register", "data"])
def test_on_pairs(speck, model, tmp_path):
    campaign = pairs.plan(speck, model, 100, "200:", Runner(tmp_path, workers=1))
    assert_agrees(speck, list(map(campaign.fault, range(len(campaign)))))


def test_on_other_inputs(speck):
    campaign = IneffectiveCampaign(speck, 4 * RUNS, None)
    runs, faults = campaign.runs(range(len(campaign))).pokes, []
    for number in range(0, len(campaign), 25):
        own = runs[runs["run"] == number].tolist()
        pokes = [(cycle - (cycle >> 31 << 32), *rest) for _, cycle, *rest in own]
        faults.append(replace(campaign.fault(number), pokes=pokes))
    assert_agrees(speck, faults)


def test_a_difference_would_show(speck):
    faults = every_fault(speck, "skip", 40)
    assert len(disagreements(speck, faults, faults[::-1])) > 30
