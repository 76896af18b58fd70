"""Arrays in a .npy file each, as ChipWhisperer's courses save them: x_traces.npy, x_textin.npy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tessera.formats import npy
from tessera.formats.traces import NAMES, Traces, blocks, from_arrays, recognise
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_WORD = re.compile("|".join(sorted(NAMES["traces"], key=len, reverse=True)), re.IGNORECASE)


def names_traces(path: Path) -> bool:
    """Say whether a file's name is that of an array of samples."""
    return path.suffix.lower() == ".npy" and bool(_WORD.search(path.stem))


def beside(path: Path) -> dict[str, Path]:
    """Find the files whose names have an array's name where this one has `traces`."""
    present = {each.name.lower(): each for each in path.parent.iterdir()}
    data = [name for ours, names in NAMES.items() if ours != "traces" for name in names]
    for word in reversed(list(_WORD.finditer(path.name))):
        before, after = path.name[: word.start()].lower(), path.name[word.end() :].lower()
        if found := {
            name: present[at] for name in data if (at := before + name + after) in present
        }:
            return found
    return {}


def read(path: Path) -> Traces:
    """Map the samples, and load the data beside them."""
    files = beside(path)
    if not files:
        raise TesseraError(
            "it is one bare array. Name the samples, such as x_traces.npy, "
            "and keep x_textin.npy or x_textout.npy beside them"
        )
    arrays = {
        name: array
        for name, file in files.items()
        if (array := npy.mapped(file, optional=name not in NAMES["textin"])).size
    }
    used = recognise(arrays)
    log.info(f"{path.name} is read with {', '.join(files[name].name for name in used.values())}")
    samples = npy.mapped(path)
    texts = [arrays[used[name]] for name in ("textin", "textout") if name in used]
    if texts and texts[0].ndim == samples.ndim == 2:
        # ChipWhisperer pads the samples of a project with unused rows.
        rest = samples[len(texts[0]) :]
        if not any(rest[block].any() for block in blocks(rest)):
            samples = samples[: len(texts[0])]
    return from_arrays(arrays | {"traces": samples}, "")


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Open a .npy file, which is one array of a set unless it is a table of everything."""
    table = npy.mapped(path)
    yield [npy.from_table(table) if table.dtype.names else read(path)]
