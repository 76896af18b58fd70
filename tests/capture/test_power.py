"""Power traces, their files and their attack, which ChipWhisperer's analyser checks."""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

from tessera import record_traces
from tessera.formats import trace_files
from tessera.formats.traces import DATA
from tessera.leakage import correlation
from tessera.leakage.cpa import attack
from tessera.support import files
from tessera.support.errors import TesseraError
from tests.conftest import BUILD
from tests.support.helpers import assert_bad_verdict, assert_refused, tessera
from tests.support.whole_traces import read_traces, write_traces

# The first round of both implementations
WINDOW, TRACES = "0:110", 200


def record(only, out, **options):
    build = BUILD / "tests"
    return record_traces(
        only, out=out, traces=TRACES, window=WINDOW, workers=1, build=build, **options
    )


def cpa(file, picture):
    return attack(file, picture, picture.parent)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("power")
    for name in ("plain", "ise-masked"):
        record(f"aes/{name}", folder / f"{name}.cwp")
    return folder


@pytest.fixture(scope="module")
def plain(folder):
    return read_traces(folder / "plain.cwp")


@pytest.fixture
def cw(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))  # ChipWhisperer makes folders there.
    import chipwhisperer.analyzer

    return chipwhisperer


def assert_same(one, other):
    for name in ("samples", *DATA):
        assert np.array_equal(getattr(one, name), getattr(other, name))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("name", "right"), [("plain", [16]), ("ise-masked", [0, 1, 2])])
def test_chipwhisperer_breaks_only_plain_aes(cw, folder, name, right):
    project = cw.open_project(str(folder / f"{name}.cwp"))
    assert len(project.traces) == TRACES
    theirs = cw.analyzer.cpa(project, cw.analyzer.leakage_models.sbox_output)
    guess = theirs.run(update_interval=TRACES).key_guess()
    assert np.sum(np.array(guess) == project.keys[0]) in right


def test_our_attack_breaks_only_plain_aes(folder, plain):
    done = tessera("cpa", f"--file={folder}/plain.cwp", build=folder)
    assert f"best guess  {plain.key[0].tobytes().hex()}" in done.stdout
    assert "Recovered" in done.stdout
    assert (folder / "plain.cwp.rank.png").read_bytes().startswith(b"\x89PNG")
    masked = tessera("cpa", f"--file={folder}/ise-masked.cwp", build=folder)
    assert (masked.returncode, "Not recovered" in masked.stdout) == (0, True)


def test_a_campaign_on_plain_aes_leaks_and_random_inputs_get_no_verdict(folder):
    out = folder / "campaign.trs"
    options = [f"--traces={TRACES}", f"--window={WINDOW}", "--campaign=fixed-vs-random"]
    done = tessera("capture", "--only=aes/plain", f"--out={out}", "--workers=1", *options)
    assert done.returncode == 0, done.stderr
    assert_bad_verdict(tessera("leakage", f"--file={out}", build=folder), "leaks at order 1")
    refused = tessera("leakage", f"--file={folder}/plain.cwp", build=folder)
    assert_refused(refused, "no fixed class")


def test_without_a_key_the_ciphertexts_judge(plain, tmp_path):
    for verdict, arrays in {
        "Recovered": {"traces": plain.samples, "textout": plain.textout},
        "Not recovered": {"traces": plain.samples[:, :1], "textout": plain.textout},
        "Not checked": {"traces": plain.samples[:, :1]},
    }.items():
        np.savez(tmp_path / "x.npz", textin=plain.textin, **arrays)
        assert verdict in tessera("cpa", f"--file={tmp_path}/x.npz", build=tmp_path).stdout


def test_scores_are_pearson_correlations():
    assert list(correlation.SBOX[[0x00, 0x01, 0x53]]) == [0x63, 0x7C, 0xED]
    rng = np.random.default_rng(0)
    samples, text = rng.normal(1e6, 1, (200, 1_100)), rng.integers(0, 256, 200, np.uint8)
    model = np.unpackbits(correlation.SBOX[text ^ 7][:, None], axis=1).sum(axis=1)
    expected = [abs(np.corrcoef(model[:n], samples[:n].T)[0, 1:]).max() for n in (50, 200)]
    assert correlation.scores(samples, text, [50, 200])[:, 7] == pytest.approx(expected)


def test_noise_is_seeded_and_added_to_the_same_traces(plain, tmp_path):
    noisy, again = (record("aes/plain", tmp_path / name, noise=20) for name in ("a.npz", "b.h5"))
    assert np.array_equal(noisy.traces, again.traces)
    assert all(np.array_equal(getattr(noisy, name), getattr(plain, name)) for name in DATA)
    assert np.std(noisy.traces - plain.samples) == pytest.approx(20, rel=0.02)


@pytest.mark.parametrize("name", ["x.npz", "x.cwp", "'a b, #%.1.cwp"])
def test_a_file_is_replaced_whole_or_not_at_all(cw, plain, tmp_path, monkeypatch, name):
    path, other = tmp_path / "out" / name, replace(plain, samples=plain.samples + 1)
    write_traces(path, other)
    count = len(contents(path.parent))
    write_traces(path, plain)
    before = contents(path.parent)
    assert len(before) == count
    assert_same(read_traces(path), plain)
    if path.suffix == ".cwp":
        assert len(cw.open_project(str(path)).traces) == TRACES

    def full(_):
        raise OSError("the disk is full")

    monkeypatch.setattr(files.os, "fsync", full)
    with pytest.raises(OSError, match="disk is full"):
        write_traces(path, other)
    assert contents(path.parent) == before


def test_a_project_that_chipwhisperer_made_is_read(cw, plain, tmp_path):
    project = cw.create_project(str(tmp_path / "theirs.cwp"))
    project.traces.seg_ind_max = 109
    for row in zip(plain.samples, plain.textin, plain.textout, plain.key, strict=True):
        project.traces.append(cw.Trace(*row))
    project.save()
    assert_same(read_traces(tmp_path / "theirs.cwp"), plain)


def test_a_missing_chipwhisperer_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "chipwhisperer.common.traces.TraceContainerNative", None)
    with pytest.raises(TesseraError, match="pip install chipwhisperer"):
        trace_files.check_writable(tmp_path / "x.cwp")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: {"traces": np.array([{}])}, "not plain numbers"),
        (lambda t: {"traces": t.samples[0]}, "rows of numbers"),
        (lambda t: {"traces": t.samples * np.nan}, "not finite"),
        (lambda t: {"textin": t.textin[1:]}, "textin must be 200 rows"),
        (lambda t: {"textin": t.textin + 256}, "not bytes"),
        (lambda t: {"textin": t.textin[:, :8]}, "not 8 and 16"),
        (lambda t: {"textin": t.key}, "never changes"),
        (lambda t: {"key": t.textin}, "key changes"),
        (lambda t: {"textout": t.textin}, "not the AES-128 encryptions"),
    ],
)
def test_unsuitable_arrays_are_refused(plain, tmp_path, change, message):
    arrays = {"traces": plain.samples} | {name: getattr(plain, name) for name in DATA}
    np.savez(tmp_path / "x.npz", **arrays | change(plain))
    with pytest.raises(TesseraError, match=message):
        cpa(tmp_path / "x.npz", tmp_path / "x.png")


@pytest.mark.parametrize("cut", ["plain.npz", "plain.cwp", "*.cfg", "*traces.npy", "*keylist.npy"])
@pytest.mark.parametrize("part", [0, 0.2, 0.5])
def test_cut_files_are_refused(folder, plain, tmp_path, cut, part):
    shutil.copytree(folder / "plain_data", tmp_path / "plain_data")
    shutil.copy(folder / "plain.cwp", tmp_path)
    write_traces(tmp_path / "plain.npz", plain)
    (file,) = tmp_path.rglob(cut)
    data = file.read_bytes()
    file.write_bytes(data[: int((150 if cut == "*.cfg" else len(data)) * part)])
    with pytest.raises(TesseraError, match="cut short"):
        read_traces(tmp_path / ("plain.npz" if cut == "plain.npz" else "plain.cwp"))


def test_bad_commands_are_refused(tmp_path):
    out = tmp_path / "x.npz"
    np.savez(out, other=[1])
    before = out.read_bytes()
    assert_refused(tessera("cpa", f"--file={out}"), "no array traces", "other")
    assert_refused(tessera("capture", "--only=aes/*", f"--out={out}"), "one implementation")
    assert_refused(tessera("capture", "--only=aes/plain", "--out=x.txt"), ".npz or .cwp")
    assert_refused(tessera("capture", "--only=aes/plain", f"--out={out}", "--op=x"), "encrypt")
    assert out.read_bytes() == before
