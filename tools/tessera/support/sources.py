"""Where the RTL and firmware sources are: in the wheel, or in the checkout around this package.

The build of the wheel runs this file, so it imports nothing of Tessera's.
"""

import subprocess
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
# The folders of ROOT that a wheel carries
FOLDERS = ["bench", "boards", "bsp", "ciphers", "drivers", "gadgets", "linker", "proofs"]
FOLDERS += ["cores", "modes", "rtl", "sim"]
# `make evaluate` rewrites the manual, on which no result depends.
_NOT_THE_MANUAL = (":!README.md", ":!docs")


def commit() -> str:
    """Name the commit of the sources, with "-dirty" if they have changed since."""
    recorded = ROOT / "COMMIT"
    if recorded.is_file():
        return recorded.read_text().strip()
    if not (ROOT / ".git").exists():
        return "unknown"
    try:
        changes = _git("status", "--porcelain", "--untracked-files=no", "--", ".", *_NOT_THE_MANUAL)
        return _git("rev-parse", "--verify", "HEAD") + ("-dirty" if changes else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.check_output(command, cwd=ROOT, text=True, stderr=subprocess.DEVNULL).strip()
