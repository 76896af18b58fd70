"""Known-answer files: each form that people save reads alike, or is refused with its cause."""

import pytest

from tessera.formats.answers import read_records
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support.aes_records import CIPHER, GOOD, KEY, PLAIN
from tests.support.implementations import select

TABLE = (ROOT / "tests" / "pi.csv").read_text()
HEADING, ROW = TABLE.splitlines()[:2]
READERS = {".rsp": "aes/plain", ".csv": "pi/plain"}


def answers(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    read = select(READERS[path.suffix.lower()])[0].cipher.known_answers
    return [answer for record in read_records(path) for answer in read(record)]


SAVED_FORMS = {
    "crlf": GOOD.replace("\n", "\r\n"),
    "cr": GOOD.replace("\n", "\r"),
    "bom": "\ufeff" + GOOD.removeprefix("# AES\n"),
    "utf-16": GOOD.encode("utf-16"),
    "accents": GOOD.replace("# AES", "# Zürich"),
    "latin-1": GOOD.replace("# AES", "# Zürich").encode("latin-1"),
    "joined": GOOD.replace("[DECRYPT]", "\ufeff[DECRYPT]"),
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
    expected = answers(tmp_path / "file.rsp", GOOD)
    assert len(expected) == 4
    assert expected[0].outputs == {"encrypted": bytes.fromhex(CIPHER)}
    assert answers(tmp_path / "file.rsp", SAVED_FORMS[form]) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (KEY, KEY + "00" * 4, ":5: KEY has 20 bytes"),
        (PLAIN, PLAIN[:-1], ":6: PLAINTEXT has an odd number"),
        (PLAIN, PLAIN[:-2], ":6: PLAINTEXT has 15 bytes"),
        (PLAIN, "", ":6: PLAINTEXT has 0 bytes"),
        (CIPHER, CIPHER * 2, ":7: CIPHERTEXT has 32 bytes instead of 16"),
        (CIPHER, "x" + CIPHER[1:], ":7: CIPHERTEXT is not hexadecimal"),
        (KEY, "", ":5: KEY has 0 bytes instead of 16"),
        (f"KEY = {KEY}\n", "", ":4: the record has no KEY"),
        (f"KEY = {KEY}", f"KEY {KEY}", ":5: expected NAME = value"),
        (f"KEY = {KEY}", f"KEY = {KEY}\nKEY = {KEY}", ":6: the record has a second KEY"),
        (f"KEY = {KEY}", f"KEY = {KEY}\nTWEAK = {KEY}", ":6: unexpected field TWEAK"),
        ("# AES", "# AESVS MCT test data for CBC", ":\\d: the mode CBC is not supported"),
        (GOOD, "# nothing\n[ENCRYPT]\n", " has no records"),
        (GOOD, "", " has no records"),
    ],
)
def test_malformed_files_are_refused_with_their_line(tmp_path, old, new, message):
    with pytest.raises(TesseraError, match="file.rsp" + message):
        answers(tmp_path / "file.rsp", GOOD.replace(old, new))


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("latin-1", ":9: expected NAME = value, found 'Z\ufffdrich'"),
        ("utf-16-le", ":1: a zero byte is not text"),
    ],
)
def test_another_encoding_is_named(tmp_path, encoding, message):
    text = GOOD.replace("[DECRYPT]", "Zürich") if encoding == "latin-1" else GOOD
    with pytest.raises(TesseraError, match="file.rsp" + message):
        answers(tmp_path / "file.rsp", text.encode(encoding))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: ("# Pi\n;;;\n" + text.replace(",", " ; ").upper()).encode(),
        lambda text: "".join(
            '"' + row.replace(",", '","') + '",\n' for row in text.splitlines()
        ).encode(),
        lambda text: f"Réponses,,,\nKnown answers\n{text}".encode("cp1252"),
        lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
        lambda text: text.replace("\n", f"\n\n{HEADING}\n", 2).encode(),
    ],
)
def test_tables_are_read_however_they_were_saved(tmp_path, save):
    assert answers(tmp_path / "saved.CSV", save(TABLE)) == answers(tmp_path / "clean.csv", TABLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("star", "stir", ":2: op is 'stir'; choose from: star, permute"),
        (",16,", ",8,", ":2: width is '8'"),
        ("5be3 ", "", ":2: output_words has 3 words instead of 4"),
        ("5be3", "15be3", ":2: output_words: '15be3' is not a hexadecimal word of 16 bits"),
        (",5be3", " 5be3", ":2: the row ends before the column output_words"),
        ("5d06", "5d06,1", ":2: '1' is in a column without a name"),
        ("width", "op", ":1: there is a second column op"),
        ("width", "bits", ":2: unexpected field bits"),
        (HEADING, "Title,,,", ":2: expected a row of column names"),
        (",", "|", ":1: .* with commas, semicolons or tabs"),
        (HEADING, "", ":2: expected a row of column names"),
        (ROW, "", "has no records"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, old, new, message):
    with pytest.raises(TesseraError, match=message):
        answers(tmp_path / "bad.csv", f"{HEADING}\n{ROW}\n".replace(old, new))
