"""Riscure's .trs: a header, then a record of title, data and samples for each trace.

Riscure's trsfile reads and writes the header. The records are a NumPy array, which can be mapped.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trsfile
from trsfile import Header, SampleCoding
from trsfile.parametermap import TraceParameterDefinitionMap, TraceSetParameterMap
from trsfile.traceparameter import ParameterType

from tessera.formats.traces import Traces, blocks, recognise, validated
from tessera.formats.unlabelled import identify
from tessera.support import files
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_PARAMETERS = {"textin": "INPUT", "textout": "OUTPUT", "key": "KEY", "fixed": "FIXED"}
_OLD_HEADERS = {
    "textin": (Header.INPUT_OFFSET, Header.INPUT_LENGTH),
    "textout": (Header.OUTPUT_OFFSET, Header.OUTPUT_LENGTH),
    "key": (Header.KEY_OFFSET, Header.KEY_LENGTH),
}
_INTEGERS = (SampleCoding.BYTE, SampleCoding.SHORT, SampleCoding.INT)
_MOST_DATA = 0xFFFF
_SET_INDEX, _LEGACY = "TVLA:SET_INDEX", "LEGACY_DATA"
# So many inputs of a TVLA set show whether it is the fixed one.
_COMPARED = 1_000
# What trsfile raises for a header that it cannot understand
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, struct.error)


def write(path: Path, traces: Traces) -> None:
    """Replace the file atomically, with records that have named parameters."""
    data = {
        _PARAMETERS[name]: rows.reshape(len(traces), -1)
        for name, rows in traces.arrays().items()
        if name in _PARAMETERS and rows.size
    }
    headers = _headers(traces.samples, data, traces.notes)
    with files.replacing(path) as partial:
        # A mapped file on a full disk would kill the process.
        trsfile.open(str(partial), "w", headers=headers, use_mmap=False).close()
        with partial.open("ab") as stream:
            for block in blocks(traces.samples):
                records = np.zeros(len(traces.samples[block]), _record(headers))
                records["samples"] = traces.samples[block]
                records["data"] = np.hstack([records["title"], *(d[block] for d in data.values())])
                stream.write(records.tobytes())


def _headers(samples: Array, data: dict[str, Array], notes: str) -> dict[Any, Any]:
    if (size := sum(rows.shape[1] for rows in data.values())) > _MOST_DATA:
        raise TesseraError(f"a .trs file holds {_MOST_DATA:,} bytes of data a trace, not {size:,}")
    definitions = TraceParameterDefinitionMap()
    for name, rows in data.items():
        definitions.append(name, ParameterType.BYTE, rows.shape[1])
    exact = (coding for coding in _INTEGERS if np.can_cast(samples.dtype, coding.format))
    return {
        Header.NUMBER_TRACES: len(samples),
        Header.NUMBER_SAMPLES: samples.shape[1],
        Header.SAMPLE_CODING: next(exact, SampleCoding.FLOAT),
        Header.LENGTH_DATA: size,
        Header.TITLE_SPACE: 0,
        Header.DESCRIPTION: notes,
        Header.TRACE_PARAMETER_DEFINITIONS: definitions,
        Header.TRACE_SET_PARAMETERS: TraceSetParameterMap(),
    }


def _record(headers: dict[Any, Any]) -> np.dtype[Any]:
    sample = np.dtype(headers[Header.SAMPLE_CODING].format).newbyteorder("<")
    return np.dtype(
        [
            ("title", np.uint8, (headers.get(Header.TITLE_SPACE, 0),)),
            ("data", np.uint8, (headers.get(Header.LENGTH_DATA, 0),)),
            ("samples", sample, (headers[Header.NUMBER_SAMPLES],)),
        ]
    )


@contextmanager
def opened(path: Path) -> Iterator[list[Traces]]:
    """Map the records, and load their data."""
    try:
        with trsfile.open(str(path), "r", ignore_unknown_tags=True) as file:
            headers = file.get_headers()
    except _DAMAGE as error:
        raise TesseraError(f"it is not a .trs file, or it was cut short ({error})") from error
    if not (count := headers[Header.NUMBER_TRACES]):
        raise TesseraError("it has no traces")
    # trsfile has checked that the records end where the file does.
    record = _record(headers)
    records = np.memmap(path, record, "r", path.stat().st_size - count * record.itemsize, count)
    definitions = headers.get(Header.TRACE_PARAMETER_DEFINITIONS, {})
    data = _named(definitions, records["data"]) or _at_offsets(headers, records["data"])
    is_labelled = bool(data)
    shared = headers.get(Header.TRACE_SET_PARAMETERS, {})
    if "key" not in data and "KEY" in shared:
        data["key"] = np.array(list(shared["KEY"].value))
    traces = validated(records["samples"], data, headers.get(Header.DESCRIPTION, ""))
    if not is_labelled:
        rest = records["data"]
        if _SET_INDEX in definitions:
            rest = _values(definitions[_LEGACY], rest) if _LEGACY in definitions else rest[:, :0]
        traces = identify(path, traces, np.array(rest))
    if traces.fixed is None and _SET_INDEX in definitions:
        sets = _values(definitions[_SET_INDEX], records["data"])[:, 0]
        traces = replace(traces, fixed=_fixed_set(path, traces, sets, shared))
    yield [traces]


def _named(definitions: dict[str, Any], data: Array) -> dict[str, Array]:
    names = recognise(definitions)
    if not names and _SET_INDEX not in definitions and set(definitions) - {_LEGACY}:
        raise TesseraError(f"it has no parameter INPUT; it has {', '.join(definitions)}")
    return {ours: _values(definitions[name], data) for ours, name in names.items()}


def _values(definition: Any, data: Array) -> Array:
    size = definition.param_type.byte_size
    values = _field(data, definition.offset, definition.length * size)
    return np.ascontiguousarray(values).view(f"<i{size}") if size > 1 else values


def _fixed_set(path: Path, traces: Traces, sets: Array, shared: dict[str, Any]) -> Array | None:
    """Take the set that `TVLA:SET<n>` calls fixed, or else the one with fewer distinct inputs.

    The choice between two sets only gives t its sign.
    """
    numbers = np.unique(sets)
    if len(numbers) != 2:
        log.warning(f"{path}: {_SET_INDEX} is not used, as it has {len(numbers)} values, not 2")
        return None
    inputs = np.hstack([traces.textin, traces.key])

    def likelihood(number: int) -> tuple[bool, bool, float, int]:
        name = str(getattr(shared.get(f"TVLA:SET{number}"), "value", "")).lower()
        rows = inputs[sets == number][:_COMPARED]
        return "fix" in name, "rand" not in name, -len(set(map(bytes, rows))) / len(rows), number

    return np.asarray(sets == max(numbers, key=likelihood))


def _at_offsets(headers: dict[Any, Any], data: Array) -> dict[str, Array]:
    return {
        name: _field(data, headers.get(offset, 0), headers[length])
        for name, (offset, length) in _OLD_HEADERS.items()
        if headers.get(length, 0) > 0
    }


def _field(data: Array, offset: int, length: int) -> Array:
    if not 0 <= offset <= data.shape[1] - length:
        raise TesseraError(f"its header places data outside the {data.shape[1]} bytes of a trace")
    return data[:, offset : offset + length]
