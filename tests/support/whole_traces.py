"""Trace files that are small enough to read or write in one piece."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tessera.formats import trace_files
from tessera.formats.traces import Traces


def read_traces(path):
    with trace_files.opened(path) as file:
        samples = file.samples[:, :]
        return Traces(samples, file.textin, file.textout, file.key, file.notes, file.fixed)


def write_traces(path, traces):
    trace_files.check_writable(path)
    with TemporaryDirectory(dir=path.parent) as scratch:
        stream = trace_files.Writer(path, traces.notes, Path(scratch))
        stream.append(traces)
        stream.finish()
