"""The public known-answer files, when they lie beside the checkout."""

import pytest

from tessera import catalog
from tessera.jobs.kat import kat

BUILT_IN = [each for each in catalog.discover() if each.cipher.known_answers]


@pytest.mark.parametrize("implementation", BUILT_IN, ids=lambda each: each.name)
def test_known_answers(board, vectors, implementation, capsys):
    cipher = implementation.folder.parent.name
    paths = [path for path in vectors.glob(f"{cipher}[-.]*") if path.suffix in (".rsp", ".txt")]
    assert paths
    for path in paths:
        kat(board, [implementation], path)
        records = path.read_text().lower().count("count = ")
        assert f"{records} of {records} records passed" in capsys.readouterr().out
