"""What a result on recorded traces depends on."""

from pathlib import Path

from tessera.formats import trace_files
from tessera.results.identity import Identity, describe, identify_traces


def identify(file: Path) -> Identity:
    """Describe a trace file, with any loose arrays that are read with it."""
    identity = identify_traces(file)
    beside = describe(each.resolve() for each in trace_files.companions(file))
    return identity.model_copy(update={"data": identity.data | beside})
