"""Tables, however they are written, become small circuits."""

import random

import pytest

from tessera.compiler import algebra, frontend, inversion, synthesise, tables
from tessera.compiler.circuit import Kind
from tessera.compiler.cost import count_ands, count_gates
from tessera.compiler.program import compile_circuits
from tessera.compiler.protection import Protection
from tessera.compiler.simulate import simulate
from tessera.support.errors import TesseraError
from tests.support.helpers import private_build, tessera, write_files


def times(a, b, polynomial=0x11B):
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ polynomial * (a >> 7)
    return product


def inverses(polynomial):
    return [
        0,
        *(next(b for b in range(256) if times(a, b, polynomial) == 1) for a in range(1, 256)),
    ]


def circulant(x, taps):
    return algebra.pick([(x << turn | x >> 8 - turn) & 255 for turn in range(8)], taps)


def random_affine(rng):
    while True:
        rows, constant = [rng.getrandbits(8) for _ in range(8)], rng.getrandbits(8)
        values = [algebra.pick(rows, x) ^ constant for x in range(256)]
        if len(set(values)) == 256:
            return values


def undo(table):
    return [table.index(y) for y in range(len(table))]


def digits(text):
    return [int(digit, 16) for digit in text]


def columns(table):
    bits = range(max(table).bit_length())
    return tuple(sum((y >> bit & 1) << x for x, y in enumerate(table)) for bit in bits)


def smallest(table):
    module = synthesise.smallest(len(table).bit_length() - 1, columns(table))
    assert algebra.truth_tables(module) == columns(table)
    return module


AES = [circulant(x, 0x1F) ^ 0x63 for x in inverses(0x11B)]
PRESENT = digits("c56b90ad3ef84712")
CHI = [x ^ ~(33 * x >> 1) & 33 * x >> 2 & 31 for x in range(32)]
ASCON = list(bytes.fromhex("040b1f141a1509021b0508121d03061c1e13070e000d1118100c0119160a0f17"))


def test_inversions_take_32_ands():
    field, rng = inverses(0x1F5), random.Random(0)
    sm4 = [circulant(field[circulant(x, 0xCB) ^ 0xD3], 0xCB) ^ 0xD3 for x in range(256)]
    assert (AES[:2], sm4[:2]) == ([0x63, 0x7C], [0xD6, 0x90])
    before, after = random_affine(rng), random_affine(rng)
    mixed = [times(y, 2) | y << 8 | y << 16 | times(y, 3) << 24 for y in AES]
    for table in AES, undo(AES), sm4, [after[field[x]] for x in before], mixed:
        assert count_ands(smallest(table)) == 32
    assert count_gates(smallest(AES))[Kind.XOR] <= 90


def test_a_table_with_two_entries_swapped_is_no_inversion():
    for at in 0, 77:
        table = list(AES)
        table[at], table[200] = table[200], table[at]
        assert not list(inversion.circuits("swapped", columns(table)))
        assert 32 < count_ands(smallest(table)) <= 90


SMALL = {
    "present": (PRESENT, 4),
    "gift": (digits("1a4c6f392db7508e"), 4),
    "skinny": (digits("c6901a2b385d4e7f"), 4),
    "ascon": (ASCON, 5),
    "chi": (CHI, 5),
    "inverse chi": (undo(CHI), 6),
    **{f"4 bits, seed {n}": (random.Random(n).sample(range(16), 16), 5) for n in range(6)},
    "5 bits": (random.Random(0).sample(range(32), 32), 9),
}


@pytest.mark.parametrize(("table", "most"), SMALL.values(), ids=SMALL)
def test_small_tables_take_few_ands(table, most):
    assert count_ands(smallest(table)) <= most


def test_the_search_repeats_itself():
    first, second = (synthesise.smallest.__wrapped__(4, columns(PRESENT)) for _ in range(2))
    assert (first.nodes, first.outputs) == (second.nodes, second.outputs)


def styles(table):
    """For each way to write a table: its declarations, and a lookup of `X` into `Y`."""
    n, last = max(table).bit_length(), len(table) - 1
    word, index = f"[{n - 1}:0]", f"[{last.bit_length() - 1}:0]"

    def each(form):
        return "\n".join(form.format(x=x, y=f"{n}'d{y}") for x, y in enumerate(table))

    listed, bits = each("{y},").rstrip(","), n * len(table)
    planes = ", ".join(f"P{bit}[X]" for bit in reversed(range(n)))
    read = "assign Y = t[X];"
    return {
        "assigns": (f"wire {word} t [0:{last}]; {each('assign t[{x}] = {y};')}", read),
        "rom": (f"reg {word} t [0:{last}]; initial begin {each('t[{x}] = {y};')} end", read),
        "array": (f"localparam logic {word} t [0:{last}] = '{{{listed}}};", read),
        "vectors": (f"localparam [0:{last}]{word} t = {{{listed}}};", read),
        "slice": (
            f"localparam [{bits - 1}:0] T = {{{listed}}};",
            f"assign Y = T[{bits - 1} - {n} * X -: {n}];",
        ),
        "ascending": (f"wire [0:{bits - 1}] T = {{{listed}}};", f"assign Y = T[{n} * X +: {n}];"),
        "shift": (f"localparam T = {{{listed}}};", f"assign Y = T >> {n} * ({last} - X);"),
        "planes": (
            "".join(f"localparam P{b} = {last + 1}'h{c:x};" for b, c in enumerate(columns(table))),
            f"assign Y = {{{planes}}};",
        ),
        "cases": ("", f"reg {word} r; always @* case (X) {each('{x}: r = {y};')} endcase "
                  "assign Y = r;"),
        "func": (
            f"function {word} f(input {index} v); case (v) {each('{x}: f = {y};')} endcase "
            "endfunction",
            "assign Y = f(X);",
        ),
        "chain": ("", f"assign Y = {each('X == {x} ? {y} :')} 0;"),
        "ifs": ("", f"reg {word} r; always @* {each('if (X == {x}) r = {y}; else')} r = 0; "
                "assign Y = r;"),
    }  # fmt: skip


def ports(inputs, outputs):
    return f"(* secret *) output [{outputs - 1}:0] y, (* secret *) input [{inputs - 1}:0] x, k"


def two_lookups(name, table, style, submodule=False):
    """The halves of y are the entries at those of x ^ k, of which the second is inverted."""
    (declared, lookup), n, m = style, len(table).bit_length() - 1, max(table).bit_length()
    text = ""
    if submodule:
        text = f"module {name}_box(input [{n - 1}:0] X, output [{m - 1}:0] Y);\n"
        text += f"{declared}\n{lookup}\nendmodule\n"
        declared, lookup = "", f"{name}_box u(X, Y);"
    return f"""{text} module {name}({ports(2 * n, 2 * m)}); {declared}
        for (genvar i = 0; i < 2; i++) begin : half
            wire [{n - 1}:0] X = x[{n}*i+:{n}] ^ (i ? ~k[{n}+:{n}] : k[0+:{n}]);
            wire [{m - 1}:0] Y; {lookup} assign y[{m}*i+:{m}] = Y;
        end endmodule\n"""


def outputs(circuit, **items):
    """The values of `y`, for a list of values of each input."""
    widths = {port.name: len(port.wires) for port in circuit.ports}
    inputs = {name: [*columns(v), *[0] * widths[name]][: widths[name]] for name, v in items.items()}
    lanes = len(items["x"])
    y = simulate(circuit, inputs, lanes)["y"]
    return [sum((word >> lane & 1) << i for i, word in enumerate(y)) for lane in range(lanes)]


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "circuit.v").write_text(text)
        return frontend.read(tmp_path / "circuit.v", tmp_path / "work")

    return run


NARROW = [y & 7 for y in ASCON]


@pytest.mark.parametrize(
    ("table", "submodule"),
    [(AES, False), (PRESENT, False), (PRESENT, True), (CHI, False), (NARROW, False)],
    ids=["aes", "present", "submodule", "chi", "narrow"],
)
def test_every_style_becomes_one_small_module(read, table, submodule):
    chosen = styles(table)
    if table is AES:
        chosen = {name: chosen[name] for name in ("rom", "slice", "func", "chain")}
    circuits = read("".join(two_lookups(n, table, s, submodule) for n, s in chosen.items()))
    size, width = len(table), max(table).bit_length()
    expected = [table[x] | table[size - 1 - x] << width for x in range(size)]
    for circuit in circuits:
        callees = [node.callee for node in circuit.logic.nodes if node.callee]
        assert callees == callees[:1] * 2, circuit.name
        assert not any(node.callee for node in callees[0].nodes), circuit.name
        assert count_ands(circuit.logic) == 2 * count_ands(smallest(table)), circuit.name
        x = [x * (size + 1) ^ 5 for x in range(size)]
        assert outputs(circuit, x=x, k=[5] * size) == expected, circuit.name
    assert len(circuits) == len(chosen)


def function(name, table):
    return styles(table)["func"][0].replace(" f(", f" {name}(").replace(" f =", f" {name} =") + "\n"


def test_tables_in_a_row_and_side_by_side_stay_apart(read):
    boxes = function("s", PRESENT) + function("r", undo(PRESENT))
    twice, added, either = read(
        f"module twice({ports(4, 4)}); {boxes} assign y = s(s(x)); endmodule\n"
        f"module added({ports(4, 4)}); {boxes} assign y = s(x + 4'd3); endmodule\n"
        f"module either({ports(4, 4)}, (* public *) input p); {boxes}"
        "assign y = p ? r(x) : s(x); endmodule\n"
    )
    items = {"x": list(range(16)), "k": [0] * 16}
    assert outputs(twice, **items) == [PRESENT[y] for y in PRESENT]
    assert outputs(added, **items) == PRESENT[3:] + PRESENT[:3]
    assert outputs(either, **items, p=[1] * 16) == undo(PRESENT)
    assert (count_ands(twice.logic), count_ands(added.logic)) == (8, 4 + 2)
    assert [count_gates(either.logic)[kind] for kind in (Kind.AND, Kind.MUX)] == [8, 4]


def test_a_clocked_table_shrinks_and_round_constants_stay_control(read):
    (circuit,) = read(
        f"""module top(input clk, rst, output done, {ports(4, 4)});
        {function("s", PRESENT)} reg [3:0] n = 0, q; assign done = n == 3, y = q;
        always @(posedge clk) begin n <= n + 1; if (rst) q <= x; else q <= s(q ^ s(n)); end
        endmodule"""
    )
    assert [count_ands(node.callee) for node in circuit.logic.nodes if node.callee] == [4]
    expected = [PRESENT[PRESENT[x ^ PRESENT[1]] ^ PRESENT[2]] for x in range(16)]
    assert outputs(circuit, x=list(range(16)), k=[0] * 16) == expected
    assert len(compile_circuits([circuit], Protection(2), "unit").functions["top"].routines) == 3


def test_a_submodule_that_also_gets_public_data_shrinks(read):
    declared, lookup = styles(AES)["rom"]
    (circuit,) = read(
        f"module box(input [7:0] X, output [7:0] Y); {declared} {lookup} endmodule\n"
        f"module top({ports(8, 16)}, (* public *) input [7:0] p);"
        "box u[1:0]({p, x}, y); endmodule"
    )
    assert count_ands(circuit.logic) == 64


def test_a_table_on_a_port_shrinks(read):
    (circuit,) = read(
        "module box(input [63:0] t, input [3:0] x, output [3:0] y); assign y = t[4*x+:4]; endmodule"
        f"\nmodule top({ports(4, 4)}); box u(64'h21748fe3da09b65c, x ^ k, y); endmodule"
    )
    assert outputs(circuit, x=list(range(16)), k=[0] * 16) == PRESENT
    assert count_ands(circuit.logic) == 4


def test_a_wrong_circuit_for_a_table_is_caught(monkeypatch):
    almost = smallest([*AES[:-1], AES[-1] ^ 1])
    monkeypatch.setattr(inversion, "circuits", lambda *_: [almost])
    with pytest.raises(TesseraError, match="differs from the table"):
        synthesise.smallest.__wrapped__(8, columns(AES))


def test_a_table_that_is_wired_wrongly_is_caught(read, monkeypatch):
    def swapped(module, chosen):
        wrong = {n: (t._replace(address=t.address[::-1]), m) for n, (t, m) in chosen.items()}
        return substitute(module, wrong)

    substitute = tables._substitute
    monkeypatch.setattr(tables, "_substitute", swapped)
    with pytest.raises(TesseraError, match="changed its function"):
        read(two_lookups("top", PRESENT, styles(PRESENT)["rom"]))


def test_a_cipher_with_a_table_fits_and_runs(tmp_path):
    lookups = ", ".join(f"t[column[{8 * i}+:8]]" for i in reversed(range(4)))
    circuit = f"""module table_column(
        (* secret *) output [31:0] out, (* secret *) input [31:0] column);
        {styles(AES)["assigns"][0]} assign out = {{{lookups}}}; endmodule"""
    description = f"""
        from tessera.spec import Call, Cipher, Input, Operation, Output

        def model(column):
            return {{"out": column.translate(bytes({AES}))}}

        call = Call("table_column", [Output("out", 4), Input("column", 4)])
        CIPHER = Cipher([Operation("substitute", call, model, bytes=4)])
    """
    folder = write_files(tmp_path / "table", {"circuit.v": circuit, "cipher.py": description})
    build = private_build(tmp_path)
    done = tessera("bench", f"--with={folder}", "--only=table/sliced-d2r1t1", build=build)
    assert done.returncode == 0, done.stderr
    (assembly,) = build.rglob("sliced/table/*/table.S")
    assert (assembly.read_text().count("sl_and "), "sl_refresh" in assembly.read_text()) == (32, 0)
