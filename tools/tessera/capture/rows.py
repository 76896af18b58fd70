"""Turns an operation's inputs and outputs into the columns of a trace file."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tessera.capture.settings import KEY
from tessera.formats.traces import Traces
from tessera.spec import Operation
from tessera.support.arrays import Array


def labelled(
    operation: Operation,
    samples: Array,
    inputs: Mapping[str, Array],
    outputs: Sequence[Mapping[str, bytes]],
    fixed: Array | None,
) -> Traces:
    """Put each trace's plain data beside its samples."""
    joined = [b"".join(each[output.name] for output in operation.outputs) for each in outputs]
    return Traces(
        samples,
        _joined(len(samples), (rows for name, rows in inputs.items() if name != KEY)),
        np.array([np.frombuffer(each, np.uint8) for each in joined]),
        _joined(len(samples), (rows for name, rows in inputs.items() if name == KEY)),
        fixed=fixed,
    )


def trace_bytes(operation: Operation, samples: int) -> int:
    """Return about the size of one trace with its data and its class."""
    data = [each.size for each in operation.inputs] + [each.size for each in operation.outputs]
    return 4 * samples + sum(data) + 1


def _joined(count: int, arrays: Iterable[Array]) -> Array:
    return np.hstack([np.zeros((count, 0), np.uint8), *arrays])
