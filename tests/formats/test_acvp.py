"""ACVP vector sets, whole and in two halves."""

import json
from pathlib import Path

import pytest

from tessera.support.errors import TesseraError
from tests.support.aes_records import CIPHER, KEY, PLAIN
from tests.support.answer_files import planned

QUESTION, ANSWER = {"tcId": 1, "key": KEY, "pt": PLAIN}, {"tcId": 1, "ct": CIPHER}
AES = {"algorithm": "ACVP-AES-ECB"}
ASCON = {"algorithm": "Ascon", "mode": "AEAD128"}
SEALED = {"key": KEY, "nonce": KEY, "ad": "", "pt": "01", "ct": "02", "tag": KEY}
SEALED |= {"payloadLen": 8, "adLen": 0, "tagLen": 128}


def vectors(about, *groups, **fields):
    """Each group is a list of tests, and has the fields."""
    listed = [{"tgId": n, "tests": tests, **fields} for n, tests in enumerate(groups)]
    return json.dumps({"vsId": 7, **about, "testGroups": listed})


WHOLE = vectors(AES, [QUESTION | ANSWER], testType="AFT", direction="encrypt", keyLen=128)


@pytest.mark.parametrize("frame", ["{}", '[{{"acvVersion": "1.0"}}, {}]'])
@pytest.mark.parametrize(
    ("prompt", "results", "named"),
    [
        ("prompt.json", "expectedResults.json", "{0}"),
        ("prompt.json", "expectedResults.json", "{1}"),
        ("aes-prompt.json", "aes-expectedResults.json", "{0}"),
        ("q.json", "a.json", "{0},{1}"),
        ("q.json", "a.json", "{1}, {0}"),
    ],
)
def test_two_halves_are_the_whole(tmp_path, monkeypatch, frame, prompt, results, named):
    expected = planned("aes/plain", tmp_path / "whole.json", frame.format(WHOLE))
    assert expected[0][0][0].outputs == {"encrypted": bytes.fromhex(CIPHER)}
    other = {"tcId": 2, "ct": PLAIN}
    (tmp_path / prompt).write_text(frame.format(vectors(AES, [QUESTION])))
    (tmp_path / results).write_text(frame.format(vectors({}, [other, ANSWER])))
    monkeypatch.chdir(tmp_path)
    assert planned("aes/plain", Path(named.format(prompt, results))) == expected


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (None, "only questions or only answers"),
        (vectors({"vsId": 8}, [ANSWER]), "its vsId differs"),
        (vectors({}, [ANSWER | {"tcId": 2}]), "tcId 1: the other file has no answer"),
        (vectors({}, [ANSWER, ANSWER]), "a second answer"),
        (vectors({}, [{"tcId": 1}]), "tcId 1: the record has no CIPHERTEXT"),
    ],
)
def test_halves_that_do_not_fit_are_refused(tmp_path, results, message):
    if results:
        (tmp_path / "expectedResults.json").write_text(results)
    with pytest.raises(TesseraError, match=message):
        planned("aes/plain", tmp_path / "prompt.json", vectors(AES, [QUESTION]))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"payloadLen": 7}, "not whole bytes"),
        ({"ad": "01", "adLen": None, "adBitLength": 1}, "not whole bytes"),
        ({"tagLen": 127}, "not whole bytes"),
        ({"tag": KEY[:16], "tagLen": 64}, "shorter than 128 bits"),
        ({"tag": KEY[:16], "tagLen": 64, "testPassed": False}, "shorter than 128 bits"),
        ({"secondKey": KEY}, "nonce masking"),
        ({"supportsNonceMasking": True}, "nonce masking"),
        ({"key": KEY * 2}, "256-bit key"),
        ({"testType": "MCT"}, "type MCT"),
        ({"testType": "CTR"}, "type CTR"),
        ({"mode": "CXOF128"}, "Ascon-CXOF128 is not supported"),
    ],
)
def test_what_cannot_run_is_counted_and_named(tmp_path, change, reason):
    odd = SEALED | change | {"tcId": 9}
    answers, remarks = planned("ascon/plain", tmp_path / "x.json", vectors(ASCON, [SEALED], [odd]))
    assert len(answers) == 1
    assert reason in remarks
    assert "1 record is not run (tcId 9)" in remarks
    with pytest.raises(TesseraError, match=f"none of the 1 records\n.*tcId 9: .*{reason}"):
        planned("ascon/plain", tmp_path / "x.json", vectors(ASCON, [odd]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WHOLE[:-9], "x.json:1: it is not JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[1, {}]", "no testGroups"),
        ('{"testGroups": [{"tests": 1}]}', "tests is missing, or is not a list"),
        ('{"testGroups": []}', "has no records"),
        (WHOLE.replace('"pt"', '"CT"'), "a second ct"),
        (WHOLE.replace("128", "256"), "tcId 1: keyLen is 256, but key has 128 bits"),
        (WHOLE.replace('"algorithm"', '"x"'), "names no algorithm"),
    ],
    ids=range(8),
)
def test_a_malformed_file_is_refused(tmp_path, text, message):
    with pytest.raises(TesseraError, match=message):
        planned("aes/plain", tmp_path / "x.json", text)
