"""The Hamming-weight model, and the curve of |t| against traces."""

import json
import re

from tessera.campaign.runner import Runner
from tessera.lab import campaign
from tessera.lab.experiment import WHOLE, Experiment
from tessera.lab.probes import Words
from tessera.support.sources import ROOT
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera
from tests.support.implementations import select

AND = ["--op=and", "--traces=1500", "--workers=1"]


def test_complementary_copies_leak_weight_only_where_a_word_is_cut(board, tmp_path):
    build = private_build(tmp_path)
    for power in ("weight", "toggles"):
        tessera("leakage", "--only=slices/d2r2", "--order=2", f"--power={power}", *AND, build=build)
    results = json.loads((build / "verilator" / "leakage.json").read_text())["results"]
    found = {(each["model"], each["power"], each["order"]): each["leaks"] for each in results}
    assert found["gates", "toggles", 1] == found["words", "weight", 1] == []
    assert found["words", "toggles", 1] == [] != found["words", "weight", 2]

    (gadgets,) = select("slices/d2r2")
    experiment = Experiment(board, gadgets, gadgets.cipher.operation("and"))
    words = Words.of(experiment, 10_000, 2, "weight")
    _, second = campaign.run(Runner(tmp_path, workers=1), WHOLE, [words]).found
    signals = {words.labels[group] for group in second.leaks["story"]["first"]["where"]}
    names = {name.split(".")[-1].partition("[")[0] for name in signals}
    assert names == {"value_i", "words_i", "packed_bytes", "packed_halves"}


def test_the_curve_shows_that_only_direct_copies_leak_weight_in_registers(tmp_path):
    build = private_build(tmp_path)
    done = tessera("curve", "--only=slices/d2r2*", "--signals=*registers_q*", *AND, build=build)
    assert done.returncode == 0, done.stderr
    assert "Covered by gates at order 1" in done.stdout
    rows = re.findall(
        r"^(\S.*?) +([\d.]+) +[\d.]+ +([\d.]+) *$",
        done.stdout.partition("largest")[2],
        re.MULTILINE,
    )
    t = {name: (float(first), float(last)) for name, first, last in rows}
    first, last = t["slices/d2r2-direct and, weight"]
    assert last > 1.5 * first
    assert last > t["threshold"][1] > t["slices/d2r2 and, weight"][1]
    assert (build / "verilator" / "leakage" / "curve-order2.png").read_bytes()[1:4] == b"PNG"


def test_bad_options_are_refused():
    assert_refused(tessera("leakage", "--only=slices/d2r2", "--power=volts"), "volts")
    assert_refused(tessera("curve"), "ONLY=")
    assert_refused(tessera("curve", "--only=slices/d2r2", "--signals=nowhere", *AND), "nowhere")


def test_a_curve_is_drawn_and_fails_if_the_gates_leak(tmp_path):
    build, leaky = private_build(tmp_path), ROOT / "tests" / "leakage" / "cases" / "sbox63"
    done = tessera("curve", f"--with={leaky}", "--traces=300", build=build)
    assert_bad_verdict(done, "leaks")
    assert (build / "verilator" / "leakage" / "curve-order2.png").exists()
