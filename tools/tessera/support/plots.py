"""Pictures. Matplotlib is slow to import, so only drawing one does."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tessera.support import files


@contextmanager
def drawing(path: Path, width: float, height: float) -> Iterator[Any]:
    """Yield a figure, and write it in the format that the path names. Its text is never TeX."""
    import matplotlib.figure

    with matplotlib.rc_context({"text.parse_math": False}), files.replacing(path) as unfinished:
        figure = matplotlib.figure.Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(unfinished, format=path.suffix[1:], dpi=100)
