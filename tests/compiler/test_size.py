"""The size of compiled code is printed, and code that cannot fit is refused with its cause."""

import re

import pytest

from tessera.compiler import frontend, size
from tessera.compiler.program import compile_circuits
from tessera.compiler.protection import Protection
from tessera.firmware import images
from tessera.support.errors import TesseraError
from tests.support.helpers import assert_refused, private_build, tessera, write_files


def ands(width, name="top"):
    word = f"[{width - 1}:0]"
    ports = f"(* secret *) output {word} y, (* secret *) input {word} a, b"
    return f"module {name}({ports}); assign y = a & b; endmodule\n"


def compile_text(folder, text, variant="d4r2t1"):
    (folder / "unit.v").write_text(text)
    return tessera("compile", folder / "unit.v", f"--variant={variant}", "--out", folder)


def test_the_printed_size_is_what_gets_linked(tmp_path):
    done = compile_text(tmp_path, ands(8), "d2r2t2")
    printed = int(re.search(r"code takes ([\d,]+) of", done.stdout)[1].replace(",", ""))
    (tmp_path / "main.c").write_text(
        '__asm__(".include \\"source/unit.S\\"\\n.text");\nint main(void) { return 0; }\n'
    )
    linked = images.footprint(images.build_program(tmp_path, tmp_path / "main.c"), "top")
    assert printed == linked.code + linked.data


def test_code_that_cannot_fit_leaves_no_files(tmp_path):
    assert compile_text(tmp_path, ands(8)).returncode == 0
    done = compile_text(tmp_path, ands(1200))
    assert_refused(done, "unit.v:1: `top` does not fit the 128 KiB", "1,200 ANDs")
    assert [path.name for path in tmp_path.iterdir()] == ["unit.v"]


def test_functions_that_fit_only_one_at_a_time_get_a_warning(tmp_path):
    done = compile_text(tmp_path, ands(500) + ands(500, "other"))
    assert (done.returncode, "no program can call them all" in done.stderr) == (0, True)


def test_a_variant_that_cannot_fit_gives_the_same_cause(tmp_path):
    description = """
        from tessera.spec import Call, Cipher, Input, Operation, Output

        def model(a, b):
            return {"y": bytes(map(int.__and__, a, b))}

        call = Call("top", [Output("y", 150), Input("a", 150), Input("b", 150)])
        CIPHER = Cipher([Operation("mix", call, model, 150)])
    """
    toy = write_files(tmp_path / "toy", {"circuit.v": ands(1200), "cipher.py": description})
    options = f"--with={toy}", "--only=toy/sliced-d4r2t1"
    done = tessera("bench", *options, build=private_build(tmp_path))
    assert done.returncode != 0
    assert re.search(r"toy/sliced-d4r2t1: .*`top` does not fit .* 1,200 ANDs", done.stderr)


@pytest.mark.parametrize(
    ("mark", "cycles", "step", "cause"),
    [
        ("secret", 300, "q ^ k", "Its 300 clock cycles"),
        ("secret", 32, "(q + k) ^ (k << n)", "It has 32 kinds of clock cycle"),
        ("per_round", 100, "q ^ k", "ports and registers are too large"),
    ],
)
def test_the_cause_is_the_largest_part(tmp_path, monkeypatch, mark, cycles, step, cause):
    (tmp_path / "top.v").write_text(
        f"""module top(input clk, output done, (* secret *) output [31:0] y,
            (* {mark} *) input [31:0] k);
        reg [9:0] n = 0; reg [31:0] q = 1; assign done = n == {cycles - 1}, y = q;
        always @(posedge clk) begin n <= n + 1; q <= {step}; end endmodule"""
    )
    circuits = frontend.read(tmp_path / "top.v", tmp_path / "work")
    monkeypatch.setattr(size, "RAM_BYTES", 10_000)
    with pytest.raises(TesseraError, match=cause):
        size.measure(compile_circuits(circuits, Protection(2), "unit"))
