"""Digests what results depend on: not the manual, the tests, or the code that presents them."""

from pathlib import Path

from tessera.support.fingerprint import fingerprint
from tessera.support.sources import FOLDERS, ROOT

_PRESENTATION = ("data", "evaluation", "report", "report.py", "evaluate.py")
_PACKAGE = Path(__file__).resolve().parents[1]


def digest(root: Path = ROOT, package: Path = _PACKAGE) -> str:
    """Name the state of the RTL, the firmware, the tools' code and their pinned packages."""
    paths = [path for folder in FOLDERS for path in (root / folder).rglob("*")]
    named = {path.relative_to(root): path for path in [*paths, root / "requirements.txt"]}
    for path in package.rglob("*.py"):
        if set(path.relative_to(package).parts).isdisjoint(_PRESENTATION):
            named[path.relative_to(package.parent)] = path
    kept = sorted(name for name, path in named.items() if path.is_file() and _is_source(name))
    return fingerprint(*map(str, kept), *(named[name].read_bytes() for name in kept))


def _is_source(name: Path) -> bool:
    litter = name.name.startswith((".", "#")) or name.name.endswith(("~", ".pyc"))
    return not litter and name.suffix != ".md" and name.stem not in ("baseline", "published")
