"""The ARX element and its driver, against a model of the documented instructions."""

import random
from itertools import product

import pytest

from tessera.elf import RAM_BASE
from tessera.serial import extensions
from tessera.simulator.soc import build_simulator
from tessera.toolchain.make import Make
from tests.arx import arx_model as model
from tests.arx.arx_bench import JOBS, Bench, Call, Words, program
from tests.arx.arx_model import HALT, OPERATIONS, WIDTHS, encode

OK, BUSY, ILLEGAL, REFUSED, TOO_LONG, NO_HALT = range(6)
ARX = 0x0400_0000
STATUS, START, LOAD_ADDRESS, LOAD, ROOM, PC = range(ARX, ARX + 24, 4)
MEMORY = ARX + 0x400
IS_RUNNING, IS_ILLEGAL, IS_REFUSED = 1, 2, 4
ADD, SUB, XOR = 1, 2, 3
EDGES = (0, 1, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF)
NOISE = [random.Random(word).getrandbits(64) for word in range(128)]


@pytest.fixture(scope="module")
def bench(board):
    return Bench(board, build_simulator(board.build, "arx"))


def instruction(rng, operation, destination, a, b):
    width = rng.choice(WIDTHS)
    return encode(operation, width, rng.randrange(width), destination, a, b)


def mixing(seed, count):
    """A program that loses nothing, so that any instruction missed or repeated shows at its end."""
    rng, words = random.Random(seed), []
    for _ in range(count - 1):
        a, b = rng.sample(range(6), 2)
        words.append(instruction(rng, rng.choice((ADD, SUB, XOR)), a, a, b))
    return [*words, HALT]


def check(bench, steps, *programs, data=NOISE):
    """Run jobs, each given with its result, and compare the data memory with the model's."""
    done = bench.run([job for job, _ in steps], data)
    assert done.results == [result for _, result in steps]
    for words in programs:
        data = model.execute(words, data)
    assert done.data == data, "the data memory differs from the model's"


def run(words, result=OK):
    return (Call.RUN, program(words)), result


def load(words, result=OK):
    return (Call.LOAD, program(words)), result


def start(words, result=OK):
    return (Call.START, program(words)), result


def wait(result=OK):
    return (Call.WAIT,), result


def feed(words):
    return (Call.FEED, Words(words), len(words)), 0


def fill(words, pause=0):
    return (Call.FILL, Words(words), len(words), pause), 0


def peek(address, value):
    return (Call.PEEK, address), value


def poke(address, value):
    return (Call.POKE, address, value), 0


def agree(bench, words, data=NOISE):
    check(bench, [load([*words, HALT]), run([*words, HALT])], words, data=data)


@pytest.mark.parametrize("seed", range(30))
def test_random_programs_match_the_model(bench, seed):
    rng, words = random.Random(seed), []
    # Every result stays to be compared, and most feed one of the next few instructions.
    order = rng.sample(range(128), 128)
    for index in range(8, 128):
        a, b = (rng.choice(order[index - 5 : index + 1] + rng.sample(order, 4)) for _ in "ab")
        words.append(instruction(rng, rng.choice(list(OPERATIONS)), order[index], a, b))
    agree(bench, words, [rng.getrandbits(64) for _ in range(128)])


@pytest.mark.parametrize(("operation", "width"), list(product(OPERATIONS, WIDTHS)))
def test_edge_operands_at_every_rotation(bench, operation, width):
    rng = random.Random(operation * width)
    for rotations in ([0] * 64, [index % width for index in range(64)]):
        data = [sum(rng.choice(EDGES) << low for low in range(0, 64, 16)) for _ in range(128)]
        words = [encode(operation, width, r, i, i, 64 + i) for i, r in enumerate(rotations)]
        agree(bench, words, data)


@pytest.mark.parametrize("width", WIDTHS)
def test_no_carry_borrow_or_rotation_leaves_its_lane(bench, width):
    ones, lows = (1 << width) - 1, range(0, 64, width)
    for low in lows:
        data = [0, 1 << low, ones << low, 1 << low + width - 1, *NOISE[4:]]
        words = [encode(ADD, width, 0, 4, 2, 1), encode(SUB, width, 0, 5, 0, 1)]
        words += [encode(XOR, width, r, 6 + r, 3, 0) for r in range(width)]
        turned = [1 << low + (r - 1) % width for r in range(width)]
        after = bench.run([run([*words, HALT])[0]], data).data
        assert after[4 : 6 + width] == [0, ones << low, *turned]


@pytest.mark.parametrize("distance", range(1, 7))
def test_dependent_instructions_at_every_distance(bench, distance):
    rng, words = random.Random(distance), []
    for case, (uses_a, uses_b) in enumerate([(1, 0), (0, 1), (1, 1)] * 4):
        # Of two writes to one word, the newer counts.
        words += [instruction(rng, ADD, case, 100 + turn, 110) for turn in range(1 + case // 6)]
        words += [instruction(rng, XOR, 90, 90, 91) for _ in range(distance - 1)]
        words += [instruction(rng, ADD, 20 + case, case if uses_a else 99, case if uses_b else 98)]
    agree(bench, words)


@pytest.mark.parametrize(
    ("name", "perturbed"),
    [
        ("combine", lambda real: lambda operation, _, a, b: real(operation, 64, a, b)),
        ("rotate", lambda real: lambda value, _, rotation: real(value, 64, rotation)),
        ("execute", lambda real: lambda words, data: real(words[:50] + words[51:], data)),
    ],
)
def test_the_comparison_fails_with_a_wrong_model(bench, monkeypatch, name, perturbed):
    monkeypatch.setattr(model, name, perturbed(getattr(model, name)))
    with pytest.raises(AssertionError, match="differs from the model"):
        agree(bench, mixing(0, 100))


def test_36_dependent_instructions_take_39_cycles(bench):
    words = mixing(1, 37)
    check(bench, [load(words), ((Call.STATUS_AFTER_36, 0), IS_RUNNING)], words)


@pytest.mark.parametrize(
    ("count", "pause"), [(1, 0), (300, 0), (300, 1), (300, 7), (20, 2000), (3500, 0), (1500, 3)]
)
def test_a_program_streams_at_any_rate(bench, count, pause):
    words = mixing(2, count)
    steps = [poke(LOAD_ADDRESS, 1015), poke(START, 1015), peek(STATUS, IS_RUNNING)]
    steps += [fill(words, pause), wait(), peek(PC, (1014 + count) % 1024)]
    check(bench, steps, words)


@pytest.mark.parametrize("ahead", [1, 2, 3, 50])
def test_a_program_starts_before_it_is_loaded(bench, ahead):
    words = mixing(3, 100)
    steps = [fill(words[:ahead]), poke(START, 0), *[peek(STATUS, IS_RUNNING)] * 4]
    steps += [peek(LOAD_ADDRESS, ahead), peek(ROOM, 1023), peek(PC, ahead - 1)]
    steps += [fill(words[ahead:]), wait()]
    check(bench, steps, words)


def test_the_driver_feeds_a_program_in_pieces(bench):
    words, other = mixing(4, 2500), mixing(5, 9)
    steps = [run(other), ((Call.OPEN,), OK), feed(words[:1]), ((Call.OPEN,), BUSY)]
    steps += [start(other, BUSY), feed([]), feed(words[1:1400]), feed(words[1400:]), wait()]
    check(bench, [*steps, run(other)], other, words, other)


@pytest.mark.parametrize("count", [1, 1022, 1023, 1024, 1025, 4000])
def test_only_a_program_that_fits_stays_resident(bench, count):
    words, fits = mixing(6, count), count < 1024
    steps = [run(words), run(words), load(words, OK if fits else TOO_LONG), run(words)]
    steps += [peek(LOAD_ADDRESS, count if fits else 3 * count % 1024)]
    check(bench, steps, words, words, words)


@pytest.mark.parametrize("count", [10, 900])
def test_the_next_program_loads_while_one_runs(bench, count):
    first, second = mixing(7, 1020), mixing(8, count)
    steps = [load(first), start(first), load(second)]
    if count == 10:
        steps.append(peek(STATUS, IS_RUNNING))
    steps += [wait(), run(second), peek(LOAD_ADDRESS, count - 4), run(first)]
    check(bench, steps, first, second, first)


@pytest.mark.parametrize("sizes", [(2, 30), (2, 600), (500, 1100)])
def test_programs_come_and_go_in_any_order(bench, sizes):
    rng, steps, order = random.Random(str(sizes)), [], []
    programs = [mixing(seed, rng.randint(*sizes)) for seed in range(11)]
    for _ in range(40):
        words, later = rng.choice(programs), rng.choice(programs)
        steps += [start(words), load(later, OK if len(later) < 1024 else TOO_LONG), wait()]
        order.append(words)
    check(bench, steps, *order)


def test_resident_programs_are_not_loaded_again(bench):
    programs = [mixing(seed, 100) for seed in range(8)]
    steps = [*map(run, programs * 2), peek(LOAD_ADDRESS, 800)]
    steps += [((Call.RESET,), 0), run(programs[-1]), peek(LOAD_ADDRESS, 100)]
    check(bench, steps, *programs * 2, programs[-1])


ILLEGAL_WORDS = {
    "zero": [0],
    "near halt": [HALT | 1 << bit for bit in range(1, 29)],
    "operation": [encode(operation, 64, 0, 1, 2, 3) for operation in (0, 6, 7)] + [0xFFFF_FFFF],
    "lanes": [encode(operation, 16, 0, 1, 2, 3) | 3 << 27 for operation in OPERATIONS],
    "rotation": [encode(ADD, w, r, 1, 2, 3) for w in (16, 32) for r in (w, 32, 48, 63)],
}


@pytest.mark.parametrize("kind", ILLEGAL_WORDS)
@pytest.mark.parametrize("resident", [False, True])
def test_an_illegal_word_stops_the_element_and_it_recovers(bench, kind, resident):
    good, steps, order = mixing(9, 12), [], []
    for index, word in enumerate(ILLEGAL_WORDS[kind]):
        bad = mixing(index, 40)
        bad.insert(index, word)
        if resident:
            steps.append(load(bad))
        steps += [run(bad, ILLEGAL), ((Call.STOPPED_AT,), index)]
        steps += [peek(STATUS, 0), run(good)]
        order += [bad[:index], good]
    check(bench, steps, *order)


def test_an_illegal_word_ends_a_long_stream_and_stays_in_the_status(bench):
    words = mixing(10, 3000)
    words[1100] = 0
    steps = [start(words), peek(STATUS, IS_ILLEGAL), peek(PC, 76), wait(ILLEGAL)]
    check(bench, steps, words[:1100])


@pytest.mark.parametrize("words", [[], mixing(11, 5)[:-1]])
def test_a_program_without_halt_is_refused(bench, words):
    check(bench, [load(words, NO_HALT), run(words, NO_HALT), peek(STATUS, 0)])


@pytest.mark.parametrize("access", [poke(MEMORY + 80, 5), peek(MEMORY + 84, 0), poke(START, 500)])
def test_a_running_element_refuses_data_accesses_and_a_second_start(bench, access):
    words = mixing(12, 900)
    steps = [load(words), start(words), access, peek(STATUS, IS_RUNNING | IS_REFUSED)]
    check(bench, [*steps, wait(REFUSED), run(words)], words, words)


def test_a_full_ring_refuses_a_word(bench):
    words = mixing(14, 4)
    steps = [fill(words), poke(LOAD_ADDRESS, 1023), ((Call.START_AND_LOAD, 0, 0), 0)]
    steps += [peek(STATUS, IS_REFUSED), peek(LOAD_ADDRESS, 1023), wait(REFUSED)]
    check(bench, steps, words)


def test_writing_the_status_stops_a_program(bench):
    words = mixing(13, 30)
    steps = [poke(START, 0), fill(words[:9]), poke(STATUS, 0), peek(STATUS, 0)]
    steps += [peek(LOAD_ADDRESS, 0), peek(ROOM, 1023), run(words)]
    check(bench, steps, words[:9], words)


def test_single_words_of_data(bench):
    done = bench.run(
        [(Call.COPY, 127, 3), (Call.PEEK, MEMORY + 8), (Call.PEEK, MEMORY + 12)], NOISE
    )
    assert done.data == [*NOISE[:127], NOISE[3]]
    assert done.results[1] | done.results[2] << 32 == NOISE[1]


UNMAPPED = [ARX + offset for offset in (-4, 0x18, 0x1C, 0x20, 0x200, 0x3FC, 0x800, 0xC00)]


@pytest.mark.parametrize(
    ("call", "address"),
    [
        *product((Call.PEEK, Call.POKE), UNMAPPED),
        *product((Call.POKE_BYTE, Call.POKE_HALF), (STATUS, LOAD, MEMORY, MEMORY + 2)),
    ],
)
def test_unmapped_accesses_and_short_stores_trap(bench, call, address):
    simulator = bench.simulate([(call, address)])
    assert simulator.exit_code == 255
    assert f"{address:08x}" in simulator.receive().decode()


def test_a_soc_without_the_element_says_so_and_traps(bench, board):
    assert bench.run([(Call.PRESENT,)], NOISE).results == [1]
    without = Bench(board, build_simulator(board.build))
    assert without.simulate([(Call.PRESENT,)]).peek(RAM_BASE + JOBS + 16, 4) == bytes(4)
    for job, _ in (run([HALT]), load([HALT]), peek(MEMORY, 0)):
        simulator = without.simulate([job])
        assert simulator.exit_code == 255
        assert "04000" in simulator.receive().decode()


@pytest.mark.slow
def test_a_second_hart_uses_the_element(board):
    directory = board.build / "simulators" / "dual-arx"
    Make("sim/soc/soc.mk", directory, {"PARAMETERS": "Harts=2 Arx=1"}).run("Building")
    short, long = mixing(15, 100), mixing(16, 2000)
    steps = [((Call.PRESENT,), 1), run(short), run(short), run(long), run([0, HALT], ILLEGAL)]
    check(Bench(board, directory / "simulator.so"), steps, short, short, long)


def test_the_host_names_the_element():
    assert extensions.identify(0x49B, 1 << 17, None, "default") == "arx"
    assert extensions.identify(0x41B, 1 << 17, None, "arx") == "default"
    assert extensions.lacking(0x1B, 5, 0, STATUS) == "the ARX element"
    assert extensions.lacking(0x9B, 5, 0, ARX + 0x18) is None
