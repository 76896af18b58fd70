"""CTR, CMAC and the AEADs on plain text: right in any pieces, cheap, and leaving nothing behind."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from tessera.spec import Call, InOut, Input, Length, Operation, Output, State
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs
from tests.support.helpers import tessera
from tests.support.implementations import is_mode, select
from tests.support.leftovers import assert_nothing_is_left, resized

VARIANTS = ("plain", "isa-masked", "ise-masked", "ise2-masked")


@pytest.mark.parametrize(
    ("only", "mode"),
    [
        ("aes/plain", "BLOCK_MODES aes192"),
        ("aes/ise2-masked", "BLOCK_MODES aes256"),
        ("aes/ise2-masked", "BLOCK_MODES aes"),
        ("aes/fused-d2r1t1", "BLOCK_MODES aes"),
        ("sm4/ise2-masked", "BLOCK_MODES sm4"),
        ("speck/plain", "BLOCK_MODES speck"),
        ("sparx/ise2-masked", "BLOCK_MODES sparx"),
        ("gift/plain", "AEAD gift"),
        ("gift/ise2-masked", "AEAD gift"),
        ("ascon/plain", "AEAD ascon"),
        ("ascon/ise2-masked", "AEAD ascon"),
        ("ascon/ise2-masked", "HASHES"),
    ],
)
def test_any_split_into_pieces_gives_the_same(tmp_path, only, mode):
    cipher, sliced = only.split("/")[0], "fused" in only
    header = f'HEADER "{cipher}{"_ctr" * sliced}.h"'
    settings = header, mode, f"CMAC {int(not sliced)}", f"TRIALS {3 if sliced else 24}"
    text = "".join(f"#define {each}\n" for each in settings)
    (tmp_path / "main.c").write_text(text + Path(__file__).with_name("pieces.c").read_text())
    done = tessera("run", tmp_path / "main.c", f"--only={only}")
    assert (done.returncode, done.stderr.count("warning")) == (0, 0), done.stderr


@pytest.mark.parametrize(
    "misuse",
    [
        "ascon_sealer copy = it; ascon_seal_update(&copy, text, text, 1)",
        "ascon_seal_final(&it, text); ascon_seal_update(&it, text, text, 1)",
        "ascon_xof_context x; ascon_xof_init(&x); ascon_xof_squeeze(&x, text, 1);"
        "ascon_xof_update(&x, text, 1)",
    ],
)
def test_a_misused_context_traps(tmp_path, misuse):
    (tmp_path / "main.c").write_text(f"""#include "ascon.h"
        int main(void) {{
          static ascon_key key;
          static uint8_t text[16];
          ascon_sealer it;
          ascon_seal_init(&it, &key, text, text, 0);
          {misuse};
        }}""")
    done = tessera("run", tmp_path / "main.c", "--only=ascon/plain")
    assert done.returncode
    assert "the context was copied, is finished" in done.stdout


def test_an_unchecked_verdict_is_a_warning(tmp_path):
    (tmp_path / "main.c").write_text("""#include "ascon.h"
        ascon_opener it;
        int main(void) { ascon_open_final(&it, (uint8_t[16]){0}); }""")
    done = tessera("run", tmp_path / "main.c", "--only=ascon/plain")
    assert "ignoring return value" in done.stderr


def all_secret(operation):
    """Its text must not be left behind either."""

    def secret(call):
        names = ("message", "ciphertext")
        arguments = [
            replace(each, secret=True) if isinstance(each, Input) and each.name in names else each
            for each in call.arguments
        ]
        return replace(call, arguments=arguments)

    return replace(operation, call=secret(operation.call))


@pytest.mark.parametrize(
    "only", ["aes/plain", "speck/ise-masked", "gift/plain", "gift/ise2-masked", "ascon/plain"]
)
def test_short_lengths_are_right_and_leave_nothing(board, only):
    (implementation,) = select(only)
    session = Session(board, implementation)
    for operation in filter(is_mode, implementation.cipher.operations):
        if not operation.long and "192" not in operation.name and "256" not in operation.name:
            for skew, length in enumerate((0, 1, 7, 8, 16, 17, 32, 35)):
                assert_nothing_is_left(session, all_secret(resized(operation, length)), 2, skew % 3)


def steps(name, size=16):
    """The calls of a mode in pieces, of which each in turn is measured."""
    context, key = State("context", 1024), InOut("key", 16)
    message, tag = Input("message", 37, "none"), Output("tag", size, "none")
    out, start = Output("ciphertext", 0, "none", "message"), Input("nonce", 16, "none", False)
    text, data = (message, Length("message")), (Input("data", 5, "none", False), Length("data"))
    arguments = {
        "ctr": [[key, replace(start, name="counter")], [out, *text], []],
        "cmac": [[key], text, [tag]],
        "seal": [[key, start, *data], [out, *text], [tag]],
    }[name.split("_")[1]]
    names = ("init", "update", "final")
    return [Call(f"{name}_{n}", [context, *a]) for n, a in zip(names, arguments, strict=True)]


@pytest.mark.parametrize("variant", ["plain", "ise2-masked"])
@pytest.mark.parametrize("name", ["aes_ctr", "aes_cmac", "ascon_seal", "gift_seal"])
def test_each_step_leaves_nothing(board, name, variant):
    cipher, mode = name.split("_")
    (implementation,) = select(f"{cipher}/{variant}")
    whole = implementation.cipher.operation(mode.replace("seal", "seal-bytes"))

    def model(**inputs):
        return {n: v for n, v in whole.model(**inputs).items() if n != "result"}

    session, calls = Session(board, implementation), steps(name)
    for at, call in enumerate(calls):
        operation = Operation(call.function, call, model, 37, calls[:at], calls[at + 1 :])
        assert_nothing_is_left(session, operation, 4)


@pytest.mark.parametrize("implementation", select("keys"), ids=lambda each: each.name)
def test_the_functions_on_keys_leave_nothing(board, implementation):
    session = Session(board, implementation)
    for operation in implementation.cipher.operations:
        assert_nothing_is_left(session, operation, 4)


def test_every_bit_of_a_tag_counts_and_short_ones_are_refused(board):
    (speck,) = select("speck/ise2-masked")
    session, operation = Session(board, speck), speck.cipher.operation("cmac-check")
    inputs = draw_inputs(speck, operation, session.rng, message=b"abc")
    right = int.from_bytes(tag := inputs["tag"])
    wrong = [(right ^ 1 << bit).to_bytes(8) for bit in range(64)]
    results = [
        session.run(operation, inputs | {"tag": each})[0]["result"]
        for each in (tag, *wrong, b"", tag[:7], tag + b"\0")
    ]
    assert results == [0] + [-1] * 67


def test_the_modes_add_little_to_their_blocks():
    """The tests compare these cycles with the RTL's."""
    rows = csv.DictReader((ROOT / "bench/baseline.csv").read_text().splitlines())
    cycles = {(row["name"], row["op"]): int(row["cycles"]) for row in rows}
    for variant in VARIANTS:
        blocks = {"aes": 64, "sm4": 64, "gift": 64, "speck": 128, "sparx": 128}
        bare = {
            (cipher, f"{mode}{size}"): (count + more)
            * cycles[f"{cipher}/{variant}", f"encrypt{size}"]
            for cipher, count in blocks.items()
            for mode, more in (("ctr", 0), ("cmac", 1))
            for size in ("", "256")[: 1 + (cipher == "aes")]
        }
        permute = cycles[f"ascon/{variant}", "permute"]
        for op in ("seal-bytes", "open-bytes"):
            bare["gift", op] = 66 * cycles[f"gift/{variant}", "encrypt"]
            bare["ascon", op] = (2 + 64 * 8 / 12) * permute
        bare["ascon", "hash"] = (1 + 129 + 3) * permute
        for (cipher, op), base in bare.items():
            assert cycles[f"{cipher}/{variant}", f"{op}-1024"] <= 1.12 * base, (cipher, variant, op)
        for op in ("encrypt", "decrypt"):
            assert cycles[f"aes/{variant}", f"{op}256"] <= 1.45 * cycles[f"aes/{variant}", op]
