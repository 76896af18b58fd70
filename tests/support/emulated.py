"""Emulated boards that tests share. Import the fixtures that you use, and `ulx3s_build` too."""

from dataclasses import replace

import pytest

from tessera.boards import Board
from tessera.emulator import build_emulator, emulate
from tests.conftest import BUILD


def fast_board(name="ulx3s"):
    """A board whose UART takes four clocks a bit, so that little time goes into the line."""
    board = Board(name, BUILD / "tests")
    return replace(board, baud=board.clock_hz // 4)


def power_on(board, **options):
    """Start the one build of a board that all tests use, which has the masks-off switch."""
    return emulate(board, evaluation=True, **options)


@pytest.fixture(scope="session")
def ulx3s_build():
    """The ULX3S as a Board whose emulator is built."""
    build_emulator(board := fast_board(), evaluation=True)
    return board


@pytest.fixture
def ulx3s(ulx3s_build):
    """A ULX3S that was just powered on. `open_port(ulx3s.board)` reaches it."""
    with power_on(ulx3s_build) as emulator:
        yield emulator


def on(emulator):
    """The options that send a command to an emulated board."""
    board = emulator.board
    return f"--board={board.name}", f"--baud={board.baud_rate}", f"--port={board.port}"


# The cycle after reset in which the entropy source seeds the generator
SEED_CYCLE = 16_386
