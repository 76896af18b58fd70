import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tessera.boards import Board
from tessera.support.sources import ROOT
from tessera.target import trials

BUILD = Path(os.environ.get("BUILD", ROOT / "build")).absolute()
os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(BUILD / "cache" / "hypothesis"))
os.environ["TESSERA_STRICT"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# The compiler makes millions of small objects, and collecting after every 700 takes a quarter
# of its time.
gc.set_threshold(50_000)
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    """Most tests need not try their code on thousands of inputs. `monkeypatch.undo()` does."""
    monkeypatch.setattr(trials, "_MOST_RUNS", 8)


@pytest.fixture
def remarks(caplog):
    """What the library says while it works, in `remarks.text`."""
    caplog.set_level("INFO", "tessera")
    return caplog


@pytest.fixture(scope="session")
def board():
    """The simulator, with a build directory that all tests share and users' results are not in."""
    return Board(build_root=BUILD / "tests")


@pytest.fixture(scope="session")
def vectors():
    """The folder of the project's own known-answer files."""
    return ROOT / "tests" / "vectors"
