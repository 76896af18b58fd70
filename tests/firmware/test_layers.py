"""Firmware depends downward only."""

import re

from tessera.support.sources import ROOT
from tests.support.helpers import write_files

LAYERS = ("bsp", "gadgets", "drivers", "modes", "ciphers", "bench")
INCLUDE = re.compile(r'(?:^ *# *|\.)include +\\?["<]([\w./-]+)', re.MULTILINE)


def upward_includes(root):
    """Name each file that includes another which only a higher layer has."""
    sources = [sorted((root / layer).rglob("*.*")) for layer in LAYERS]
    names = [{path.name for path in layer} for layer in sources]
    found = []
    for level, layer in enumerate(sources):
        above = set().union(*names[level + 1 :]).difference(*names[: level + 1])
        for path in (path for path in layer if path.suffix in (".c", ".h", ".S", ".inc")):
            for included in INCLUDE.findall(path.read_text()):
                *folders, name = included.split("/")
                if name in above or set(folders) & set(LAYERS[level + 1 :]):
                    found.append(f"{path.relative_to(root)} includes {included}")
    return found


def test_no_layer_includes_a_higher_one():
    assert all((ROOT / layer).is_dir() for layer in LAYERS)
    assert upward_includes(ROOT) == []


def test_an_upward_include_is_found(tmp_path):
    sources = {
        "bsp/soc.h": "#include <stdint.h>",
        "bsp/trap.c": '#include "soc.h"\n#include "tdma.h"',
        "drivers/tdma.h": '#include "soc.h"',
        "ciphers/aes/frame.inc": "",
        "ciphers/aes/plain/aes.S": '#include "../../../bench/frame.inc"',
        "gadgets/xmask.h": r'__asm__(".include \"frame.inc\"");',
        "bench/frame.inc": '#include "tdma.h"',
    }
    assert upward_includes(write_files(tmp_path, sources)) == [
        "bsp/trap.c includes tdma.h",
        "gadgets/xmask.h includes frame.inc",
        "ciphers/aes/plain/aes.S includes ../../../bench/frame.inc",
    ]
