"""Trace files: streaming, the formats' own libraries, and the t-test on synthetic traces."""

import errno
import json
import tracemalloc
from dataclasses import replace

import h5py
import numpy as np
import pytest
import trsfile
from trsfile import Header, SampleCoding
from trsfile.parametermap import TraceParameterMap, TraceSetParameterMap

from tessera import assess_leakage
from tessera.campaign import statistics
from tessera.formats import trace_files
from tessera.formats.stored import Samples
from tessera.formats.traces import DATA, Traces
from tessera.leakage import plot, screening, ttest
from tessera.leakage.cpa import attack
from tessera.support.errors import TesseraError
from tests.support.helpers import assert_bad_verdict, assert_refused, tessera
from tests.support.synthetic_traces import KEY, NOTES, SUFFIXES, TRACES, assert_same, campaign
from tests.support.whole_traces import read_traces, write_traces

ASCII = (".cwp", ".npy")


@pytest.fixture(autouse=True)
def quiet(monkeypatch, tmp_path_factory):
    """ChipWhisperer makes folders in HOME, and the plots take most of the time."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setattr("tessera.leakage.cpa._STEPS", 2)
    monkeypatch.setattr(plot, "plot_t", lambda *_: None)
    monkeypatch.setattr(plot, "plot_ranks", lambda *_: None)


@pytest.fixture
def assess(tmp_path):
    """Return the stored results of a file, after checking that only clean ones pass."""

    def run(file, order=1, window=None, count=None):
        stored = tmp_path / "build" / "verilator" / "leakage.json"
        stored.unlink(missing_ok=True)
        results = assess_leakage(
            file=file, order=order, window=window, traces=count, build=tmp_path / "build"
        )
        assert all(each.ok == (each.verdict == "clean") for each in results)
        return json.loads(stored.read_text())["results"]

    return run


@pytest.fixture
def analysed(assess, tmp_path):
    def check(file):
        assert attack(file, tmp_path / "rank.png", tmp_path / "build").guess == KEY.tobytes().hex()
        (result,) = assess(file)
        assert (result["verdict"], result["fixed"]) == ("leaks", TRACES.fixed.sum())
        assert max(leak["sample"] for leak in result["leaks"]) < 16

    return check


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_batches_come_back_and_are_analysed(tmp_path, analysed, suffix):
    path = tmp_path / f"x{suffix}"
    with trace_files.writer(path, NOTES) as stream:
        for start in range(0, len(TRACES), 150):
            stream.append(TRACES[start : start + 150])
        assert not path.exists()
    assert not list(tmp_path.glob(".*"))
    assert_same(read_traces(path), TRACES)
    assert read_traces(path).notes == (TRACES.ascii_notes if suffix in ASCII else NOTES)
    analysed(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "f8"])
def test_any_samples_need_no_other_data(tmp_path, suffix, kind):
    nothing = TRACES.key[:, :0]
    bare = Traces((TRACES.samples + 2).astype(kind), nothing, nothing, nothing, "", TRACES.fixed)
    write_traces(tmp_path / f"x{suffix}", bare)
    assert_same(read_traces(tmp_path / f"x{suffix}"), bare)


def test_a_batch_of_another_shape_is_refused(tmp_path):
    with trace_files.writer(tmp_path / "x.npz") as stream:
        stream.append(TRACES)
        with pytest.raises(TesseraError, match=r"float32\[5\].* follows traces float32\[20\]"):
            stream.append(replace(TRACES, samples=TRACES.samples[:, :5]))
        with pytest.raises(TesseraError, match="not every trace has its data"):
            stream.append(replace(TRACES, key=TRACES.key[1:]))
    assert_same(read_traces(tmp_path / "x.npz"), TRACES)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_memory_does_not_hold_the_file(tmp_path, monkeypatch, suffix):
    path, batch, batches = tmp_path / f"x{suffix}", campaign(64, 2_000), 24
    trace_files.check_writable(path)
    monkeypatch.setattr(ttest, "_TRACES", 64)
    monkeypatch.setattr(screening, "_TRACES", 64)
    # Reading a project's index reserves this much, and touches none of it.
    monkeypatch.setattr("tessera.support.text.MOST_MIB", 1)
    tracemalloc.start()
    try:
        with trace_files.writer(path) as stream:
            for _ in range(batches):
                stream.append(batch)
        with trace_files.opened(path) as traces:
            assert ttest.run(traces.samples, traces.fixed, range(2_000), 1).leaks.any()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < batches * batch.samples.nbytes / 3


def test_the_formats_own_libraries_read_our_files(tmp_path):
    import chipwhisperer as cw

    for suffix in SUFFIXES:
        write_traces(tmp_path / f"x{suffix}", TRACES)
    with np.load(tmp_path / "x.npz") as archive, h5py.File(tmp_path / "x.h5") as file:
        assert archive["notes"] == file.attrs["notes"].decode() == NOTES
        for name, array in TRACES.arrays().items():
            assert np.array_equal(archive[name], array)
            assert np.array_equal(file[name], array)
            assert np.array_equal(np.load(tmp_path / "x.npy")[name], array)
    expected = [list(array[-1]) for array in list(TRACES.arrays().values())[:4]]
    assert list(map(list, cw.open_project(str(tmp_path / "x.cwp")).traces[399])) == expected
    with trsfile.open(str(tmp_path / "x.trs")) as file:
        last = file[399]
        found = (last.samples, last.get_input(), last.get_output(), last.get_key())
        assert list(map(list, found)) == expected
        assert [each.parameters["FIXED"].value[0] for each in file] == list(TRACES.fixed)


@pytest.mark.filterwarnings("ignore:Creating a trace parameter definition map")
@pytest.mark.parametrize("coding", list(SampleCoding))
@pytest.mark.parametrize("layout", ["named", "offsets", "blocks"])
def test_files_that_trsfile_made_are_read(tmp_path, analysed, coding, layout):
    shared = TraceSetParameterMap()
    shared.add_parameter("KEY", KEY.tobytes())
    offsets = {Header.INPUT_OFFSET: 19, Header.OUTPUT_OFFSET: 3}
    headers = {Header.TRACE_SET_PARAMETERS: shared}
    if layout == "offsets":
        headers |= offsets | {Header.INPUT_LENGTH: 16, Header.OUTPUT_LENGTH: 16}
    with trsfile.open(str(tmp_path / "x.trs"), "w", headers=headers) as file:
        for samples, *data in zip(TRACES.samples, TRACES.textin, TRACES.textout, strict=True):
            text, out = map(bytes, data)
            named = TraceParameterMap()
            for name, value in {"DELAY": 1.5, "OUTPUT": out, "INPUT": text}.items():
                named.add_parameter(name, value)
            raw = b"abc" + out + text if layout == "offsets" else text + out
            given = {"parameters": named} if layout == "named" else {"raw_data": raw}
            file.append(trsfile.Trace(coding, samples, title="a title", **given))
    assert_same(read_traces(tmp_path / "x.trs"), replace(TRACES, fixed=None))
    analysed(tmp_path / "x.trs")


def write_unlabelled(path, *columns):
    with trsfile.open(str(path), "w") as file:
        for samples, data in zip(TRACES.samples, np.hstack(columns), strict=True):
            file.append(trsfile.Trace(SampleCoding.FLOAT, samples, raw_data=data.tobytes()))
    return path


@pytest.mark.filterwarnings("ignore:Creating a trace parameter definition map")
@pytest.mark.parametrize(
    ("order", "remark"),
    [
        ("textin textout key", "are textin, textout, key, as AES confirms"),
        ("key textin textout", "are key, textin, textout, as AES confirms"),
        ("textin textout", "taken as textin, textout, 16 bytes each; AES cannot confirm"),
        ("textin", "16 unlabelled bytes of a trace are taken as its input"),
    ],
)
def test_unlabelled_data_is_split_and_the_user_told(tmp_path, analysed, caplog, order, remark):
    caplog.set_level("INFO", "tessera")
    expected = {name: getattr(TRACES, name) for name in order.split()}
    path = write_unlabelled(tmp_path / "x.trs", *expected.values())
    found = read_traces(path)
    assert remark in caplog.text
    for name in DATA:
        assert np.array_equal(getattr(found, name), expected.get(name, TRACES.key[:, :0]))
    analysed(path)


@pytest.mark.filterwarnings("ignore:Creating a trace parameter definition map")
@pytest.mark.parametrize("order", ["textin key", "key textin", "textin key textin"])
def test_unlabelled_data_that_fits_no_order_is_refused(tmp_path, order):
    path = write_unlabelled(tmp_path / "x.trs", *(getattr(TRACES, n) for n in order.split()))
    with pytest.raises(TesseraError, match=r"x.trs: its \d+ unlabelled bytes.*INPUT, OUTPUT"):
        read_traces(path)


def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_traces(tmp_path / "x.npz", TRACES)
    monkeypatch.setattr("shutil.copyfileobj", full)
    with pytest.raises(TesseraError, match=r"no space to unpack it in .*TMPDIR"):
        read_traces(tmp_path / "x.npz")


def test_a_version_1_trs_is_read(tmp_path, analysed):
    header = bytes.fromhex("4104 90010000  4204 14000000  4301 02  4402 1000  4501 02  5f00")
    pairs = zip(TRACES.textin, TRACES.samples.astype("<i2"), strict=True)
    records = b"".join(b"\xb5s" + text.tobytes() + samples.tobytes() for text, samples in pairs)
    (tmp_path / "X.TRS").write_bytes(header + records)
    analysed(tmp_path / "X.TRS")


def test_the_classes_of_a_tvla_project_are_inferred(tmp_path, assess, remarks):
    import chipwhisperer as cw

    project, pattern = cw.create_project(str(tmp_path / "x.cwp")), cw.ktp.TVLATTest()
    project.traces.seg_ind_max = 69
    pattern.init(200)
    for noise in np.random.default_rng(0).normal(size=(200, 5)):
        key, text = pattern.next()
        noise[3] += 5 * text.startswith(b"\xda\x39\xa3\xee")
        project.traces.append(cw.Trace(noise, text, bytearray(16), key))
    project.save()
    (result,) = assess(tmp_path / "x.cwp")
    assert [leak["sample"] for leak in result["leaks"]] == [3]
    assert "100 traces with the input da39a3ee" in remarks.text


def test_a_segment_is_never_left_out_for_the_spelling_of_its_switch(tmp_path):
    write_traces(path := tmp_path / "x.cwp", TRACES)
    index = path.read_text()
    path.write_text(index.replace("True", "true"), encoding="utf-16")
    assert_same(read_traces(path), TRACES)
    path.write_text(index.replace("True", "Ture"))
    with pytest.raises(TesseraError, match="not a ChipWhisperer project"):
        read_traces(path)


def test_other_peoples_arrays_are_read(tmp_path, analysed):
    np.savez_compressed(tmp_path / "x.npz", traces=TRACES.samples.T.copy().T, textin=TRACES.textin)
    with h5py.File(tmp_path / "plain.hdf5", "w") as file:
        file.create_dataset("traces", data=TRACES.samples.astype(">i2"), compression="gzip")
        file["Plaintext"], file["key"] = TRACES.textin.astype(int), KEY
    with h5py.File(tmp_path / "table.h5", "w") as file:
        table = np.zeros(len(TRACES), [("plaintext", "u1", 16), ("desync", "u4")])
        table["plaintext"] = TRACES.textin
        file["attack/traces"], file["attack/metadata"] = TRACES.samples, table
    for name in ("x.npz", "plain.hdf5", "table.h5"):
        analysed(tmp_path / name)
    with h5py.File(tmp_path / "table.h5", "r+") as file:
        file["profiling/traces"] = TRACES.samples
    with pytest.raises(TesseraError, match=r"several groups \(/attack, /profiling\)"):
        read_traces(tmp_path / "table.h5")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cut_and_wrong_files_are_refused(tmp_path, suffix):
    for each in SUFFIXES:
        write_traces(tmp_path / f"x{each}", TRACES)
    path = tmp_path / f"x{suffix}"
    whole = path.read_bytes()
    others = [(tmp_path / f"x{each}").read_bytes() for each in SUFFIXES if each != suffix]
    for content in [*(whole[:n] for n in (0, 1, 9, len(whole) // 2, -20)), b"1,2\n3,4\n", *others]:
        path.write_bytes(content)
        with pytest.raises(TesseraError, match=f"cannot read .*x{suffix}: .*cut short"):
            read_traces(path)
    with pytest.raises(TesseraError, match="no such file"):
        read_traces(tmp_path / f"missing{suffix}")


@pytest.mark.parametrize("name", ["x.npz", "x.h5"])
def test_a_flipped_sample_fails_the_checksum(tmp_path, name):
    write_traces(tmp_path / name, TRACES)
    content = bytearray((tmp_path / name).read_bytes())
    content[content.index(TRACES.samples[100].tobytes())] ^= 1
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TesseraError, match="damaged"):
        read_traces(tmp_path / name)


@pytest.fixture
def noise():
    """A program that does not leak."""
    return np.random.default_rng(1).normal([3, 1, 4, 1, 5, 9, 2, 6], size=(4_000, 8))


FIXED = np.random.default_rng(2).random(4_000) < 0.5


@pytest.fixture
def judge(tmp_path, assess):
    def run(samples, *arguments, fixed=FIXED, **options):
        np.savez(tmp_path / "x.npz", traces=samples, fixed=fixed)
        results = assess(tmp_path / "x.npz", *arguments, **options)
        return [[leak["sample"] for leak in r["leaks"]] or r["verdict"] for r in results], results

    return run


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-7, 0), (1, 1e8)])
def test_each_order_finds_its_own_leaks(judge, noise, unit, offset):
    assert judge(noise * unit + offset, 4)[0] == ["clean"] * 4
    noise[FIXED, 2] += 0.5
    # Two shares of a bit: equal in the fixed class, and independent in the random one
    one, other = np.random.default_rng(3).integers(0, 2, (2, len(noise)))
    noise[:, 5] += 3 * (one + np.where(FIXED, one, other))
    samples = noise * unit + offset
    assert judge(samples, 2)[0] == [[2], [5]]
    assert judge(samples, 2, "3:")[0] == ["clean", [5]]


def test_t_is_welchs_across_blocks_and_segments(monkeypatch, noise, tmp_path):
    monkeypatch.setattr(ttest, "_SAMPLES", 3)
    samples = Samples(tmp_path, np.split(noise, [700, 701]))
    found = ttest.run(samples, FIXED[:3_000], range(1, 8), 2)
    classes = [noise[:3_000, 1:][FIXED[:3_000] == kind] for kind in (True, False)]
    squares = [np.square(each - each.mean(axis=0)) for each in classes]
    for t, (a, b) in zip(found.t, (classes, squares), strict=True):
        spread = np.sqrt(a.var(axis=0) / len(a) + b.var(axis=0) / len(b))
        assert t == pytest.approx((a.mean(axis=0) - b.mean(axis=0)) / spread)
    assert found.threshold == statistics.threshold(14, min(map(len, classes)))


def test_an_exceedance_must_repeat(judge, noise):
    noise[:1_900, 0] += FIXED[:1_900]
    verdicts, (result,) = judge(noise)
    assert (verdicts, result["unconfirmed"]) == (["clean"], 1)
    assert judge(noise, count=1_900)[0] == [[0]]
    for kind in (True, False):
        later = np.flatnonzero(kind == FIXED)[np.sum(kind == FIXED) // 2 :]
        noise[later, 0] += 3 + 0.15 * kind - noise[later, 0].mean()
    assert judge(noise)[0] == ["inconclusive"]


def test_samples_without_variance(judge, caplog):
    flat = np.full((len(FIXED), 3), 0.1)
    assert judge(flat)[0] == ["inconclusive"]
    flat[FIXED, 1] = 0.2
    verdicts, results = judge(flat, 2)
    assert verdicts == [[1], "inconclusive"]
    assert [(r["tests"], r["max_t"]) for r in results] == [(1, statistics.CERTAIN), (0, 0)]
    assert "not interleaved" not in caplog.text
    judge(flat, fixed=np.sort(FIXED))
    assert "not interleaved" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": FIXED & False}, "no fixed class"),
        ({"fixed": FIXED | True}, "no random class"),
        ({"fixed": np.arange(4_000) < 5}, "5 fixed and 3,995 random"),
        ({"fixed": FIXED * 2}, "other than 0 and 1"),
        ({"fixed": FIXED[1:]}, "4,000 zeros and ones"),
        ({"count": 5_000}, "has 4,000 traces"),
        ({"window": "8:"}, "none of the 8 samples"),
    ],
)
def test_no_verdict_without_a_proper_test(judge, noise, options, message):
    with pytest.raises(TesseraError, match=message):
        judge(noise, **options)


def test_random_inputs_have_no_fixed_class(tmp_path, assess):
    write_traces(tmp_path / "x.h5", replace(TRACES[~TRACES.fixed], fixed=None))
    with pytest.raises(TesseraError, match=r"no fixed class.*CAMPAIGN=fixed-vs-random"):
        assess(tmp_path / "x.h5")


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.undo()
    write_traces(tmp_path / "x.trs", replace(TRACES, notes="aes/ise-masked, masks on"))
    command = ("leakage", f"--file={tmp_path}/x.trs")
    assert_refused(tessera(*command, "--only=aes/plain", build=tmp_path), "leave out ONLY=")
    assert_bad_verdict(tessera(*command, build=tmp_path), "x.trs leaks at order 1")
    done = tessera(*command, "--window=16:", "--traces=300", build=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "A file has no control" in done.stdout
    leaks, clean = json.loads((tmp_path / "verilator/leakage.json").read_text())["results"]
    assert (clean["window"], clean["traces"], clean["masks"]) == ("16:20", 300, "on")
    assert {"name", "op", "order", "probes", "max_t", "threshold", "commit", "seed"} < set(leaks)
    assert {"signal", "pc", "source", "t"} < set(leaks["leaks"][0])
    assert (tmp_path / "verilator" / leaks["plot"]).read_bytes().startswith(b"\x89PNG")

    write_traces(tmp_path / "x.trs", TRACES)
    assert_bad_verdict(tessera(*command, "--window=16:", build=tmp_path), "with masks off")
