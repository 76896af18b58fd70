"""The compiler's back end: its code on the RTL, its refreshes, its routines and its command."""

import random
import subprocess

import numpy as np
import pytest

from tessera import assess_leakage
from tessera.compiler import check, composition, frontend
from tessera.compiler.graph import Builder, Op, Vertex
from tessera.compiler.program import compile_circuits
from tessera.compiler.protection import Protection
from tessera.compiler.simulate import simulate
from tessera.compiler.specialise import Cycle, in_registers, specialise
from tessera.firmware import catalog, images
from tessera.simulator import soc
from tessera.simulator.soc import Stop
from tessera.slices import Slicing, from_slices, to_slices
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support import random_circuits
from tests.support.helpers import assert_refused, private_build, tessera, write_files
from tests.support.toy_circuit import MULTIPLIER

SPREAD = "d1r1t1 d1r2t2 d2r1t1 d2r2t2 d4r1t2 d2r4t1-direct d4r4t2 d2r2t1-base d1r4t2-base"
SPREAD += " fused-d2r1t1 fused-d4r2t2 fused-d2r4t1-direct"
CLOCK = "input clk, rst, output done"
COUNT = "reg [2:0] n = 0; always @(posedge clk) n <= n + 1;"


def protection(name):
    return Protection.named(name.removesuffix("-base"), base_isa=name.endswith("-base"))


def secret(inputs, width=1):
    return f"(* secret *) output [{width - 1}:0] y, (* secret *) input [{width - 1}:0] {inputs}"


def module(ports, body, name="top"):
    return f"module {name}({ports});\n{body}\nendmodule\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("compiler")


@pytest.fixture(scope="module")
def read(folder):
    def circuits(text):
        (folder / "circuit.v").write_text(text)
        return frontend.read(folder / "circuit.v", folder / "work")

    return circuits


def compiled(circuits, name):
    return compile_circuits(circuits, protection(name), "unit")


def slicing(p):
    return Slicing(p.shares, p.copies, p.complementary)


def encode(p, bits):
    """Mask integers that have a bit for each lane."""
    items = np.array([[[b >> lane & 1] for lane in range(p.lanes)] * p.time_copies for b in bits])
    return to_slices(items.astype(np.uint32), 1, slicing(p), np.random.default_rng(0))[:, 0]


def decode(p, words):
    items, disagree = from_slices(words[:, None], 1, p.lanes * p.time_copies, slicing(p))
    assert not disagree.any()
    assert (items[:, : p.lanes] == items[:, -p.lanes :]).all()
    return [sum(int(b) << n for n, b in enumerate(word[: p.lanes, 0])) for word in items]


@pytest.fixture(scope="module")
def rtl(board, folder):
    """Make (function, slice words of its inputs) calls. Return each result and its outputs."""

    def run(program, calls):
        memory, lines, places = [], [], []
        for n, (name, inputs) in enumerate(calls):
            function, place = program.functions[name], {}
            for port in function.ports:
                place[port.name] = slice(len(memory), len(memory) + function.words[port.name])
                memory += [*inputs.get(port.name, [0xDEADBEEF] * function.words[port.name])]
            arguments = ", ".join(f"memory + {each.start}" for each in place.values())
            lines.append(f"litter(); results[{n}] = {name}({arguments});")
            places.append({port: each for port, each in place.items() if port not in inputs})
        (folder / "unit.S").write_text(program.assembly)
        (folder / "unit.h").write_text(program.header)
        (folder / "main.c").write_text(
            '#include "unit.h"\n__asm__(".include \\"source/unit.S\\"\\n.text");\n'
            f"uint32_t memory[] = {{{', '.join(map(hex, memory))}}}; int results[{len(calls)}];\n"
            "__attribute__((noinline)) void litter(void) { volatile uint32_t stack[512];\n"
            "for (uint32_t i = 0; i < 512; i++) stack[i] = i * 0x9e3779b9; (void)stack; }\n"
            f"int main(void) {{ {' '.join(lines)} }}\n"
        )
        image = images.build_program(folder, folder / "main.c")
        simulator = soc.start(board, image, "fused" if program.protection.fused else "default")
        assert simulator.run(2_000_000) is not Stop.LIMIT
        assert simulator.exit_code == 0
        words = np.frombuffer(simulator.peek(image.address("memory"), 4 * len(memory)), "<u4")
        results = np.frombuffer(simulator.peek(image.address("results"), 4 * len(calls)), "<i4")
        outputs = [{port: words[each] for port, each in place.items()} for place in places]
        return list(zip(results, outputs, strict=True))

    return run


def assert_computes(rtl, program, cases):
    """Each case is a function's name, its inputs and its outputs, as `simulate` has them."""
    p = program.protection
    calls = [(name, {k: encode(p, v) for k, v in inputs.items()}) for name, inputs, _ in cases]
    for (name, _, expected), (result, outputs) in zip(cases, rtl(program, calls), strict=True):
        assert result == 0, name
        assert {port: decode(p, words) for port, words in outputs.items()} == expected, name


def assert_matches_simulation(rtl, circuits, name):
    program, rng, cases = compiled(circuits, name), random.Random(1), []
    lanes = program.protection.lanes
    for circuit in circuits:
        words = program.functions[circuit.name].words
        ports = [port.name for port in circuit.ports if not port.output]
        inputs = {port: [rng.getrandbits(lanes) for _ in range(words[port])] for port in ports}
        cases.append((circuit.name, inputs, simulate(circuit, inputs, lanes)))
    assert_computes(rtl, program, cases)
    return program


def opcodes(folder, program):
    image = images.build_program(folder, folder / "main.c")
    for function in program.functions.values():
        tool = ["riscv64-unknown-elf-objcopy", "-Obinary", f"-j.text.{function.name}"]
        unit = next(image.path.parent.rglob("*main.c.o"))
        subprocess.run([*tool, "-j.text.sliced_runtime", unit, folder / "code"], check=True)
        yield from np.fromfile(folder / "code", "<u4") & 0x7F


@pytest.fixture(scope="module")
def verilated(folder, read):
    sources = [random_circuits.generate(seed) for seed in range(40, 44)]
    runs = [(source, source.items(32)) for source in sources]
    outputs = random_circuits.verilate(runs, folder / "verilator")
    circuits = {c.name: c for c in read("".join(source.verilog for source in sources))}
    return [(circuits[s.name], s, i, o) for (s, i), o in zip(runs, outputs, strict=True)]


@pytest.mark.parametrize(("number", "name"), list(enumerate(SPREAD.split())))
def test_random_circuits_match_verilator_in_every_lane(rtl, folder, verilated, number, name):
    chosen = verilated[2 * (number % 2) :][:2]
    program = compiled([circuit for circuit, *_ in chosen], name)
    lanes = program.protection.lanes
    cases = [(s.name, s.sliced(i[:lanes]), s.sliced(o[:lanes])) for _, s, i, o in chosen]
    assert_computes(rtl, program, cases)
    needs_xskiva = name != "d1r1t1" and not program.protection.base_isa
    assert (0x0B in set(opcodes(folder, program))) == needs_xskiva


@pytest.mark.parametrize(
    ("precision", "name"), [(5, "d2r2t2"), (16, "d2r1t1"), (6, "fused-d4r2t1")]
)
def test_the_multiplier_multiplies(rtl, folder, precision, name):
    program = compiled(frontend.read(MULTIPLIER, folder / "work", {"precision": precision}), name)
    assert len(program.functions["multiplier"].cycles) == precision
    shape = random_circuits.RandomCircuit("m", "", {"a": 16, "b": 16}, {"product": 32})
    items, top = shape.items(program.protection.lanes), 1 << precision
    products = [{"product": [item["a"][0] % top * (item["b"][0] % top)]} for item in items]
    assert_computes(rtl, program, [("multiplier", shape.sliced(items), shape.sliced(products))])


@pytest.mark.parametrize(
    ("old", "change"), [("xor", {"op": "or"}), ("sl_and", {"op": "xor"}), ("sw", {"constant": 400})]
)
def test_the_self_check_fails_when_a_line_is_corrupted(read, old, change):
    (circuit,) = read(module(secret("a, b, c", 4), "assign y = a & b ^ c;"))
    function = compiled([circuit], "d2r1t1").functions["top"]
    (lines,) = (routine.lines for routine in function.routines.values())
    at = next(n for n, line in enumerate(lines) if line.op == old)
    lines[at] = lines[at]._replace(**change)
    with pytest.raises(TesseraError, match=r"top differs from the circuit in bit \d of y"):
        check.check(function, circuit)


@pytest.mark.parametrize("inversion", [1, 2, 4])
def test_the_self_check_fails_when_a_fused_inversion_is_corrupted(read, inversion):
    (circuit,) = read(module(secret("a, b, c", 4), "assign y = a & ~b | c;"))
    function = compiled([circuit], "fused-d2r2t1").functions["top"]
    (lines,) = (routine.lines for routine in function.routines.values())
    assert {line.op for line in lines} == {"lw", "sl_fused", "sw", "ret"}
    at = next(n for n, line in enumerate(lines) if line.op == "sl_fused")
    lines[at] = lines[at]._replace(constant=lines[at].constant ^ inversion)
    with pytest.raises(TesseraError, match=r"top differs from the circuit in bit \d of y"):
        check.check(function, circuit)


@pytest.mark.parametrize(
    ("ports", "body", "refreshes"),
    [
        (secret("a, b"), "assign y = a & b;", 0),
        (secret("a") + ", (* public *) input p", "assign y = a & (a ^ p);", 1),
        (secret("a") + ", (* public *) input p", "assign y = a & p;", 0),
        (
            f"{CLOCK}, {secret('a')}, (* public *) input p",
            "reg q, r; always @(posedge clk) {q, r} <= {a, a ^ p}; assign y = q & r, done = !rst;",
            1,
        ),
    ],
)
def test_dependent_operands_are_refreshed(read, ports, body, refreshes):
    circuits = read(module(ports, body))
    function = compiled(circuits, "d2r1t1").functions["top"]
    assert function.refreshes == refreshes
    lines = [line.op for routine in function.routines.values() for line in routine.lines]
    assert lines.count("sl_refresh") == refreshes + ("a & p" in body)
    assert compiled(circuits, "d1r1t1").functions["top"].refreshes == 0
    fused = compiled(circuits, "fused-d2r1t1")
    assert (fused.functions["top"].refreshes, "sl_refresh" in fused.assembly) == (0, False)
    assert ("sl_fused " in fused.assembly) == ("a & p" not in body)


@pytest.mark.parametrize("name", ["fused-d2r1t1", "fused-d4r2t2"])
def test_fused_code_keeps_its_registers_where_it_opens_a_public_input(rtl, read, name):
    """So many values are live around the openings that every free register is in use."""
    ports = f"{secret('x', 40)}, (* public *) input [39:0] p, (* public *) output [39:0] z"
    body = "wire [39:0] s, t; box u[7:0](x & p, s), v[7:0]({s[0], s[39:1]}, t);"
    body += "assign z = p & {p[2:0], p[39:3]}, y = (s ^ {t[6:0], t[39:7]}) & ~p | x;"
    circuits = read(mixer("box", 5, CHI) + module(ports, body))
    assembly = assert_matches_simulation(rtl, circuits, name).assembly
    assert all(f"{gadget} " in assembly for gadget in ("sl_open", "sl_and_bits", "sl_fused"))


@pytest.mark.parametrize(("ands", "refreshes"), [(2, 0), (3, 1)])
def test_the_flawed_circuit_of_tight_private_circuits(ands, refreshes):
    """It is built by hand, since the front end would find that two ANDs are enough."""
    b = Builder()
    x, y, z = (b.add(Vertex(Op.LOAD, place=("input", n))) for n in range(3))
    products = [b.and_(x, y), b.and_(b.xor(x, y), b.xor(y, z)), b.and_(z, b.xor(x, y))]
    graph, _ = b.finish("flawed", [(("output", n), products[n]) for n in range(ands)])
    composition.add_refreshes([Cycle(graph, [], {})])
    assert len(graph.refreshed) == refreshes


def test_idle_time_copies_are_refreshed_too(read):
    """The last cycle ANDs q and r. Its idle lanes still hold the same sharing in both."""
    body = f"""{COUNT} reg q, r; assign done = n == 2, y = q & r;
        always @(posedge clk) {{q, r}} <= rst ? {{a, a ^ p}} : {{q, r ^ b}};"""
    circuits = read(module(f"{CLOCK}, {secret('a, b')}, (* public *) input p", body))
    assert [compiled(circuits, n).functions["top"].refreshes for n in ("d2r1t1", "d2r1t2")] == [
        0,
        1,
    ]


def test_aes_needs_no_refresh(folder):
    circuits = frontend.read(ROOT / "ciphers" / "aes" / "circuit.v", folder / "work")
    cycles = specialise(next(c for c in circuits if c.name == "aes_encrypt"), Protection(2))
    composition.add_refreshes(cycles)
    (sbox,) = {v.callee for cycle in cycles for v in cycle.graph.vertices if v.callee}
    assert sum(vertex.op is Op.AND for vertex in sbox.vertices) >= 32
    assert not any(graph.refreshed for graph in (sbox, *(cycle.graph for cycle in cycles)))


@pytest.mark.parametrize("verdict", ["clean", "leaks"])
def test_the_lab_sees_a_refresh_that_is_left_out(tmp_path, monkeypatch, verdict):
    ports = secret("x", 8) + ", (* public *) input [7:0] p"
    description = """
        from tessera.spec import Call, Cipher, Input, Operation, Output, Word

        def model(x, p):
            return {"y": bytes([x[0] & (x[0] ^ p)])}

        call = Call("top", [Output("y", 1), Input("x", 1), Word("p")])
        CIPHER = Cipher([Operation("mix", call, model, 1)])
    """
    files = {"circuit.v": module(ports, "assign y = x & (x ^ p);"), "cipher.py": description}
    toy, build = write_files(tmp_path / "toy", files), private_build(tmp_path)
    if verdict == "leaks":
        monkeypatch.setattr(composition, "add_refreshes", lambda *_, **__: None)
    ready = catalog.select(build / "verilator", "toy/sliced-d2r1t1", [toy])[0]
    assert ("sl_refresh" in (ready.sources / "toy.S").read_text()) == (verdict == "clean")
    results = assess_leakage(ready.name, folder=toy, traces=1500, workers=1, build=build)
    assert [(each.op, each.verdict) for each in results] == [
        ("mix", verdict),
        ("mix-shares", verdict),
    ]


def test_control_multiplexers_cost_no_instruction(read):
    body = f"""{COUNT} reg [3:0] q; assign done = n == 4, y = n[2] ? q : b;
        always @(posedge clk) q <= rst ? a : n[0] ? b : {{q[0], q[3:1]}};"""
    function = compiled(read(module(f"{CLOCK}, {secret('a, b', 4)}", body)), "d2r1t1")
    routines = function.functions["top"].routines.values()
    assert {line.op for routine in routines for line in routine.lines} == {"lw", "sw", "ret"}


def mixer(name, width, step):
    """A module of `step`, which may use the rotations r1 and r2 of x."""
    rotations = f"r1 = {{x[0], x[{width - 1}:1]}}, r2 = {{x[1:0], x[{width - 1}:2]}}"
    body = f"wire [{width - 1}:0] {rotations}; {step}"
    return module(f"input [{width - 1}:0] x, output [{width - 1}:0] y", body, name)


def chain(name, width, count):
    wires = f"wire [{width * (count + 1) - 1}:0] w; assign w[{width - 1}:0] = x;"
    instances = f"{name} u[{count - 1}:0](w[{width * count - 1}:0], w[{width}+:{width * count}]);"
    return f"{wires} {instances} assign y = w[{width * count}+:{width}];"


CHI = "assign y = x ^ r1 & ~r2;"


@pytest.mark.parametrize("name", ["d2r1t1", "d4r2t2-base"])
def test_a_repeated_module_is_emitted_once(rtl, read, name):
    layer = "wire [59:0] s; box u[11:0](r1, s); assign y = s ^ x & r2;"
    text = mixer("box", 5, CHI) + mixer("layer", 60, layer)
    circuits = read(text + module(secret("x", 60), chain("layer", 60, 5)))
    program = assert_matches_simulation(rtl, circuits, name)
    box, layer, _ = program.functions["top"].routines
    assert (in_registers(box), in_registers(layer)) == (True, False)
    assert program.assembly.count("sl_and ") + program.assembly.count("sl_nina ") == 5 + 60


@pytest.mark.parametrize(("last", "refreshes"), [("t[0] ^ a[0]", 0), ("t[1] ^ p", 1)])
def test_masks_are_followed_into_a_routine(read, last, refreshes):
    body = f"wire [4:0] t; box u(a, t), v({{t[4:1], {last}}}, y);"
    text = mixer("box", 5, CHI) + module(secret("a", 5) + ", (* public *) input p", body)
    box, cycle = compiled(read(text), "d2r1t1").functions["top"].routines
    assert (len(box.refreshed), len(cycle.refreshed)) == (refreshes, 0)


def test_a_sharing_with_many_partners_is_refreshed_beyond_the_twelfth(read):
    circuits = read(module(secret("a", 20) + ", (* secret *) input s", "assign y = s ? a : 0;"))
    assert compiled(circuits, "d2r1t1").functions["top"].refreshes == 20 - 12


def test_a_routine_makes_do_with_the_registers_that_eight_ports_leave(rtl, read):
    body = f"""{COUNT} reg [11:0] q = 0; wire [11:0] s, t; assign done = n == 2, y = q;
        box u(q ^ a ^ b ^ c ^ n, s), v(s ^ d ^ e ^ f, t); assign z = s;
        always @(posedge clk) q <= t;"""
    ports = f"{CLOCK}, (* per_round *) output [11:0] y, z, (* secret *) input [11:0] a,b,c,d,e,f"
    assert_matches_simulation(rtl, read(mixer("box", 12, CHI) + module(ports, body)), "d2r2t1-base")


@pytest.mark.parametrize("name", ["d1r1t1", "d2r2t2", "fused-d2r2t2"])
def test_frames_and_ports_beyond_two_kilobytes(rtl, read, name):
    body = f"""{COUNT} reg [559:0] q; wire [559:0] s = (rst ? x : {{q[0], q[559:1]}}) ^ k;
        wire [9:0] t; box u[1:0](s[559:550], t);
        assign done = n == 2, y = q ^ k; always @(posedge clk) q <= {{t, s[549:0]}};"""
    ports = f"{CLOCK}, {secret('x', 560)}, (* per_round *) input [559:0] k"
    circuits = read(mixer("box", 5, CHI) + module(ports, body))
    function = assert_matches_simulation(rtl, circuits, name).functions["top"]
    far = [line for r in function.routines.values() for line in r.lines if line.far]
    assert {line.op for line in far} == {"lw", "sw"}
    assert function.stack_bytes > 4096


def small_circuits():
    state = "reg [3:0] q; wire [3:0] s = rst ? x : q; always @(posedge clk) q <= s ^ s >> 1 & k;"
    for name, row in {"backward": "4 - n", "repeated": "n >> 1", "revisited": "n[0]"}.items():
        ports = f"""{CLOCK}, output [2:0] row, (* per_round = "row" *) output [3:0] y,
            (* secret *) input [3:0] x, (* per_round = "row" *) input [3:0] k"""
        yield module(ports, f"{COUNT} {state} assign done = n == 4, row = {row}, y = s;", name)
    ports = f"{CLOCK}, {secret('x, k', 4)}"
    yield module(ports, f"{state} assign done = !rst, y = q & k;", "two_cycles")
    body = f"""{COUNT} reg [3:0] r = 5, q = 9; assign done = n == 5, z = r, y = q & r ^ x;
        always @(posedge clk) {{r, q}} <= {{n == 2 ? 4'd6 : r + p ^ n, n == 1 ? r : q ^ x & r}};"""
    ports = f"{CLOCK}, {secret('x', 4)}, (* public *) input [3:0] p, (* public *) output [3:0] z"
    yield module(ports, body, "publics")


@pytest.mark.parametrize("name", ["d1r1t2", "d2r2t2", "d4r2t1", "fused-d2r1t2", "fused-d4r2t2"])
def test_public_registers_rows_in_any_order_and_short_runs(rtl, read, name):
    assert_matches_simulation(rtl, read("".join(small_circuits())), name)


@pytest.mark.parametrize(
    "name",
    [
        *("d1r2t1", "d2r4t1-direct", "d2r1t2", "d4r2t2", "d2r2t1-base"),
        *("fused-d2r4t1-direct", "fused-d2r1t2", "fused-d4r2t2"),
    ],
)
def test_inconsistent_inputs_release_nothing(rtl, read, name):
    program = compiled(read(next(small_circuits())), name)
    p, rng = program.protection, random.Random(2)
    inputs = {"x": 4, "k": 20}
    inputs = {k: encode(p, [rng.getrandbits(p.lanes) for _ in range(n)]) for k, n in inputs.items()}
    errors = [1, 1 << 31] if p.copies > 1 else []
    if p.time_copies > 1:  # in every copy, so that only the comparison of the halves can see it
        everywhere = p.word(lambda bit: bit % (32 // p.copies) == 0)
        errors += [everywhere, everywhere << p.lanes * p.shares]
    wrong = [inputs | {"x": inputs["x"] ^ np.uint32([0, 0, error, 0])} for error in errors]
    *faulty, (result, outputs) = rtl(program, [("backward", each) for each in (*wrong, inputs)])
    assert (result, outputs["y"].any()) == (0, True)
    assert [(result, *outputs["y"]) for result, outputs in faulty] == [(-1, *[0] * 20)] * len(
        errors
    )


@pytest.mark.parametrize("name", ["fused-d2r2t1", "fused-d4r4t1"])
def test_a_fault_that_a_fused_and_hides_is_reported_by_that_call_alone(rtl, read, name):
    program = compiled(read(module(secret("a, b"), "assign y = a & b;")), name)
    zeros = np.uint32([program.protection.inversion])
    operands = [(zeros ^ 1, zeros), (zeros, zeros), (zeros, zeros ^ 1), (zeros, zeros)]
    calls = rtl(program, [("top", {"a": a, "b": b}) for a, b in operands])
    assert [result for result, _ in calls] == [-1, 0, -1, 0]


def test_names_clash_with_neither_macros_nor_labels(rtl, folder, read):
    names = "UNIT_LANES, UNIT_LANES_, SIZE_MAX, UNIT_SLICED_H, a0, intptr_t, sliced"
    text = module(secret(names), f"assign y = {names.replace(',', ' ^')};", "sliced")
    text += module(secret("merge, good"), "assign y = merge & good;", "sp")
    assert_matches_simulation(rtl, read(text), "d2r2t2")
    flags = ["--specs=picolibc.specs", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    subprocess.run(["riscv64-unknown-elf-gcc", *flags, folder / "unit.h"], check=True)


@pytest.mark.parametrize(
    ("port", "name"),
    [("register", "other"), ("a", "top_round_end"), ("a", "main"), ("a", "UNIT_LANES")],
)
def test_a_name_that_cannot_work_is_refused(read, port, name):
    text = module(secret("a"), "assign y = a;") + module(secret(port), f"assign y = {port};", name)
    with pytest.raises(TesseraError, match=rf"circuit.v:4: `({port}|{name})` .* rename it"):
        compiled(read(text), "d1r1t1")


def test_the_name_of_the_fused_flag_is_refused_where_it_is_needed(read):
    circuits = read(module(secret("a, b"), "assign y = a & b;", "copies_differed"))
    assert "copies_differed" in compiled(circuits, "d2r2t1").functions
    with pytest.raises(TesseraError, match=r"`copies_differed` .* rename it"):
        compiled(circuits, "fused-d2r2t1")


@pytest.mark.parametrize(("bits", "reason"), [(3, "never"), (16, "still 0 after 100 cycles")])
def test_a_done_that_never_rises(read, monkeypatch, bits, reason):
    monkeypatch.setattr("tessera.compiler.specialise.MAX_CYCLES", 100)
    body = f"reg [{bits - 1}:0] n = 0; always @(posedge clk) n <= n + 2; assign done = &n, y = a;"
    with pytest.raises(TesseraError, match=f"circuit.v:1: .*{reason}"):
        compiled(read(module(f"{CLOCK}, {secret('a')}", body)), "d1r1t1")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name the Verilog file"),
        (["absent.v"], "absent.v"),
        ([MULTIPLIER, "--variant=d3r1t1"], "'d3r1t1' is no protection"),
        ([MULTIPLIER, "--set=precision"], "PORT=VALUE"),
        ([MULTIPLIER], "--set precision=VALUE"),
    ],
)
def test_the_command_refuses(tmp_path, arguments, complaint):
    assert_refused(tessera("compile", *arguments, "--out", tmp_path / "out"), complaint)
    assert not (tmp_path / "out").exists()


def test_the_command_replaces_its_own_files_alone(tmp_path):
    def run(name):
        options = ("--set=precision=2", f"--variant={name}", "--out", tmp_path)
        return tessera("compile", MULTIPLIER, *options)

    header, assembly = tmp_path / "multiplier.h", tmp_path / "multiplier.S"
    assert run("d1r1t1").returncode == run("d2r2t1").returncode == 0
    assert "#define MULTIPLIER_LANES 8\n" in header.read_text()
    before = assembly.read_text()
    header.write_text("// mine\n")
    assert_refused(run("d1r1t1"), "multiplier.h is not the compiler's")
    assert (header.read_text(), assembly.read_text()) == ("// mine\n", before)
