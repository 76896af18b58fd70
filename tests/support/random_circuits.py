"""Seeded random Verilog circuits, and Verilator's simulation of them as a reference."""

import random
import subprocess
from dataclasses import dataclass, field

from tests.support.benches import build_bench

MAX_CYCLES = 4


@dataclass
class RandomCircuit:
    """`inputs` and `outputs` give each port's width. An item holds a list of rows for each port."""

    name: str
    verilog: str = ""
    inputs: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    per_round: set = field(default_factory=set)
    indexed: bool = False
    cycles: int = 0  # 0 if combinational

    def rows(self, port):
        return self.cycles if port in self.per_round else 1

    def items(self, count, seed=0):
        rng = random.Random(f"{self.name} {seed}")
        return [
            {
                port: [rng.getrandbits(width) for _ in range(self.rows(port))]
                for port, width in self.inputs.items()
            }
            for _ in range(count)
        ]

    def sliced(self, items):
        """Items as `simulate` takes them: an integer for each bit of a port, with a bit a lane."""
        widths = self.inputs | self.outputs
        return {
            port: [
                sum((item[port][row] >> bit & 1) << lane for lane, item in enumerate(items))
                for row in range(self.rows(port))
                for bit in range(widths[port])
            ]
            for port in items[0]
        }


def _expression(rng, signals, depth):
    def bit():
        name = rng.choice(list(signals))
        return f"{name}[{rng.randrange(signals[name])}]"

    if depth == 0:
        return rng.choice(list(signals))
    a, b, c = (_expression(rng, signals, rng.randrange(depth)) for _ in range(3))
    constant = f"8'd{rng.getrandbits(8)}"
    return rng.choice(
        [
            f"({a} {rng.choice(['&', '|', '^', '~^'])} {b})",
            f"({a} ^ ~{b} & {c})",
            f"({a} & {b} | {a} & {c} | {b} & {c})",
            f"({a} & {b} | ~{a} & {c})",
            f"({a} {rng.choice('+-')} {b})",
            f"({a} {rng.choice('+-^&')} {constant})",
            f"({bit()} ? {a} : {b})",
            f"({a} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {b} ? {c} : {constant})",
            f"({a} {rng.choice(['<<', '>>'])} {{{bit()}, {bit()}}} ^ {b})",
            f"({{{bit()}, {bit()}, {bit()}}} ^ {a})",
        ]
    )


def _submodules(rng, name):
    table = " ".join(f"{x}: y = {y};" for x, y in enumerate(rng.sample(range(16), 16)))
    return f"""
module {name}_box(input [3:0] x, output reg [3:0] y);
  always @* case (x) {table} endcase
endmodule
module {name}_mix #(parameter K = 0) (input [3:0] a, b, output [3:0] y, z);
  {name}_box box(a ^ K[3:0], z);
  assign y = z ^ {_expression(rng, {"a": 4, "b": 4}, 2)};
endmodule
"""


def _delay(rng, name):
    return f"""
module {name}_delay(input clk, enable, input [3:0] d, output reg [3:0] q = {rng.getrandbits(4)});
  always @(posedge clk) if (enable) q <= d;
endmodule
"""


def generate(seed):
    """Make the module `random<seed>` and its submodules. Odd seeds are clocked."""
    rng = random.Random(seed)
    name = f"random{seed}"
    circuit = RandomCircuit(name, cycles=rng.randint(2, MAX_CYCLES) if seed % 2 else 0)
    ports, body, signals, later = [], [], {}, []

    def port(mark, direction, label):
        width = rng.randint(2, 8)
        ports.append(f"(* {mark} *) {direction} [{width - 1}:0] {label}")
        (circuit.inputs if direction == "input" else circuit.outputs)[label] = width
        if mark.startswith("per_round"):
            circuit.per_round.add(label)

    def expression(depth=2):
        return _expression(rng, signals, depth)

    for mark, label in ("secret", "a"), ("secret", "b"), ("public", "p"):
        port(mark, "input", label)
    public = {"p": circuit.inputs["p"]}
    if circuit.cycles:
        circuit.indexed = rng.random() < 0.5
        ports += ["input clk", "input rst", "output done"]
        port('per_round = "row"' if circuit.indexed else "per_round", "input", "k")
        port("per_round", "output", "trace")
        body += [
            "reg [1:0] count = 0;",
            "always @(posedge clk) count <= count + 1;",
            f"assign done = count == {circuit.cycles - 1};",
            f"reg [7:0] state = {rng.getrandbits(8)};",
            "wire [3:0] held;",
        ]
        if circuit.indexed:
            ports.append("output [1:0] row")
            body.append(f"assign row = {circuit.cycles - 1} - count;")
        public["count"] = 2
        signals |= {"count": 2, "state": 8, "held": 4}
    signals |= circuit.inputs
    for i in range(rng.randint(2, 4)):
        body.append(f"wire [7:0] w{i} = {expression()}, m{i};")
        body.append(
            f"{name}_mix #({rng.randrange(2)}) mix{i}(w{i}[3:0], w{i}[7:4], m{i}[3:0], m{i}[7:4]);"
        )
        signals |= {f"w{i}": 8, f"m{i}": 8}
        later.append(f"m{i}")
    if circuit.cycles:
        circuit.verilog += _delay(rng, name)
        body += [
            f"always @(posedge clk) state <= rst ? {expression(1)} : k ^ {expression()};",
            f"{name}_delay delay(clk, {rng.choice(['count[0]', 'p[0]', 'a[0]'])}, m0[3:0], held);",
            f"assign trace = state ^ held ^ {expression(1)};",
        ]
    port("secret", "output", "y")
    port("public", "output", "z")
    body.append(f"assign y = ({' ^ '.join(later)}) + {expression()};")
    body.append(f"assign z = {_expression(rng, public, 2)};")
    lines = [f"module {name}(", ",\n".join(ports), ");", *body, "endmodule", ""]
    circuit.verilog += _submodules(rng, name) + "\n".join(lines)
    return circuit


def _bench(circuit, items):
    """A module that runs the circuit on item `i`, and prints its outputs in every cycle."""
    widths = circuit.inputs | circuit.outputs
    lines = [f"module bench_{circuit.name}(input clk, input [7:0] cycle, input [31:0] i);"]
    for port, width in circuit.inputs.items():
        values = [value for item in items for value in item[port]]
        packed = sum(value << width * i for i, value in enumerate(values))
        size = width * (len(values) + MAX_CYCLES)
        lines.append(f"wire [{size - 1}:0] all_{port} = {size}'h{packed:x};")
    pins = [f".{port}({port})" for port in widths]
    if circuit.cycles:
        pins += [".clk(clk)", ".rst(cycle == 0)", ".done(done)"]
    if circuit.indexed:
        pins.append(".row(row)")
    lines.append("wire [1:0] row; wire done;")
    lines += [f"wire [{width - 1}:0] {port};" for port, width in widths.items()]
    for port, width in circuit.inputs.items():
        row = ("row" if circuit.indexed else "cycle") if port in circuit.per_round else 0
        lines.append(f"assign {port} = all_{port} >> {width} * (i * {circuit.rows(port)} + {row});")
    shown = ", ".join(["i", "done" if circuit.cycles else "1", *circuit.outputs])
    pattern = " %0d" * (2 + len(circuit.outputs))
    lines += [
        f"{circuit.name} dut({', '.join(pins)});",
        f"always @(posedge clk) if (i < {len(items)})",
        f'  $display("{circuit.name}{pattern}", {shown});',
        "endmodule",
    ]
    return "\n".join(lines)


def verilate(runs, directory):
    """Simulate (circuit, items) pairs in one build. Return the output items of each pair."""
    instances = "".join(f"bench_{c.name} {c.name}(clk, cycle, item);\n" for c, _ in runs)
    top = f"""module top(input clk, input [31:0] item);
reg [7:0] cycle = 0;
always @(posedge clk) cycle <= cycle + 1;
{instances}endmodule
"""
    sources = [text for c, items in runs for text in (c.verilog, _bench(c, items))]
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "top.sv").write_text("\n".join([*sources, top]))
    (directory / "main.cpp").write_text(f"""#include "Vtop.h"
int main() {{
  for (int item = 0; item < {max(len(items) for _, items in runs)}; item++) {{
    Vtop top;
    top.item = item;
    for (int edge = 0; edge < {2 * MAX_CYCLES}; edge++) {{
      top.clk = edge & 1;
      top.eval();
    }}
  }}
}}
""")
    program = build_bench("tests/support/random_circuits.mk", directory)
    printed = subprocess.check_output([program], text=True)

    circuits = {c.name: c for c, _ in runs}
    results = {c.name: [{port: [] for port in c.outputs} for _ in items] for c, items in runs}
    finished = set()
    for name, lane, done, *values in map(str.split, printed.splitlines()):
        if (name, lane) not in finished:
            for port, value in zip(circuits[name].outputs, values, strict=True):
                if done == "1" or port in circuits[name].per_round:
                    results[name][int(lane)][port].append(int(value))
        if done == "1":
            finished.add((name, lane))
    return list(results.values())
