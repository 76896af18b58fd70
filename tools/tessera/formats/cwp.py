"""ChipWhisperer projects: x.cwp lists segments, whose arrays are in x_data/traces.

ChipWhisperer writes the configuration of our segments. Its loader unpickles, and skips damaged
segments, so reading is done here.
"""

import configparser
import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from tessera.formats.npy import mapped, write_array
from tessera.formats.traces import Traces, validated
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.text import read_text

_INDEX = "Trace Management"
_OURS = "tessera-"
_IS_ON = configparser.RawConfigParser.BOOLEAN_STATES


def new_segment() -> Any:
    """Return an empty segment, or say how to get ChipWhisperer."""
    try:
        from chipwhisperer.common.traces.TraceContainerNative import TraceContainerNative
    except ImportError as error:
        raise TesseraError(
            f"writing a .cwp project needs ChipWhisperer ({error}). "
            "Run `pip install chipwhisperer`, or write a .npz file"
        ) from error
    return TraceContainerNative()


def write(path: Path, traces: Traces) -> None:
    """Add one segment under a fresh name, then switch the project to it in one step.

    The classes are in an extra array, which ChipWhisperer ignores.
    """
    folder = path.with_name(f"{path.stem}_data") / "traces"
    prefix = f"{_OURS}{secrets.token_hex(6)}_"
    config = folder / f"config_{prefix}.cfg"
    segment = new_segment()
    segment.config.setConfigFilename(str(config))
    about = {"prefix": prefix, "numTraces": len(traces), "numPoints": traces.samples.shape[1]}
    for name, value in (about | {"notes": traces.ascii_notes}).items():
        segment.config.setAttr(name, value)
    arrays = traces.arrays() | {"knownkey": traces.key[0]}
    arrays["keylist"] = arrays.pop("key")

    replaced = _our_prefixes(path)
    try:
        with files.replacing(path) as index:
            folder.mkdir(parents=True, exist_ok=True)
            for name, array in arrays.items():
                with (folder / f"{prefix}{name}.npy").open("wb") as stream:
                    write_array(stream, array)
            segment.config.saveTrace()
            for each in folder.glob(f"*{prefix}*"):
                with each.open("rb") as written:
                    os.fsync(written.fileno())
            place = config.relative_to(path.parent)
            index.write_text(f"[{_INDEX}]\ntracefile0 = ./{place}\nenabled0 = True\n", "utf-8")
    finally:
        unused = replaced if prefix in _our_prefixes(path) else [prefix]
        for each in [file for old in unused for file in folder.glob(f"*{old}*")]:
            each.unlink()


def _our_prefixes(path: Path) -> list[str]:
    with suppress(TesseraError, OSError):
        return [prefix for _, prefix, *_ in _segments(path) if prefix.startswith(_OURS)]
    return []


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Open a project that lies on disk."""
    yield read(path)


def read(path: Path, within: Path | None = None) -> list[Traces]:
    """Map the enabled segments, and load no pickled object. All must be `within` a folder."""
    parts = [_read_segment(*segment) for segment in _segments(path, within)]
    if not parts:
        raise TesseraError("the project has no traces")
    return parts


def _segments(path: Path, within: Path | None = None) -> list[tuple[Path, str, int, str]]:
    """Return the folder, the prefix, the number of traces and the notes of each segment in use."""
    found = []
    try:
        index = _section(path, _INDEX)
        for name, place in index.items():
            if name.startswith("tracefile") and _IS_ON[index[f"enabled{name[9:]}"].lower()]:
                config = path.parent / place.replace("\\", "/")
                _confine(config, within)
                about = _section(config, "Trace Config")
                if count := int(about["numtraces"]):
                    _confine(config.parent / f"{about['prefix']}traces.npy", within)
                    notes = re.sub(r"""^(["']+)(.*)\1$""", r"\2", about.get("notes", ""))
                    found.append((config.parent, about["prefix"], count, notes))
    except FileNotFoundError as error:
        if within is None:
            raise
        raise TesseraError(f"its project lacks {Path(error.filename).name}") from error
    except (configparser.Error, KeyError, ValueError, TesseraError) as error:
        raise TesseraError("it is not a ChipWhisperer project, or it was cut short") from error
    return found


def _confine(file: Path, folder: Path | None) -> None:
    """A file outside an archive's folder is one that the archive lacks."""
    if folder and not file.resolve().is_relative_to(folder.resolve()):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(file))


def _section(path: Path, name: str) -> configparser.SectionProxy:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(read_text(path))
    return parser[name]


def _read_segment(folder: Path, prefix: str, count: int, notes: str) -> Traces:
    def load(name: str, *, optional: bool = False) -> Array:
        return mapped(folder / f"{prefix}{name}.npy", optional=optional)

    # ChipWhisperer pads the samples with unused rows.
    samples, keys = np.atleast_1d(load("traces"))[:count], load("keylist", optional=True)
    classes = load("fixed", optional=True)
    data = {
        "textin": load("textin"),
        "textout": load("textout", optional=True),
        "key": keys if keys.size else load("knownkey", optional=True),
        "fixed": classes if classes.size else None,
    }
    return validated(samples, data, notes)
