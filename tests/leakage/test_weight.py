"""The Hamming-weight model, and the curve of |t| against traces."""

import json
import re

import numpy as np
import pytest

from tessera.lab.acquisition import Acquisition
from tessera.lab.experiment import Experiment
from tessera.lab.plan import pilot
from tessera.lab.recorder import Columns
from tests.support.helpers import assert_refused, private_build, tessera
from tests.support.implementations import select

AND = ["--op=and", "--traces=1500", "--workers=1"]
ones = np.vectorize(lambda word: int(word).bit_count())


@pytest.fixture(scope="module")
def experiments(board):
    (gadgets,) = select("slices/d2r2", [])
    operation = gadgets.cipher.operation("and")
    return [Experiment(board, gadgets, operation, power=each) for each in ("toggles", "weight")]


def record(experiment):
    shape = experiment.cycles, len(experiment.names)
    samples, values = np.zeros(shape, np.int16), np.zeros(shape, np.uint32)
    experiment.recorder.choose(Columns(range(shape[1])))
    experiment.recorder.run(
        experiment.reference, 0, range(shape[0]), samples=samples, values=values
    )
    return samples, values


def test_samples_count_the_toggles_or_the_ones_of_the_values(experiments):
    (toggles, values), (weights, same) = map(record, experiments)
    assert (toggles[1:] == ones(values[1:] ^ values[:-1])).all()
    assert (weights == ones(same)).all()
    assert (weights != toggles).any()


def test_the_stored_word_is_the_word_written_even_over_itself(experiments):
    experiment = experiments[1]
    probe = experiment.names.index("u_ram.words_q[stored]")
    first = record(experiment)[1][:, probe]
    arena, before = experiment.recorder.arena, experiment.reference.arenas[0].copy()
    (written,) = arena.view(np.uint32)[arena.view(np.uint32) != before.view(np.uint32)]
    assert first.tolist().count(written) == 1
    experiment.reference.arenas[0] = arena
    again = record(experiment)[1][:, probe]
    experiment.reference.arenas[0] = before
    assert (again == first).all()


def test_the_models_share_no_checkpoint(experiments):
    plan = pilot(experiments[0], range(9), "none")
    assert len({Acquisition(e, plan, range(9), 60, "traces", 2).key() for e in experiments}) == 2


def test_complementary_copies_leak_weight_only_where_a_word_is_cut(tmp_path):
    build = private_build(tmp_path)
    for power in ("weight", "toggles"):
        tessera("leakage", "--only=slices/d2r2", "--order=2", f"--power={power}", *AND, build=build)
    results = json.loads((build / "verilator" / "leakage.json").read_text())["results"]
    found = {(each["power"], each["order"]): each["leaks"] for each in results}
    assert found["weight", 1] == found["toggles", 1] == []
    signals = {name.split(".")[-1] for leak in found["weight", 2] for name in leak["signals"]}
    assert signals == {"half", "single_byte", "write_data_i"}


def test_the_curve_shows_that_only_direct_copies_leak_weight_in_registers(tmp_path):
    build = private_build(tmp_path)
    done = tessera("curve", "--only=slices/d2r2*", "--signals=*registers_q*", *AND, build=build)
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"^(\S.*?) +([\d.]+) +[\d.]+ +([\d.]+) *$", done.stdout, re.MULTILINE)
    t = {name: (float(first), float(last)) for name, first, last in rows}
    first, last = t["slices/d2r2-direct and, weight"]
    assert last > 1.5 * first
    assert last > t["threshold"][1] > t["slices/d2r2 and, weight"][1]
    assert (build / "verilator" / "leakage" / "curve-order2.png").read_bytes()[1:4] == b"PNG"


def test_bad_options_are_refused():
    assert_refused(tessera("leakage", "--only=slices/d2r2", "--power=volts"), "volts")
    assert_refused(tessera("curve"), "ONLY=")
    assert_refused(tessera("curve", "--only=slices/d2r2", "--signals=nowhere", *AND), "nowhere")
