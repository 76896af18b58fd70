"""The standards' files for longer keys, modes and hashes, and the Monte Carlo tests."""

import json

import pytest
from cryptography.hazmat.primitives import ciphers

from tessera import TesseraError, check_answers
from tests.support.helpers import assert_answers_pass, options_of
from tests.support.vectors import PUBLIC, hash_records

FILES = {
    "ciphers/AES/ECB/ECBGFSbox192.rsp": 12,
    "ciphers/AES/ECB/ECBGFSbox256.rsp": 10,
    **{f"ciphers/AES/CTR/aes-{bits}-ctr.txt": 3 for bits in (128, 192, 256)},
    **{f"CMAC/nist-800-38b-aes{bits}.txt": 4 for bits in (128, 192, 256)},
}


@pytest.mark.parametrize("variant", ["plain", "isa-masked", "ise-masked", "ise2-masked"])
def test_aes_gives_the_public_answers(board, tmp_path, variant):
    texts = ((PUBLIC / name).read_text() for name in reversed(FILES))
    (file := tmp_path / "all.rsp").write_text("\n".join(texts))
    assert_answers_pass(board, f"aes/{variant}", file, sum(FILES.values()))


@pytest.mark.parametrize(
    ("only", "file", "records"),
    [
        ("sm4/ise-masked", "ciphers/SM4/draft-ribose-cfrg-sm4-10-ctr.txt", 2),
        ("aes/sliced-d1r1t1", "ciphers/AES/CTR/aes-128-ctr.txt", 3),
        ("aes/sliced-d4r1t1", "ciphers/AES/CTR/aes-128-ctr.txt", 3),
    ],
)
def test_so_does_ctr_elsewhere(board, only, file, records):
    assert_answers_pass(board, only, PUBLIC / file, records)


@pytest.mark.parametrize(
    ("file", "mode"),
    [
        ("AES/CBC/CBCMMT128.rsp", "CBC"),
        ("AES/OFB/OFBGFSbox256.rsp", "OFB"),
        ("SM4/draft-ribose-cfrg-sm4-10-cbc.txt", "CBC"),
    ],
)
def test_another_mode_with_an_iv_is_named(board, file, mode):
    only = f"{file[:3].lower()}/plain"
    with pytest.raises(TesseraError, match=f"the mode {mode} is not supported"):
        check_answers(only, file=PUBLIC / "ciphers" / file, **options_of(board))


@pytest.mark.parametrize("operation", ["hash", "xof"])
def test_ascon_gives_its_teams_hashes(board, tmp_path, operation):
    records = hash_records(operation)
    (file := tmp_path / "kat.txt").write_text("".join(chosen := [*records[:18], records[130]]))
    for variant in ("plain", "ise-masked"):
        assert_answers_pass(board, f"ascon/{variant}", file, len(chosen))


def thousandfold(key, block):
    aes = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB()).encryptor()
    for _ in range(1000):
        block = aes.update(block)
    return block


def test_a_monte_carlo_record_runs_in_its_own_direction(board, tmp_path):
    key, plain = bytes(range(24)), bytes(16)
    record = f"COUNT = 0\nKEY = {key.hex()}\nPLAINTEXT = {plain.hex()}\nCIPHERTEXT = {{}}\n"
    right, wrong = record.format(thousandfold(key, plain).hex()), record.format(plain.hex())
    text = f"# AESVS MCT test data for ECB\n[ENCRYPT]\n{right}[DECRYPT]\n{wrong}"
    (file := tmp_path / "mct.rsp").write_text(text)
    (result,) = check_answers("aes/ise2-masked", file=file, **options_of(board))
    (failure,) = result.failures
    assert (result.passed, "decrypt192: decrypted is" in failure) == (1, True)


def acvp(folder, algorithm, groups, answers):
    for name, content in ("prompt", groups), ("expectedResults", answers):
        vectors = {"algorithm": algorithm, "testGroups": content}
        (folder / f"{name}.json").write_text(json.dumps(vectors))
    return folder / "prompt.json"


def test_each_step_of_an_acvp_monte_carlo_test_is_a_record(board, tmp_path):
    key, plain = bytes(16), bytes(range(16))
    asked = {"key": key.hex(), "pt": plain.hex()}
    group = {"tgId": 1, "testType": "MCT", "direction": "encrypt", "tests": [asked | {"tcId": 1}]}
    steps = [asked | {"ct": thousandfold(key, plain).hex()}]
    answers = [{"tgId": 1, "tests": [{"tcId": 1, "resultsArray": steps}]}]
    assert_answers_pass(board, "aes/plain", acvp(tmp_path, "ACVP-AES-ECB", [group], answers), 1)
    steps[0]["key"] = "01" * 16
    with pytest.raises(TesseraError, match="begins with another key"):
        check_answers("aes/plain", file=acvp(tmp_path, "ACVP-AES-ECB", [group], answers))


def test_a_cmac_record_may_be_short_or_forged(board, tmp_path):
    key, tag = "2b7e151628aed2a6abf7158809cf4f3c", "bb1d6929e95937287fa37d129b756746"
    cases = [(tag[:8], "P"), (tag[:20], "P"), (tag[2:], "F (3 - MAC changed)"), (tag, "F")]
    text = "".join(
        f"Count = 0\nKlen = 16\nMlen = 0\nTlen = {len(mac) // 2}\nKey = {key}\nMsg = 00\n"
        f"Mac = {mac}\nResult = {result}\n"
        for mac, result in cases
    )
    (file := tmp_path / "x.rsp").write_text(text)
    (result,) = check_answers("aes/ise-masked", file=file, **options_of(board))
    (failure,) = result.failures
    assert (result.passed, "x.rsp:25" in failure) == (3, True)
    file.write_text(text.replace("Tlen = 4", "Tlen = 5"))
    with pytest.raises(TesseraError, match=r"x\.rsp:4: Tlen is 5, not 4 bytes"):
        check_answers("aes/plain", file=file, **options_of(board))
