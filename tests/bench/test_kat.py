"""Running known-answer files."""

from tests.support.aes_records import CIPHER, GOOD, PLAIN
from tests.support.helpers import assert_bad_verdict, assert_refused, tessera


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
