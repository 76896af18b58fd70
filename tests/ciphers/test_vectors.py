"""The public known-answer files, when they lie beside the checkout.

The longest files are thinned to keep CI short, and more so for the slowly simulated multicore.
`ALL_VECTORS=1 make test` runs every record.
"""

import os
import re

import pytest

from tessera.bench.known_answers import kat
from tests.support.implementations import written

# Pi's file is in the tree, and test_pi.py runs it.
BUILT_IN = [e for e in written() if e.cipher.known_answers and not e.name.startswith("pi/")]
LONG, EVERY, ON_QUAD = 300, 17, 4


@pytest.mark.parametrize("implementation", BUILT_IN, ids=lambda each: each.name)
def test_known_answers(board, vectors, implementation, capsys, tmp_path):
    cipher = implementation.folder.parent.name
    paths = [path for path in vectors.glob(f"{cipher}[-.]*") if path.suffix in (".rsp", ".txt")]
    assert paths
    for path in paths:
        heading, *records = re.split(r"(?im)^(?=count = )", path.read_text())
        every = EVERY if len(records) > LONG else 1
        if implementation.config == "quad":
            every = len(records) // ON_QUAD + 1
        if every > 1 and not os.environ.get("ALL_VECTORS"):
            records, path = records[::every], tmp_path / path.name
            path.write_text("".join([heading, *records]))
        kat(board, [implementation], path)
        assert f"{len(records)} of {len(records)} records passed" in capsys.readouterr().out
