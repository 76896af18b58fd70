"""Pi-Cipher, its CSV files of known answers, and the ciphers that run on the ARX element."""

from dataclasses import replace

import pytest

from tessera import check_answers
from tessera.formats.answers import read_records
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import (
    assert_answers_pass,
    assert_bad_verdict,
    options_of,
    tessera,
    write_files,
)
from tests.support.implementations import select

VECTORS = ROOT / "tests" / "pi.csv"
PLAIN, ARX = BOTH = select("pi")
HEADING, ROW = VECTORS.read_text().splitlines()[:2]


def by_name(implementations):
    return pytest.mark.parametrize("implementation", implementations, ids=lambda each: each.name)


def answers(path):
    return [each for record in read_records(path) for each in PLAIN.cipher.known_answers(record)]


def test_the_model_gives_the_known_answers():
    cipher = PLAIN.cipher
    assert {each.operation for each in answers(VECTORS)} == {op.name for op in cipher.operations}
    for answer in answers(VECTORS):
        assert cipher.operation(answer.operation).model(**answer.inputs) == answer.outputs


@by_name(BOTH)
def test_known_answers(board, implementation):
    assert_answers_pass(board, implementation.name, VECTORS, 36)


def test_a_wrong_answer_names_its_row(board, tmp_path):
    path = tmp_path / "wrong.csv"
    path.write_text(f"{HEADING}\n{ROW}\n{ROW[:-1]}7\n")
    (result,) = check_answers(ARX.name, file=path, **options_of(board))
    assert not result.ok
    assert "wrong.csv:3: pi/arx star16" in result.failures[0]


@by_name([PLAIN, *select("*/arx")])
def test_right_before_loading_and_then_equally_long(board, implementation):
    session = Session(board, implementation)
    for operation in implementation.cipher.operations:
        if operation.bytes > 128:
            continue
        unloaded = replace(operation, before=[c for c in operation.before if c.arguments])
        first = session.check(unloaded, draw_inputs(implementation, operation, session.rng)).cycles
        extremes = [{i.name: bytes([b]) * i.size for i in operation.inputs} for b in (0, 255)]
        (cycles,) = {
            session.check(
                operation, draw_inputs(implementation, operation, session.rng, **given)
            ).cycles
            for given in [*extremes, {}]
        }
        assert cycles <= first
        if (implementation, operation.name) == (ARX, "permute64"):
            assert cycles <= 1300 < first


def test_programs_share_the_element(tmp_path):
    """The programs do not all fit the ring, and the user's own fills the data memory with ones."""
    source = write_files(
        tmp_path,
        {
            "main.arx": """
                .program spoil
                xor.64 d0, d0, d0
                sub.64 d0, d0, d1
                .set i, 1
                .rept 127
                mov.64 d[i], d0
                .set i, i + 1
                .endr
                halt
            """,
            "main.c": r"""
                #include <stdio.h>
                #include "arx.h"
                #include "chacha20.h"
                #include "pi.h"
                #include "speck.h"
                extern const arx_program_t spoil;
                static struct {
                  uint64_t wide[16];
                  uint32_t middle[16];
                  uint16_t narrow[16];
                  speck_block block;
                  chacha20_keystream stream;
                } all;
                int main(void) {
                  speck_schedule schedule;
                  speck_expand(&schedule, &(speck_key){0});
                  for (int i = 0; i < 2; i++) {
                    pi_permute64(all.wide, all.wide);
                    speck_encrypt(&all.block, &all.block, &schedule);
                    pi_permute16(all.narrow, all.narrow);
                    arx_write(1, 1);
                    if (arx_run(&spoil) || arx_read(127) != UINT64_MAX) return 1;
                    pi_permute32(all.middle, all.middle);
                    chacha20_block(&all.stream, i, &(chacha20_nonce){0}, &(chacha20_key){0});
                    pi_star64(all.wide, all.wide, all.wide + 4);
                  }
                  for (size_t i = 0; i < sizeof all; i++) printf("%02x", ((uint8_t *)&all)[i]);
                  arx_load(&spoil);
                  arx_start(&spoil);
                  pi_star16(all.narrow, all.narrow, all.narrow);
                }
            """,
        },
    )

    def model(cipher, operation, *inputs):
        (plain,) = select(f"{cipher}/plain")
        (output,) = plain.cipher.operation(operation).model(*inputs).values()
        return output

    wide, middle, narrow, block = bytes(128), bytes(64), bytes(32), bytes(8)
    for _ in range(2):
        wide = model("pi", "permute64", wide)
        wide = model("pi", "star64", wide[:32], wide[32:64]) + wide[32:]
        middle, narrow = model("pi", "permute32", middle), model("pi", "permute16", narrow)
        block = model("speck", "encrypt", bytes(16), block)
    stream = model("chacha20", "block", bytes(32), bytes(12), 1)
    done = tessera("run", source / "main.c", "--only=*/arx")
    assert done.stdout.split()[0] == (wide + middle + narrow + block + stream).hex()
    # The last call finds the element busy, and must not return a wrong answer.
    assert_bad_verdict(done)
    assert "already running" in done.stdout
