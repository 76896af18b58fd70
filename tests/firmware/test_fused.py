"""Fused variants on the SoC: their selection, cycles, answers, leakage and faults."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tessera import assess_leakage
from tessera.bench import baseline, cycles, known_answers
from tessera.compiler.protection import Protection
from tessera.faults.flips import Flip
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.firmware.disassembly import custom_instruction
from tessera.formats.answers import read_records
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import assert_answers_pass, assert_refused, private_build, tessera
from tests.support.implementations import select
from tests.support.tiny_programs import inject
from tests.support.toy_circuit import CIRCUIT, MULTIPLIER, names, ready, toy
from tests.support.vectors import vector_file

# The most cycles that a byte may take
TARGETS = {
    "aes/fused-d2r1t1": ("encrypt", 150),
    "aes/fused-d4r1t1": ("encrypt", 350),
    "ascon/fused-d2r1t1": ("permute", 75),
    "ascon/fused-d4r1t1": ("permute", 180),
    "gift/fused-d2r1t1": ("encrypt", 170),
    "gift/fused-d4r1t1": ("encrypt", 420),
}
QUICK = ("aes/fused-d2r1t1", "ascon/fused-d2r1t1", "gift/fused-d4r1t1")
ANSWERS = [
    ("aes/fused-d2r1t1", "ECBGFSbox128.rsp"),
    ("gift/fused-d4r1t1", "gift.rsp"),
    pytest.param("speck/fused-d4r2t2", "speck.rsp", marks=pytest.mark.slow),
    pytest.param("aes/fused-d4r4t1-direct", "ECBVarKey128.rsp", marks=pytest.mark.slow),
    pytest.param("sm4/fused-d2r2t1-direct", "sm4.rsp", marks=pytest.mark.slow),
    pytest.param("sparx/fused-d2r4t1", "sparx.rsp", marks=pytest.mark.slow),
    pytest.param("chacha20/fused-d2r1t2", "chacha20.rsp", marks=pytest.mark.slow),
]


def test_only_a_pattern_that_says_so_selects_fused_variants(tmp_path):
    others = names("*,aes,aes/*e*,aes/sliced*") + names(None)
    assert {name.split("/")[0] for name in others if "/fused" in name} == {"slices"}
    assert len(names("aes/fused*")) == len(names("toy/fused*", toy(tmp_path))) == 20
    assert len(names("*/fused-d?r1t1")) == 2 * len(list(ROOT.glob("ciphers/*/circuit.v"))) == 14
    for each in select("aes/fused*"):
        assert each.protection == Protection.named(each.folder.name)
        assert (each.config, each.shares) == ("fused", each.protection.shares)
    assert {each.config for each in select("aes/sliced*")} == {"default"}
    with pytest.raises(TesseraError, match=r"fused-d\[24\].* aes"):
        names("aes/fused-d1r1t1")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--variant=fused-d1r2t1"], "needs 2 or 4 shares"),
        (["--variant=fused-d2r1t1", "--isa=base"], "part of Xskiva"),
        (["--variant=sliced-fused-d2r1t1"], "is no protection"),
    ],
)
def test_the_compiler_refuses(tmp_path, options, complaint):
    done = tessera("compile", MULTIPLIER, "--set=precision=2", *options, "--out", tmp_path / "out")
    assert_refused(done, complaint)
    assert not (tmp_path / "out").exists()


def test_a_soc_without_the_instruction_gives_no_figure(tmp_path):
    options = ("--only=slices/fused-d2r1", "--config=default")
    assert_refused(tessera("bench", *options, build=private_build(tmp_path)), "illegal instruction")


@pytest.mark.parametrize(
    "name",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in TARGETS],
)
def test_cycles_match_the_baseline_and_meet_their_target(board, name):
    measured = list(cycles.measure(board, *select(name), runs=1))
    assert baseline.changes(ROOT / "bench" / "baseline.csv", measured) == []
    operation, most = TARGETS[name]
    (headline,) = (result for result in measured if result.op == operation)
    assert headline.cycles <= most * headline.bytes
    assert max(result.code_bytes for result in measured) <= 32 * 1024


@pytest.mark.parametrize(("name", "file"), ANSWERS)
def test_the_first_known_answers(board, name, file, monkeypatch):
    monkeypatch.setattr(known_answers, "read_records", lambda path: read_records(path)[:4])
    assert_answers_pass(board, name, vector_file(file), 4)


@pytest.mark.slow
def test_ascon_permutes_with_every_protection_at_once(board):
    """Its known answers need the mode, which a compiled variant lacks."""
    session = Session(board, *select("ascon/fused-d4r4t2"))
    operation = next(op for op in session.implementation.cipher.operations if op.handles_plain)
    inputs = draw_inputs(session.implementation, operation, session.rng)
    assert session.check(operation, inputs).result == 0


def verdicts(only, build, **options):
    results = assess_leakage(only, build=build, workers=1, **options)
    assert all(result.control_leaks for result in results)
    return [result.verdict for result in results]


def test_dependent_operands_leak_only_at_the_second_order_or_with_masks_off(tmp_path):
    found = verdicts("slices/fused-d2r1", private_build(tmp_path), op="chain", order=2, traces=3000)
    assert found == ["clean", "leaks"]


def test_a_circuit_with_dependent_operands_is_clean_without_a_refresh(tmp_path):
    dependent = "assign y = s & (s ^ {tweak, tweak[3:0]}) ^ s >> 1 & {4'b0, tweak};"
    old = "assign y = s ^ (s >> 1 & s >> 2) ^ {tweak, 4'b0};"
    model = "s = s & (s ^ (tweak << 4 | tweak & 15)) ^ s >> 1 & tweak"
    folder, build = toy(tmp_path, CIRCUIT.replace(old, dependent)), private_build(tmp_path)
    description = folder / "cipher.py"
    description.write_text(
        description.read_text().replace("s ^= (s >> 1 & s >> 2) ^ tweak << 4", model)
    )
    assembly = (
        ready(build / "verilator", "toy/fused-d2r1t1", folder).sources / "toy.S"
    ).read_text()
    assert ("sl_fused " in assembly, "sl_refresh" in assembly) == (True, False)
    assert verdicts("toy/fused-d2r1t1", build, folder=folder, traces=1500) == ["clean"] * 2


@pytest.mark.parametrize("protection", ["d2r1t1", "d2r2t1", "d4r4t1-direct"])
def test_copies_detect_a_flip_of_any_flip_flop_of_the_unit(board, tmp_path, protection):
    own = replace(board, build_root=private_build(tmp_path))
    implementation = ready(own.build, f"toy/fused-{protection}", toy(tmp_path))
    reference = Reference(own, implementation, implementation.cipher.operation("mix"))
    texts = (
        custom_instruction(reference.image.word(pc)) or "" for pc in reference.history.pc.tolist()
    )
    ands = np.flatnonzero([text.startswith("suband") for text in texts])
    bits = reference.soc.targets(r".*\.u_fused_and\..*")
    outcomes, effective = Counter(), set()
    for around in ands[:2], ands[-2:], ands[-1:] + 1:
        model = Flip(reference, around, bits)
        faults = [model.fault(place, 0) for place in range(model.count)]
        for place, (_, outcome, _) in enumerate(inject(reference, faults)):
            outcomes[outcome] += 1
            if outcome is not FaultOutcome.NO_EFFECT:
                effective.add(reference.soc.names[bits[place % len(bits)]][0].rpartition(".")[2])
    assert effective >= {"x_q", "blinded_q", "inner_q", "result_flips_q"}
    if implementation.protection.copies == 1:
        assert set(outcomes) == {FaultOutcome.NO_EFFECT, FaultOutcome.UNDETECTED_WRONG}
    else:
        assert set(outcomes) == {FaultOutcome.NO_EFFECT, FaultOutcome.DETECTED_CHANGED}
