"""Sliced variants on the SoC: a spread of the built-in ones, and a user's circuit."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from tessera import assess_leakage, record_traces
from tessera.bench import baseline, cycles, known_answers
from tessera.firmware import catalog
from tessera.formats.answers import read_records
from tessera.lab.experiment import Experiment
from tessera.lab.stimuli import Fill
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.target.session import Session, WrongAnswerError, draw_inputs, in_lane
from tests.support.helpers import (
    assert_answers_pass,
    assert_bad_verdict,
    private_build,
    run_own_makefile,
    tessera,
    tessera_process,
    write_files,
)
from tests.support.implementations import select
from tests.support.toy_circuit import CIRCUIT, DESCRIPTION, names, ready, toy
from tests.support.vectors import vector_file

HEADLINE = select("aes/sliced-d?r1t1,ascon/sliced-d?r1t1,gift/sliced-d?r1t1")
SPREAD = {
    "aes/sliced-d2r1t1": "ECBGFSbox128.rsp",
    "aes/sliced-d1r4t2": "ECBVarKey128.rsp",
    "ascon/sliced-d4r4t2": None,
    "ascon/sliced-d2r4t1-direct": None,
    "gift/sliced-d1r2t1-direct": "gift.rsp",
    "sm4/sliced-d1r1t2": "sm4.rsp",
    "speck/sliced-d2r2t2": "speck.rsp",
    "sparx/sliced-d1r2t1": "sparx.rsp",
    "chacha20/sliced-d1r1t1": "chacha20.rsp",
}


@pytest.mark.parametrize("implementation", HEADLINE, ids=lambda each: each.name)
def test_cycles_match_the_baseline_and_the_code_fits(board, implementation):
    measured = list(cycles.measure(board, implementation, runs=1))
    assert baseline.changes(ROOT / "bench" / "baseline.csv", measured) == []
    block = 40 if "ascon" in implementation.name else 16
    for result in measured:
        if not result.op.startswith("ctr"):
            assert result.bytes == block * implementation.protection.lanes
        assert 0 < result.code_bytes <= 32 * 1024
        assert result.stack_bytes > 0


@pytest.mark.parametrize("name", SPREAD)
def test_plain_items_differ_in_every_lane_and_come_back_right(board, name):
    session = Session(board, *select(name))
    operation = next(op for op in session.implementation.cipher.operations if op.handles_plain)
    inputs = draw_inputs(session.implementation, operation, session.rng)
    lanes = [in_lane(inputs, lane, operation.lanes) for lane in range(operation.lanes)]
    assert all(len({lane[buffer] for lane in lanes}) == len(lanes) for buffer in inputs)
    assert session.check(operation, inputs).result == 0


@pytest.mark.parametrize("name", [name for name, file in SPREAD.items() if file])
def test_the_first_known_answers(board, name, monkeypatch):
    monkeypatch.setattr(known_answers, "read_records", lambda path: read_records(path)[:4])
    assert_answers_pass(board, name, vector_file(SPREAD[name]), 4)


def test_only_a_pattern_that_says_so_selects_sliced_variants(tmp_path):
    assert not [name for name in names("*,aes,aes/*e*") + names(None) if "/sliced" in name]
    assert len(names("aes/sliced*")) == 30
    assert len(names("*/sliced-d?r1t1")) == 3 * len(list(ROOT.glob("ciphers/*/circuit.v")))
    assert len(names(None, toy(tmp_path))) == 30
    assert names(None, write_files(toy(tmp_path), {"plain/a.S": ""})) == ["toy/plain"]
    with pytest.raises(TesseraError, match=r"Also sliced-d\[124\].* aes"):
        names("aes/sliced-d3r1t1")


def test_an_empty_cipher_folder_only_stops_what_selects_it(tmp_path):
    empty = write_files(tmp_path / "empty", {"cipher.py": ""})
    assert names("aes/plain", empty) == ["aes/plain"]
    for only in (None, "empty", "empty/sliced-d1r1t1"):
        with pytest.raises(TesseraError, match="has no variant"):
            names(only, empty)


def test_the_list_is_narrow_and_has_one_line_for_sliced_variants(tmp_path):
    lines = tessera("list", "--with", toy(tmp_path)).stdout.splitlines()
    assert max(map(len, lines[:-1])) <= 100
    assert [line for line in lines if "sliced-" in line] == [lines[-1]]
    assert lines[-1].endswith("toy")
    listed = tessera("list", "--with", toy(tmp_path), "--only=toy/sliced-d4r1t1").stdout
    assert listed.split()[-5:] == ["toy/sliced-d4r1t1", "4", "mix", "mix-bytes", "mix-shares"]


def test_a_description_may_depend_on_the_variant(tmp_path):
    description = DESCRIPTION + "    CIPHER = lambda name, c=CIPHER: c if name == 'plain' else 0\n"
    folder = write_files(toy(tmp_path, description=description), {"plain/a.S": "", "b/a.S": ""})
    plain, other = select(None, [folder])
    assert plain.cipher.operation("mix")
    with pytest.raises(TesseraError, match="must set CIPHER"):
        other.cipher.operation("mix")


@pytest.mark.parametrize("protection", ["d1r1t1", "d2r2t2", "d4r4t2-direct"])
def test_a_circuit_and_a_description_are_a_cipher(board, tmp_path, protection):
    own = replace(board, build_root=private_build(tmp_path))
    implementation = ready(own.build, f"toy/sliced-{protection}", toy(tmp_path))
    on_slices, on_items, *on_shares = measured = list(cycles.measure(own, implementation))
    assert [each.op for each in on_shares] == ([] if "d1" in protection else ["mix-shares"])
    assert [each.leftovers for each in measured] == [[]] * len(measured)
    assert (on_slices.op, on_items.op) == ("mix", "mix-bytes")
    assert on_slices.bytes == 2 * implementation.protection.lanes
    assert on_slices.cycles < on_items.cycles


def test_a_circuit_that_differs_from_its_model_gets_no_figure(board, tmp_path):
    own = replace(board, build_root=private_build(tmp_path))
    folder = toy(tmp_path, CIRCUIT.replace("s >> 2", "s >> 3"))
    with pytest.raises(WrongAnswerError, match=r"mix: in lane \d+, y is \w{4} but should be"):
        next(cycles.measure(own, ready(own.build, "toy/sliced-d2r1t1", folder)))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('Input("x", 2)', 'Input("x", 4)', "x has 32 bits .* its port x has 12"),
        (', Word("tweak")]', "]", "2 arguments .* ports are y, x, tweak"),
        ('Output("y", 2), Input("x", 2)', 'Input("x", 2), Output("y", 2)', "the same order"),
        ('f"toy_{n}"', '"other"', "top modules of the circuit are toy_mix, but mix needs other"),
    ],
)
def test_a_description_must_fit_the_ports(tmp_path, old, new, complaint):
    folder = toy(tmp_path, description=DESCRIPTION.replace(old, new))
    with pytest.raises(TesseraError, match=f"toy/sliced-d1r1t1: .*{complaint}"):
        ready(tmp_path / "build", "toy/sliced-d1r1t1", folder)


def test_a_variant_is_compiled_again_only_when_a_source_changes(tmp_path):
    folder = write_files(toy(tmp_path, '`include "../a.vh"'), {"../a.vh": CIRCUIT})

    def assembly():
        path = ready(tmp_path / "build", "toy/sliced-d2r1t1", folder).sources / "toy.S"
        return path.stat().st_ino, path.read_text()

    arguments = ("generate", folder / "sliced-d2r1t1")
    with ThreadPoolExecutor() as pool:
        racing = pool.map(lambda _: tessera_process(*arguments, build=tmp_path / "build"), range(2))
    assert [done.stdout for done in racing] == [f"{tmp_path}/build/sliced/toy/sliced-d2r1t1\n"] * 2
    first = assembly()
    assert assembly() == first
    write_files(folder, {"../a.vh": CIRCUIT.replace("s >> 2", "s >> 3")})
    assert assembly()[1] != first[1]


def test_a_wrong_record_is_named_among_those_in_other_lanes(tmp_path):
    # A lone bit has no neighbour to be ANDed with, so it stays.
    records = [f"X = {1 << n % 8:02x}00\nTWEAK = 0\nY = {1 << n % 8:02x}00\n" for n in range(11)]
    records[9] = "X = 0100\nTWEAK = 0\nY = 0300\n"
    (path := tmp_path / "toy.rsp").write_text("\n".join(records))
    options = ("--with", toy(tmp_path), "--only=toy/sliced-d4r1t1", "--file", path)
    done = tessera("kat", *options, build=private_build(tmp_path))
    assert_bad_verdict(done, "wrong answers")
    assert "has no absent, so 11 records are checked without it" in done.stdout
    assert "toy.rsp:37: toy/sliced-d4r1t1 mix: in lane 1, y is 0100 but should be" in done.stdout
    assert "10 of 11 records passed" in done.stdout


def test_a_record_that_cannot_be_checked_is_refused(board, tmp_path):
    block = "00" * 16
    (path := tmp_path / "a.txt").write_text(f"Key={block}\nNonce={block}\nPT=\nAD=\nCT={block}\n")
    with pytest.raises(TesseraError, match=r"a.txt:1: this record needs seal or open .*, but"):
        assert_answers_pass(board, "ascon/sliced-d1r1t1", path, 1)


@pytest.mark.parametrize(
    ("protection", "order"),
    [("d2r1t1", 1), ("d2r2t2", 1), pytest.param("d4r1t1", 3, marks=pytest.mark.slow)],
)
def test_items_leak_when_plain_and_not_as_shares(tmp_path, protection, order):
    options = {"folder": toy(tmp_path), "workers": 1, "build": private_build(tmp_path)}
    assess = partial(assess_leakage, f"toy/sliced-{protection}", traces=20_000, **options)
    assert [each.verdict for each in assess(op="mix-shares", order=order)] == ["clean"] * order
    assert [each.verdict for each in assess(op="mix-bytes")] == ["leaks"]


def test_the_whole_call_is_tested_and_a_round_is_captured(board, tmp_path):
    own = replace(board, build_root=private_build(tmp_path))
    folder = toy(tmp_path)
    implementation = ready(own.build, "toy/sliced-d2r1t1", folder)
    experiment = Experiment(own, implementation, implementation.cipher.operation("mix"))
    stimuli, x = experiment.stimuli, next(i for i in experiment.operation.inputs if i.name == "x")
    rows = (stimuli.fill(x, fill, 1, stimuli.generator("test")) for fill in (Fill.OWN, Fill.SEEDED))
    assert [len(set(row[0].copy().view("<u2"))) for row in rows] == [16, 1]

    options = {"folder": folder, "workers": 1, "build": own.build_root}
    samples = record_traces(implementation.name, op="mix", traces=2, **options).traces.shape[1]
    assert experiment.cycles / 4 < samples < experiment.cycles
    first, second = assess_leakage(implementation.name, op="mix", order=2, traces=3000, **options)
    assert (first.window, first.cycles, first.verdict) == ("all", experiment.cycles, "clean")
    assert second.verdict == "leaks"
    assert not [leak for leak in second.leaks if leak.signal.startswith("sum(")]


@pytest.mark.parametrize("protection", ["sliced-d2r2t2", "sliced-d4r2t1", "fused-d4r2t1"])
def test_an_own_makefile_links_a_variant_and_errors_release_nothing(tmp_path, protection):
    write_files(tmp_path / "toy", {"cipher.py": DESCRIPTION, "circuit.v": CIRCUIT})
    makefile = f"""
        SOURCES := {Path(__file__).with_name("sliced_errors.c")}
        IMPLEMENTATIONS := toy/{protection}
        CFLAGS := -Werror
        LDFLAGS := -Wl,--wrap=toy_mix
        include {ROOT}/bsp/firmware.mk
    """
    write_files(tmp_path, {"Makefile": makefile})
    run_own_makefile(tmp_path)
    config = "fused" if "fused" in protection else "default"
    done = tessera("run", tmp_path / "firmware.elf", f"--config={config}")
    time_copies = ["wrong time copy: -1, 0 0 0 0"] if protection.endswith("t2") else []
    assert done.stdout.splitlines() == [
        "in place: 0, 1 2 4 8",
        "reported fault: -1, 0 0 0 0",
        "wrong copy: 2, 0 0 0 0",
        *time_copies,
        "misaligned: 1, 1 2 4 8",
    ]


@pytest.mark.parametrize(("layout", "limit"), [("d4r4t2", 80_000_000), ("d2r2t2", 0)])
def test_a_long_text_on_few_lanes_gets_the_cycles_that_it_needs(board, layout, limit):
    """On its one lane, GIFT takes over 20,000,000."""
    (gift,) = catalog.select(board.build, f"gift/sliced-{layout}", None)
    assert gift.cipher.operation("ctr-1024").cycle_limit == limit
