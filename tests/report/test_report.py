"""The report says what the result files say, and never more."""

import base64
import html
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tessera.boards import Board
from tessera.report import plots, verdicts
from tessera.report.cells import Tone
from tessera.report.page import write as report
from tessera.results import published
from tessera.results.faults import FaultResult
from tessera.results.hardware import ProofResult
from tessera.results.leakage import GlitchResult, LeakageResult
from tessera.support import sources
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera

HERE = "a" * 40
PNG = b"\x89PNG\r\n\x1a\n"
ORIGIN = {"name": "aes/ise-masked", "commit": HERE, "board": "verilator", "config": "default"}
ORIGIN |= {"identity": {}}
OUTDATED = {"identity": {"platform": {"rtl": "earlier"}}}
BENCH = ORIGIN | {"op": "encrypt", "cycles": 8000, "instructions": 7000, "bytes": 16}
BENCH |= {"code_bytes": 984, "data_bytes": 40, "stack_bytes": 0, "random_bits": 320}
BENCH |= {"verified": True}
LEAKAGE = ORIGIN | {"op": "encrypt", "order": 1, "masks": "on", "window": "all", "traces": 20000}
LEAKAGE |= {"probes": 9, "max_t": 3.0, "threshold": 6.5, "verdict": "clean", "leaks": []}
LEAKAGE |= {"control_leaks": True}
FAULTS = ORIGIN | {"op": "encrypt", "model": "flip", "window": "all", "injections": 2000}
FAULTS |= {"no_effect": 500, "detected": 1500, "crashed": 0, "undetected_wrong": 0}
DEPENDENT = {"pc": "0x0", "instruction": "nop", "function": "f", "source": "", "fault": "a0 AND 0"}
DEPENDENT |= {"first_run": 0, "t": 9.0, "no_effect": {"fixed": 1.0, "random": 0.5}}
AREA = ORIGIN | {"name": "core+xmask", "cells": 9, "area_um2": 187680, "luts": 8, "flip_flops": 7}
FIT = ORIGIN | {"name": "soc", "luts": 17466, "flip_flops": 5, "ram_blocks": 64, "fmax_mhz": None}
ARX = FIT | {"name": "quad-64", "cycles": 3, "bits_per_clock": 85.33, "fmax_mhz": 114.3}
ARX |= {"mbit_per_s": 9758.0, "verified": True}
PROOF = ORIGIN | {"name": "b.and", "family": "xmask", "verdict": "proved", "planted": False}
GLITCH = ORIGIN | {"name": "and", "check": "netlist", "verdict": "clean", "control": False}
GLITCH |= {"order": 1, "probes": 5, "traces": 5000}
ALL = {"bench": [BENCH], "leakage": [LEAKAGE], "faults": [FAULTS], "area": [AREA], "fit": [FIT]}
ALL |= {"arx": [ARX], "prove": [PROOF], "glitch": [GLITCH]}


def store(folder, **files):
    folder.mkdir(exist_ok=True)
    for stem, results in files.items():
        (folder / f"{stem}.json").write_text(json.dumps({"format": 1, "results": results}))


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "commit", lambda: HERE)

    def write(board="verilator", **files):
        store(tmp_path / board, **files)
        report(Board(board, tmp_path))
        return (tmp_path / board / "report.html").read_text()

    return write


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def row(markup, variant="ise-masked"):
    """The cells of a row of the main table, by column."""
    found = re.search(rf"<tr><th[^>]*><div[^>]*><span>{variant}</span>.*?</tr>", markup, re.S)
    cells = re.findall(r'<td data-label="(.*?)">(.*?)</td>', found[0], re.S)
    return {label: words(cell) for label, cell in cells}


def record(kind, result):
    return kind.model_validate(result)


def test_a_row_joins_all_files(page):
    markup = page(**ALL | {"bench": [BENCH, BENCH | {"op": "expand", "cycles": 535}]})
    assert row(markup) == {
        "Latency, cycles": "8,000 16 bytes 7,000 instr.",
        "Cycles per byte": "500",
        "Published": "1,113 cycles Masking ISE",
        "Set-up, cycles": "535 paper 1,528",
        "Code, bytes": "984 + 40 data",
        "Random bits per byte": "20",
        "Hardware and area": "Xmask 50 kGE",
        "Leakage": "No leak found 20,000 traces at order 1; words model",
        "Faults": "None undetected flip: 0 of 2,000, rate under 0.19%",
    }
    for expected in ("52,016 GE", "17,466", "not timed", "85.3 17.2 per clock", "b.and Proved"):
        assert expected in words(markup)
    assert "tdma not measured make area ONLY=tdma 161,524 µm²" in words(markup)
    assert "Nothing here ran on hardware" in markup
    assert "†" not in markup
    assert not re.search(r'<script|<link|url\(|(src|href)="(?!#|data:)', markup)


@pytest.mark.parametrize("only", ["aes", "*/ise-masked", "aes/i*, "])
def test_an_assessment_has_only_what_was_asked_for(tmp_path, only):
    other = {"name": "sm4/plain"}
    both = {stem: [*ALL[stem], ALL[stem][0] | other] for stem in ("bench", "leakage", "faults")}
    store(tmp_path / "verilator", **ALL | both)
    assert tessera("report", f"--only={only}", build=tmp_path).returncode == 0
    body = words((tmp_path / "verilator" / "report.html").read_text().partition("<body")[2])
    assert "Assessment of aes/ise-masked Resistance" in body
    assert not re.search(r"(?i)sm4|core\+xmask|b\.and|quad-64|Published", body)
    assert "'gift' matches no stored" in tessera("report", "--only=gift", build=tmp_path).stderr


def test_an_assessment_leads_with_the_worst_and_says_what_is_untested(tmp_path):
    leak = {"op": "<b id=op>", "verdict": "leaks", "leaks": [{"signal": "<u id=signal>"}]}
    leakage = [LEAKAGE, LEAKAGE | OUTDATED | {"op": "expand"}, LEAKAGE | leak]
    store(tmp_path / "verilator", bench=[BENCH | {"op": "decrypt"}], leakage=leakage)
    markup = report(Board(build_root=tmp_path), only="aes").read_text()
    assert not re.search(r"<\w id=(op|signal)", markup)
    assert re.search(
        r"Verdicts .* Leaks .* Outdated .* No leak found .* "
        r"has no verdict on leakage in decrypt\. .* has no verdict on faults\. .* Evidence",
        words(markup),
    )


def test_what_is_missing_comes_with_its_command(page):
    markup = page(bench=[BENCH, BENCH | {"name": "aes/plain", "cycles": 4321, "verified": False}])
    assert row(markup)["Leakage"] == "not measured make leakage ONLY=aes/ise-masked"
    assert row(markup)["Faults"] == "not measured make faults ONLY=aes/ise-masked"
    assert row(markup)["Hardware and area"].endswith("not measured make area ONLY=core+xmask")
    assert row(markup, "plain")["Latency, cycles"] == "not measured make bench ONLY=aes/plain"
    assert "4,321" not in markup
    assert "Not measured. Run make prove" in words(markup)


def test_each_figure_says_whether_it_is_outdated_and_why(page):
    markup = page(
        bench=[BENCH | {"commit": "b" * 40}],
        leakage=[LEAKAGE | OUTDATED],
        faults=[FAULTS | {"identity": {"tools": {"gcc": "1"}}}],
        area=[{field: AREA[field] for field in AREA.keys() - {"commit", "identity"}}],
    )
    assert {label: cell for label, cell in row(markup).items() if "†" in cell} == {
        "Leakage": "Outdated †1 found nothing then; 20,000 traces at order 1; words model",
        "Faults": "Outdated †2 flip: found nothing then; 0 of 2,000, rate under 0.19%",
        "Hardware and area": "Xmask Of unknown age †3 was: 50 kGE",
    }
    for reason in ("rtl has changed", "version of gcc has changed", "not say what it tested"):
        assert reason in words(markup)


def test_nothing_outdated_reads_as_current(page):
    markup = page(**{kind: [result | OUTDATED] for kind, (result,) in ALL.items()})
    assert row(markup)["Latency, cycles"].startswith("Outdated †1 was: 8,000")
    assert not re.search(r'<div class="(good|limited)"|<figure class="chart"|No leak', markup)
    assert not re.search(r"<span>(8,000|17,466|85\.3|Proved)</span>", markup)
    assert "8 of 8 results are outdated" in words(markup)


def test_an_old_verdict_beside_a_new_one_lends_it_nothing(page):
    released = LEAKAGE | {"identity": None}
    new = [LEAKAGE | {"model": "gates", "verdict": "leaks"}, LEAKAGE | {"order": 2}]
    markup = page(
        leakage=[released, *new],
        prove=[PROOF, PROOF | OUTDATED | {"name": "bug", "planted": True, "verdict": "failed"}],
        glitch=[GLITCH, GLITCH | OUTDATED | {"name": "off", "control": True, "verdict": "leaks"}],
    )
    assert re.fullmatch(
        r"Leaks .*gates model No leak in a limited test .*a lower order did not pass.* "
        r"Of unknown age †1 found nothing then.*words model",
        row(markup)["Leakage"],
    )
    assert '<div class="good"' not in markup


@pytest.mark.parametrize(
    ("change", "tone", "said"),
    [
        ({"verdict": "leaks"}, Tone.BAD, "Leaks"),
        ({"leaks": [{"signal": "a"}]}, Tone.BAD, "Leaks"),
        ({"verdict": "inconclusive"}, Tone.LIMITED, "Inconclusive"),
        ({"control_leaks": False}, Tone.LIMITED, "Inconclusive"),
        ({"max_t": float("nan")}, Tone.LIMITED, "Inconclusive"),
        ({"control_leaks": None}, Tone.LIMITED, "no control"),
        ({"masks": "off"}, Tone.LIMITED, "Masks off"),
        ({"masks": "off", "verdict": "leaks"}, Tone.CONTROL, "Masks off"),
        ({"window": "0:100"}, Tone.LIMITED, "only cycles 0:100"),
        ({"traces": 999}, Tone.LIMITED, "small sample"),
        ({"order": 2}, Tone.LIMITED, "a lower order did not pass"),
    ],
)
def test_no_doubtful_leakage_result_passes(change, tone, said):
    [item] = verdicts.leakage([record(LeakageResult, LEAKAGE | change)])
    assert item.tone == tone
    assert said in item.text + item.note


@pytest.mark.parametrize(
    ("change", "tone"),
    [
        ({"no_effect": 499, "undetected_wrong": 1}, Tone.BAD),
        ({"dependent": []}, Tone.LIMITED),
        ({"dependent": [DEPENDENT]}, Tone.BAD),
        ({"window": "rounds", "exhaustive": True}, Tone.LIMITED),
        ({"injections": 600, "detected": 100}, Tone.LIMITED),
        ({"injections": 600, "detected": 100, "exhaustive": True}, Tone.GOOD),
        ({"no_effect": 2000, "detected": 0}, Tone.LIMITED),
    ],
)
def test_fault_verdicts(change, tone):
    assert verdicts.faults(record(FaultResult, FAULTS | change)).tone == tone


@pytest.mark.parametrize(
    ("judge", "kind", "result", "flag", "failure"),
    [
        (verdicts.proof, ProofResult, PROOF, "planted", "failed"),
        (verdicts.glitch, GlitchResult, GLITCH, "control", "leaks"),
    ],
)
def test_a_check_passes_only_beside_a_control_that_fails(judge, kind, result, flag, failure):
    def tones(*changes):
        every = [record(kind, result | change) for change in changes]
        return [judge(each, every).tone for each in every]

    assert tones({}, {flag: True, "verdict": failure}) == [Tone.GOOD, Tone.CONTROL]
    assert tones({}, {flag: True}) == [Tone.LIMITED, Tone.BAD]
    assert tones({}, {"verdict": failure}) == [Tone.LIMITED, Tone.BAD]


def test_a_leak_elsewhere_shows_and_a_control_or_a_file_is_no_verdict(page):
    others = [
        LEAKAGE | {"op": "expand", "verdict": "leaks"},
        LEAKAGE | {"op": "decrypt"},
        LEAKAGE | {"masks": "off", "verdict": "leaks"},
        LEAKAGE | {"file": "traces.npz"},
    ]
    assert row(page(bench=[BENCH], leakage=others))["Leakage"] == (
        "Leaks 20,000 traces at order 1; words model; expand not measured "
        "make leakage ONLY=aes/ise-masked"
    )


def test_a_users_text_stays_text(page):
    cipher = "<script>'\"$(x){{7*7}}é"
    own = {"name": f"{cipher}/mine", "op": "<b id=op>", "commit": '"><i id=commit>'}
    leak = {"verdict": "leaks", "leaks": [{"signal": "<u id=signal>"}]}
    file = {"name": "bad\udcffname", "file": "bad\udcffname"}
    markup = page(bench=[BENCH | own], leakage=[LEAKAGE | own | leak, LEAKAGE | file])
    assert not re.search(r"<script|<\w id=(op|commit|signal)", markup)
    assert cipher in words(markup)
    cells = row(markup, "mine")
    assert cells["Cycles per byte"] == "500"
    assert shlex.split(cells["Faults"])[-2:] == [f"ONLY={cipher}/mine", "WITH=your/folder"]


@pytest.mark.parametrize("emulated", [False, True])
def test_only_a_real_board_is_hardware(page, tmp_path, emulated):
    store(tmp_path / "verilator", leakage=[LEAKAGE])
    on_board = {"board": "ulx3s", "emulated": emulated}
    markup = page("ulx3s", bench=[BENCH | on_board], fit=[FIT | {"board": "ulx3s"}])
    assert ("counted on hardware: ulx3s" in markup) is not emulated
    assert ("Nothing here ran on hardware" in markup) is emulated
    assert "No leak found" in row(markup, "ise-masked" + ", emulated" * emulated)["Leakage"]


def test_plots_come_only_from_the_results_folder(page, tmp_path):
    folder = tmp_path / "verilator"
    folder.mkdir()
    (folder / "own.png").write_bytes(PNG + b"own")
    (folder / "notes.png").write_text("no picture")
    (tmp_path / "other.png").write_bytes(PNG + b"other")
    (folder / "link.png").symlink_to(tmp_path / "other.png")
    (folder / "loop.png").symlink_to("loop.png")
    names = ["own.png", "../other.png", str(tmp_path / "other.png"), "link.png", "notes.png"]
    names += ["loop.png", "gone.png", ".", "\0", None]
    markup = page(faults=[FAULTS | {"plot": name} for name in names])
    assert [*map(base64.b64decode, re.findall('base64,(.*?)"', markup))] == [PNG + b"own"]
    assert "9 not shown" in markup


def test_failures_get_the_room_for_plots(page, tmp_path):
    store(tmp_path / "verilator")
    (tmp_path / "verilator" / "t.png").write_bytes(PNG + bytes(plots.BUDGET // 2))
    plotted = LEAKAGE | {"plot": "t.png"}
    markup = page(leakage=[plotted, plotted | {"op": "expand", "verdict": "leaks"}])
    assert re.findall('alt="(.*?)"', markup) == ["Plot of aes/ise-masked expand"]
    assert "1 more left out" in markup


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"bench": [BENCH, BENCH | {"cycles": "many"}]}, "bench.json: result 2: cycles"),
        ({"bench": [BENCH | {"verified": "false"}]}, "result 1: verified"),
        ({"leakage": [LEAKAGE | {"verdict": "fine"}]}, "leakage.json: result 1: verdict"),
        ({"faults": [FAULTS | {"detected": 0}]}, "add up to 500, not to 2000"),
        ({"area": [AREA | {"area_um2": float("nan")}]}, "result 1: area_um2"),
        ({"prove": [{"name": "x"}]}, "family: Field required"),
        ({"glitch": "none"}, "not a list"),
    ],
)
def test_a_damaged_file_is_named_and_the_old_page_stays(page, tmp_path, files, cause):
    store(tmp_path / "verilator")
    old = tmp_path / "verilator" / "report.html"
    old.write_text("old")
    with pytest.raises(TesseraError, match=cause):
        page(**files)
    assert old.read_text() == "old"


def test_the_page_cannot_replace_a_result_file(tmp_path):
    with pytest.raises(TesseraError, match=r"must end in \.html"):
        report(Board(build_root=tmp_path), tmp_path / "verilator" / "bench.json")


def test_the_command_without_results(tmp_path):
    out = tmp_path / "a folder" / "page.html"
    done = tessera("report", f"--out={out}", build=tmp_path / "nothing")
    assert done.returncode == 0, done.stderr
    assert "no results" in done.stderr
    assert "There are no results yet" in out.read_text()


def test_published_figures_name_real_operations():
    lines = (sources.ROOT / "bench" / "baseline.csv").read_text().splitlines()
    known = {tuple(line.split(",")[:2]) for line in lines}
    for table in ("CYCLES", "INSTRUCTIONS", "CYCLES_PER_BYTE", "PEER_INSTRUCTIONS"):
        assert set(getattr(published, table)) <= known


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_a_browser_fits_the_page_to_each_screen(page, tmp_path):
    markup = page(**ALL | {"bench": [BENCH, BENCH | {"name": f"{'long' * 30}/plain"}]})
    opened = html.escape(markup.replace("<details>", "<details open>"))
    measure = "this.after(`[${this.contentDocument.documentElement.scrollWidth}]`)"
    widths = 360, 1366
    frames = tmp_path / "frames.html"
    frames.write_text(
        "".join(f'<iframe width={w} onload="{measure}" srcdoc="{opened}"></iframe>' for w in widths)
    )
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync hide-scrollbars dump-dom"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", frames.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    assert tuple(map(int, re.findall(r"</iframe>\[(\d+)\]", shown))) == widths
