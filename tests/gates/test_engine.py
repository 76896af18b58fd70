"""The engine on random netlists, against a plain simulation of every net and against SCALib."""

import numpy as np
import pytest
from scalib.metrics import Ttest

from tessera.campaign import statistics
from tessera.gates import engine, jobs, netlist
from tessera.gates.build import build_engine
from tessera.gates.engine import Engine, Folder, Stimulus, Traces
from tessera.lab.pilot import Pilot
from tessera.support.errors import TesseraError

CYCLES, TRACES, WORDS, WIDTH = 16, 1500, 8, 8
FUNCTIONS = {
    "AND": lambda a, b, _: a & b,
    "NAND": lambda a, b, _: ~(a & b),
    "ANDNOT": lambda a, b, _: a & ~b,
    "OR": lambda a, b, _: a | b,
    "NOR": lambda a, b, _: ~(a | b),
    "ORNOT": lambda a, b, _: a | ~b,
    "XOR": lambda a, b, _: a ^ b,
    "XNOR": lambda a, b, _: ~(a ^ b),
    "MUX": lambda a, b, s: np.where(s, b, a),
    "NOT": lambda a, *_: ~a,
}


class Circuit:
    """Flip-flops, random bits and a RAM whose addresses depend on data, joined by random gates."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.flops, self.random, self.read = range(2, 26), range(26, 30), range(30, 30 + WIDTH)
        self.gates = {}
        for out in range(self.read.stop, 200):
            kind = rng.choice([*FUNCTIONS, "XOR", "XNOR", "XOR"])
            self.gates[out] = kind, rng.integers(2, out, 3).tolist()
        pick = lambda count: rng.integers(self.read.stop, 200, count).tolist()  # noqa: E731
        self.next, self.read_at = pick(len(self.flops)), list(self.flops[:3])
        self.write_at, self.data, self.enable = pick(3), pick(WIDTH), pick(2) * (WIDTH // 2)

    def module(self):
        cells = {}
        for out, (kind, inputs) in self.gates.items():
            pins = {"NOT": "A", "MUX": "ABS"}.get(kind, "AB")
            wired = {pin: [net] for pin, net in zip(pins, inputs, strict=False)}
            cells[out] = {"type": f"$_{kind}_", "connections": {"Y": [out], **wired}}
        for q, d in zip(self.flops, self.next, strict=True):
            cells[q] = {"type": "$_DFF_P_", "connections": {"Q": [q], "D": [d]}}
        sizes = {"SIZE": WORDS, "WIDTH": WIDTH, "ABITS": 3, "RD_CLK_ENABLE": 0, "WR_PORTS": 1}
        cells["ram"] = {
            "type": "$mem_v2",
            "parameters": {name: f"{value:b}" for name, value in sizes.items()},
            "connections": {"RD_ADDR": self.read_at, "RD_DATA": self.read, "WR_EN": self.enable}
            | {"WR_ADDR": self.write_at, "WR_DATA": self.data},
        }
        wires = {"all": range(2, 200), "fresh": self.random, "on": ["1"]}
        names = {name: {"bits": bits, "hide_name": 0} for name, bits in wires.items()}
        return {"cells": cells, "netnames": names, "ports": {}}

    def simulate(self, memory, random):
        """Return every net by cycle and trace, and the bits that each cycle's write flips."""
        memory, traces = np.unpackbits(memory[..., None], -1, bitorder="little") == 1, len(memory)
        nets, every = np.zeros((CYCLES + 1, 200, traces), bool), np.arange(traces)
        flipped = np.zeros((CYCLES + 1, WIDTH, traces), bool)
        for cycle, now in enumerate(nets):
            if cycle:
                now[self.flops], now[self.random] = nets[cycle - 1][self.next], random[cycle - 1]
            now[self.read] = memory[every, [1, 2, 4] @ now[self.read_at]].T
            for out, (kind, inputs) in self.gates.items():
                now[out] = FUNCTIONS[kind](*now[inputs])
            at = [1, 2, 4] @ now[self.write_at]
            flipped[cycle] = now[self.enable] & (memory[every, at].T ^ now[self.data])
            memory[every, at] ^= flipped[cycle].T
        return nets[:, 2:], flipped


class Bench:
    """A circuit in the engine, with a fixed and a random class of RAM contents."""

    def __init__(self, library, seed, window_nodes=3000, slower=0):
        self.circuit, rng = Circuit(seed), np.random.default_rng(seed)
        self.netlist = netlist.convert(self.circuit.module(), "fresh", "on")
        self.nets, self.library, self.slower = self.netlist.signals["all"], library, slower
        self.engine, self._window_nodes = Engine(library, {}, slower), window_nodes
        inputs = rng.integers(0, 256, (2, TRACES, WORDS), np.uint8)
        inputs[0] = inputs[0, 0]
        self.stimulus = Stimulus(inputs, rng.integers(0, 2**64, (2, 32), np.uint64))
        self.pilot = Pilot(inputs[1, :64], self.stimulus.keys[0, 16:17])
        while (broken := self.broken()).any():
            self.pilot = self.pilot.joined_by(self.stimulus, broken)
        random = self.record(engine.VALUES, self.netlist.signals["fresh"][:, None])
        self.values, self.flipped = self.circuit.simulate(inputs.reshape(-1, WORDS), random)
        self.toggles = self.values[1:] ^ self.values[:-1]

    def tables(self, mode, groups=(), every=False):
        count = len(self.netlist.probes)
        members = [(number, net) for number, group in enumerate(groups) for net in group]
        numbers = {
            "values": np.arange(count) == 1,
            "words": [0] * WORDS,
            "inputs": 4 * np.arange(WORDS),
            "phases": [0, CYCLES, 1],
            "run": [0, 0, 1000, self._window_nodes],
            "observer": [mode, 1, every, 2**31 - 1],
            "groups": members,
        }
        return {name: np.array(each, np.uint32) for name, each in numbers.items()} | {
            **self.netlist.tables,
            "nets": np.pad(self.netlist.probes[:, None], [(0, 0), (0, 2)]),
            **self.pilot.tables(masks=True),
        }

    def broken(self):
        recipe = jobs.Recipe(self.library, self.tables(engine.VALUES), "guesses")
        return jobs.Recording(recipe, 0)([jobs.Piece(0, self.stimulus)], {}).broken[0]

    def windows(self, *arguments, **options):
        traces = Traces(self.engine, self.stimulus)
        return ((traces, each) for each in Folder(self.engine, self.tables(*arguments, **options)))

    def record(self, mode, groups):
        parts = [traces.take_values(each) for traces, each in self.windows(mode, groups, True)]
        return np.concatenate(parts).reshape(CYCLES, len(groups), 2 * TRACES)

    def bits(self):
        """All that is to be tested, by cycle and trace."""
        return np.concatenate([self.values[1:], self.toggles, self.flipped[1:]], axis=1)

    def counts(self):
        found = []
        for traces, window in self.windows(engine.COUNTS):
            traces.count_ones(window, counts := np.zeros(window.counters, np.uint64))
            found.append(counts[window.tests["result"]])
        return np.concatenate(found)


def scalib(samples, order=1):
    test = Ttest(d=order)
    test.fit_u(np.ascontiguousarray(samples.T, np.int16), np.repeat([0, 1], TRACES).astype("u2"))
    return test.get_ttest()[order - 1]


def either_way(counts):
    """A bit and its inverse are one test, and a constant is none."""
    return {min((a, b), (TRACES - a, TRACES - b)) for a, b in counts.tolist()} - {(0, 0)}


@pytest.fixture(scope="module")
def library(board):
    return build_engine(board.build)


@pytest.fixture(scope="module")
def bench(library):
    return Bench(library, 0)


@pytest.mark.parametrize("seed", range(12))
def test_every_value_toggle_and_write_is_counted_right(library, seed):
    bench = Bench(library, seed, window_nodes=[1, 3000, 10**6][seed % 3], slower=seed // 4)
    assert (bench.record(engine.VALUES, bench.nets[:, None]) == bench.values[1:]).all()
    expected = either_way(bench.bits().reshape(-1, 2, TRACES).sum(axis=2))
    counted = either_way(bench.counts().view(np.uint32).reshape(-1, 2))
    assert len(expected) > 500
    assert expected <= counted
    # The rest are the words that RAM holds after a write.
    assert len(counted - expected) <= WIDTH * CYCLES


def test_random_bits_are_uniform_and_unrelated(bench):
    bits = bench.record(engine.VALUES, bench.netlist.signals["fresh"][:, None]).reshape(-1, 3000)
    signs = np.vstack([2.0 * bits - 1, np.ones(3000)])
    assert np.abs(signs @ signs.T / 3000 - np.eye(len(signs))).max() < 5 / 3000**0.5


@pytest.mark.parametrize("slower", range(3))
def test_the_t_of_a_net_agrees_with_scalib(library, slower):
    bench = Bench(library, 1, slower=slower)
    bits = bench.bits().reshape(-1, 2, TRACES)
    bits = bits[bits.any(axis=(1, 2)) & ~bits.all(axis=(1, 2))]
    counts = bits.sum(axis=2).astype(np.uint32).view(np.uint64).ravel()
    t, tags = np.zeros(len(bits), np.float32), np.zeros(len(bits), np.uint32)
    bench.engine.screen(counts, TRACES, 7, t, tags)
    finite = np.abs(t) < statistics.CERTAIN
    assert np.abs(t[finite]).max() > 10
    np.testing.assert_allclose(t[finite], scalib(bits[finite].reshape(-1, 3000)), 1e-4, 1e-4)
    assert (tags == 7 * (t != 0)).all()


def test_different_constants_are_a_certain_leak(bench):
    counts, t = np.array([[9, 0], [0, 9], [9, 9], [0, 0]], np.uint32), np.zeros(4, np.float32)
    bench.engine.screen(counts.view(np.uint64).ravel(), 9, 0, t, np.zeros(4, np.uint32))
    assert t.tolist() == [statistics.CERTAIN, -statistics.CERTAIN, 0, 0]


@pytest.mark.parametrize("mode", [engine.TOGGLES, engine.WEIGHTS])
def test_the_t_of_a_word_agrees_with_scalib(bench, mode):
    bits = bench.toggles if mode == engine.TOGGLES else bench.values[1:]
    samples = bits.sum(axis=1)
    assert (bench.record(mode, [bench.nets])[:, 0] == samples).all()
    parts = [traces.sum_powers(each, 8) for traces, each in bench.windows(mode, [bench.nets])]
    fixed, random = np.concatenate(parts).transpose(1, 2, 0)
    for order in range(1, 5):
        ours = statistics.welch(fixed, TRACES, random, TRACES, order)
        np.testing.assert_allclose(ours, scalib(samples, order), 1e-3, 1e-3)


@pytest.mark.parametrize("distance", [2, 100])
def test_pairing_finds_the_largest_t_within_its_distance(bench, distance):
    rows, cycles = [], []
    for traces, window in bench.windows(engine.BITS):
        traces.take_bits(window, bits := np.zeros((len(window.tests), 2, 32), np.uint64))
        rows += [np.unpackbits(bits.view(np.uint8), -1, bitorder="little")]
        cycles += window.tests["cycle"].tolist()
    signs = 1 - 2 * np.concatenate(rows).reshape(-1, 2, 2, 1024).astype(np.float32)
    classes = (signs[:, :, half].reshape(len(signs), -1)[:, :TRACES] for half in range(2))
    one, other = ((TRACES - each @ each.T) / 2 for each in classes)
    spread = np.maximum(one * (TRACES - one) + other * (TRACES - other), 1e-9)
    t = np.minimum(np.abs(one - other) * np.sqrt(TRACES / spread), statistics.CERTAIN)
    gap = np.subtract.outer(cycles, cycles)
    expected = np.zeros(CYCLES)
    np.maximum.at(expected, cycles, (t * np.tri(len(t)) * (gap <= distance)).max(axis=1))

    recipe = jobs.Recipe(bench.library, bench.tables(engine.BITS), "pairs")
    pieces = [jobs.Piece(0, bench.stimulus, whole=True)]
    screening = jobs.Pairing(recipe, 1e-5, None, distance)(pieces, {}).screening
    assert (screening.peaks >= expected * 0.999).all()
    suspects = screening.suspects
    assert len(suspects) > 100
    found = t[suspects["test"], suspects["partner"]]
    np.testing.assert_allclose(np.abs(suspects["t"]), found, 1e-3)


def test_a_loop_and_an_unknown_cell_are_refused():
    circuit = Circuit(0)
    circuit.gates[100], circuit.gates[101] = ("NOT", [101]), ("NOT", [100])
    with pytest.raises(TesseraError, match="combinational loop"):
        netlist.convert(circuit.module(), "fresh", "on")
    module = Circuit(0).module()
    module["cells"][2]["type"] = "$_DLATCH_P_"
    with pytest.raises(TesseraError, match="no model of 2"):
        netlist.convert(module, "fresh", "on")
