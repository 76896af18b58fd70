"""A variant.mk means the same however it was saved, or is refused with the cause."""

import pytest

from tessera.firmware.implementation import Implementation
from tessera.support.errors import TesseraError

TEXT = "SHARES := 3\n# Zürich\nCONFIG := quad\n"


def settings(tmp_path, content):
    (tmp_path / "variant.mk").write_bytes(content)
    variant = Implementation(tmp_path, built_in=False, build=tmp_path)
    return variant.shares, variant.config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "  \n  "], ids=repr)
def test_saved_forms_mean_the_same(tmp_path, encoding, ending):
    assert settings(tmp_path, TEXT.replace("\n", ending).encode(encoding)) == (3, "quad")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("\n", "\r").encode(), "LF or CRLF"),
        (TEXT.encode("utf-16"), "only UTF-8"),
        (TEXT.lower().replace("config", "CONFIG").encode(), "write shares in capitals"),
    ],
    ids=["cr", "utf-16", "lower case"],
)
def test_what_make_would_misread_is_refused(tmp_path, content, message):
    with pytest.raises(TesseraError, match=f"variant.mk: .*{message}"):
        settings(tmp_path, content)
