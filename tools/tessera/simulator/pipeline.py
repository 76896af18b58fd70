"""Reads the order of the core's pipeline from the values of its signals, cycle by cycle."""

import numpy as np

from tessera.support.arrays import Array


def completions(summing: Array) -> Array:
    """Say for each cycle when the result of its instruction is in the execute stage.

    That is the same cycle, except for a detached addition: then it is when `summing` ends.
    """
    edges = np.diff((summing != 0).astype(int), prepend=0)
    cycles, ends = np.arange(len(summing)), np.flatnonzero(edges < 0)
    cycles[np.flatnonzero(edges > 0)[: len(ends)]] = ends
    return cycles
