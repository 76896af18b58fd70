"""Time as a board sees it. An emulated board's passes at whatever pace its simulation runs."""

import fcntl
import os
import struct
import sys
import termios

_WINDOW = struct.Struct("4H")
_MARK = 0x7E55


def emulated_time(fd: int) -> float | None:
    """Return the seconds that sim/emulator/terminal.h shows on a port, if it does."""
    if sys.platform != "linux":
        return None
    try:
        mark, *words = _WINDOW.unpack(fcntl.ioctl(fd, termios.TIOCGWINSZ, bytes(_WINDOW.size)))
    except OSError:
        return None
    return sum(int(w) << 16 * i for i, w in enumerate(words)) / 1e6 if mark == _MARK else None


def is_pseudo_terminal(fd: int) -> bool:
    """Say whether a program, and not an adapter, is at the other end of a port."""
    return os.ttyname(fd).startswith(("/dev/pts/", "/dev/ttys"))
