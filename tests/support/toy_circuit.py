"""A user's cipher that is only a small circuit and its description."""

from tessera.firmware import catalog
from tessera.support.sources import ROOT
from tests.support.helpers import write_files
from tests.support.implementations import select

MULTIPLIER = ROOT / "examples" / "multiplier.v"

# Three rounds on 12 bits, which fill neither their bytes nor a word.
CIRCUIT = """
    module toy_mix (input clk, input rst, output done, (* secret *) output [11:0] y,
                    (* secret *) input [11:0] x, (* public *) input [7:0] tweak);
      reg [1:0] round = 0;
      reg [11:0] held;
      wire [11:0] s = rst ? x : held;
      assign y = s ^ (s >> 1 & s >> 2) ^ {tweak, 4'b0};
      assign done = round == 2;
      always @(posedge clk) {round, held} <= {round + 2'd1, y};
    endmodule
"""
DESCRIPTION = """
    from tessera.spec import Answer, Call, Cipher, Input, Operation, Output, Word

    def mix(x, tweak):
        s = int.from_bytes(x, "little")
        for _ in range(3):
            s ^= (s >> 1 & s >> 2) ^ tweak << 4
        return {"y": s.to_bytes(2, "little")}

    def answers(record):
        inputs = {"x": record.bytes("x"), "tweak": record.word("tweak")}
        yield Answer("mix", inputs, {"y": record.bytes("y")})
        yield Answer("absent", inputs, {"y": record.bytes("y")})

    arguments = [Output("y", 2), Input("x", 2), Word("tweak")]
    names = ("mix", "absent")
    CIPHER = Cipher([Operation(n, Call(f"toy_{n}", arguments), mix, 2) for n in names], answers)
"""


def toy(tmp_path, circuit=CIRCUIT, description=DESCRIPTION):
    files = {"cipher.py": description, "circuit.v": circuit}
    return write_files(tmp_path / "my work" / "toy", files)


def ready(build, name, *folders):
    (found,) = catalog.select(build, name, folders)
    assert found.cipher.operations
    return found


def names(only, *folders):
    return [each.name for each in select(only, folders)]
