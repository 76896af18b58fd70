"""The entropy source by itself. Its limits are derived from what docs/hardware/boot.md assumes."""

import json
import os
import random
import shutil
import subprocess
from itertools import accumulate
from math import ceil, comb

import pytest

from tessera.support.sources import ROOT
from tessera.toolchain.yosys import YOSYS, run_tool
from tests.support.benches import build_bench
from tests.support.emulated import SEED_CYCLE

MIN_ENTROPY, FALSE_ALARM_BITS = 1 / 8, 20
SAMPLES, WINDOW, BLOCK, LAGS = 2048, 1024, 256, 32
POLYNOMIAL = 1 << 80 | 1 << 9 | 1 << 4 | 1 << 2 | 1
LIKELIEST = 2**-MIN_ENTROPY
SOURCES = [ROOT / "rtl/assertions.sv", *sorted(ROOT.glob("rtl/system/entropy*.sv"))]


@pytest.fixture(scope="module")
def unit():
    """Gives the answers of tests/rtl/entropy_unit.cpp to some lines."""
    program = build_bench("tests/rtl/entropy_unit.mk")

    def ask(*lines, defect="", seed=1):
        answers = subprocess.check_output(
            [program, f"+verilator+seed+{seed}"],
            input="\n".join(lines),
            text=True,
            env=os.environ | {"TESSERA_ENTROPY": defect},
        )
        return [json.loads(answer) for answer in answers.splitlines()]

    return ask


@pytest.fixture
def alarms(unit):
    """Gives, for each string of samples, how many of them it took to raise the alarm."""
    return lambda *strings: unit(*(f"health {samples}" for samples in strings))


def noise(length, ones=0.5, seed=0):
    return "".join(random.Random(seed).choices("10", (ones, 1 - ones), k=length))


def inverse(samples):
    return samples.translate(str.maketrans("01", "10"))


def remainder(value, divisor=POLYNOMIAL):
    while (excess := value.bit_length() - divisor.bit_length()) >= 0:
        value ^= divisor << excess
    return value


def test_each_reset_gives_one_new_seed_and_then_the_rings_stop(unit):
    runs = unit(*["source 40000"] * 3)
    for run in runs:
        [(cycle, seed)] = run["seeds"]
        assert cycle == SEED_CYCLE
        assert len(run["samples"]) == SAMPLES
        assert int(seed, 16) == remainder(int(run["samples"], 2))
        assert 0 < run["ran_until"] <= cycle
        assert run["wiped"]
        assert not run["failed_since"]
    assert len({run["seeds"][0][1] for run in runs}) == len(runs)


def test_a_reset_in_mid_collection_starts_afresh(unit):
    cut, whole = unit(f"source {SEED_CYCLE - 1}", f"source {SEED_CYCLE}")
    assert not cut["seeds"]
    [(cycle, seed)] = whole["seeds"]
    assert (cycle, int(seed, 16)) == (SEED_CYCLE, remainder(int(whole["samples"], 2)))


def test_the_simulators_seed_decides_the_noise(unit):
    first, again, other = (unit("source 1000", seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("defect", "noticed"),
    [("stuck", range(BLOCK)), ("periodic", [BLOCK, 2 * BLOCK]), ("biased", range(979, WINDOW))],
)
def test_a_defective_source_stays_failed_and_gives_no_seed(unit, defect, noticed):
    for run in unit(*["source 40000"] * 2, defect=defect):
        assert not run["seeds"]
        assert len(run["samples"]) in noticed
        assert 0 < run["ran_until"] <= run["failed_since"] < SEED_CYCLE
        assert run["wiped"]


def test_an_unknown_defect_is_refused(unit):
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        unit("source 1", defect="stuk")
    assert "must be stuck, biased, periodic" in refusal.value.output


def test_repetition_count_has_the_cutoff_of_the_standard(alarms):
    cutoff = 1 + ceil(FALSE_ALARM_BITS / MIN_ENTROPY)
    for before in "", noise(200) + "0":
        short, long = (before + "1" * run + "0" + noise(300) for run in (cutoff - 1, cutoff))
        assert alarms(short, inverse(short)) == [None] * 2
        assert alarms(long, inverse(long)) == [len(before) + cutoff] * 2


def test_adaptive_proportion_has_the_cutoff_of_the_standard(alarms):
    counts = range(WINDOW, 0, -1)
    chances = (comb(WINDOW, k) * LIKELIEST**k * (1 - LIKELIEST) ** (WINDOW - k) for k in counts)
    tails = zip(counts, accumulate(chances), strict=True)
    cutoff = min(count for count, tail in tails if tail <= 2**-FALSE_ALARM_BITS)

    def window(ones):
        """Starts with the rare value, and ends with the common one."""
        zeros = WINDOW - ones
        spread = {21 * i + i * i % 7 for i in range(zeros)}
        return "".join("0" if i in spread else "1" for i in range(WINDOW))

    for before in "", noise(WINDOW), window(cutoff - 1):
        fewer, enough = before + window(cutoff - 1), before + window(cutoff)
        assert alarms(fewer, inverse(fewer)) == [None] * 2
        assert alarms(enough, inverse(enough)) == [len(enough)] * 2


def test_every_short_period_is_noticed_within_a_block(alarms):
    def locked(period):
        pattern = "1" + "0" * (period // 2) + "1" * ((period - 1) // 2)
        return noise(BLOCK - LAGS) + (pattern * SAMPLES)[:SAMPLES]

    assert alarms(*map(locked, range(2, LAGS + 1))) == [2 * BLOCK] * (LAGS - 1)
    assert alarms(locked(LAGS + 1)) == [None]  # the limit that the manual admits
    assert LAGS * LIKELIEST**BLOCK < 2**-FALSE_ALARM_BITS


def test_a_source_with_just_the_assumed_entropy_passes(alarms):
    assert set(alarms(*(noise(SAMPLES, LIKELIEST, seed) for seed in range(50)))) == {None}


def test_the_conditioner_has_entropy_to_spare_and_an_irreducible_polynomial():
    assert SAMPLES * MIN_ENTROPY >= 80 + 64

    # Rabin's test. Squaring spreads the coefficients out.
    powers = [2]
    for _ in range(80):
        powers.append(remainder(int(f"{powers[-1]:b}", 4)))
    assert powers[80] == 2
    for prime in 2, 5:
        a, b = POLYNOMIAL, powers[80 // prime] ^ 2
        while b:
            a, b = b, remainder(a, b)
        assert a == 1


@pytest.mark.parametrize(
    ("macro", "command", "pins"),
    [
        ("TESSERA_ECP5", "synth_ecp5", ("A", "B", "Z")),
        pytest.param(
            "TESSERA_XILINX7", "synth_xilinx -flatten", ("I0", "I1", "O"), marks=pytest.mark.slow
        ),
    ],
)
def test_synthesis_keeps_every_ring(tmp_path, macro, command, pins):
    for source in SOURCES:
        shutil.copy(source, tmp_path)
    names = " ".join(source.name for source in SOURCES)
    read = f"read_slang -j 1 --single-unit --keep-hierarchy -D {macro} --top entropy {names}"
    run_tool(YOSYS, ["-p", f"{read}; {command}; write_json out.json"], tmp_path, "Synthesising")
    cells = json.loads((tmp_path / "out.json").read_text())["modules"]["entropy"]["cells"]

    stages = {}
    for name, cell in cells.items():
        if name.endswith("u_ring_lut"):
            assert cell["parameters"]["INIT"].endswith("0111")
            previous, gate, output = (cell["connections"][pin][0] for pin in pins)
            stages[output] = previous, gate
    lengths = []
    for first in (output for output, (_, gate) in stages.items() if gate != "1"):
        ring = [first]
        while (previous := stages[ring[-1]][0]) not in ring:
            ring.append(previous)
        assert previous == first
        lengths.append(len(ring))
    assert sorted(lengths) == [3, 5, 7, 11, 13, 17, 19, 23]
