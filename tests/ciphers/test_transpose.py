"""The three ways to transpose against the host's model of the layout, and their charts."""

import csv
import itertools
import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from tessera.report import transposition
from tessera.results.cycles import CycleResult
from tessera.slices import Slicing, from_slices, to_slices
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import assert_refused, tessera
from tests.support.implementations import select

OK, BAD_ADDRESS, DISAGREE, BAD_CONFIGURATION, OVERLAP = 0, 1, 2, 3, 5
TARGETS = {"transpose/plain": 750, "transpose/skiva": 330, "transpose/tdma": 100}
LAYOUTS = [Slicing(*each) for each in itertools.product((1, 2, 4), (1, 2, 4), (False, True))]
DESTINATION = 8192
UNTOUCHED = 0x5A5A5A5A


@pytest.fixture(scope="module", params=TARGETS)
def session(board, request):
    return Session(board, *select(request.param))


def call(session, destination, source, shape, flags):
    """Call transpose_run with offsets in the arena."""
    arena = session.image.address("harness_arena")
    words = [session.image.address("transpose_run"), arena + destination, arena + source]
    (measured,) = session.harness.call([[*words, shape, flags]])
    assert not measured.clobbered
    return measured.result


def convert(session, source, slicing, bits, count, reverse=False):
    """Return the result and the destination, whose neighbours must not change."""
    words = count * -(-bits // 32) if reverse else slicing.words(bits, count)
    session.harness.write(0, source.tobytes())
    session.harness.write(DESTINATION - 4, np.full(words + 2, UNTOUCHED, "<u4").tobytes())
    shape = slicing.shares >> 1 << 30 | slicing.copies >> 1 << 28 | bits << 16 | count
    result = call(session, DESTINATION, 0, shape, reverse | slicing.complementary << 1)
    after = np.frombuffer(session.harness.read(DESTINATION - 4, 4 * words + 8), "<u4")
    assert after[0] == after[-1] == UNTOUCHED
    return result, after[1:-1]


def random_items(rng, bits, count):
    """Return items with noise above their length, and the same without."""
    items = rng.integers(0, 2**32, (count, -(-bits // 32)), np.uint32)
    clean = items.copy()
    clean[:, -1] &= 0xFFFFFFFF >> -bits % 32
    return items, clean


def test_fixed_sizes_are_right_and_equally_long_on_any_input(session):
    for operation in session.implementation.cipher.operations[:10]:
        size = operation.inputs[0].size
        drawn = [
            draw_inputs(session.implementation, operation, session.rng, **given)
            for given in ({"items": bytes(size)}, {"items": b"\xff" * size}, {}, {})
        ]
        (cycles,) = {session.check(operation, inputs).cycles for inputs in drawn}
        assert cycles <= TARGETS[session.implementation.name]


def test_every_layout_matches_the_model_in_both_directions(session):
    rng = np.random.default_rng(0)
    jobs = [(slicing, *map(int, rng.integers(1, (45, 12)))) for slicing in LAYOUTS]
    jobs += [(Slicing(), 1, 1), (Slicing(), 64, 33), (Slicing(2, 2, True), 35, 41)]
    for slicing, bits, count in jobs:
        items, clean = random_items(rng, bits, count)
        result, slices = convert(session, items, slicing, bits, count)
        # Filling the last group shows that its spare lanes hold zero.
        opened, disagree = from_slices(slices, bits, count + -count % slicing.lanes, slicing)
        assert result == OK
        assert not disagree.any()
        assert np.array_equal(opened[:count], clean)
        assert not opened[count:].any()

        slices = to_slices(items, bits, slicing, rng)
        result, opened = convert(session, slices, slicing, bits, count, reverse=True)
        assert (result, opened.tolist()) == (OK, clean.ravel().tolist())


@pytest.mark.parametrize("shares", [2, 4])
def test_every_share_of_zero_is_random_and_fresh(session, shares):
    zero = np.zeros((1, 2), np.uint32)
    first, second = (convert(session, zero, Slicing(shares), 64, 1)[1] for _ in range(2))
    for words in (first, first ^ second, first[:32] ^ first[32:]):
        assert np.bitwise_or.reduce(words) == 0xFFFFFFFF
        assert np.bitwise_and.reduce(words) == 0


@pytest.mark.parametrize("slicing", [Slicing(4, 2), Slicing(2, 4, True)], ids=str)
def test_a_flipped_bit_is_reported_and_its_group_is_not_written(session, slicing):
    rng = np.random.default_rng(0)
    bits, lanes = 3, slicing.lanes
    items, clean = random_items(rng, bits, lanes + 1)
    for bit in range(32):
        slices = to_slices(items, bits, slicing, rng).copy()
        slices[bits + bit % bits] ^= 1 << bit
        result, opened = convert(session, slices, slicing, bits, lanes + 1, reverse=True)
        assert (result, opened[lanes]) == (DISAGREE, UNTOUCHED)
        # The T-DMA holds back a whole block, and software only the group.
        assert opened[:lanes].tolist() in (clean[:lanes, 0].tolist(), [UNTOUCHED] * lanes)


def test_bad_jobs_are_refused_and_write_nothing(session):
    before = bytes(range(128))
    session.harness.write(0, before)
    shape = 8 << 16 | 8
    ram_end = session.image.address("__stack") - session.image.address("harness_arena")
    for destination, source, bad_shape, error in [
        (64, 0, 8, BAD_CONFIGURATION),
        (64, 0, 8 << 16, BAD_CONFIGURATION),
        (64, 0, 3 << 30 | shape, BAD_CONFIGURATION),
        (64, 0, 3 << 28 | shape, BAD_CONFIGURATION),
        (66, 0, shape, BAD_ADDRESS),
        (64, ram_end - 28, shape, BAD_ADDRESS),
        (1 << 20, 0, shape, BAD_ADDRESS),
        (28, 0, shape, OVERLAP),
        (0, 28, shape, OVERLAP),
    ]:
        assert call(session, destination, source, bad_shape, 0) == error
    assert session.harness.read(0, 128) == before
    assert call(session, 32, 0, shape, 0) == OK
    assert call(session, 0, ram_end - 32, shape, 0) == OK


@pytest.fixture
def results():
    unplotted = "instructions", "bytes", "code_bytes", "data_bytes", "stack_bytes", "random_bits"
    rest = dict.fromkeys(unplotted, 0) | {"config": "default", "verified": True, "identity": {}}
    with (ROOT / "bench" / "baseline.csv").open() as table:
        return [
            row | rest | {"cycles": int(row["cycles"])}
            for row in csv.DictReader(table)
            if row["name"] in TARGETS
        ]


def plot(tmp_path, results, *arguments):
    (tmp_path / "verilator").mkdir(exist_ok=True)
    content = json.dumps({"format": 1, "results": results})
    (tmp_path / "verilator" / "bench.json").write_text(content)
    return tessera("plot-transpose", *arguments, build=tmp_path)


def test_the_charts_show_the_results(results, tmp_path):
    cycles = {(row["name"], row["op"]): row["cycles"] for row in results}
    other = [row | {"config": "other", "cycles": 1} for row in results]
    transposition.draw(
        figure := Figure(), [CycleResult(**row) for row in other + results], "default"
    )
    one_word, square = figure.axes
    for panel, op in ((one_word, "1x{k}"), (square, "{k}x{k}")):
        for line, name in zip(panel.lines, TARGETS, strict=True):
            points = [[k, cycles[name, op.format(k=k)]] for k in (2, 4, 8, 16, 32)]
            assert line.get_xydata().tolist() == points
    assert plot(tmp_path, results).returncode == 0
    assert (tmp_path / "verilator" / "transpose.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_result_or_an_unknown_format_draws_nothing(results, tmp_path):
    assert_refused(plot(tmp_path, results[1:]), "transpose/plain 2x2", "make bench ONLY=transpose")
    outdated = [row | {"identity": {"tools": {"gcc": "1"}}} for row in results]
    assert_refused(plot(tmp_path, outdated), "outdated, since the version of gcc has changed")
    assert_refused(plot(tmp_path, results, f"--out={tmp_path}/x.txt"), ".png, .svg or .pdf")
    assert not [*tmp_path.rglob("*.png"), *tmp_path.rglob("*.txt")]
