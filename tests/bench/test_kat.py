"""Running known-answer files."""

import json

import pytest
from cryptography.hazmat.primitives import ciphers

from tessera import check_answers
from tests.support.aes_records import CIPHER, GOOD, KEY, PLAIN
from tests.support.answer_files import CASES
from tests.support.helpers import (
    assert_answers_pass,
    assert_bad_verdict,
    assert_refused,
    options_of,
    tessera,
)
from tests.support.implementations import select


def test_every_block_of_a_record_is_checked(tmp_path):
    path = tmp_path / "blocks.rsp"
    path.write_text(GOOD.replace(PLAIN, PLAIN * 3).replace(CIPHER, CIPHER * 3))
    done = tessera("kat", "--only=aes/plain,aes/ise-*ed", "--file", path)
    assert done.returncode == 0
    assert done.stdout.count("2 of 2 records passed") == 2

    path.write_text(GOOD.replace(PLAIN, PLAIN * 3).replace(CIPHER, CIPHER * 2 + PLAIN))
    done = tessera("kat", "--only=aes/ise-masked", "--file", path)
    assert_bad_verdict(done, "wrong answers")
    assert f"blocks.rsp:4: aes/ise-masked encrypt: encrypted is {CIPHER}" in done.stdout
    assert "1 of 2 records passed" in done.stdout


def test_missing_arguments_say_what_to_do(tmp_path):
    assert_refused(tessera("kat", "--only=aes"), "FILE=")
    assert_refused(tessera("kat", "--file=x"), "ONLY=")
    assert_refused(tessera("kat", "--only=aes", "--file", tmp_path / "x"), "x: No such file")


@pytest.mark.parametrize(
    ("only", "name", "records"),
    [
        ("aes/plain", "acvp-one-test.json", 1),
        ("aes/plain", "remarks.csv", 2),
        ("chacha20/plain", "chacha-8-byte-nonce.rsp", 1),
    ],
)
def test_other_peoples_files_pass(board, only, name, records):
    assert_answers_pass(board, only, CASES / name, records)


def test_a_record_that_is_not_run_is_not_passed(tmp_path):
    (path := tmp_path / "x.rsp").write_text(GOOD.replace(KEY, f"{KEY}\nTweak = 1"))
    done = tessera("kat", "--only=aes/plain", "--file", path)
    assert done.returncode == 0
    assert "only ECB is supported, so 1 record is not run (line 4)" in done.stdout
    assert "1 of 2 records passed; 1 could not be run" in done.stdout


def test_an_old_ascon_file_fails_with_the_reason(board):
    file = CASES / "ascon-v12-one-record.txt"
    (result,) = check_answers("ascon/plain", file=file, **options_of(board))
    assert (result.ok, result.passed) == (False, 0)
    assert "v1.2" in result.failures[0]
    assert "SP 800-232" in result.failures[0]


def test_a_forgery_must_be_rejected_and_nothing_else(board, tmp_path):
    given = {"key": bytes(range(16)), "nonce": bytes(16), "data": b"", "message": b"text"}
    sealed = select("ascon/plain")[0].cipher.operation("seal").model(**given)
    test = {"key": given["key"].hex(), "nonce": "00" * 16, "ad": ""}
    test |= {"ct": sealed["ciphertext"].hex(), "tag": sealed["tag"].hex()}
    tests = [
        test | {"testPassed": True, "pt": b"text".hex()},
        test | {"testPassed": False, "tag": KEY},
        test | {"testPassed": False},
    ]
    content = {"algorithm": "Ascon", "mode": "AEAD128", "testGroups": [{"tests": tests}]}
    (file := tmp_path / "x.json").write_text(json.dumps(content))
    (result,) = check_answers("ascon/plain", file=file, **options_of(board))
    (failure,) = result.failures
    assert (result.passed, "tcId 3" in failure, "v1.2" in failure) == (2, True, False)


@pytest.mark.parametrize("counter", [2**32 - 1, 2**40 + 5, 2**64 - 1])
def test_the_counter_of_an_8_byte_nonce_has_64_bits(board, tmp_path, counter):
    key, nonce, stream = bytes(range(32)), bytes(range(8)), b""
    for block in (counter, (counter + 1) % 2**64):
        chacha = ciphers.algorithms.ChaCha20(key, block.to_bytes(8, "little") + nonce)
        stream += ciphers.Cipher(chacha, None).encryptor().update(bytes(64))
    rows = [
        f"{key.hex()},{nonce.hex()},{n},{'00' * 99},{stream[:99].hex()}"
        for n in (counter, counter % 2**32 ^ 2**33)
    ]
    (file := tmp_path / "x.csv").write_text("\n".join(["key,nonce,counter,pt,ct", *rows]))
    (result,) = check_answers("chacha20/plain", file=file, **options_of(board))
    assert (result.passed, ["x.csv:3:" in each for each in result.failures]) == (1, [True])
