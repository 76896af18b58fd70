"""The fixed datapaths for Pi-Cipher's star, and their comparison with the ARX element."""

import json
from dataclasses import replace
from functools import partial

import pytest

from tessera.boards import Board
from tessera.formats.answers import read_records
from tessera.results import published
from tessera.results.hardware import DatapathResult
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.synthesis import area, arx_comparison, routing
from tessera.synthesis.datapaths import element, fixed, simulation, timing
from tessera.synthesis.datapaths.simulation import Inputs
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera


def each_of(datapaths):
    return pytest.mark.parametrize("datapath", datapaths, ids=lambda each: each.name)


@pytest.fixture
def running(board):
    with simulation.started(board.build) as started:
        yield started


def known_stars(width):
    records = read_records(ROOT / "tests/pi.csv")
    answers = [each for record in records for each in timing.cipher().known_answers(record)]
    answers = [each for each in answers if each.operation == f"star{width}"]
    assert len(answers) == 6
    return [(a.inputs["x"], a.inputs["y"]) for a in answers], [a.outputs["z"] for a in answers]


@each_of(arx_comparison.DATAPATHS)
def test_known_answers_alone_and_back_to_back(running, datapath):
    operands, expected = known_stars(datapath.width)
    assert [datapath.run(running, [pair])[0][0] for pair in operands] == expected
    assert datapath.run(running, operands)[0] == expected


@each_of(fixed.DATAPATHS)
def test_a_result_holds_and_a_reset_drops_a_star(running, datapath):
    (first, second, *_), (z, *_) = known_stars(datapath.width)
    choice = fixed.DATAPATHS.index(datapath)
    datapath.run(running, [first])
    running.tick(Inputs(False, choice, True, *second))
    running.tick(Inputs(reset=True))
    for _ in range(10):
        outputs = running.tick(Inputs(False, choice, False, *second))
        assert (outputs.ready, outputs.done, outputs.z[: len(z)]) == (True, False, z)


def test_every_datapath_meets_its_target(board):
    datapaths = arx_comparison.DATAPATHS
    counted = zip(datapaths, arx_comparison.count_cycles(board, datapaths), strict=True)
    cycles = {each.name: (count.dependent, count.back_to_back) for each, count in counted}
    assert all(256 / cycles[name][0] >= rate for name, rate in arx_comparison.TARGETS.items())
    assert set(arx_comparison.TARGETS) < set(cycles) == set(published.ARX)
    for each in fixed.DATAPATHS:
        assert cycles[each.name] == (2 + 4 / each.adders, 4 / each.adders)
    run = cycles["element-64"][0]
    assert run > 36
    assert (cycles["element-64"], cycles["element-16"]) == ((run, run), (run, run / 4))


@pytest.mark.parametrize(
    ("name", "most"), [("element-64", 40), ("single-64", 14), ("double-64", 9), ("quad-64", 6)]
)
def test_a_cycle_too_many_misses_the_target(name, most):
    result = partial(DatapathResult.model_construct, name=name, target=arx_comparison.TARGETS[name])
    assert result(bits_per_clock=256 / most).ok
    assert "its target is" in result(bits_per_clock=256 / (most + 1)).complaint


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (lambda out: out._replace(z=out.z[:31] + bytes([out.z[31] ^ 128])), "disagrees"),
        (lambda out: out._replace(done=False), "did not finish"),
    ],
)
def test_a_faulty_datapath_gets_no_figure(running, monkeypatch, fault, complaint):
    tick = running.tick
    monkeypatch.setattr(running, "tick", lambda inputs: fault(tick(inputs)))
    with pytest.raises(TesseraError, match=f"quad-64 {complaint}"):
        timing.count(fixed.Fixed(64, 4), running, 0)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda words: [words[0] ^ 1 << 21, *words[1:]], "disagrees"),
        (lambda words: [0, *words[1:]], "reports an error"),
        (lambda words: words[:-1], "did not finish"),
    ],
)
def test_a_faulty_program_gets_no_figure(running, monkeypatch, change, complaint):
    real = element.assemble(element.SOURCE)
    changed = replace(real, programs={name: change(w) for name, w in real.programs.items()})
    monkeypatch.setattr(element, "assemble", lambda _: changed)
    with pytest.raises(TesseraError, match=f"element-64 {complaint}"):
        timing.count(element.Element(64), running, 0)


def test_results_are_stored_even_if_a_target_is_missed(tmp_path, monkeypatch):
    routed = []

    def route(design, *_):
        routed.append(design.name)
        return {"luts": 1000, "flip_flops": 7, "ram_blocks": 3, "fmax_mhz": 60.0}

    monkeypatch.setattr(routing, "route", route)
    monkeypatch.setitem(arx_comparison.TARGETS, "single-64", 43)
    board = Board(build_root=private_build(tmp_path), seed=5)
    done = tessera("compare-arx", "--only=element-*,single-64", "--seed=5", build=board.build_root)
    assert_bad_verdict(done, "single-64 gives 42.67")
    assert routed == ["element", "single-64"]
    *_, single = json.loads((board.build / "arx.json").read_text())["results"]
    assert (single["mbit_per_s"], single["mbit_per_s_per_lut"], single["seed"]) == (2560, 2.56, 5)
    assert "Virtex-7" in done.stdout


def test_area_counts_a_memory_in_blocks_and_not_in_cells(tmp_path):
    (design,) = area.select("arx")
    result = area.measure(replace(design, top="arx_sequencer"), tmp_path)
    assert result.ram_blocks == 2
    assert 30 < result.flip_flops < result.cells < 1024


def test_unknown_datapath():
    assert_refused(tessera("compare-arx", "--only=triple-64"), "matches no datapath", "quad-64")


@pytest.mark.slow
def test_routing_counts_all_of_a_datapath_and_nothing_else(tmp_path):
    build = private_build(tmp_path)
    done = tessera("compare-arx", "--only=single-16", build=build)
    assert done.returncode == 0, done.stderr
    (result,) = json.loads((build / "verilator" / "arx.json").read_text())["results"]
    # Eight words of operands, eight sums, four words of the result, and six stages
    assert (result["flip_flops"], result["ram_blocks"]) == (20 * 16 + 6, 0)
    assert result["luts"] > 6 * 16
    assert result["fmax_mhz"] > 35
