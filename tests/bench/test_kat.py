"""Known-answer files: reading them as people save them, and running them."""

import pytest

from tessera.formats.answers import read_records
from tessera.support.errors import TesseraError
from tests.support.helpers import assert_refused, tessera
from tests.support.implementations import select

# The examples of FIPS 197, appendices B and C.1
KEY, PLAIN, CIPHER = (
    "2b7e151628aed2a6abf7158809cf4f3c",
    "3243f6a8885a308d313198a2e0370734",
    "3925841d02dc09fbdc118597196a0b32",
)
GOOD = f"""\
# AES
[ENCRYPT]

COUNT = 0
KEY = {KEY}
PLAINTEXT = {PLAIN}
CIPHERTEXT = {CIPHER}

[DECRYPT]

COUNT = 0
KEY = 000102030405060708090a0b0c0d0e0f
CIPHERTEXT = 69c4e0d86a7b0430d8cdb78070b4c55a
PLAINTEXT = 00112233445566778899aabbccddeeff
"""


def answers(tmp_path, content):
    path = tmp_path / "file.rsp"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    read = select("aes/plain")[0].cipher.known_answers
    return [answer for record in read_records(path) for answer in read(record)]


SAVED_FORMS = {
    "crlf": GOOD.replace("\n", "\r\n"),
    "cr": GOOD.replace("\n", "\r"),
    "bom": "\ufeff" + GOOD.removeprefix("# AES\n"),
    "utf-16": GOOD.encode("utf-16"),
    "latin-1": GOOD.replace("# AES", "# Zürich").encode("latin-1"),
    "upper": GOOD.upper(),
    "lower": GOOD.lower(),
    "comments": GOOD.replace("\nPLAIN", "  # note\n# more\nPLAIN"),
    "tight": GOOD.replace(" = ", "=").replace("\n\n", "\n").rstrip(),
    "double-spaced": GOOD.replace("\n", " \n\n\t"),
    "no counts": GOOD.replace("COUNT = 0\n", "").replace("[DECRYPT]", ""),
    "lwc names": GOOD.replace("PLAINTEXT", "PT").replace("CIPHERTEXT", "CT"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_mean_the_same(tmp_path, form):
    expected = answers(tmp_path, GOOD)
    assert len(expected) == 4
    assert expected[0].outputs == {"encrypted": bytes.fromhex(CIPHER)}
    assert answers(tmp_path, SAVED_FORMS[form]) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (KEY, KEY + "00" * 8, ":5: a 192-bit key is not supported, only 128-bit keys"),
        (PLAIN, PLAIN[:-1], ":6: PLAINTEXT has an odd number"),
        (PLAIN, PLAIN[:-2], ":6: PLAINTEXT has 15 bytes"),
        (PLAIN, "", ":6: PLAINTEXT has 0 bytes"),
        (CIPHER, CIPHER * 2, ":7: CIPHERTEXT has 32 bytes instead of 16"),
        (CIPHER, "x" + CIPHER[1:], ":7: CIPHERTEXT is not hexadecimal"),
        (f"KEY = {KEY}\n", "", ":4: the record has no KEY"),
        (f"KEY = {KEY}", f"KEY {KEY}", ":5: expected NAME = value"),
        (f"KEY = {KEY}", f"KEY = {KEY}\nKEY = {KEY}", ":6: the record has a second KEY"),
        (f"KEY = {KEY}", f"KEY = {KEY}\nIV = {KEY}", ":6: unexpected field IV"),
        ("# AES", "# AESVS MCT test data for ECB", ":1: Monte Carlo"),
        (GOOD, "# nothing\n[ENCRYPT]\n", " has no records"),
        (GOOD, "", " has no records"),
    ],
)
def test_malformed_files_are_refused_with_their_line(tmp_path, old, new, message):
    with pytest.raises(TesseraError, match="file.rsp" + message):
        answers(tmp_path, GOOD.replace(old, new))


def test_every_block_of_a_record_is_checked(tmp_path):
    path = tmp_path / "blocks.rsp"
    path.write_text(GOOD.replace(PLAIN, PLAIN * 3).replace(CIPHER, CIPHER * 3))
    done = tessera("kat", "--only=aes/plain,aes/ise-*ed", "--file", path)
    assert done.returncode == 0
    assert done.stdout.count("2 of 2 records passed") == 2

    path.write_text(GOOD.replace(PLAIN, PLAIN * 3).replace(CIPHER, CIPHER * 2 + PLAIN))
    done = tessera("kat", "--only=aes/ise-masked", "--file", path)
    assert_refused(done, "wrong answers")
    assert f"blocks.rsp:4: aes/ise-masked encrypt: encrypted is {CIPHER}" in done.stdout
    assert "1 of 2 records passed" in done.stdout


def test_missing_arguments_say_what_to_do(tmp_path):
    assert_refused(tessera("kat", "--only=aes"), "FILE=")
    assert_refused(tessera("kat", "--file=x"), "ONLY=")
    assert_refused(tessera("kat", "--only=aes", "--file", tmp_path / "x"), "x: No such file")
