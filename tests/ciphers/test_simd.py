"""ChaCha20 and the compiler's AES on composed cores in SIMD mode."""

from dataclasses import replace

import pytest

from tessera.bench import baseline, cycles
from tessera.compiler import check, frontend
from tessera.compiler.driver import Function
from tessera.compiler.protection import Protection
from tessera.firmware import catalog
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.target.session import Session, WrongAnswerError, draw_inputs, in_lane
from tests.support.helpers import (
    assert_answers_pass,
    private_build,
    run_own_makefile,
    tessera,
    write_files,
)
from tests.support.implementations import select
from tests.support.vectors import vector_file

CIRCUIT = """
    module toy_mix (input clk, input rst, output done, (* secret *) output [31:0] y,
                    (* secret *) input [31:0] x);
      reg [1:0] round = 0;
      reg [31:0] held;
      wire [31:0] s = rst ? x : held;
      assign y = s ^ (s >> 1 & s >> 2) ^ {30'b0, round};
      assign done = round == 3;
      always @(posedge clk) {round, held} <= {round + 2'd1, y};
    endmodule
"""
DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output

    def mix(x):
        s = int.from_bytes(x, "little")
        for round in range(4):
            s ^= (s >> 1 & s >> 2) ^ round
        return {"y": s.to_bytes(4, "little")}

    CIPHER = Cipher([Operation("mix", Call("toy_mix", [Output("y", 4), Input("x", 4)]), mix, 4)])
"""
# Word b of hart h is word 32h + b, and its bit l belongs to item 2l + h.
PROGRAM = """
    #include <stdio.h>
    #include "toy_bytes.h"

    int main(void) {
      uint32_t items[TOY_LANES] = {[5] = 0x600}, words[TOY_LANES] = {[41] = 4, [42] = 4};
      if (toy_mix_bytes(items, items) || toy_mix(words, words)) return 1;
      uint32_t item = 0;
      for (int bit = 0; bit < 32; bit++) item |= (words[32 + bit] >> 2 & 1) << bit;
      printf("%d %lu %lu\\n", TOY_LANES, items[5], item);
    }
"""


def toy(tmp_path, circuit=CIRCUIT, harts=2):
    settings = f"SLICED_HARTS := {harts}\nCONFIG := quad\n"
    files = {"cipher.py": DESCRIPTION, "circuit.v": circuit, "simd2/variant.mk": settings}
    return write_files(tmp_path / "toy", files)


def names(only):
    return [each.name for each in select(only)]


@pytest.fixture(scope="module", params=[2, 4])
def chacha20(board, request):
    with Session(board, *select(f"chacha20/simd{request.param}")) as session:
        yield session


@pytest.mark.parametrize(
    ("length", "skew"),
    [
        *((length, 0) for length in (0, 1, 65, 128, 129, 255, 256, 257, 384, 385, 448)),
        *((64, 1), (129, 2), (256, 3), (321, 1)),
    ],
)
def test_any_length_and_alignment_with_a_counter_that_wraps(chacha20, length, skew):
    stream = chacha20.implementation.cipher.operation("stream-64")
    given = {"message": chacha20.rng.bytes(length), "counter": 2**32 - 1 - length % 5}
    inputs = draw_inputs(chacha20.implementation, stream, chacha20.rng, **given)
    chacha20.check(stream, inputs, skew=skew)


def test_a_stream_may_overwrite_its_message(chacha20):
    stream = chacha20.implementation.cipher.operation("stream-64")
    key, nonce, message = (chacha20.rng.bytes(size) for size in (32, 12, 300))
    harness, arena = chacha20.harness, chacha20.image.address("harness_arena")
    harness.write(0, key + nonce + message)
    arguments = [arena + 44, arena + 44, len(message), 7, arena + 32, arena]
    harness.call([[chacha20.image.address("chacha20_stream"), *arguments]])
    assert harness.read(44, len(message)) == stream.model(key, nonce, 7, message)["ciphertext"]


def test_a_kilobyte_on_four_lanes_meets_its_target(board):
    with Session(board, *select("chacha20/simd4")) as session:
        stream = session.implementation.cipher.operation("stream-1024")
        inputs = draw_inputs(session.implementation, stream, session.rng)
        assert session.check(stream, inputs).cycles <= 6000


def test_aes_has_its_own_block_and_key_in_each_of_128_lanes(board):
    with Session(board, *select("aes/simd4")) as session:
        encrypt = session.implementation.cipher.operation("encrypt")
        inputs = draw_inputs(session.implementation, encrypt, session.rng)
        lanes = [in_lane(inputs, lane, 128) for lane in range(128)]
        assert all(len({lane[buffer] for lane in lanes}) == 128 for buffer in inputs)
        assert encrypt.bytes == 128 * 16
        assert session.check(encrypt, inputs).cycles <= 20 * encrypt.bytes


@pytest.mark.slow
def test_aes_cycles_match_the_baseline(board):
    measured = list(cycles.measure(board, *select("aes/simd4"), runs=1))
    assert baseline.changes(ROOT / "bench" / "baseline.csv", measured) == []


@pytest.mark.slow
def test_aes_known_answers_fill_every_lane(board):
    assert_answers_pass(board, "aes/simd4", vector_file("ECBVarKey128.rsp"), 256)


def test_aes_is_listed_but_runs_only_when_named():
    assert "aes/simd4" not in names("aes,aes/*,*") + names(None) + names("aes/sliced*")
    assert names("*/simd4") == ["aes/simd4", "chacha20/simd4"]
    assert "aes/simd4" in tessera("list").stdout


def test_an_own_makefile_links_a_circuit_for_two_harts(tmp_path):
    (implementation,) = select("toy/simd2", [toy(tmp_path)])
    makefile = f"""
        SOURCES := main.c
        IMPLEMENTATIONS := toy/simd2
        CFLAGS := -Werror
        include {ROOT}/bsp/firmware.mk
    """
    write_files(tmp_path, {"Makefile": makefile, "main.c": PROGRAM})
    run_own_makefile(tmp_path)
    done = tessera("run", tmp_path / "firmware.elf", "--config=quad")
    mixed = implementation.description.operation("mix").model((0x600).to_bytes(4, "little"))["y"]
    assert list(map(int, done.stdout.split())) == [64, *[int.from_bytes(mixed, "little")] * 2]


@pytest.mark.slow
def test_a_circuit_that_differs_from_its_model_gets_no_figure(board, tmp_path):
    own = replace(board, build_root=private_build(tmp_path))
    folder = toy(tmp_path, CIRCUIT.replace("s >> 2", "s >> 3"))
    with pytest.raises(WrongAnswerError, match=r"mix: in lane \d+, y is \w{8} but should be"):
        next(cycles.measure(own, *select("toy/simd2", [folder])))


@pytest.mark.parametrize(
    ("circuit", "harts", "complaint"),
    [
        (CIRCUIT, 3, "SLICED_HARTS must be 2 or 4, not 3"),
        (CIRCUIT.replace("[31:0] x", "[30:0] x"), 2, "port x of toy_mix has 31 bits"),
    ],
    ids=["harts", "port"],
)
def test_what_the_harts_cannot_run_is_refused(tmp_path, circuit, harts, complaint):
    with pytest.raises(TesseraError, match=complaint):
        _ = catalog.select(tmp_path, "toy/simd2", [toy(tmp_path, circuit, harts)])[0].sources


def test_the_self_check_notices_a_wrong_stride_and_masks_are_refused(tmp_path):
    (circuit,) = frontend.read(toy(tmp_path) / "circuit.v", tmp_path / "circuits")
    function = Function(circuit, Protection(), harts=4)
    check.check(function, circuit)
    function.word_bytes = 4
    with pytest.raises(TesseraError, match="differs from the circuit"):
        check.check(function, circuit)
    with pytest.raises(TesseraError, match="takes no protection, not d2r1t1"):
        Function(circuit, Protection(shares=2), harts=4)
