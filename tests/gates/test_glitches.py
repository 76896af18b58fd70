"""The glitch checker on textbook circuits, and against exhaustive enumeration on random ones."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from tessera.gates import engine, netlist
from tessera.gates.build import build_engine
from tessera.gates.engine import Engine, Folder, Stimulus, Traces
from tessera.lab import glitches
from tessera.lab.pilot import Pilot

PROVED, OPEN, LEAKING = range(3)
TRACES = 8192
SHARES = "x0", "x1", "y0", "y1"
GATES = {"&": "AND", "|": "OR", "^": "XOR", "?": "MUX"}


class Circuit:
    """Lines such as `u = x0 & y1`, `v = s ? a b` (a if s is 0) and `q <= u`.

    x0 to y1 are the shares of two bits, and come from memory in the cycle in which `t1` is set.
    `t1`, `t2` and so on are each set for one cycle. r and s are fresh in every cycle.
    """

    def __init__(self, text, cycles=5):
        self.cycles = cycles
        steps = [f"t{n + 1} <= t{n}" for n in range(cycles)]
        loads = [line for x in SHARES for line in (f"{x}d = {x}m & t0", f"{x} <= {x}d")]
        lines = ["started <= one", "t0 = started ^ one", *steps, *loads, *text.split(";")]
        self.lines = [line.split() for line in lines if line.strip()]
        self.memory = [f"{x}m" for x in SHARES]
        names = [*self.memory, "r", "s", *(line[0] for line in self.lines)]
        self.numbers = {name: number for number, name in enumerate(names, 2)} | {"one": "1"}

    def module(self):
        cells, wire = {}, lambda *names: [self.numbers[name] for name in names]
        for out, arrow, *rest in self.lines:
            if arrow == "<=":
                cells[out] = {"type": "$_DFF_P_", "connections": {"Q": wire(out), "D": wire(*rest)}}
                continue
            first, sign, *others = rest
            pins = zip("SAB" if sign == "?" else "AB", [first, *others], strict=True)
            wired = {"Y": wire(out)} | {pin: wire(name) for pin, name in pins}
            cells[out] = {"type": f"$_{GATES[sign]}_", "connections": wired}
        sizes = {"SIZE": 2, "WIDTH": 4, "ABITS": 1, "RD_CLK_ENABLE": 0, "WR_PORTS": 1}
        ports = {"RD_ADDR": ["0"], "RD_DATA": wire(*self.memory)}
        cells["ram"] = {
            "type": "$mem_v2",
            "parameters": {name: f"{value:b}" for name, value in sizes.items()},
            "connections": ports | {"WR_EN": ["0"] * 4, "WR_ADDR": ["0"], "WR_DATA": ["0"] * 4},
        }
        wires = {name: wire(name) for name in self.numbers if name not in ("one", "r", "s")}
        wires |= {"fresh": wire("r", "s"), "on": ["1"]}
        names = {name: {"bits": bits, "hide_name": 0} for name, bits in wires.items()}
        return {"cells": cells, "netnames": names, "ports": {}}

    def leaking(self):
        """Find the nets that leak, from every value of the secrets, masks and random bits."""
        cases = np.array(list(product([False, True], repeat=4 + 2 * self.cycles))).T
        x, y, x1, y1, *fresh = cases
        held = dict(zip(self.memory, (x ^ x1, x1, y ^ y1, y1), strict=True)) | {"one": x | True}
        flops = {line[0]: line[2] for line in self.lines if line[1] == "<="}
        before = self._settle(held | dict.fromkeys([*flops, "r", "s"], x & False))
        found = set()
        for cycle in range(self.cycles):
            now = held | {q: before[d] for q, d in flops.items()}
            now |= {"r": fresh[2 * cycle], "s": fresh[2 * cycle + 1]}
            # What a net shows, unless it is stable
            shown = {n: [now[n], before[n]] for n in now if (now[n] != before[n]).any()}
            now = self._settle(now)
            for out, arrow, *rest in self.lines:
                inputs = _visible(rest, now, shown) if arrow == "=" else []
                if any(name in shown for name in inputs):
                    shown[out] = [bit for name in inputs for bit in shown.get(name, [now[name]])]
            found |= {name for name, bits in shown.items() if _depends(bits, 2 * x + y)}
            before = now
        return found

    def _settle(self, values):
        for out, arrow, first, *rest in self.lines:
            if arrow == "=":
                a, (b, *c) = values[first], (values[name] for name in rest[1:])
                choices = {"&": a & b, "|": a | b, "^": a ^ b}
                values[out] = np.where(a, c[0], b) if c else choices[rest[0]]
        return values


def _visible(gate, now, shown):
    first, sign, *others = gate

    def stays(name, value):
        return name not in shown and (now[name] == value).all()

    if sign == "?":
        return [others[n] for n in (0, 1) if stays(first, n)] or [first, *others]
    hidden = sign != "^" and any(stays(name, sign == "|") for name in (first, *others))
    return [] if hidden else [first, *others]


def _depends(bits, secret):
    views = np.unique(np.array(bits), axis=1, return_inverse=True)[1].ravel()
    first, *others = (Counter(views[secret == value].tolist()) for value in range(4))
    return any(each != first for each in others)


@pytest.fixture(scope="module")
def check(board):
    machine = Engine(build_engine(board.build), {})

    def stored(rng, count, secret=None):
        x, y = rng.integers(0, 2, (2, count)) if secret is None else divmod(secret, 2)
        x1, y1 = rng.integers(0, 2, (2, count))
        return (x ^ x1 | x1 << 1 | (y ^ y1) << 2 | y1 << 3).astype(np.uint8)[:, None]

    def run(circuit):
        """Return the verdict on each named net, and the wires of each witness."""
        gates, rng = netlist.convert(circuit.module(), "fresh", "on"), np.random.default_rng(0)
        pilot = np.concatenate([stored(rng, 256), stored(rng, 256, 0)])
        roles = [glitches.SECRET, 0, glitches.MASK, 0, glitches.SECRET, 2, glitches.MASK, 2]
        numbers = {
            "values": np.arange(len(gates.probes)) == 1,
            "words": [0, 0],
            "inputs": [0],
            "phases": [0, circuit.cycles, 1],
            "run": [0, 0, 1000, 3000],
            "observer": [engine.COUNTS, 0, 0, 0],
            "fixed_words": [4, 8],
            "variables": roles + [glitches.PUBLIC, 0] * 4,
        }
        tables = {name: np.array(each, np.uint32) for name, each in numbers.items()} | {
            **gates.tables,
            "kinds": gates.probes,
            "nets": np.pad(gates.probes[:, None], [(0, 0), (0, 2)]),
            **Pilot(pilot, rng.integers(0, 2**64, 8, np.uint64)).tables(masks=True),
        }
        failed = set()
        for secret in range(4):
            inputs = np.array([stored(rng, TRACES, secret), stored(rng, TRACES)])
            keys = rng.integers(0, 2**64, (TRACES // engine.HALF, engine.ROW_WORDS), np.uint64)
            traces, t = Traces(machine, Stimulus(inputs, keys)), [np.zeros(0)]
            for window in Folder(machine, tables):
                counts = np.zeros(window.counters, np.uint64)
                traces.count_ones(window, counts)
                each = np.zeros(window.counters, np.float32)
                machine.screen(counts, TRACES, 0, each, np.zeros(window.counters, np.uint32))
                t.append(each[window.tests["result"]])
            failed |= set(np.flatnonzero(np.abs(np.concatenate(t)) > 5.5).tolist())
        folder = Folder(machine, tables | {"failed": np.array(sorted(failed), np.uint64)})
        list(folder)
        names = {int(nets[0]): name for name, nets in gates.signals.items()}
        witnesses = {}
        for test, gate, wire in folder.witnesses[["test", "gate", "wire"]].tolist():
            witnesses.setdefault((test, names[gate]), set()).add(names.get(wire, "fresh"))
        verdicts = {name: folder.verdicts[net] for net, name in names.items()}
        return verdicts, [(gate, wires) for (_, gate), wires in witnesses.items()]

    return run


def dom(a, b, c, d, fresh="r"):
    """The domain-oriented AND of the sharings a, b and c, d."""
    return f"""
        ac = {a} & {c}; ad = {a} & {d}; bc = {b} & {c}; bd = {b} & {d};
        u = ad ^ {fresh}; v = bc ^ {fresh}; uq <= u; vq <= v; acq <= ac; bdq <= bd;
        z0 = acq ^ uq; z1 = bdq ^ vq;"""


def hpc3(a, b, c, d):
    return "".join(
        f"""
        blind{i} = {other} ^ r; blinded{i} <= blind{i}; own{i} = {own} ^ r;
        inner{i} = {x} & own{i}; sum{i} = inner{i} ^ s; sumq{i} <= sum{i}; kept{i} <= {x};
        outer{i} = kept{i} & blinded{i}; z{i} = outer{i} ^ sumq{i};"""
        for i, (x, own, other) in enumerate([(a, c, d), (b, d, c)])
    )


ISW = "ad = x0 & y1; bc = x1 & y0; bd = x1 & y1; u = ad ^ r; v = u ^ bc; z1 = bd ^ v"
REFRESHED = "a = x0 ^ r; b = x1 ^ {}; aq <= a; bq <= b; joined = aq ^ bq"
# Two registers keep the shares, and a port reads the first, nothing, and then the second.
REGISTERS = "n0 = t1 ? q0 x0; q0 <= n0; n1 = t1 ? q1 x1; q1 <= n1;"
PORT = "g0 = q0 & line0; g1 = q1 & line1; port = g0 | g1"
DECODED = "odd = t3 | t5; high = t4 | t5; line1 = odd & high; line0 = odd ^ line1;"


@pytest.mark.parametrize(
    "text",
    [
        dom(*SHARES),
        hpc3(*SHARES),
        hpc3("x0", "x1", "x0", "x1"),
        REFRESHED.format("s"),
        REGISTERS + "line0 <= t2; line1 <= t4;" + PORT,
    ],
    ids=["dom", "hpc3", "hpc3-dependent", "two-random-bits", "word-lines-from-flip-flops"],
)
def test_a_sound_circuit_is_proved(check, text):
    verdicts, witnesses = check(Circuit(text, 6))
    assert (set(verdicts.values()), witnesses) == ({PROVED}, [])


@pytest.mark.parametrize(
    ("text", "gate", "wires"),
    [
        (ISW, "v", {"x0", "x1"}),
        (dom("x0", "x1", "x0", "x1"), "bc", {"x0", "x1"}),
        (REFRESHED.format("r"), "joined", {"aq", "bq"}),
        (REGISTERS + DECODED + PORT, "port", {"q0", "q1"}),
    ],
    ids=["isw-without-register", "dom-dependent", "reused-random-bit", "decoded-word-lines"],
)
def test_a_planted_fault_is_found_where_its_wires_meet(check, text, gate, wires):
    verdicts, witnesses = check(Circuit(text, 6))
    assert verdicts[gate] == LEAKING
    assert (gate, wires) in witnesses


def random_circuit(seed):
    rng, names, lines = np.random.default_rng(seed), [*SHARES, "r", "s", "t1", "t2"], []
    for number in range(9):
        a, b, c = rng.choice(names, 3, replace=False)
        forms = [f"= {a} ^ {b}"] * 3 + [f"<= {names[-1]}"] * 3
        forms += [f"= {a} & {b}", f"= {a} | {b}", f"= {a} ? {b} {c}"]
        names.append(f"n{number}")
        lines.append(f"{names[-1]} {rng.choice(forms)}")
    return Circuit(";".join(lines), 3)


def test_the_verdicts_are_those_of_exhaustive_enumeration(check):
    seen = Counter()
    for seed in range(80):
        circuit = random_circuit(seed)
        verdicts, _ = check(circuit)
        leaking = {name for name, verdict in verdicts.items() if verdict == LEAKING}
        assert leaking == circuit.leaking(), seed
        seen.update(verdict for name, verdict in verdicts.items() if name.startswith("n"))
    assert min(seen[PROVED], seen[LEAKING]) > 50
