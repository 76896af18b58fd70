"""A disk that is full, for as long as a block lasts."""

import resource
from contextlib import contextmanager


@contextmanager
def room_for(size):
    """Have the system refuse to write beyond so many bytes of a file."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
