"""Trace files that are small enough to read or write in one piece."""

from tessera.formats import trace_files
from tessera.formats.traces import Traces


def read_traces(path):
    with trace_files.opened(path) as file:
        samples = file.samples[:, :]
        return Traces(samples, file.textin, file.textout, file.key, file.notes, file.fixed)


def write_traces(path, traces):
    with trace_files.writer(path, traces.notes) as stream:
        stream.append(traces)
