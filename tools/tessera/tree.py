"""Where the RTL and firmware sources are: in the wheel, or in the checkout around this package."""

import subprocess
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]


@cache
def commit() -> str:
    """Name the commit of the sources, with "-dirty" if they have changed since."""
    recorded = ROOT / "COMMIT"
    if recorded.is_file():
        return recorded.read_text().strip()
    if not (ROOT / ".git").exists():
        return "unknown"
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.check_output(
            describe, cwd=ROOT, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
