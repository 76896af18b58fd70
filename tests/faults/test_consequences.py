"""Forgeries, pairs of faults and ineffective faults."""

import csv
import subprocess
import sys

import pytest

from tessera import inject_faults
from tessera.support.sources import ROOT
from tests.support.helpers import assert_bad_verdict, private_build, tessera, write_files
from tests.support.tiny_programs import FRAME, RETURN, text_at, write_program

REJECTS = """
    from tessera.spec import *
    call = Call("tiny", [Output("text", 4), Input("x", 4), Input("tag", 4)])
    CIPHER = Cipher([Operation("open", call, lambda x, tag: {"text": bytes(4), "result": -1}, 4)])
"""
ONE_CHECK = """
    lw t0, 0(a1); sw t0, 0(a0); lw t1, 0(a2); mv t2, a0; li a0, 0
    bne t0, t1, 1f     # accepted
    ret
1:  sw zero, 0(t2)     # released
    li a0, -1          # accepted
    ret
"""
TWO_CHECKS = """
    lw t0, 0(a1); sw t0, 0(a0); lw t1, 0(a2); mv t2, a0; mv t2, a0; nop
    bne t0, t1, 1f     # first
    nop; nop; nop; nop
    bne t0, t1, 1f     # second
    li a0, 0; ret
1:  sw zero, 0(t2); sw zero, 0(t2); li a0, -1; li a0, -1; ret; ret
"""


def verifier(tmp_path, body):
    return write_files(tmp_path / "mine", {"cipher.py": REJECTS, "plain/t.S": FRAME.format(body)})


def test_a_forgery_is_accepted_or_its_text_released_and_the_worst_is_first(tmp_path):
    (result,) = inject_faults(folder=verifier(tmp_path, ONE_CHECK), build=private_build(tmp_path))
    found = [(each.outcome, text_at(each.source)) for each in result.undetected]
    assert [outcome for outcome, _ in found] == ["accepted", "accepted", "released"]
    assert all(line.endswith(f"# {outcome}") for outcome, line in found)
    assert (result.accepted, result.released, result.undetected_wrong) == (2, 1, 3)
    assert result.complaint == "mine/plain accepted a forgery"


def test_two_faults_defeat_a_duplicated_check_and_the_report_shows_the_pair(tmp_path):
    options = {"folder": verifier(tmp_path, TWO_CHECKS), "build": private_build(tmp_path)}
    (single,) = inject_faults(**options)
    assert (single.ok, single.accepted, single.released) == (True, 0, 0)

    twice, burst = inject_faults(faults=2, **options)
    assert (twice.faults, twice.exhaustive, burst.model, burst.faults) == (2, True, "burst", None)
    pair = next(each for each in twice.undetected if text_at(each.source).endswith("# first"))
    assert (pair.outcome, text_at(pair.second.split()[-1])[-8:]) == ("accepted", "# second")
    assert burst.released

    arguments = "faults", "--with", options["folder"], "--faults=2"
    shown = tessera(*arguments, build=options["build"])
    assert_bad_verdict(shown, "accepted a forgery")
    assert f"then at {pair.second}" in shown.stdout
    again = tessera(*arguments, f"--replay={pair.runs[0]}", build=options["build"]).stdout
    assert "Outcome: accepted" in again
    assert "result\n  expected -1\n  actual   0" in again


TWICE = "lw t0, 0(a1); mv t1, t0; lw t2, 0(a1); sw t1, 0(a0); sub a0, t1, t2; snez a0, a0; ret"
BLINDED = (
    "rbgsamp t0; mv t1, t0; lw t2, 0(a1); lw t3, 4(a1); sub t4, t0, t1; sw t2, 0(a0); sw t3, 4(a0)"
)


def test_a_check_does_not_hide_whether_a_fault_had_an_effect(tmp_path):
    out, folder = tmp_path / "runs.csv", write_program(tmp_path, TWICE)
    build = private_build(tmp_path)
    (result,) = inject_faults(
        folder=folder, model="ineffective", injections=3000, out=out, build=build
    )
    assert (result.injections, result.ok) == (8 * 384, False)
    worst = result.dependent[0]
    assert "AND" in worst.fault
    assert worst.no_effect["fixed"] in (0, 1)
    assert 0.3 < worst.no_effect["random"] < 0.7

    rows = list(csv.DictReader(out.read_text().splitlines()))[worst.first_run :][:384]
    bit = ~int(worst.fault.split("AND ")[1][:10], 16) % 2**32
    for row in rows:
        x = int.from_bytes(bytes.fromhex(row["x"]), "little")
        assert (row["outcome"] == "no effect") == (x & bit == 0)


def test_a_fault_in_one_share_of_a_linear_function_shows_nothing(tmp_path):
    folder = write_program(tmp_path, BLINDED + RETURN)
    (folder / "plain").rename(folder / "masked")
    (result,) = inject_faults(folder=folder, model="ineffective", build=private_build(tmp_path))
    assert result.dependent == []
    assert 0 < result.max_t < result.threshold


@pytest.mark.parametrize(
    ("only", "op"),
    [
        ("ascon/plain", "open-forged"),
        ("gift/plain", "open-bytes-forged"),
        ("speck/plain", "cmac-forged"),
    ],
)
def test_no_skip_makes_ours_accept_or_release(tmp_path, only, op):
    """`make campaigns` has the other variants, and flips."""
    (result,) = inject_faults(only, op=op, workers=1, build=private_build(tmp_path))
    assert (result.exhaustive, result.accepted, result.released) == (True, 0, 0)


@pytest.mark.slow
def test_sifa_recovers_a_key_byte_despite_two_copies(tmp_path):
    options = {"model": "ineffective", "window": "37200:37450", "out": tmp_path / "runs.csv"}
    options["injections"] = 6 * 384
    (result,) = inject_faults("aes/sliced-d1r2t1", **options, build=private_build(tmp_path))
    assert result.dependent
    command = [sys.executable, ROOT / "examples/sifa.py", options["out"]]
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "which is right" in found
    assert "which is wrong" not in found
