"""Tables of known answers with titles and extra columns."""

import pytest

from tessera.support.errors import TesseraError
from tests.support.aes_records import CIPHER, KEY, PLAIN
from tests.support.answer_files import planned

NAMES, ROW = "key,plaintext,ciphertext", f"{KEY},{PLAIN},{CIPHER}"


@pytest.fixture
def read(tmp_path):
    return lambda text: planned("aes/plain", tmp_path / "x.csv", text)


@pytest.mark.parametrize(
    "text",
    [
        f"AES vectors, second batch\nDate:,2024-01-01\n,,\n{NAMES}\n{ROW}\n{ROW}",
        f"Key, plaintext, and more\n{NAMES}\n{ROW}\n\n{ROW}".replace(",", ";"),
        f"Key (hex),Plain text,CT\n{ROW}\n# {ROW}\n{ROW}",
        f"#,{NAMES}\n1,{ROW}\n# a remark,,,\n#2,{ROW}",
        f",{NAMES}\n0,{ROW}\n1,{ROW}",
        f'{NAMES},Notes,Notes\n{ROW},"two\nlines, quoted",x\n{ROW}',
        f"{NAMES},IV,Mode,Key size (bits)\n{ROW},,ECB,128\n{ROW},,aes-ecb,128.0",
    ],
)
def test_every_record_is_found(read, text):
    (answers,), _ = read(f"{NAMES}\n{ROW}")
    assert answers[0].outputs == {"encrypted": bytes.fromhex(CIPHER)}
    assert read(text) == ([answers, answers], "")


@pytest.mark.parametrize(
    ("name", "value"),
    [("IV", "00" * 16), ("Initialization vector", "00"), ("Mode", "CBC"), ("Tweak", "01")],
)
def test_a_column_that_changes_the_meaning_keeps_its_record_from_running(read, name, value):
    answers, remarks = read(f"{NAMES},{name}\n{ROW},\n{ROW},{value}")
    assert len(answers) == 1
    assert {"IV": "mode CBC"}.get(name, name.split()[0].lower()) in remarks
    assert "1 record is not run (line 3)" in remarks
    with pytest.raises(TesseraError, match="can check none of the 1 records"):
        read(f"{NAMES},{name}\n{ROW},{value}")


def test_an_unknown_column_is_named(read):
    answers, remarks = read(f"{NAMES},Whitening\n{ROW},00")
    assert len(answers) == 1
    assert "the field whitening is unknown, so 1 record is checked without it" in remarks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ROW}\n{NAMES}\n{ROW}", ":1: a record stands above the names in line 2"),
        (f'{NAMES},note\n{ROW},"open\n{ROW},x', ":2: a quotation mark is not closed"),
        (f"{NAMES},iv\n{ROW}", ":2: the row ends before the column iv"),
        (f"{NAMES},keylen\n{ROW},256", ":2: keylen is 256, but key has 128 bits"),
        (f"key,clear,ct\n{ROW}", ":2: the record has no PLAINTEXT; it has clear"),
    ],
)
def test_an_ambiguous_table_is_refused(read, text, message):
    with pytest.raises(TesseraError, match=message):
        read(text)
