"""Digests all that any result depends on: not the manual, the tests, or the code that presents."""

from pathlib import Path

from tessera.support import digests
from tessera.support.fingerprint import fingerprint
from tessera.support.sources import FOLDERS, ROOT
from tessera.toolchain import versions


def digest(root: Path = ROOT, package: Path = digests.PACKAGE) -> str:
    """Name the state of the RTL, the firmware, Tessera's code and the tools."""
    paths = [path for folder in FOLDERS for path in (root / folder).rglob("*")]
    tree = digests.of_files(root, [*paths, root / "requirements.txt"])
    return fingerprint(tree, digests.of_package(package), *map(versions.of, versions.EVERY))
