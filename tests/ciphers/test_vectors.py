"""Every implementation with sources of its own, on its cipher's known-answer files.

The longest files are thinned to keep CI short, and more so for the slowly simulated multicore.
`ALL_VECTORS=1 make test` runs every record.
"""

import os
import re

import pytest

from tessera.formats.answers import read_records
from tests.support.helpers import assert_answers_pass
from tests.support.implementations import written
from tests.support.vectors import OFFICIAL, vector_file

FILES = {
    "aes": ["ECBGFSbox128.rsp", "ECBVarKey128.rsp"],
    "ascon": ["ascon-aead128.txt"],
    "gift": ["gift.rsp", "gift-cofb.txt"],
}
# test_pi.py runs Pi's file.
BUILT_IN = [e for e in written() if e.cipher.known_answers and not e.name.startswith("pi/")]
LONG, EVERY, ON_QUAD = 300, 17, 4


def distinct_records(path):
    """Each record is checked in both directions, so a [DECRYPT] section may only repeat others."""
    texts = re.split(r"(?im)^(?=count = )", path.read_text())[1:]
    fields = [frozenset(re.findall(r"\w+ = .*", text)[1:]) for text in texts]
    return list(dict(zip(fields, texts, strict=True)).values())


@pytest.mark.parametrize("implementation", BUILT_IN, ids=lambda each: each.name)
def test_known_answers(board, implementation, tmp_path):
    cipher = implementation.folder.parent.name
    for path in map(vector_file, FILES.get(cipher, [f"{cipher}.rsp"])):
        records = distinct_records(path)
        every = EVERY if len(records) > LONG else 1
        if implementation.config == "quad":
            every = len(records) // ON_QUAD + 1
        if os.environ.get("ALL_VECTORS"):
            records = read_records(path)
        else:
            records, path = records[::every], tmp_path / path.name
            path.write_text("".join(records))
        assert_answers_pass(board, implementation.name, path, len(records))


@pytest.mark.parametrize("name", OFFICIAL)
def test_a_wrong_model_does_not_give_the_official_file(name):
    with pytest.raises(AssertionError, match="does not give the official file"):
        OFFICIAL[name].text(lambda message, **_: {"ciphertext": message, "tag": bytes(16)})
