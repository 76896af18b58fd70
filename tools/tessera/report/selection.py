"""Narrows a page to some implementations."""

from dataclasses import replace

from tessera.report.records import Results
from tessera.support import patterns


def select(results: Results, only: str) -> Results:
    """Keep the cycles, leakage and faults of the named implementations, and all of the hardware."""
    names = [each.name for each in (*results.bench, *results.leakage, *results.faults)]
    ciphers = {name: name.partition("/")[0] for name in names}
    chosen = patterns.choose("stored result", only, filter(None, [*ciphers.values(), *names]))
    kept = {name for name in names if name in chosen or ciphers[name] in chosen}
    return replace(
        results,
        bench=[each for each in results.bench if each.name in kept],
        leakage=[each for each in results.leakage if each.name in kept],
        faults=[each for each in results.faults if each.name in kept],
    )
