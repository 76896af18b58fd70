"""A disk that is full, for as long as a block lasts."""

import resource
import sys
from contextlib import contextmanager
from unittest import mock


@contextmanager
def room_for(size):
    """Have the system refuse to write beyond so many bytes of a file."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # Python would keep the truncated bytecode of a module that it imports meanwhile.
        with mock.patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
