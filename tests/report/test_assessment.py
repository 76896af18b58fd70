"""A page to hand over, from real campaigns on a user's folder."""

import html
import re
import shlex
import shutil

import pytest

from tessera.support.sources import ROOT
from tests.support.helpers import assert_refused, tessera


@pytest.fixture
def build(board, tmp_path):
    """An empty build directory, with the simulators of the other tests."""
    (tmp_path / "build/verilator").mkdir(parents=True)
    (board.build / "simulators").mkdir(parents=True, exist_ok=True)
    (tmp_path / "build/verilator/simulators").symlink_to(board.build.resolve() / "simulators")
    return tmp_path / "build"


def evidence(build, folder):
    assert tessera("report", f"--with={folder}", build=build).returncode == 0
    markup = (build / "verilator/report.html").read_text()
    rows = r'<th scope="row">(.*?)</th><td>(.*?)</td>'
    return markup, [
        {k: html.unescape(re.sub("<[^>]*>", "", v)) for k, v in re.findall(rows, each, re.S)}
        for each in re.findall("<article.*?</article>", markup, re.S)
    ]


def test_each_verdicts_command_repeats_it(build, tmp_path):
    folder = shutil.copytree(ROOT / "examples/whiten", tmp_path / "my $code" / "whiten")
    assert_refused(tessera("report", f"--with={folder}", build=build), "no result for whiten/")
    for command in (
        "leakage --only=whiten/leaky --traces=3000 --seed=5",
        "leakage --only=whiten/repaired --traces=2000 --window=2:9",
        "faults --only=whiten/repaired --model=register --injections=70 --seed=3",
    ):
        tessera(*command.split(), f"--with={folder}", "--workers=1", build=build)
    markup, verdicts = evidence(build, folder)
    assert [each["Model"].split()[0] for each in verdicts] == ["gates", "glitch", "register:"]
    assert "leaky/whiten.S:6" in verdicts[0]["Findings"]
    assert "found a leak, as it must" in verdicts[1]["Control"]
    assert "<b>whiten/leaky</b> has no verdict on faults" in markup
    for digest, different in (("Sources", 2), ("Image", 2), ("RTL", 1)):
        values = {each[digest] for each in verdicts}
        assert len(values) == different
        assert all(re.fullmatch("[0-9a-f]{32}", each) for each in values)

    for name in ("leakage.json", "faults.json"):
        (build / "verilator" / name).unlink()
    for each in verdicts:
        _, target, *settings = shlex.split(each["To repeat"])
        options = [re.sub(r"^\w+", lambda m: f"--{m[0].lower()}", one) for one in settings]
        tessera(target, *options, "--workers=1", build=build)
    assert evidence(build, folder)[1] == verdicts

    namesake = shutil.copytree(folder, tmp_path / "other" / "whiten")
    assert_refused(tessera("report", f"--with={namesake}", build=build), "no result for whiten/")
