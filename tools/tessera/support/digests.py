"""Names sets of source files by their content."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from tessera.support.fingerprint import fingerprint

PACKAGE = Path(__file__).resolve().parents[1]
_PRESENTATION = ("data", "evaluation", "report", "report.py", "evaluate.py")
_FIGURES = ("baseline.csv", "published.toml")


def of_files(folder: Path, paths: Iterable[Path]) -> str:
    """Digest files under a folder with their names there, less notes and editors' litter."""
    kept = sorted(str(path) for path in paths if _is_source(path))
    names = [path.removeprefix(str(folder)) for path in kept]
    return fingerprint(names, *(Path(path).read_bytes() for path in kept))


def of_model(folder: Path) -> str:
    """Digest a cipher's model."""
    return of_files(folder, model_files(folder))


def model_files(folder: Path) -> set[Path]:
    """List the Python files in a cipher's folder, and the files there whose names they quote."""
    code = [
        path for path in (*folder.glob("*.py"), *folder.glob("[!.]*/**/*.py")) if path.is_file()
    ]
    quoted = set(
        re.findall(rb"""(?<=["'/])[^"'/\n]+(?=["'])""", b"".join(map(Path.read_bytes, code)))
    )
    others = [*folder.glob("*"), *folder.glob("[!.]*/*")]
    return {*code, *(path for path in others if os.fsencode(path.name) in quoted)}


def of_package(package: Path = PACKAGE) -> str:
    """Digest Tessera's code that measures and judges, and not that which presents results."""
    paths = package.rglob("*.py")
    depth = len(package.parts)
    return of_files(package, (p for p in paths if set(p.parts[depth:]).isdisjoint(_PRESENTATION)))


def _is_source(path: Path) -> bool:
    litter = path.name.startswith((".", "#")) or path.name.endswith(("~", ".pyc", ".md"))
    return not litter and path.name not in _FIGURES and path.is_file()
