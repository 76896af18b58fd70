"""Each link is broken in turn, on stand-ins and an emulated board. No test opens a USB device."""

from dataclasses import replace

import chipwhisperer
import pytest

from tessera.doctor import State, examine
from tessera.serial import loader, scope, usb
from tessera.toolchain import executables
from tests.support.emulated import ulx3s, ulx3s_build  # noqa: F401
from tests.support.helpers import tessera, write_files
from tests.support.stand_in_scope import Scope, Soc

LINKS = ["tools", "permissions", "bitstream", "clock", "UART", "entropy", "trigger", "scope"]


@pytest.fixture(autouse=True)
def _empty_bus(tmp_path, monkeypatch):
    monkeypatch.setattr(usb, "LISTING", tmp_path / "listing")
    monkeypatch.setattr(usb, "NODES", tmp_path / "nodes")


class Desk:
    """A CW312T-A35 on a Lite, with a method for each thing that can be wrong."""

    def __init__(self, board, patch, folder):
        self.board, self.patch, self.folder = replace(board, name="cw312-a35"), patch, folder
        self.soc = Soc(board, evaluation=False)
        self.scope = Scope("lite", self.soc)
        listed = {"idVendor": "2b3e\n", "idProduct": "ace2\n", "busnum": "1\n", "devnum": "12\n"}
        write_files(folder, {f"listing/1-1/{name}": text for name, text in listed.items()})
        write_files(folder, {"nodes/001/012": ""})
        patch.setattr(chipwhisperer, "scope", self.scope.open)
        patch.setattr(loader, "attention", self.soc.attention)
        patch.setattr(loader, "load", self.soc.load)
        patch.setattr(scope, "_LOCK_SECONDS", 0)

    def answer(self, **changes):
        hello = replace(self.soc.attention(None), **changes)
        self.patch.setattr(loader, "attention", lambda _: hello)

    def no_compiler(self):
        self.patch.setattr(executables, "GCC", "riscv64-unknown-elf-none")

    def unplugged(self):
        (self.folder / "listing/1-1/idVendor").unlink()

    def forbidden(self):
        (self.folder / "nodes/001/012").unlink()

    def empty(self):
        self.scope.io.pdid_state = False

    def released(self):
        self.answer(wipes=False)

    def unlocked(self):
        self.scope.locks = False

    def adc_unlocked(self):
        self.scope.generator.adc_works = False

    def silent(self):
        self.soc.flashed = False

    def other_clock(self):
        self.answer(clock_hz=35_000_000)

    def other_baud(self):
        def attention(_):
            raise loader.WrongBaudError("give BAUD=115200")

        self.patch.setattr(loader, "attention", attention)

    def no_entropy(self):
        self.answer(entropy_ok=False)

    def no_trigger(self):
        self.scope.miss_after = 0

    def no_probe(self):
        self.scope.has_probe = False


@pytest.fixture
def desk(board, monkeypatch, tmp_path):
    return Desk(board, monkeypatch, tmp_path)


def test_a_whole_chain(desk):
    assert [link[:2] for link in examine(desk.board)] == [(name, State.OK) for name in LINKS]
    assert not desk.scope.opened


@pytest.mark.parametrize(
    ("fault", "link", "remedy"),
    [
        (Desk.no_compiler, "tools", "make setup"),
        (Desk.unplugged, "permissions", "Plug it in"),
        (Desk.forbidden, "permissions", "make udev"),
        (Desk.empty, "bitstream", "make BOARD=cw312-a35 flash"),
        (Desk.released, "bitstream", "make BOARD=cw312-a35 flash"),
        (Desk.unlocked, "clock", "plug it in again"),
        (Desk.adc_unlocked, "clock", "ADC does not lock"),
        (Desk.silent, "clock", "HS2 reaches"),
        (Desk.other_clock, "clock", "Check BOARD="),
        (Desk.other_baud, "UART", "BAUD=115200"),
        (Desk.no_entropy, "entropy", "Press reset"),
        (Desk.no_trigger, "trigger", "TIO4"),
        (Desk.no_probe, "scope", "Connect the shunt"),
    ],
)
def test_the_first_broken_link_is_named_with_its_remedy(desk, fault, link, remedy):
    fault(desk)
    *before, last = examine(desk.board)
    assert (last.name, last.state) == (link, State.FAILED)
    assert remedy in last.detail
    assert [each.name for each in before] == LINKS[: LINKS.index(link)]
    assert not desk.scope.opened


def test_an_emulated_board_without_a_scope(ulx3s):  # noqa: F811
    states = [link.state for link in examine(ulx3s.board)]
    assert states == [State.OK] * 6 + [State.SKIPPED] * 2


def test_the_command(board):
    done = tessera("doctor", build=board.build_root)
    assert (done.returncode, done.stdout.count(" ok ")) == (0, 2)
    done = tessera("doctor", "--board=ulx3s", "--port=/none", build=board.build_root)
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1].startswith("permissions  FAILED   there is no serial port")
