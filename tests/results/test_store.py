"""Which result of an experiment the store keeps, and that released files open whole."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessera.results import KINDS
from tessera.results.faults import FaultResult
from tessera.results.identity import Identity
from tessera.results.leakage import Leak, LeakageResult
from tessera.results.store import UNKNOWN_AGE, Store
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera

# Written by commit 8203318. savings.json is cut down to one result for each ISA.
RELEASED = Path(__file__).parent / "released"


def leakage(verdict, traces, **changes):
    fields = {"name": "a/b", "op": "c", "order": 1, "masks": "on", "window": "all", "tested": "x"}
    fields["identity"] = Identity()
    fields |= {"probes": 1, "max_t": 1.0, "threshold": 5.0, "verdict": verdict, "traces": traces}
    return LeakageResult(leaks=[Leak(signal="s")] if verdict == "leaks" else [], **fields | changes)


def faults(wrong, runs, **changes):
    counts = {"no_effect": runs - wrong, "detected": 0, "crashed": 0, "undetected_wrong": wrong}
    fields = {"name": "a/b", "model": "skip", "tested": "x", "identity": Identity()}
    return FaultResult(injections=runs, **fields | counts | changes)


def kept(folder, *results):
    store = Store(type(results[0]), folder)
    for result in results:
        store.add([result])
    return store.read()


@pytest.mark.parametrize(
    ("weak", "strong"),
    [
        (leakage("clean", 60), leakage("leaks", 1_000_000)),
        (leakage("clean", 1_000_000), leakage("leaks", 60)),
        (leakage("inconclusive", 900), leakage("leaks", 60)),
        (leakage("clean", 60), leakage("clean", 61, seed=1)),
        (leakage("leaks", 60), leakage("leaks", 61)),
        (faults(0, 5_000), faults(1, 20)),
        (faults(0, 5_000), faults(0, 20, exhaustive=True)),
    ],
)
def test_the_stronger_result_stays_in_either_order(tmp_path, weak, strong):
    assert kept(tmp_path / "first", weak, strong) == [strong]
    assert weak.outranked_by is None
    assert kept(tmp_path / "second", strong, weak) == [strong]
    assert weak.outranked_by == strong
    assert weak.ok == (weak.complaint is None and not strong.finding)


@given(st.lists(st.tuples(st.booleans(), st.integers(60, 99)), min_size=1, max_size=6))
def test_no_order_of_runs_loses_a_finding(tmp_path_factory, runs):
    results = [leakage("leaks" if leaks else "clean", traces) for leaks, traces in runs]
    (result,) = kept(tmp_path_factory.mktemp("store"), *results)
    assert (result.finding, result.traces) == max(runs)


def test_a_change_of_what_is_tested_voids_the_rank(tmp_path):
    mended = leakage("clean", 60, tested="y")
    assert kept(tmp_path, leakage("leaks", 1_000_000), mended) == [mended]
    assert mended.ok


OTHER_CONDITIONS = [
    {"tested": None, "identity": None},
    {"identity": Identity(tools={"tessera": "earlier"})},
    {"identity": Identity(platform={"rtl": "with another comment"})},
    {"identity": Identity(data={"/model/*.py": "with another comment"})},
    {"identity": Identity(tools={"gcc": "1"}), "tested": "what that compiler made of it"},
]


def after(folder, old, new):
    """What is left when a result of the past meets a new one."""
    (folder / old.FILE).write_text(json.dumps({"format": 1, "results": [old.as_stored()]}))
    (result,) = kept(folder, new)
    return result


@pytest.mark.parametrize("then", OTHER_CONDITIONS)
@pytest.mark.parametrize(("traces", "verdict"), [(999, "leaks"), (1000, "clean")])
def test_a_finding_under_other_conditions_yields_only_to_as_long_a_run(
    tmp_path, then, traces, verdict
):
    new = leakage("clean", traces)
    result = after(tmp_path, leakage("leaks", 1000, **then), new)
    assert (result.verdict, bool(result.outdated)) == (verdict, verdict == "leaks")
    assert new.ok == (verdict == "clean")


@pytest.mark.parametrize("then", [*OTHER_CONDITIONS, {"tested": "other code"}])
def test_a_clean_result_never_stands_for_anything_else(tmp_path, then):
    assert after(tmp_path, leakage("clean", 10**6, **then), leakage("clean", 60)).traces == 60


def test_an_exhaustive_run_of_shorter_code_clears_a_finding_of_unknown_code(tmp_path):
    old, mended = faults(1, 10, exhaustive=True), faults(0, 9, exhaustive=True)
    assert kept(tmp_path, old.model_copy(update={"identity": None}), mended) == [mended]


@pytest.mark.parametrize(
    "change",
    [
        *({field: "other"} for field in ("name", "op", "config", "window", "power", "model")),
        *({"order": 2}, {"masks": "off"}, {"file": "traces.npz"}),
    ],
)
def test_another_experiment_stands_beside_it(tmp_path, change):
    assert len(kept(tmp_path, leakage("leaks", 900), leakage("leaks", 60, **change))) == 2


def test_a_weaker_run_leaves_the_stronger_ones_plot(tmp_path):
    store = Store(LeakageResult, tmp_path)
    strong, weak = leakage("leaks", 900, plot="t.png"), leakage("clean", 60, plot="t.png")
    for result in (strong, weak):
        store.add([result], lambda path, result=result: path.write_text(result.verdict))
    assert store.read() == [strong]
    assert [(tmp_path / each.plot).read_text() for each in (strong, weak)] == ["leaks", "clean"]


@pytest.mark.parametrize(
    "blindness",
    [{"max_t": None}, {"max_t": float("nan")}, {"control_leaks": False}, {"masks": "off"}],
)
def test_a_blind_test_is_never_clean(blindness):
    result = leakage("clean", 900, **blindness)
    assert (result.verdict, result.ok) == ("inconclusive", False)


def test_what_this_version_does_not_understand_is_kept(tmp_path):
    strange = [{"name": 5}, leakage("clean", 60, op="other").as_stored() | {"core": "ibex"}]
    path = tmp_path / "leakage.json"
    path.write_text(json.dumps({"format": 1, "results": strange}))
    store = Store(LeakageResult, tmp_path)
    store.add([leakage("clean", 60)])
    assert json.loads(path.read_text())["results"][:2] == strange
    with pytest.raises(TesseraError, match=r"leakage\.json: result 1: name"):
        store.read()


@pytest.mark.parametrize("name", sorted(set(KINDS) - {"cpa.json", "curve.json", "profile.json"}))
def test_a_released_file_opens_whole(tmp_path, name):
    entries = json.loads((RELEASED / name).read_text())["results"]
    results = Store(KINDS[name], RELEASED).read()
    assert [each.as_stored() for each in results] == entries != []
    assert not any(each.model_extra or each.ok for each in results)
    assert {each.outdated for each in results} == {UNKNOWN_AGE}
    shutil.copy(RELEASED / name, tmp_path)
    Store(KINDS[name], tmp_path).add(results)
    assert json.loads((tmp_path / name).read_text())["results"] == entries


def test_the_report_shows_released_results(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "verilator")
    assert tessera("report", build=tmp_path).returncode == 0
    page = (tmp_path / "verilator" / "report.html").read_text()
    for text in ("speck/ise-masked", "whiten/leaky", "Leaks", "single-16", "xmask/lemmas", "b.ior"):
        assert text in page
    assert "Of unknown age" in page
    assert not re.search(r'<div class="(good|limited|bad|control)"', page)
