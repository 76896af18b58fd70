"""The glitch check: on textbook circuits, against brute force, and on the synthesised gadgets."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import product
from operator import and_, xor
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tessera.glitch import assessment as job
from tessera.glitch import independence, probing
from tessera.glitch.campaign import Campaign
from tessera.glitch.checks import CHECKS, FUSED_AND, MASK_ALU
from tessera.glitch.gates import LOW, Circuit, gate
from tessera.glitch.polynomial import Polynomial
from tessera.glitch.symbolic import Symbolic
from tessera.results.leakage import GlitchResult
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera

DOM = "U<=(A&D)^R; V<=(B&C)^R; P<=A&C; Q<=B&D; Y=P^U; Z=Q^V"
ISW = "U=(A&D)^R; V=U^(B&C); Y=(A&C)^R; Z=(B&D)^V"


def circuit(text):
    """Read `NET=function` and `NET<=function`. A to D are inputs, and R and S fresh masks."""
    nets = {chr(net): net for net in range(ord("A"), ord("Z") + 1)}
    gates, flip_flops = {}, {}
    for line in text.split("; "):
        target, function = line.split("=")
        net = nets[target[0]]
        if target.endswith("<"):
            flip_flops[net] = -net
            net = -net
        gates[net] = gate(function, nets)
    inputs = {name: [nets[name]] for name in "ABCD"} | {"random_i": [nets["R"], nets["S"]]}
    return Circuit(gates, flip_flops, inputs, {name: [net] for name, net in nets.items()})


def probed(design, *cycles, order=1):
    """Put shares such as x0 on A, B, C and D, cycle by cycle, and then zeros."""
    run = Symbolic(design)
    words = {f"{n}{i}": share for n in "xy" for i, share in enumerate(run.share(1, 2))}
    for cycle in [*cycles, "", ""]:
        run.drive(A=0, B=0, C=0, D=0)
        run.drive(**{port: words[name] for port, name in zip("ABCD", cycle.split(), strict=False)})
        run.tick()
    return probing.check(run, order)


@pytest.mark.parametrize(
    ("text", "cycles", "order", "verdict"),
    [
        (DOM, ["x0 x1 y0 y1"], 1, "secure"),
        (DOM, ["x0 x1 y0 y1"], 2, "leaks"),
        (DOM, ["x0 x1 x0 x1"], 1, "leaks"),
        (DOM, ["x0 x1 y0 y1", "y0 y1 x0 x1"], 1, "leaks"),
        (DOM.replace("^R", ""), ["x0 x1 y0 y1"], 1, "leaks"),
        (ISW, ["x0 x1 y0 y1"], 1, "leaks"),
        ("P<=A", ["x0", "x1"], 1, "leaks"),
        ("P<=A", ["x0", "", "x1"], 1, "secure"),
        ("U<=A^R; Y=U^B", ["x0 x1"], 1, "secure"),
        ("U<=A^R; V<=R; Y=U^V^B", ["x0 x1"], 1, "leaks"),
        ("U<=A&R; Y=U^B", ["x0 x1"], 1, "leaks"),
        ("U<=A^R; V<=B^R; Y=U^V", ["x0 x1"], 1, "leaks"),
        ("U<=A^R; V<=C^R; W<=B^S; X<=D^S; Y=U^V^W^X", ["x0 x1 y0 y1"], 1, "leaks"),
        ("U<=A^R; V<=C^R; Y=U^V^B", ["x0 x1 y0"], 1, "secure"),
    ],
)
def test_textbook_circuits(text, cycles, order, verdict):
    assert probed(circuit(text), *cycles, order=order).verdict == verdict


def test_dom_needs_its_registers():
    outcome = probed(circuit(DOM).without_registers("[PQUV]"), "x0 x1 y0 y1")
    assert outcome.verdict == "leaks"
    assert outcome.where in {("Y[0] in cycle 0",), ("Z[0] in cycle 0",)}
    with pytest.raises(TesseraError, match="no register"):
        circuit(DOM).without_registers("Y")
    with pytest.raises(TesseraError, match="loop"):
        probed(circuit("P<=P^A").without_registers("P"), "x0")


def test_too_many_variables_are_no_pass(monkeypatch):
    monkeypatch.setattr(independence, "MOST_VARIABLES", 2)
    assert probed(circuit("U<=A^R; V<=C^R; Y=U^V^B"), "x0 x1 y0").verdict == "inconclusive"


def test_a_run_without_secrets_is_refused():
    with pytest.raises(TesseraError, match="nothing to check"):
        probed(circuit(DOM))


def value_of(polynomial, bits):
    return reduce(xor, (all(bits[each] for each in term) for term in polynomial.terms), 0)


def completed(graph, bits):
    for bit, function in graph.functions.items():
        bits[bit] = value_of(function, bits)
    return bits


TERMS = st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=2), min_size=1, max_size=3)


@settings(max_examples=200)
@given(st.lists(TERMS, max_size=6), st.sets(st.integers(0, 99), min_size=1), st.booleans())
def test_verdicts_are_those_of_brute_force(functions, chosen, arithmetic):
    run = Symbolic(circuit("Y=A"))
    graph = run.graph
    run.share(2, 2, arithmetic=arithmetic)
    for terms in functions:
        factors = ([Polynomial.variable(each % graph.size) for each in term] for term in terms)
        graph.named(reduce(xor, map(partial(reduce, and_), factors)))
    observed = {graph.size - 1 - each % graph.size for each in sorted(chosen)[:4]}
    seen = defaultdict(Counter)
    for case in product((0, 1), repeat=6):
        bits = completed(graph, dict(enumerate(case)))
        first, second = case[2] + 2 * case[3], case[4] + 2 * case[5]
        secret = (first - second) % 4 if arithmetic else first ^ second
        seen[secret][tuple(bits[each] for each in observed)] += 1
    secure = all(each == seen[0] for each in seen.values())
    assert independence.decide(graph, observed) == ("secure" if secure else "leaks")


@pytest.mark.parametrize(("arithmetic", "verdict"), [(False, "secure"), (True, "leaks")])
def test_a_carry_joins_different_bits_of_arithmetic_shares(arithmetic, verdict):
    run = Symbolic(circuit("Y=A^B^C"))
    first, second = run.share(2, 2, arithmetic=arithmetic)
    run.drive(A=[first[1] ^ second[1] ^ first[0]])
    run.tick()
    assert probing.check(run, 1).verdict == verdict


@pytest.fixture(scope="module")
def gates(board):
    return cache(partial(job.synthesised, board.build / "synthesis"))


@pytest.mark.parametrize(
    "name", ["b.ior", "fused-d4r2/dependent", pytest.param("b.sub", marks=pytest.mark.slow)]
)
def test_the_symbolic_run_computes_the_instruction(gates, name):
    run, rng = Symbolic(gates(CHECKS[name].module)), Random(1)
    executed = CHECKS[name].drive(run)
    bits = completed(run.graph, [rng.getrandbits(1) for _ in range(run.graph.size)])

    def known(value):
        return list(map(known, value)) if isinstance(value, list) else value_of(value, bits)

    for each in executed:
        each.a, each.b, each.result = known([each.a, each.b, each.result])
        assert each.is_right(0)


@pytest.mark.slow
def test_without_blinding_the_multiplier_needs_independent_operands(gates):
    good = gates(MASK_ALU)
    zeros = dict.fromkeys(good.names["g_field.blind"], gate("A", {"A": LOW}))
    bad = replace(good, gates=good.gates | zeros)
    assert CHECKS["f.mul"].run(bad).verdict == "secure"
    assert CHECKS["f.mul/dependent"].run(bad).verdict == "leaks"


def test_a_netlist_that_computes_something_else_gets_no_verdict(gates):
    good = gates(FUSED_AND)
    net = good.names["late_result_o"][0]
    bad = replace(good, gates=good.gates | {net: gate("!A", {"A": LOW})})
    with pytest.raises(TesseraError, match="is wrong"):
        CHECKS["fused-d2r1"].run(bad)


def test_the_campaign_finds_one_net_that_joins_two_shares(gates):
    good = gates(MASK_ALU)
    shares = {"A": good.inputs["x_i"][32], "B": good.inputs["x_i"][31]}
    bad = replace(good, gates=good.gates | {10**6: gate("A^B", shares)})
    places = Campaign(bad, 1000, program=["b.and x y"]).run().where
    assert {place.split(" in ")[0] for place in places} == {"net 1000000"}


@pytest.mark.parametrize(
    ("verdict", "control"),
    [("leaks", False), ("inconclusive", False), ("secure", True), ("inconclusive", True)],
)
def test_a_bad_verdict_fails_the_command(verdict, control):
    result = GlitchResult(name="some-check", check="probing", verdict=verdict, control=control)
    assert re.search(f"some-check.* {verdict}", result.complaint)


def test_the_campaign_brings_its_control():
    assert job.select("nets") == ["nets/masks-off", "nets"]


def test_an_unknown_check_is_refused():
    with pytest.raises(TesseraError, match="matches no check"):
        job.select("b.nand")


def stored(board, *options):
    done = tessera("glitch", *options)
    assert done.returncode == 0, done.stderr
    results = json.loads((board.build / "glitch.json").read_text())["results"]
    return {result["name"]: result["verdict"] for result in results}


def test_gadgets_are_secure_and_their_controls_leak(board):
    verdicts = stored(board, "--only=b.and,fused-d4r1")
    for name in "b.and", "fused-d4r1":
        assert (verdicts[name], verdicts[f"{name}/no-register"]) == ("secure", "leaks")
    assert verdicts["fused-d4r1/order-4"] == "leaks"


@pytest.mark.slow
def test_every_check(board):
    verdicts = stored(board)
    assert verdicts.keys() >= CHECKS.keys()
    assert (verdicts["nets"], verdicts["nets/masks-off"]) == ("clean", "leaks")
