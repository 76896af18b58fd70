"""The reference pages are those that the code gives."""

import runpy

from tessera.support.sources import ROOT


def test_the_references_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "tools" / "reference.py"))["pages"]().items():
        assert (ROOT / path).read_text() == text, "run `make reference`"
