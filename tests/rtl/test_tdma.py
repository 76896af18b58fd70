"""The T-DMA, its driver and the host functions, against a model that moves one bit at a time."""

import random
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.firmware.images import build_program
from tessera.simulator.soc import Simulator, Stop, build_simulator
from tessera.slices import Slicing, from_slices, to_slices
from tessera.support.errors import TesseraError

Call = IntEnum("Call", "RUN CHECKED CONTEND MEDDLE REGISTER SEED MASKS_OFF SIZE SHAPE POKE")
OK, BAD_ADDRESS, DISAGREE, BAD_CONFIGURATION, NOT_RUN, OVERLAP = range(6)
TDMA, STATUS = 0x0300_0000, 0x14
JOBS, DATA, STACK = RAM_BASE + 0x2000, RAM_BASE + 0x4000, RAM_BASE + RAM_BYTES - 0x100
A, B, C = DATA + 0x10, DATA + 0x8000, DATA + 0x14000
LAYOUTS = list(product((1, 2, 4), (1, 2, 4), (False, True)))
NOISE = random.Random(0).randbytes(RAM_BYTES)


@dataclass(frozen=True)
class Model:
    shares: int
    copies: int
    complementary: bool
    bits: int
    count: int

    @property
    def lanes(self):
        return 32 // (self.shares * self.copies)

    @property
    def stride(self):
        return (self.bits + 31) // 32

    @property
    def shape(self):
        log = {1: 0, 2: 1, 4: 2}
        return log[self.shares] << 30 | log[self.copies] << 28 | self.bits << 16 | self.count

    def job(self, destination, source, reverse=False, call=Call.RUN):
        return call, destination, source, self.shape, 2 * self.complementary + reverse

    def order(self):
        """The first item and the bit of every slice word."""
        return [
            (first, bit)
            for block in range(0, self.count, 32)
            for offset in range(0, self.bits, 32)
            for first in range(block, min(block + 32, self.count), self.lanes)
            for bit in range(offset, min(offset + 32, self.bits))
        ]

    def items(self, rng):
        """Items with rubbish above their last bit."""
        return [rng.getrandbits(32) for _ in range(self.count * self.stride)]

    def trimmed(self, items):
        masks = [(1 << min(32, self.bits - 32 * i)) - 1 for i in range(self.stride)]
        return [word & masks[i % self.stride] for i, word in enumerate(items)]

    def sliced(self, items, masks=None):
        """Slice the items, with all shares but share 0 taken from copy 0 of `masks`."""
        words = []
        for n, (first, bit) in enumerate(self.order()):
            word = 0
            for lane in range(self.lanes):
                item, place = first + lane, lane * self.shares
                value = item < self.count and items[item * self.stride + bit // 32] >> bit % 32 & 1
                others = [masks[n] >> place + s & 1 if masks else 0 for s in range(1, self.shares)]
                for s, share in enumerate([(value + sum(others)) % 2, *others]):
                    for copy in range(self.copies):
                        inverted = self.complementary and copy % 2
                        word |= (share ^ inverted) << copy * 32 // self.copies + place + s
            words.append(word)
        return words


def packed(words):
    return np.array(words, "<u4").tobytes()


class Bench:
    """Runs jobs with tdma_jobs.c, in a RAM that is otherwise full of noise."""

    def __init__(self, board):
        self.library = build_simulator(board.build)
        self.program = build_program(board.build, Path(__file__).with_name("tdma_jobs.c"))
        assert len(self.program.memory) <= JOBS - RAM_BASE

    def image(self, jobs, data):
        memory = bytearray(self.program.memory) + NOISE[len(self.program.memory) :]
        table = [word for job in [*jobs, ()] for word in (*job, *[0] * 8)[:8]]
        assert 4 * len(table) <= DATA - JOBS
        for address, words in {JOBS: table, **data}.items():
            memory[address - RAM_BASE : address - RAM_BASE + 4 * len(words)] = packed(words)
        return replace(self.program, memory=bytes(memory))

    def run(self, jobs, data=None, written=None, seed=0, library=None, waves=None):
        """Return the results and the `written` words, and check that nothing else has changed."""
        image = self.image(jobs, data or {})
        simulator = Simulator(library or self.library, image, seed, waves)
        assert simulator.run(1_000_000) is Stop.EXITED
        assert simulator.exit_code == 0, simulator.receive()
        before = np.frombuffer(image.memory, "<u4").copy()
        after = np.frombuffer(simulator.peek(RAM_BASE, RAM_BYTES), "<u4")
        simulator.close()

        def span(address, words):
            return slice((address - RAM_BASE) // 4, (address - RAM_BASE) // 4 + words)

        outputs = {}
        for address, words in (written or {}).items():
            outputs[address] = after[span(address, words)].tolist()
            before[span(address, words)] = outputs[address]
        guarded = span(DATA, (STACK - DATA) // 4)
        assert (before[guarded] == after[guarded]).all(), "a write outside the destination"
        results, cycles, extras = after[span(JOBS, 8 * len(jobs))].reshape(-1, 8).T[5:].tolist()
        return SimpleNamespace(results=results, cycles=cycles, extras=extras, words=outputs)

    def round_trip(self, model, rng, call=Call.RUN):
        items = model.items(rng)
        jobs = [model.job(B, A, call=call), model.job(C, B, True, call)]
        jobs += [(Call.SIZE, *job[1:]) for job in jobs]
        sizes = {B: len(model.order()), C: len(items)}
        done = self.run(jobs, {A: items}, sizes, rng.getrandbits(32))
        assert done.results == [OK, OK, 4 * sizes[B], 4 * sizes[C]], model
        assert done.words[B] == model.sliced(items, done.words[B]), model
        assert done.words[C] == model.trimmed(items), model
        return done


@pytest.fixture(scope="module")
def bench(board):
    return Bench(board)


def sizes(rng):
    corners = [(1, 1), (32, 32), (33, 33), (31, 65), (64, 17), (97, 1)]
    return corners + [(rng.randint(1, 100), rng.randint(1, 70)) for _ in range(4)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_jobs_match_the_model_and_round_trip(bench, layout):
    rng = random.Random(str(layout))
    for size in sizes(rng):
        bench.round_trip(Model(*layout, *size), rng, rng.choice([Call.RUN, Call.CHECKED]))


@pytest.mark.parametrize("size", [(4095, 3), (4064, 2), (2049, 5), (1, 6000), (3, 4097)])
def test_the_longest_items_and_long_lists(bench, size):
    bench.round_trip(Model(2, 2, True, *size), random.Random(1))


def test_the_bench_notices_a_stray_write_and_the_model_a_wrong_layout(bench):
    model = Model(2, 1, False, 8, 32)
    with pytest.raises(AssertionError, match="outside the destination"):
        bench.run([model.job(B, A)], written={B: 15})
    items = model.items(random.Random(2))
    words = bench.run([model.job(B, A)], {A: items}, {B: 16}).words[B]
    assert words == model.sliced(items, words)
    assert words != replace(model, shares=1, copies=2).sliced(items, words)


@pytest.mark.parametrize("layout", LAYOUTS[1::2])
def test_the_core_uses_memory_during_a_job(bench, layout):
    done = bench.round_trip(Model(*layout, 130, 131), random.Random(3), Call.CONTEND)
    assert min(done.extras[:2]) >= 5


def test_a_running_job_ignores_writes_and_the_driver_refuses_another(bench):
    done = bench.round_trip(Model(2, 2, True, 70, 70), random.Random(4), Call.MEDDLE)
    assert done.extras[:2] == [3, 3]


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout[1] > 1])
def test_every_single_bit_corruption_is_reported(bench, layout):
    rng = random.Random(5)
    model = Model(*layout, 3, 32 // (layout[0] * layout[1]) + 1)
    items = model.items(rng)
    words = model.sliced(items, [rng.getrandbits(32) for _ in model.order()])
    data = {A: words}
    for index, bit in product(range(len(words)), range(32)):
        data[B + 32 * len(data)] = [w ^ (i == index) << bit for i, w in enumerate(words)]
    jobs = [model.job(C + 0x100, source, True) for source in list(data)[1:]]
    done = bench.run([*jobs, model.job(C, A, True)], data, {C: len(items)})
    assert done.results == [DISAGREE] * 6 * 32 + [OK]
    assert done.words[C] == model.trimmed(items)


@pytest.mark.parametrize("index", [0, 63, 64, 127, 128, 191])
def test_a_failed_job_writes_only_earlier_tiles_and_the_next_starts_clean(bench, index):
    model, small = Model(1, 2, True, 32, 96), Model(1, 1, False, 32, 1)
    items = model.items(random.Random(6))
    words = model.sliced(items)
    words[index] ^= 1 << 20
    jobs = [model.job(B, A, True), small.job(C, C - 4)]
    done = bench.run(jobs, {A: words, C - 4: [0]}, {B: index // 64 * 32, C: 32})
    assert done.results == [DISAGREE, OK]
    assert done.words == {B: items[: index // 64 * 32], C: [0] * 32}


def test_errors_are_distinct_and_write_nothing(bench):
    good, end = Model(2, 1, False, 40, 5), RAM_BASE + RAM_BYTES  # 10 words become 40
    shapes = [3 << 30 | good.shape, 3 << 28 | good.shape, good.shape & ~0xFFFF, 5, 0]
    cases = [((Call.RUN, B, A, shape, 0), BAD_CONFIGURATION) for shape in shapes]
    for bad in (0, TDMA, 0x1000_000C, RAM_BASE - 4, end, end - 36, 0xFFFF_FFFC, C + 1, C + 2):
        for reverse in (False, True):
            cases += [(good.job(*ends, reverse), BAD_ADDRESS) for ends in ((bad, A), (B, bad))]
    cases += [(good.job(end - 156, A), BAD_ADDRESS), (good.job(B, end - 156, True), BAD_ADDRESS)]
    for size in ((4095, 65535), (1, 65535), (2048, 1024), (4095, 512), (32, 32768)):
        cases.append((Model(4, 4, False, *size).job(B, A), BAD_ADDRESS))
    cases += [(good.job(B + gap, B), OVERLAP) for gap in (0, 36, -156)]
    cases += [(good.job(B + gap, B, True), OVERLAP) for gap in (0, 156, -36)]
    cases += [((Call.CHECKED, *job[1:]), result) for job, result in cases]
    done = bench.run([*(job for job, _ in cases), good.job(C, A)], written={C: 40})
    assert done.results == [*(result for _, result in cases), OK]


def test_buffers_may_touch_each_other_and_the_ends_of_ram(bench):
    model = Model(2, 1, False, 40, 5)
    jobs = [model.job(B + 40, B), model.job(B - 160, B)]
    jobs += [model.job(C, RAM_BASE), model.job(C, RAM_BASE + RAM_BYTES - 40)]
    assert bench.run(jobs, written={B + 40: 40, B - 160: 40, C: 40}).results == [OK] * 4


def test_the_driver_refuses_shapes_that_do_not_fit_the_register(bench):
    bad = [(3, 1, 1, 1), (1, 8, 1, 1), (0, 1, 1, 1), (1, 1, 0, 1), (1, 1, 4096, 1), (1, 1, 1, 0)]
    jobs = [(Call.SHAPE, *each) for each in [*bad, (1, 1, 1, 65536), (4, 2, 4095, 65535)]]
    jobs += [(Call.SIZE, 0, 0, shape, 0) for shape in (0, 0xC001_0001, 0xAFFF_FFFF)]
    assert bench.run(jobs).results == [0] * 7 + [0x9FFF_FFFF, 0, 0, 4 * 4095 * 32768]


def test_registers_read_back_and_a_new_source_means_not_run(bench):
    model, status = Model(2, 4, True, 5, 3), (Call.REGISTER, 0, STATUS)
    jobs = [status, model.job(B, A), *((Call.REGISTER, 0, offset) for offset in range(0, 28, 4))]
    done = bench.run([*jobs, (Call.POKE, TDMA, C), status], written={B: 5})
    assert done.results == [NOT_RUN, OK, A, model.shape, 2, 0, B, OK, 0, C, NOT_RUN]


@pytest.mark.parametrize("register", [0x00, 0x04, 0x08, 0x10])
@pytest.mark.parametrize("repeated", [False, True])
def test_the_checked_calls_notice_a_skipped_write(bench, register, repeated):
    first = Model(1, 2, True, 4, 4).job(B, A)
    second = first if repeated else Model(1, 1, False, 2, 2).job(C, A + 64)
    start, image = bench.program.address("tdma_start_checked"), bench.program
    stores = [a for a in range(start, start + 200, 4) if image.word(a) & 0xFE00_707F == 0x2023]
    store = next(a for a in stores if image.word(a) >> 7 & 31 == register)
    done = bench.run([first, (Call.CHECKED, *second[1:])], {store: [0x13]}, {B: 4})
    harmless = repeated and register in (0x04, 0x08)
    assert done.results == [OK, OK if harmless else NOT_RUN]


def masks(bench, before=(), seed=0, shares=2):
    """The slice words of two jobs on zeros."""
    model = Model(shares, 1, False, 32, 512 // shares)
    jobs = [*before, model.job(B, A), model.job(B + 2048, A)]
    return bench.run(jobs, {A: [0] * model.count}, {B: 1024}, seed).words[B]


@pytest.mark.parametrize("shares", [2, 4])
def test_masks_are_fresh(bench, shares):
    words = np.array(masks(bench, shares=shares), "<u4")
    bits = np.unpackbits(words.view(np.uint8), bitorder="little").reshape(-1, 32)
    free = bits[:, np.arange(32) % shares != 0] * 2.0 - 1
    assert abs(free.mean(axis=0)).max() < 0.16  # five standard deviations
    # Every mask bit against every other: in its word, the next word, the next tile and the next job
    for distance in (0, 1, 32 * shares, 512):
        correlation = free.T @ np.roll(free, distance, axis=0) / len(free)
        assert abs(correlation - np.eye(free.shape[1]) * (distance == 0)).max() < 0.16


def test_masks_depend_on_both_seeds_and_obey_the_switch(bench):
    runs = [masks(bench, [(Call.SEED, 0, word)], seed) for word in (0, 1) for seed in (0, 1)]
    assert len({tuple(run[:2]) for run in runs}) == 4
    assert masks(bench, [(Call.SEED, 0, 0)]) == runs[0]
    assert masks(bench, [(Call.MASKS_OFF, 0, 1)]) == [0] * 1024
    assert all(masks(bench, [(Call.MASKS_OFF, 0, 1), (Call.MASKS_OFF, 0, 0)])[:8])


def test_a_job_waits_for_the_generator_to_warm_up(bench):
    masked, unmasked = (Model(shares, 1, False, 1, 1).job(B, A) for shares in (2, 1))
    seed = (Call.SEED, 0, 1)
    done = bench.run([seed, masked, masked, seed, unmasked], written={B: 1})
    assert done.cycles[1] > done.cycles[2] == done.cycles[4]


def read_waves(path):
    """The values that each wire of more than a bit takes, in order."""
    scopes, wires, values = [], {}, {}
    for words in map(str.split, path.read_text().splitlines()):
        match words:
            case ["$scope", _, name, _]:
                scopes.append(name)
            case ["$upscope", _]:
                scopes.pop()
            case ["$var", _, _, code, name, *_]:
                wires[".".join([*scopes, name])] = values.setdefault(code, [])
            case [value, code] if value[0] == "b":
                values[code].append(int(value[1:], 2))
    return wires


@pytest.mark.parametrize("ending", ["forward", "reverse", "failed early", "failed late"])
def test_no_secret_stays_in_the_t_dma_or_reaches_the_core(bench, board, tmp_path, ending):
    model, reverse = Model(2, 1 + ("failed" in ending), False, 32, 32), ending != "forward"
    items = model.items(random.Random(9))
    source = model.sliced(items, items * 4) if reverse else items
    if "failed" in ending:
        source[40 if ending == "failed early" else -1] ^= 1
    done = bench.run(
        [model.job(B, A, reverse, Call.CONTEND)],
        {A: source},
        {B: 64},
        library=build_simulator(board.build, flavour="waves"),
        waves=tmp_path / "soc.vcd",
    )
    assert done.results == [DISAGREE if "failed" in ending else OK]
    wires = read_waves(tmp_path / "soc.vcd")

    def named(part):
        return [values for name, values in wires.items() if part in name]

    assert [any(row) for row in named("u_buffer.tile_q.rows[")] == [True] * 32
    assert [row[-1] for row in named("u_buffer.tile_q.rows[")] == [0] * 32
    buses = [*named("u_tdma.ram_address"), *named("u_buffer.data_"), *named("u_tdma.ram_write_d")]
    assert [bus[-1] for bus in buses] == [0] * 4
    (to_core,), (to_tdma,) = named("u_core.read_data_i"), named("u_tdma.ram_read_data_i")
    assert source[0] in to_tdma
    assert set(to_core) & set(to_tdma) == {0}

    # The two generators share a seed, and no word after the first few of their warm-up.
    (own,) = named("u_tdma.u_rbg.random_o[")
    cores = {word for values in named("g_rbg.u_rbg.random_o[") for word in values}
    assert len(own) > 64
    assert len(cores) > 3 * len(own)
    assert not cores & set(own[20:])


@pytest.mark.parametrize("access", ["lw a0, 0x1c(t0)", "sb a0, 0(t0)", "sw a0, 0x20(t0)"])
def test_bad_accesses_trap_even_during_a_job(bench, board, tmp_path, access):
    start = [f"li t1, {v}; sw t1, {r}(t0)" for r, v in ((0, A), (4, 0x20_0020), (16, B))]
    lines = [".globl main; main:", f"li t0, {TDMA}", *start, "nop; nop; nop", f"bad: {access}"]
    (tmp_path / "access.s").write_text("\n".join([*lines, "li a0, 0; ret", ""]))
    image = build_program(board.build, tmp_path / "access.s")
    simulator = Simulator(bench.library, image, 0)
    simulator.start_trace()
    assert simulator.run(100_000) is Stop.EXITED
    assert [r.pc for r in simulator.take_trace() if r.trapped] == [image.address("bad")]


def test_32_by_32_takes_at_most_100_cycles(bench):
    done = bench.round_trip(Model(1, 1, False, 32, 32), random.Random(7))
    assert 64 < done.cycles[0] == done.cycles[1] <= 100


@pytest.mark.parametrize("layout", LAYOUTS[::2])
@pytest.mark.parametrize("size", [(1, 2048), (33, 257), (128, 128), (4095, 1)])
def test_long_jobs_keep_the_port_busy(bench, layout, size):
    model = Model(*layout, *size)
    written = {B: len(model.order()), C: model.count * model.stride}
    done = bench.run([model.job(B, A), model.job(C, B, True)], written=written)
    assert done.results == [OK, OK]
    assert 0.9 <= sum(written.values()) / max(done.cycles) < 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_host_functions_match_the_model(layout):
    rng, slicing = random.Random(8), Slicing(*layout)
    for bits, count in sizes(rng)[:7]:
        model = Model(*layout, bits, count)
        batch = [model.items(rng), model.items(rng)]
        items = np.array(batch, np.uint32).reshape(2, 1, count, -1)
        assert to_slices(items[0, 0], bits, slicing).tolist() == model.sliced(batch[0])
        words = to_slices(items, bits, slicing, np.random.default_rng(0))
        assert words[1, 0].tolist() == model.sliced(batch[1], words[1, 0].tolist())
        assert (words != to_slices(items, bits, slicing)).any() == (slicing.shares > 1)

        back, disagree = from_slices(words, bits, count, slicing)
        assert back.reshape(2, -1).tolist() == [model.trimmed(each) for each in batch]
        assert not disagree.any()
        words[1, 0, -1] ^= np.uint32(1 << rng.randrange(32))
        found = np.flatnonzero(from_slices(words, bits, count, slicing)[1]).tolist()
        assert found == [words.size - 1] * (slicing.copies > 1)


def test_the_host_functions_refuse_bad_input():
    with pytest.raises(TesseraError, match="1, 2 or 4"):
        Slicing(3, 1)
    with pytest.raises(TesseraError, match="items of 33 bits"):
        to_slices(np.zeros((4, 1), np.uint32), 33, Slicing())
    with pytest.raises(TesseraError, match="take 8 slice words"):
        from_slices(np.zeros(7, np.uint32), 8, 32, Slicing())
