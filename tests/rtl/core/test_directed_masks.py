"""Directed tests of the core's randomness: the generator, fresh masks, their count and switch."""

import struct
from dataclasses import replace
from itertools import pairwise

import pytest

from tessera.simulator.soc import generator_seed
from tests.rtl.core.directed import XMASK, assemble, batched, instruction, trace, written
from tests.support.slice_words import rank

PAIR_RESULTS = [name for name, kinds in XMASK.items() if kinds[0] == "P"]
SHAREWISE = ("mask.a.add", "mask.a.sub")
ARITHMETIC = (*SHAREWISE, "mask.b2a", "mask.a.mask", "mask.a.remask")
WORDS_PER_CYCLE = 4


def trivium(key, size):
    """Keystream bytes for a zero IV, after De Cannière and Preneel, "Trivium Specifications".

    Keys and output are packed as in eSTREAM's vectors. s[0] is unused, to number bits from 1.
    """
    key_bits = map(int, f"{int.from_bytes(key, 'little'):080b}")
    s = [0, *key_bits, *[0] * 205, 1, 1, 1]
    stream = 0
    for i in range(4 * 288 + 8 * size):
        t1, t2, t3 = s[66] ^ s[93], s[162] ^ s[177], s[243] ^ s[288]
        stream |= (t1 ^ t2 ^ t3) << i
        t1 ^= s[91] & s[92] ^ s[171]
        t2 ^= s[175] & s[176] ^ s[264]
        t3 ^= s[286] & s[287] ^ s[69]
        s = [0, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]
    return (stream >> 4 * 288).to_bytes(size, "little")


def keystream(seed, cycles):
    count = WORDS_PER_CYCLE * cycles
    return struct.unpack(f"<{count}I", trivium(generator_seed(seed), 4 * count))


def load(shares):
    return [f"li a{2 + i}, {share}" for i, share in enumerate(shares)]


def pairs(records):
    return list(zip(written(records, 10), written(records, 11), strict=True))


@pytest.mark.parametrize(
    ("key", "stream"),
    [
        ("80000000000000000000", "38eb86ff730d7a9caf8df13a4420540d"),
        ("00000000000000000000", "fbe0bf265859051b517a2e4e239fc97f"),
        ("00010203040506070809", "d2a8740bba6fd906"),
    ],
)
def test_the_model_gives_estreams_vectors(key, stream):
    assert trivium(bytes.fromhex(key), len(stream) // 2).hex() == stream


def test_samples_are_the_keystream_of_the_seed(board, tmp_path):
    image = assemble(tmp_path, ["rbgsamp a0"] * 32 + ["div a1, a2, a4", "rbgsamp a0"])
    seen = []
    for seed in range(3):
        records = [r for r in trace(replace(board, seed=seed), image) if 10 in r.writes()]
        stream, samples = keystream(seed, records[-1].cycle), written(records, 10)
        start = stream.index(samples[0])
        places = [start + WORDS_PER_CYCLE * (r.cycle - records[0].cycle) for r in records]
        assert samples == [stream[place] for place in places]
        seen += samples
    assert len(set(seen)) == 3 * 33


def test_no_random_word_is_used_twice(board, tmp_path):
    # With operands of zero, share 1 of these results is a word of the generator as it came.
    others = (*SHAREWISE, "mask.b.add", "mask.b.sub", "mask.a2b", "mask.b.add2", "mask.b.sub2")
    names = [name for name in PAIR_RESULTS if name not in others]
    lines = [line for name in names for line in (*[instruction(name)] * 2, "rbgsamp a1")]
    records = trace(board, assemble(tmp_path, [*load([0] * 4), *lines]))
    stream = keystream(board.seed, records[-1].cycle)
    places = [stream.index(word) for word in written(records, 11)]
    assert len(places) == len(lines)
    assert places == sorted(set(places))


@pytest.mark.parametrize(
    "shares", [(0, 0, 0, 0), (-1, 0, -1, 0), (0x9E3779B9, 0x7F4A7C15, 0xF39CC060, 0x5CEDC834)]
)
def test_pair_results_are_freshly_masked_in_every_bit(board, tmp_path, shares):
    repeats = 64
    lines = [instruction(name) for name in PAIR_RESULTS for _ in range(repeats)]
    results = pairs(trace(board, assemble(tmp_path, [*load(shares), *lines])))
    for name, group in zip(PAIR_RESULTS, batched(results, repeats), strict=True):
        values = {(x0 - x1) % 2**32 if name in ARITHMETIC else x0 ^ x1 for x0, x1 in group}
        assert len(values) == 1, name
        for share in zip(*group, strict=True):
            fresh_bits = rank(word ^ share[0] for word in share)
            assert fresh_bits == (0 if name in SHAREWISE else 32), name


def test_the_random_words_are_counted(board, tmp_path):
    expected = dict.fromkeys([*XMASK, "rbgsamp"], 1)
    expected |= dict.fromkeys((*SHAREWISE, "mask.b.unmask", "mask.a.unmask"), 0)
    expected |= dict.fromkeys(("mask.b.and", "mask.b.ior", "mask.f.mul"), 2)
    expected |= dict.fromkeys(("mask.b.andn", "mask.f.sqrmul"), 2)
    expected |= dict.fromkeys(("mask.b.add2", "mask.b.sub2"), 4 * 3)
    # Five carry steps of three words; b2a also draws the arithmetic mask.
    expected |= dict.fromkeys(("mask.b.add", "mask.b.sub", "mask.a2b"), 5 * 3)
    expected["mask.b2a"] = 5 * 3 + 1
    work = {name: instruction(name) for name in expected}
    work["stalled"], expected["stalled"] = "lw a2, -4(sp); mask.b.not a0, a2", 1
    work["skipped"], expected["skipped"] = "beqz zero, 1f; mask.b.add a0, a2, a4; 1:", 0
    work["beside"] = "mask.b.add a0, a2, a4; mask.b.not a2, a2; rbgsamp a4"
    expected["beside"] = 5 * 3 + 2
    work["division"], expected["division"] = "div a0, a2, a4", 0
    lines = [f"{text}; csrr s2, 0xfc1" for text in ("nop", *work.values())]
    counts = written(trace(board, assemble(tmp_path, lines)), 18)
    assert dict(zip(work, (b - a for a, b in pairwise(counts)), strict=True)) == expected


def test_the_switch_turns_masks_off_and_on_again(board, tmp_path):
    body = [*map(instruction, PAIR_RESULTS), "rbgsamp s3", "csrr s2, 0x7c2"]
    lines = [*load((0x9E3779B9, 0, 0x7F4A7C15, 0)), *body]
    for off in (1, 0):
        lines += [f"csrwi 0x7c2, {off}", *body]
    records = trace(board, assemble(tmp_path, lines))
    assert written(records, 18) == [0, 1, 0]
    assert [word == 0 for word in written(records, 19)] == [False, True, False]
    runs = batched(pairs(records), len(PAIR_RESULTS))
    for name, on, off, again in zip(PAIR_RESULTS, *runs, strict=True):
        value = (on[0] - on[1]) % 2**32 if name in ARITHMETIC else on[0] ^ on[1]
        assert off[0] ^ off[1] == value, name
        if name not in SHAREWISE:
            assert len({on, off, again}) == 3, name
        assert off[1] == 0, name
