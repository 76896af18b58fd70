import json
import subprocess
from dataclasses import replace

import pytest

from tessera.proofs import prover, sby
from tessera.proofs.claims import PROOFS, Bug
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support.helpers import assert_bad_verdict, assert_refused, tessera

NAMED = {proof.name: proof for proof in PROOFS}
QUICK = ("xmask/field", "xmask/lemmas", "xskiva/32")


def stored(build):
    results = json.loads((build / "verilator" / "prove.json").read_text())["results"]
    return {result["name"]: result for result in results}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in NAMED]
)
def test_a_proof_holds_and_finds_its_bugs(name, tmp_path):
    done = tessera("prove", f"--only={name}", build=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    results = stored(tmp_path)
    assert {n: (r["verdict"], r["planted"]) for n, r in results.items()} == {
        name: ("proved", False),
        **{f"{name}+{bug.name}": ("failed", True) for bug in NAMED[name].bugs},
    }
    assert all(result["family"] == name.split("/")[0] for result in results.values())


def test_every_planted_bug_applies_to_the_rtl():
    for proof in PROOFS:
        assert proof.bugs
        for bug in proof.bugs:
            assert (ROOT / "rtl" / bug.file).read_text().count(bug.old) == 1, bug


def test_a_bug_that_does_not_apply_is_an_error(tmp_path):
    with pytest.raises(TesseraError, match="cannot plant the bug stale"):
        sby.run(PROOFS[0], Bug("stale", "core/bank.sv", "no such text", ""), tmp_path)


def test_a_bug_that_goes_unnoticed_fails_the_command(tmp_path):
    harmless = Bug("comment", "mask/byte_multiplier.sv", "Four products", "Products")
    results = prover.prove(tmp_path, [replace(NAMED["xmask/lemmas"], bugs=[harmless])])
    assert [each.complaint for each in results] == [None, "not as expected: xmask/lemmas+comment"]


def test_a_design_without_assertions_proves_nothing(tmp_path):
    with pytest.raises(TesseraError, match=r"(?s)SymbiYosys failed.*less than the minimum"):
        sby.run(replace(NAMED["xmask/lemmas"], top="hazard"), None, tmp_path)


@pytest.mark.parametrize("status", ["FAIL", "UNKNOWN", "TIMEOUT"])
def test_only_a_pass_is_a_proof(status, tmp_path, monkeypatch):
    monkeypatch.setattr(sby, "run", lambda *_: sby.ProofRun(status, [], tmp_path))
    monkeypatch.setattr(prover, "select", lambda _: [replace(PROOFS[0], bugs=[])])
    assert_bad_verdict(tessera("prove", build=tmp_path), "not as expected: xmask/linear")
    assert stored(tmp_path)["xmask/linear"]["verdict"] == "failed"


def test_a_timeout_finds_no_bug(tmp_path, monkeypatch):
    monkeypatch.setattr(sby, "run", lambda *_: sby.ProofRun("TIMEOUT", [], tmp_path))
    with pytest.raises(TesseraError, match="did not finish"):
        prover.attempt(PROOFS[0], PROOFS[0].bugs[0], tmp_path)


def test_proofs_are_chosen_by_family_name_or_glob(tmp_path):
    assert prover.select(None) == list(PROOFS)
    chosen = [proof.name for proof in prover.select("registers,*/64")]
    assert chosen == ["xskiva/64", "registers/default", "registers/fused-debug"]
    assert_refused(tessera("prove", "--only=tdma", build=tmp_path), "matches no proof", "xmask")


@pytest.mark.slow
@pytest.mark.parametrize("proof", PROOFS, ids=NAMED)
def test_a_harness_passes_lint(proof):
    command = ["verilator", "--lint-only", "-Wall", "--assert", "proofs/lint.vlt"]
    command += [f"-G{name}='d{value}" for name, value in proof.parameters.items()]
    command += ["-F", "rtl/soc.f", "-y", "proofs", *sorted(ROOT.glob("proofs/*_pkg.sv"))]
    subprocess.run(
        [*command, "--top-module", proof.top, f"proofs/{proof.top}.sv"], cwd=ROOT, check=True
    )
