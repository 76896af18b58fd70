"""`make glitch`: its cases, and the controls that guard them."""

import json

import pytest

from tessera.glitch import cases
from tests.support.helpers import assert_bad_verdict, assert_refused, private_build, tessera


def run(tmp_path, only):
    build = private_build(tmp_path)
    done = tessera("glitch", f"--only={only}", "--traces=5000", build=build)
    stored = json.loads((build / "verilator" / "glitch.json").read_text())["results"]
    return done, {each["name"]: each for each in stored}


def test_a_case_brings_the_controls_that_guard_it():
    assert [each.name for each in cases.select("b.add")] == ["one-word", "b.add"]
    assert [each.name for each in cases.select("f.mul")][1:] == ["f.mul/no-blinding", "f.mul"]


def test_an_unknown_case_is_refused():
    assert_refused(tessera("glitch", "--only=b.nand"), "b.nand")


def test_gadgets_hold_and_controls_leak(tmp_path):
    done, results = run(tmp_path, "b.and,f.mul/dependent,forwarded")
    assert done.returncode == 0, done.stderr
    assert {name: each["verdict"] for name, each in results.items()} == {
        "one-word": "leaks",
        "f.mul/no-blinding": "leaks",
        "b.and": "secure",
        "f.mul/dependent": "secure",
        "forwarded": "clean",
    }
    assert results["b.and"]["proved"] == results["b.and"]["probes"] > 50_000
    assert any("u_mul" in place for place in results["f.mul/no-blinding"]["where"])


@pytest.mark.parametrize(("operation", "guards"), [("one_word", None), ("linear", "none")])
def test_a_leak_or_a_silent_control_fails_the_command(tmp_path, monkeypatch, operation, guards):
    case = cases.Case("planted", "sequences/masked", operation, guards=guards)
    monkeypatch.setattr(cases, "CASES", {"planted": case})
    assert_bad_verdict(run(tmp_path, "planted")[0], "planted")


@pytest.mark.slow
def test_every_case_has_its_verdict(tmp_path):
    done, results = run(tmp_path, "*")
    assert (done.returncode, list(results)) == (0, list(cases.CASES)), done.stderr
