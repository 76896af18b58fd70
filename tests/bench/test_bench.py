"""`tessera bench`: the committed baseline, the result files, and what a measurement refuses."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from tessera import measure_cycles
from tessera.bench import baseline, cycles
from tessera.results.store import as_csv
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support.helpers import (
    assert_bad_verdict,
    assert_refused,
    private_build,
    tessera,
    write_files,
)
from tests.support.implementations import is_mode, select, written

DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    call = Call("copy", [Output("y", 4), Input("x", 4)])
    CIPHER = Cipher([Operation("copy", call, lambda x: {"y": x}, 4)])
"""
COPY = "lw t0, 0(a1)\nnop\nsw t0, 0(a0)"


def toy(tmp_path, body=COPY, description=DESCRIPTION):
    source = f'.section .text.copy, "ax"\n.global copy\ncopy:\n{body}\nret\n'
    return write_files(
        tmp_path / "my work" / "toy", {"cipher.py": description, "plain/a.S": source}
    )


def stored(build):
    content = json.loads((build / "verilator" / "bench.json").read_text())
    assert content["format"] == 1
    return content["results"]


def baseline_cases():
    """Each implementation without its long operations, and as a slow test with them."""
    for each in written():
        long = [operation.name for operation in each.cipher.operations if operation.long]
        yield pytest.param(each, long, id=each.name)
        if long:
            yield pytest.param(each, [], id=f"{each.name}-long", marks=pytest.mark.slow)


@pytest.mark.parametrize(("implementation", "without"), list(baseline_cases()))
def test_cycles_match_the_baseline(board, implementation, without):
    measured = list(cycles.measure(board, implementation, without=without))
    assert baseline.changes(ROOT / "bench" / "baseline.csv", measured, without=without) == []
    assert not any(result.leftovers for result in measured)
    limit = {"ise-masked": 4096, "isa-masked": 16384}.get(implementation.folder.name, 32768)
    kernels = [each for each in measured if not is_mode(implementation.cipher.operation(each.op))]
    assert max(result.code_bytes for result in kernels) <= limit
    if implementation.name == "aes/ise-masked":
        assert max(result.stack_bytes for result in kernels) <= 256


def test_any_difference_from_the_baseline_is_found(tmp_path):
    def measured(name="a/b", **counts):
        return [SimpleNamespace(name=name, op=op, cycles=n) for op, n in counts.items()]

    table = tmp_path / "baseline.csv"
    baseline.write(table, measured(x=10, y=10))
    baseline.write(table, measured("other/b", x=1))
    assert baseline.changes(table, measured(x=10, y=10)) == []
    assert baseline.changes(table, measured(x=10, y=9)) == ["a/b y: 10 -> 9"]
    assert baseline.changes(table, measured(x=10)) == ["a/b y: 10 -> absent"]
    assert baseline.changes(table, measured(x=10, y=10, z=1)) == ["a/b z: absent -> 1"]
    assert baseline.changes(table, measured(x=10), without=["y"]) == []
    assert baseline.changes(table, measured(x=9), without=["y"]) == ["a/b x: 10 -> 9"]
    done = tessera(
        "bench", "--with", toy(tmp_path), f"--baseline={table}", build=private_build(tmp_path)
    )
    assert_bad_verdict(done, "toy/plain copy: absent -> 9")


def test_an_operation_can_raise_the_cycle_limit_and_be_long(board, tmp_path):
    body = COPY + "\nli t0, 200000\n1: addi t0, t0, -1\nbnez t0, 1b"
    tight = replace(board, build_root=private_build(tmp_path), cycle_limit=300_000)

    def described(name, options):
        description = DESCRIPTION.replace("}, 4)", f"}}, 4, {options})")
        return select(None, [toy(tmp_path / name, body, description)])[0]

    with pytest.raises(TesseraError, match="did not finish"):
        list(cycles.measure(tight, described("usual", "long=True")))
    patient = described("patient", "long=True, cycle_limit=1_000_000")
    (result,) = cycles.measure(tight, patient)
    assert result.cycles > 400_000
    assert not list(cycles.measure(tight, patient, without=["copy"]))


def test_a_known_function_measures_as_counted_by_hand(tmp_path):
    body = f"{COPY}\naddi sp, sp, -24\naddi sp, sp, 24\n.insn 4, 0x005002f3\nla t0, table\n"
    body += ".pushsection .rodata.table\ntable: .space 12\n.popsection"
    build = private_build(tmp_path)
    (returned,) = measure_cycles(folder=toy(tmp_path, body), seed=5, build=build)
    (result,) = stored(build)
    assert returned.as_stored() == result
    # Eight instructions, the call and the return; each of the two jumps costs two more cycles.
    expected = {"name": "toy/plain", "op": "copy", "instructions": 10, "cycles": 14, "bytes": 4}
    expected |= {"code_bytes": 36, "data_bytes": 12, "stack_bytes": 24, "random_bits": 32}
    expected |= {"verified": True, "board": "verilator", "config": "default", "seed": 5}
    assert {field: result[field] for field in expected} == expected
    assert "-march=" in result["flags"]
    assert set(result["tools"]) == {"gcc", "verilator"}
    assert result["commit"]


CASES = Path(__file__).parent / "cases"


def test_stack_and_heap_are_measured_apart(tmp_path, remarks):
    folders = [CASES / "frame", CASES / "heap"]
    frame, heap = measure_cycles(folder=folders, build=private_build(tmp_path))
    assert (frame.heap_bytes, frame.stack_bytes // 64) == (0, 8192 // 64)
    assert 16 <= heap.heap_bytes <= 32
    assert heap.stack_bytes < 128
    assert "depending on its inputs" not in remarks.text
    assert "16 bytes of stack" in frame.leftovers
    assert any(place.endswith("bytes of heap") for place in heap.leftovers)
    done = tessera("bench", "--with", CASES / "overflow", build=tmp_path / "build")
    assert_refused(done, "stack overflow", "overflow_run")


def test_each_operation_gets_a_fresh_heap(tmp_path):
    shutil.copytree(CASES / "heap", tmp_path / "heap")
    with (tmp_path / "heap" / "cipher.py").open("a") as file:
        file.write("CIPHER = Cipher([Operation(name, call, model, 16) for name in 'ab'])")
    first, second = measure_cycles(folder=tmp_path / "heap", build=private_build(tmp_path))
    assert first.heap_bytes == second.heap_bytes > 0


KEPT = "\n.pushsection .bss\n.balign 4\nkept: .zero 4\n.popsection\nsw t0, kept, t1"


@pytest.mark.parametrize(
    ("more", "config", "places"),
    [
        ("li t0, 0", "default", []),
        ("mv a0, t0", "default", ["t0", "a0"]),
        ("sw t0, -8(sp)\nli t0, 0", "default", ["4 bytes of stack"]),
        (f"{KEPT}\nli t0, 0", "default", ["4 bytes of kept"]),
        ("li t1, 0x4000400\nsw t0, 8(t1)\nli t0, 0", "arx", ["the ARX element"]),
        (
            "li t0, 0\ncsrwi 0x7c1, 1\ncsrwi 0x7c0, 2\nlw t2, -4(a1)\ncsrwi 0x7c0, 0\nli t2, 0",
            "quad",
            ["t2 of hart 1"],
        ),
    ],
)
def test_what_a_users_function_leaves_behind_is_named(tmp_path, more, config, places):
    folder, build = toy(tmp_path, f"{COPY}\n{more}"), private_build(tmp_path)
    done = tessera("bench", "--with", folder, f"--config={config}", build=build)
    assert (done.returncode, stored(build)[0]["leftovers"]) == (0, places)
    assert (f"leaves secrets in {', '.join(places)}" in done.stdout) == bool(places)
    tessera("report", build=build)
    assert (", ".join(places) or "nothing") in (build / "verilator" / "report.html").read_text()


def test_a_public_input_is_no_leftover(tmp_path):
    folder = toy(tmp_path, description=DESCRIPTION.replace('"x", 4', '"x", 4, secret=False'))
    (result,) = measure_cycles(folder=folder, build=private_build(tmp_path))
    assert result.leftovers == []


def test_a_run_replaces_its_own_results_and_keeps_the_others(tmp_path):
    build = private_build(tmp_path)
    measure_cycles(folder=toy(tmp_path), build=build)
    measure_cycles("aes/plain", op="expand,encrypt,decrypt", build=build)
    measure_cycles(folder=toy(tmp_path, COPY + "\nnop"), build=build)
    results = stored(build)
    assert [result["name"] for result in results] == ["toy/plain", *["aes/plain"] * 3]
    assert results[0]["cycles"] == 10
    with (build / "verilator" / "bench.csv").open() as table:
        assert [int(row["cycles"]) for row in csv.DictReader(table)] == [
            r["cycles"] for r in results
        ]


@pytest.mark.parametrize("content", ['{"format": 1, "resu', '{"format": 2, "results": []}', "[]"])
def test_a_result_file_that_is_not_understood_is_left_alone(tmp_path, content):
    path = private_build(tmp_path) / "verilator" / "bench.json"
    path.write_text(content)
    assert_refused(tessera("bench", build=tmp_path / "build"), "bench.json", "move it away")
    assert path.read_text() == content


def test_csv_holds_no_formula():
    assert as_csv([{"a": "=1+1", "b": -3, "c": 'x,"y"'}]) == 'a,b,c\n\'=1+1,-3,"x,""y"""\n'


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("lw t0, 0(a1)\nxori t0, t0, 1\nsw t0, 0(a0)", "but should be"),
        ("", "but should be"),
        (COPY + "\nsw t0, 4(a0)", "wrote outside its outputs, at offset 4 of y"),
        (COPY + "\nsw zero, 0(a1)", "at offset 0 of x"),
        (COPY + "\nli s3, 1\nli tp, 1\naddi sp, sp, -16", "did not preserve sp, tp, s3"),
        ("lw t0, 1(a1)", "trapped: misaligned load"),
        ("1: j 1b", "did not finish"),
        ("frobnicate", "a.S:4: Error"),
    ],
)
def test_no_figure_is_reported_for_a_broken_function(tmp_path, body, phrase):
    build = private_build(tmp_path)
    done = tessera("bench", "--with", toy(tmp_path, body), "--cycles=500000", build=build)
    assert_refused(done, "toy/plain", phrase)
    assert not (build / "verilator" / "bench.json").exists()


def test_time_that_depends_on_the_input_is_pointed_out(tmp_path):
    body = COPY + "\nandi t0, t0, 255\n1: addi t0, t0, -1\nbgez t0, 1b"
    done = tessera("bench", "--with", toy(tmp_path, body), build=private_build(tmp_path))
    assert "depending on its inputs" in done.stderr


@pytest.mark.parametrize(
    ("description", "phrase"),
    [
        ("1 / 0", "cipher.py:1: ZeroDivisionError"),
        ("x = 1", "must set CIPHER"),
        (DESCRIPTION.replace('{"y": x}', "x.nope"), "cipher.py:4: AttributeError"),
        (DESCRIPTION.replace('{"y": x}', "{}"), "whether y is an output"),
        (DESCRIPTION.replace('Call("copy"', 'Call("absent"'), "absent"),
    ],
)
def test_mistakes_in_a_description_are_placed(tmp_path, description, phrase):
    folder = toy(tmp_path, description=description)
    assert_refused(tessera("bench", "--with", folder, build=private_build(tmp_path)), phrase)


def test_only_the_named_operations_are_measured(tmp_path):
    build = private_build(tmp_path)
    done = tessera("bench", "--only=speck/plain,chacha20/plain", "--op=e*crypt", build=build)
    assert done.returncode == 0, done.stderr
    assert [(each["name"], each["op"]) for each in stored(build)] == [("speck/plain", "encrypt")]
    assert_refused(tessera("bench", "--only=speck/plain", "--op=x"), "no operation", "expand")
    assert_refused(tessera("bench", "--op=x", f"--write-baseline={tmp_path}/a"), "leave out OP=")
