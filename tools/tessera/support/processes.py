"""Child processes that never outlive the command, however it ends."""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_GRACE_SECONDS = 5


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a program until the block ends. On Linux it also ends if this process is killed."""
    tether = ["setpriv", "--pdeathsig=KILL", "--"] if shutil.which("setpriv") else []
    process = subprocess.Popen([*tether, *command], **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def background(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a child that gets neither the terminal's input nor its Ctrl-C."""
    with child(command, stdin=subprocess.DEVNULL, start_new_session=True, **options) as process:
        yield process


def serve(parent: int) -> None:
    """Make this process a worker, which leaves Ctrl-C to its parent and ends when that does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
