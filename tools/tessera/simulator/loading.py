"""Loads a simulator's library from nothing but bytes.

This module travels to Dask's workers with each batch, so it imports nothing of Tessera's.
"""

import ctypes
import hashlib
import os
import tempfile
from collections.abc import Mapping
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

# For each C function, its result and then its arguments
Prototypes = Mapping[str, tuple[Any, ...]]

# What is dear to make, and so outlives a batch. A worker of a cluster gets a new copy of this
# module with each batch, so it passes a dictionary of its own in place of this process's.
Kept = dict[object, Any]
KEPT: Kept = {}

FUNCTIONS: Prototypes = {
    "sim_new": (c_void_p,),
    "sim_delete": (None, c_void_p),
    "sim_ram_bytes": (c_size_t, c_void_p),
    "sim_read": (None, c_void_p, c_size_t, c_void_p, c_size_t),
    "sim_write": (None, c_void_p, c_size_t, c_char_p, c_size_t),
    "sim_reset": (None, c_void_p, c_char_p),
    "sim_run": (c_int, c_void_p, c_uint64, c_bool),
    "sim_send": (None, c_void_p, c_char_p, c_size_t),
    "sim_end_waves": (c_int, c_void_p),
}


def address(array: Array | None) -> int:
    """Return a pointer to an array, or a null one."""
    return 0 if array is None else int(array.ctypes.data)


def load(code: bytes, functions: Prototypes, kept: Kept) -> Any:
    """Load a copy of a library, since a path that was rebuilt would give the earlier build."""
    key = hashlib.sha256(code).digest(), *functions
    if key not in kept:
        with tempfile.NamedTemporaryFile(suffix=".so") as file:
            file.write(code)
            file.flush()
            library = ctypes.CDLL(file.name)
        for name, (result, *arguments) in functions.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
        kept[key] = library
    return kept[key]


def end_waves(library: Any, soc: int) -> None:
    """Close a SoC's waveforms, and fail if they are not whole."""
    if code := library.sim_end_waves(soc):
        raise OSError(code, os.strerror(code))
