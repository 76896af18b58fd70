"""A .zip of a ChipWhisperer project, as `project.export` writes it, or of loose arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tessera.formats import archives, cwp, loose
from tessera.formats.traces import Traces
from tessera.support.errors import TesseraError


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Unpack the one recording into a temporary folder, and map it."""
    with archives.opened(path) as archive:
        # macOS adds a hidden twin of each file.
        names = [
            name
            for name in archive.namelist()
            if name.lower().endswith((".cwp", ".cfg", ".npy")) and not name.startswith("__MACOSX/")
        ]
        projects = [name for name in names if name.lower().endswith(".cwp")]
        found = projects or [name for name in names if loose.names_traces(Path(name))]
        if not found:
            raise TesseraError("it holds neither a .cwp project nor a traces.npy")
        if len(found) > 1:
            listed = ", ".join(found[:5])
            raise TesseraError(f"it holds several recordings ({listed}); unpack it and name one")
        with archives.unpacked(path, archive, names) as (folder, files):
            file = files[names.index(found[0])]
            yield cwp.read(file, within=folder) if projects else [loose.read(file)]
