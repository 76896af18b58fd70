"""Undeclared wires and indices out of range are errors, with their file and line."""

import pytest

from tessera.compiler import frontend
from tessera.support.errors import TesseraError

PORTS = "(* secret *) output reg [3:0] y, (* secret *) input [3:0] a, b"
INVERT = "module invert(input x, output y); assign y = ~x; endmodule\n"
PICK = "module pick #(parameter W = 2) (input [W-1:0] x, output y); assign y = x[3]; endmodule\n"
ARRAY = "wire [3:0] m [0:1]; assign m[0] = a, m[1] = b;"
ROM = "reg [3:0] m [0:3]; integer i;"
LOOP = "integer i; always @* for (i = 0; i < 4; i++)"
# What comes before the mistake, its line, and the reason
MISTAKES = {
    "typo": ("", "assign tmp = a & b; assign y = tmp;", "`tmp` is not declared"),
    "read": ("", "assign y = a ^ c;", "`c` is not declared"),
    "port": ("assign y = a;", "invert u(.x(a[0]), .y(net));", "`net` is not declared"),
    "range": ("", "assign y = a[5:2] & b;", "`a` is out of range"),
    "target": ("assign y = a;", "assign y[4] = b[0];", "`y` is out of range"),
    "generate": ("for (genvar i = 0; i < 4; i++)", "assign y[i] = a[i + 1];", "`a` is out"),
    "loop": (LOOP, "y[i] = a[i - 1];", "`a` is out of range"),
    "word": (ARRAY, "assign y = m[2];", "`m` is out of range"),
    "word target": (f"{ARRAY} assign y = a;", "assign m[2] = a;", "`m` is out of range"),
    "word in a loop": (f"{ARRAY} {LOOP}", "\t/* é */ y = m[i];", "`m` is out of range"),
    "parameter": (f"localparam [3:0] P = 5; {LOOP}", "y[i] = a[i] ^ P[i + 1];", "`P` is out"),
    "rom": (f"{ROM} assign y = m[a[1:0]];", "initial for (i = 0; i <= 4; i++) m[i] = i;", "`m` is"),
    "rom read": (f"{ROM} initial m[0] = 1; always @* for (i = 0; i < 5; i++)", "y = m[i];", "`m`"),
    "dimension": ("wire [1:0][3:0] m = {a, b};", "assign y = m[0][5];", "element 5 of"),
    "function": ("assign y = f(a);", "function f(input [3:0] v); f = v[4]; endfunction", "`v` is"),
}


def read(folder, body):
    (folder / "parts.vh").write_text(INVERT + PICK)
    text = f'`include "parts.vh"\nmodule top({PORTS});\n{body}\nendmodule\n'
    (folder / "top.v").write_text(text)
    return frontend.read(folder / "top.v", folder / "work")


@pytest.mark.parametrize(("before", "line", "reason"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named_with_its_line(tmp_path, before, line, reason):
    with pytest.raises(TesseraError, match=reason) as error:
        read(tmp_path, f"{before}\n{line}")
    assert str(error.value).startswith(f"{tmp_path}/top.v:4: ")


def test_a_mistake_in_an_included_module_depends_on_its_parameters(tmp_path):
    assert len(read(tmp_path, "assign y[3:1] = 0; pick #(4) u(a, y[0]);")) == 1
    for width in "", "#(3)":
        with pytest.raises(TesseraError, match=r"parts\.vh:2: an index .*is out of range"):
            read(tmp_path, f"assign y[3:1] = 0; pick {width} u(a, y[0]);")


def test_guarded_indices_and_dont_cares_are_no_mistakes(tmp_path):
    body = """localparam [3:0] P = 4'b1x01; wire [3:0] u, v; reg [3:0] m [5:8], r; integer j;
        for (genvar i = 0; i < 4; i++) begin : each
            assign u[i] = i == 0 ? b[0] : a[i - 1];
            if (i < 3) assign v[i] = a[i + 1]; else assign v[i] = P[2];
        end
        initial for (j = 5; j <= 8; j++) m[j] = j;
        always @* for (j = 0; j < 4; j++) if (j > 0) r[j] = a[j - 1]; else r[j] = 1'bx;
        wire [3:0] w [0:1]; reg [3:0] t [0:1]; assign w[0] = a, w[1] = b;
        always @* begin t[0] = 0; t[1] = 0; t[a[0]] = b; end
        assign y = w[a] ^ t[b] ^ u ^ v ^ r ^ a[b] ^ m[b] ^ m[8] ^ later;
        wire later = a[0];"""
    assert [circuit.name for circuit in read(tmp_path, body)] == ["top"]
