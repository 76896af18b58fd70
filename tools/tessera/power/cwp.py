"""ChipWhisperer projects: x.cwp lists segments, whose arrays are in x_data/traces.

ChipWhisperer writes our segments. Its loader unpickles, and skips damaged segments, so reading is
done here.
"""

import configparser
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from tessera import files
from tessera.errors import TesseraError
from tessera.power.traces import DATA, Array, Traces, checked

_INDEX = "Trace Management"
_OURS = "tessera-"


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
    """Add a segment under a fresh name, then switch the project to it in one step."""
    folder = path.with_name(f"{path.stem}_data") / "traces"
    prefix = f"{_OURS}{secrets.token_hex(6)}_"
    config = folder / f"config_{prefix}.cfg"
    segment = new_segment()
    segment.traces, segment.textins, segment.textouts = (
        traces.samples,
        traces.textin,
        traces.textout,
    )
    segment.keylist, segment.knownkey = traces.key, traces.key[0]
    segment.config.setConfigFilename(str(config))
    count, points = traces.samples.shape
    about = {"prefix": prefix, "numTraces": count, "numPoints": points, "notes": traces.notes}
    for name, value in about.items():
        segment.config.setAttr(name, value)

    unused = [prefix]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        replaced = _our_prefixes(path)
        segment.saveAllTraces(str(folder), prefix)
        for each in folder.glob(f"*{prefix}*"):
            with each.open("rb") as written:
                os.fsync(written.fileno())
        place = config.relative_to(path.parent)
        files.write_text(path, f"[{_INDEX}]\ntracefile0 = ./{place}\nenabled0 = True\n")
        unused = replaced
    finally:
        for each in [file for old in unused for file in folder.glob(f"*{old}*")]:
            each.unlink()


def _our_prefixes(path: Path) -> list[str]:
    with suppress(TesseraError, OSError):
        return [prefix for _, prefix, _ in _segments(path) if prefix.startswith(_OURS)]
    return []


def read(path: Path) -> Traces:
    """Load the enabled segments, but no pickled object."""
    parts = [_read_segment(*segment) for segment in _segments(path)]
    if not parts:
        raise TesseraError("the project has no traces")
    columns = [[getattr(part, name) for part in parts] for name in ("samples", *DATA)]
    if any(len({array.shape[1] for array in column}) > 1 for column in columns):
        raise TesseraError("its segments differ in the length of their traces or data")
    samples, textin, textout, key = map(np.concatenate, columns)
    return Traces(samples, textin, textout, key)


def _segments(path: Path) -> list[tuple[Path, str, int]]:
    """Return the folder, the prefix and the number of traces of each segment in use."""
    found = []
    try:
        index = _section(path, _INDEX)
        for name, place in index.items():
            if name.startswith("tracefile") and index[f"enabled{name[9:]}"] == "True":
                config = path.parent / place.replace("\\", "/")
                about = _section(config, "Trace Config")
                if count := int(about["numtraces"]):
                    found.append((config.parent, about["prefix"], count))
    except (configparser.Error, KeyError, ValueError) as error:
        raise TesseraError("it is not a ChipWhisperer project, or it was cut short") from error
    return found


def _section(path: Path, name: str) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(path.read_text(encoding="utf-8-sig"))
    return dict(parser.items(name))


def _read_segment(folder: Path, prefix: str, count: int) -> Traces:
    def load(name: str, *, optional: bool = False) -> Array:
        file = folder / f"{prefix}{name}.npy"
        try:
            return np.lib.format.open_memmap(file, mode="r")  # type: ignore[no-untyped-call,no-any-return]
        except (ValueError, FileNotFoundError) as error:
            # ChipWhisperer pickles None for data that it was not given.
            if optional and (not file.exists() or "Python objects" in str(error)):
                return np.zeros(0)
            raise TesseraError(f"{file} is missing, cut short or not plain numbers") from error

    # ChipWhisperer pads the samples with unused rows.
    samples, keys = np.atleast_1d(load("traces"))[:count], load("keylist", optional=True)
    return checked(
        samples,
        textin=load("textin"),
        textout=load("textout", optional=True),
        key=keys if keys.size else load("knownkey", optional=True),
    )
