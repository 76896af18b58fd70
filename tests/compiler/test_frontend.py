import codecs
import operator
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tessera.compiler import cost, frontend, minimise, yosys
from tessera.compiler.algebra import variables
from tessera.compiler.circuit import Kind
from tessera.compiler.operators import FULL_ADDER
from tessera.compiler.simulate import simulate
from tessera.support.errors import TesseraError
from tests.support import random_circuits

PORTS = "(* secret *) input [3:0] a, b, (* secret *) output [3:0] y"
CLOCKED = f"input clk, rst, output done, {PORTS}"
GIFT = [1, 10, 4, 12, 6, 15, 3, 9, 2, 13, 11, 7, 5, 0, 8, 14]


@pytest.fixture
def read(tmp_path):
    def run(text, **fixed):
        path = tmp_path / "my circuit; é.v"
        path.write_text(text)
        return frontend.read(path, tmp_path / "work", fixed)

    return run


def module(body, ports=PORTS, name="top"):
    return f"module {name}({ports});\n{body}\nendmodule\n"


def truth_table(circuit):
    """The output `y` for every value of the inputs, the first port in the lowest bits."""
    sources = [port for port in circuit.ports if not port.output]
    count = sum(len(port.wires) for port in sources)
    bits = iter(variables(count))
    inputs = {port.name: [next(bits) for _ in port.wires] for port in sources}
    y = simulate(circuit, inputs, 1 << count)["y"]
    return [sum((word >> x & 1) << i for i, word in enumerate(y)) for x in range(1 << count)]


def each_pair(function):
    return [function(a, b) & 15 for b in range(16) for a in range(16)]


def callees(circuit):
    return [node.callee for node in circuit.logic.nodes if node.callee]


def clocked(line, ports=CLOCKED):
    return module(f"reg [3:0] q; assign y = q, done = 1;\n{line}", ports)


def with_reg(line):
    return module(f"reg [3:0] q; assign y = q;\n{line}")


NOT = module("assign y = ~x;", "input x, output y", "invert")
REFUSALS = [
    (module("assign y = a +;"), 2, "syntax error"),
    (f"module top({PORTS});\nassign y = a;\n", 2, "end of file"),
    ('`include "my circuit; é.v"', 1, "includes itself"),
    ("", 1, "no top module"),
    ('\n`include "absent.vh"\n', 2, "cannot read .*absent.vh"),
    (module("absent u(a, y);"), 2, "no module `absent`"),
    (module("assign y = a;\ninvert u(.typo(a[0]));") + NOT, 3, "no port `typo`"),
    (with_reg("always @* if (b[0]) q = a;"), 3, "`q` is a latch"),
    (with_reg("always_comb if (b[0]) q = a;"), 3, "`q` is a latch"),
    (module("wire [3:0] w;\nassign w = a ^ w, y = w;"), 3, "loop runs through `w`"),
    (NOT + module("invert u(y[0], y[0]); assign y[3:1] = 0;"), 2, "combinational loop"),
    (clocked("always @(posedge b[0]) q <= a;"), 3, "a clock other than"),
    (clocked("always @(negedge clk) q <= a;"), 3, "falling edge"),
    (clocked("always @(posedge clk, posedge rst) q <= a;"), 3, "a second clock"),
    (clocked("always @(posedge clk, negedge rst) if (!rst) q <= 0; else q <= a;"), 3, "`rst` is 1"),
    (clocked("always @(posedge clk, negedge rst) q <= !rst ? 0 : a;"), 3, "asynchronous reset"),
    (
        clocked("always @(posedge clk, posedge rst) if (rst) q <= b; else q <= a;"),
        3,
        "asynchronous",
    ),
    (clocked("always @(posedge clk) q <= a ^ clk;"), 1, "`clk` is used as data"),
    (module("wire [3:0] w;\nassign y = a & w;"), 2, "`w` has no driver"),
    (module("assign y[2:0] = a;"), 1, "`y` has no driver"),
    (module("assign y[3:1] = 0;\ninvert u(.y(y[0]));") + NOT, 3, "`x` has no driver"),
    (module("wire [3:0] w = a;\nassign w = b, y = w;"), 2, "`w` has more than one driver"),
    (module("assign y = 0;\nassign y = 1;"), 1, "`y` has more than one driver"),
    (module("assign y = a;", f"{PORTS},\ninout pad"), 2, "`pad` is inout"),
    (module("assign y = b[0] ? a : 4'bz;"), 2, "tristate"),
    (module("assign y = a ** b;"), 2, "operator .pow"),
    (module("assign y = a;", f"input c,\n{PORTS}"), 1, "mark the port `c`"),
    (module("assign y = a;", f"{PORTS},\n(* secret, public *) input c"), 2, "both public and"),
    (module("assign y = a;", f"{PORTS},\n(* public *) input c, d, e, f, g, h"), 2, "9 arguments"),
    (module("assign y = a;", f"{PORTS},\n(* public *) input c$"), 2, "`c.` cannot be a name in C"),
    (module("assign y = a;", name="double"), 1, "`double` cannot be a name in C"),
    (module("", "(* secret *) input a"), 1, "has no output"),
    (module("assign y = a;", f"{PORTS},\ninput [1:0] clk"), 2, "input of one bit"),
    (
        module("reg q; always @(posedge clk) q <= a; assign y = q;", f"input clk, {PORTS}"),
        1,
        "needs an output `done`",
    ),
    (
        module("reg q; always @(posedge clk) q <= b; assign y = a, done = q;", "\n" + CLOCKED),
        2,
        "`done` is public, but depends on the secret port `b`",
    ),
    (
        module("assign y = a, done = n;", f"{PORTS}, (* public *) input n,\noutput done"),
        2,
        "--set n=VALUE",
    ),
    (
        module("assign y = k, i = a;", f'{PORTS}, (* per_round = "i" *) input k,\noutput i'),
        2,
        "`i` is public, but depends on the secret port `a`",
    ),
    (module("assign y = k;", f'{PORTS},\n(* per_round = "i" *) input k'), 2, "not an output"),
    (
        module("assign y = a; invert u(b[0], z);", f"{PORTS},\n(* public *) output z") + NOT,
        2,
        "`z` is public, but depends on the secret port `b`",
    ),
]


@pytest.mark.parametrize(("text", "line", "reason"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_refusals_name_the_line(read, tmp_path, text, line, reason):
    with pytest.raises(TesseraError, match=reason) as error:
        read(text)
    assert str(error.value).startswith(f"{tmp_path}/my circuit; é.v:{line}: ")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TesseraError, match=r"absent\.v: cannot read"):
        frontend.read(tmp_path / "absent.v", tmp_path)


def test_fixed_ports(read):
    text = module(
        "reg [1:0] c; reg [3:0] s; assign done = c == n, y = s;\n"
        "always @(posedge clk) begin c <= c + 1; s <= s + a; end",
        f"{CLOCKED}, (* public *) input [2:0] n",
    )
    (circuit,) = read(text, n=3)
    assert [port.name for port in circuit.ports] == ["a", "b", "y"]
    assert truth_table(circuit) == each_pair(lambda a, b: 3 * a)
    for name, value, reason in [
        ("m", 1, "no such port"),
        ("a", 1, "not a public input"),
        ("n", 8, "does not fit"),
        ("n", -1, "does not fit"),
    ]:
        with pytest.raises(TesseraError, match=f":1: cannot set `{name}`.*{reason}"):
            read(text, **{name: value})
    with pytest.raises(TesseraError, match="still 0 after 10,000 cycles"):
        truth_table(*read(text, n=4))


def test_includes_and_the_cache(tmp_path, monkeypatch):
    path, header = tmp_path / "top.v", tmp_path / "my parts" / "key.vh"
    header.parent.mkdir()
    text = '`include "my parts/key.vh"\n// `include "absent"\n' + module("assign y = a ^ `KEY;")
    path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\xa0\r\n").encode())
    runs, run_tool = [], yosys.run_tool
    monkeypatch.setattr(yosys, "run_tool", lambda *arguments: runs.append(run_tool(*arguments)))
    for key in 5, 6:
        header.write_text(f"`define KEY {key}\n{NOT}")
        with ThreadPoolExecutor() as pool:
            results = list(pool.map(frontend.read, [path] * 3, [tmp_path / "work"] * 3))
        assert [truth_table(circuit)[0] for (circuit,) in results] == [key] * 3
    assert len(runs) == 2
    header.write_text("\n\nmodule;\n")
    with pytest.raises(TesseraError, match=r"my parts/key\.vh:3: syntax error"):
        frontend.read(path, tmp_path / "work")


def test_operators(read):
    def signed(x):
        return (x ^ 8) - 8

    expected = {
        "a * b": operator.mul,
        "-a": lambda a, b: -a,
        "a / (b | 1)": lambda a, b: a // (b | 1),
        "a % (b | 1)": lambda a, b: a % (b | 1),
        "$signed(a) / 4'sd3": lambda a, b: int(signed(a) / 3),
        "$signed(a) >>> b": lambda a, b: signed(a) >> b,
        "$signed(a) < $signed(b)": lambda a, b: signed(a) < signed(b),
        "$signed(a[1:0]) ^ $signed(b)": lambda a, b: ((a & 3 ^ 2) - 2) ^ b,
        "a[b[0] +: 3]": lambda a, b: a >> (b & 1) & 7,
        "a[3 - b[1:0]]": lambda a, b: a >> 3 - (b & 3) & 1,
        "{&a, ^a, a && b, !a || !b}": lambda a, b: (
            8 * (a == 15) + 4 * (a.bit_count() & 1) + (2 if a and b else 1)
        ),
        "a ^ {y[2:0], 1'b0}": lambda a, b: a ^ a << 1 ^ a << 2 ^ a << 3,
    }
    circuits = read(
        "".join(module(f"assign y = {e};", name=f"f{i}") for i, e in enumerate(expected))
    )
    for circuit, (text, function) in zip(circuits, expected.items(), strict=True):
        assert truth_table(circuit) == each_pair(function), text


def test_memories_resets_and_false_loops(read):
    memory, reset, chain, local = read(
        module(
            "reg [3:0] m [0:3]; reg [1:0] c; assign done = c == 3, y = m[b[1:0]];\n"
            "initial m[3] = 9;\n"
            "always @(posedge clk) begin c <= c + 1; m[c] <= a + c; end",
            CLOCKED,
            "memory",
        )
        + module(
            "reg [3:0] q; reg [1:0] c; assign done = c == 2, y = q;\n"
            "always @(posedge clk) c <= c + 1;\n"
            "always @(posedge clk, posedge rst) if (rst) q <= 5; else q <= q + a;",
            CLOCKED,
            "reset",
        )
        + module("assign p = ~x, q = z + 1;", "input [3:0] x, z, output [3:0] p, q", "pair")
        + module("wire [3:0] w; pair u(a, w, w, y);", name="chain")
        + module(
            "reg [3:0] q; integer i; assign y = q;\n"
            "always @* begin q = a; if (b[0]) for (i = 0; i < 4; i++) q[i] = a[3 - i]; end",
            name="mirror",
        )
    )
    assert truth_table(memory) == each_pair(lambda a, b: 9 if b & 3 == 3 else a + (b & 3))
    assert truth_table(reset) == each_pair(lambda a, b: 5 + a)
    assert truth_table(chain) == each_pair(lambda a, b: -a)
    assert truth_table(local) == each_pair(lambda a, b: int(f"{a:04b}"[::-1], 2) if b & 1 else a)


def test_and_counts(read):
    adder, majority, choose, select = read(
        module("assign y = a + b;", PORTS.replace("3:0", "31:0"), "adder")
        + module("assign y = a & b | a & c | b & c;", f"(* secret *) input [3:0] c, {PORTS}", "maj")
        + module("assign y = a & b | ~a & c;", f"(* secret *) input [3:0] c, {PORTS}", "choose")
        + module("assign y = c ? a : b;", f"(* public *) input c, {PORTS}", "select")
    )
    assert cost.count_ands(adder.logic) == 31
    assert callees(adder) == [FULL_ADDER] * 30
    assert cost.count_ands(majority.logic) == cost.count_ands(choose.logic) == 4
    assert cost.count_gates(select.logic) == {Kind.MUX: 4}


@pytest.mark.parametrize(
    ("table", "most"), [(GIFT, 5), (random.Random(0).sample(range(256), 256), 90)], ids=["4", "8"]
)
def test_a_case_table_becomes_a_shared_module_with_few_ands(read, table, most):
    word = f"[{len(table).bit_length() - 2}:0]"
    cases = " ".join(f"{x}: y = {y} ^ K;" for x, y in enumerate(table))
    (circuit,) = read(
        f"module box #(parameter K = 1) (input {word} x, output reg {word} y);\n"
        f"always @* case (x) {cases} endcase endmodule\n"
        + module(
            f"wire {word} w; box #(0) first(a, w), second(w, y); assign z = b;",
            f"(* secret *) input {word} a, (* secret *) output {word} y, "
            "(* public *) input b, (* public *) output z",
        )
    )
    first, second = callees(circuit)
    assert first is second
    assert cost.count_ands(first) <= most
    assert truth_table(circuit) == [table[x] for x in table] * 2


def test_public_selects_in_a_submodule_stay_selects(read):
    (circuit,) = read(
        module("assign y = s ? a & b : a | b;", "input s, a, b, output y", "pick")
        + module(
            "assign y[3:1] = 0; pick u(c, a[0], b[0], y[0]);", f"(* public *) input c, {PORTS}"
        )
    )
    assert cost.count_gates(circuit.logic) == {Kind.AND: 2, Kind.MUX: 1}


def test_gates_keep_their_order_in_a_deep_circuit(read):
    lines = ["wire p = a[2] & a[3];", "wire w0 = a[0] ^ a[1];"]
    lines += [f"wire w{i + 1} = w{i} {'&^'[i % 2]} c[{i}];" for i in range(1500)]
    lines.append("assign y = w1500 ^ p;")
    (circuit,) = read(module("\n".join(lines), f"{PORTS}, (* secret *) input [1499:0] c"))
    kinds = [node.kind for node in circuit.logic.nodes if node.operands]
    assert kinds == [Kind.AND, Kind.XOR] * 751 + [Kind.XOR]


def test_a_wrong_rewrite_is_caught():
    wrong = replace(FULL_ADDER, outputs=FULL_ADDER.outputs[::-1])
    with pytest.raises(TesseraError, match="changed its function"):
        minimise.check_equal(FULL_ADDER, wrong)


def test_random_circuits_match_verilator(read, tmp_path):
    lanes = 32
    runs = [(source, source.items(lanes)) for source in map(random_circuits.generate, range(16))]
    circuits = read("".join(source.verilog for source, _ in runs))
    expected = random_circuits.verilate(runs, tmp_path / "verilator")
    for circuit, (source, items), outputs in zip(circuits, runs, expected, strict=True):
        assert simulate(circuit, source.sliced(items), lanes) == source.sliced(outputs), source.name
