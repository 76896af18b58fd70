"""The boot ROM and its loader, on the ULX3S's top level at four clocks a bit."""

import random
import re
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessera.boards import Board
from tessera.elf import RAM_BYTES
from tessera.emulator import emulate
from tessera.firmware import images
from tessera.serial import loader
from tessera.serial.port import open_port
from tessera.serial.records import Exited, Refused, Reset, Scanner, Started
from tessera.simulator import soc
from tessera.toolchain.make import Make

PROGRAM = Path(__file__).with_name("boot_program.c")
FRESH = b"az0"
RESTARTED = Reset("its reset button", restarted=True)
WAITING = Reset("its reset button", restarted=False)


class Bench:
    def __init__(self, emulator, port):
        self.emulator, self.port = emulator, port

    def expect(self, *items):
        """Read exactly these records and bytes."""
        scanner = Scanner()
        for item in items:
            if isinstance(item, bytes):
                assert b"".join(self.read(1) for _ in item) == item
            else:
                assert self.record(scanner) == item

    def record(self, scanner):
        while not (found := scanner.feed(self.read(scanner.wanted))):
            pass
        return found[0]

    def read(self, size):
        data = self.port.read(size, self.port.patience)
        assert data, "the board is silent"
        return data

    def start(self, image, commands=b"", **options):
        loader.load(self.port, image, **options)
        self.expect(FRESH)
        for command in commands:
            self.port.write(bytes([command]))
            self.expect(bytes([command]))

    def refusal(self, data):
        self.port.write(data)
        record = self.record(Scanner())
        assert isinstance(record, Refused)
        return record.reason

    def still_loads(self, image):
        """Without another call for attention, which would hide a stuck ROM."""
        self.port.write(loader.request(image))
        self.expect(Started(), FRESH)


@pytest.fixture(scope="module")
def ulx3s(board):
    usual = Board("ulx3s", board.build_root)
    return replace(usual, baud=usual.clock_hz // 4)


@pytest.fixture(scope="module")
def emulator(ulx3s):
    with emulate(ulx3s) as running:
        yield running


@pytest.fixture
def bench(emulator):
    with open_port(emulator.board) as port:
        loader.attention(port)
        yield Bench(emulator, port)


@pytest.fixture(scope="module")
def image(board):
    return images.build_program(board.build, PROGRAM)


def with_data(board, size):
    source = board.build / "boot" / f"data{size}.c"
    text = f"#define DATA_BYTES {size}\n{PROGRAM.read_text()}"
    source.parent.mkdir(parents=True, exist_ok=True)
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
    return images.build_program(board.build, source)


def test_the_greeting_describes_the_soc(bench, ulx3s):
    hello = loader.attention(bench.port)
    assert (hello.clock_hz, hello.ram_bytes) == (ulx3s.clock_hz, RAM_BYTES)
    assert hello.extensions == 0x41B
    assert hello.entropy_ok
    assert hello.wipes


def test_a_new_board_has_no_image_and_reports_a_failed_entropy_source(ulx3s, monkeypatch):
    monkeypatch.setenv("TESSERA_ENTROPY", "stuck")
    with emulate(ulx3s) as emulator, open_port(emulator.board) as port:
        hello = loader.attention(port)
        assert not hello.entropy_ok
        emulator.press_reset()
        Bench(emulator, port).expect(WAITING)


def test_an_exit_is_reported_and_the_button_runs_the_image_again(bench, image):
    bench.start(image, b"d")
    bench.port.write(b"x\xa7")
    bench.expect(Exited(0xA7))
    bench.emulator.press_reset()
    bench.expect(RESTARTED, FRESH)


@pytest.mark.parametrize("state", [b"h", b"t", b"s"], ids=["hung", "talking", "slow"])
def test_a_load_interrupts_whatever_runs(bench, image, state):
    bench.start(image, state)
    bench.start(image, b"d")


def test_the_slow_rate_is_a_sixth_until_the_next_reset(bench, image, ulx3s):
    bench.start(image, b"s")
    bench.port.baud = ulx3s.baud // 6
    bench.port.write(b"d")
    bench.expect(b"d")
    bench.port.baud = ulx3s.baud
    bench.emulator.press_reset()
    bench.expect(RESTARTED, FRESH)


def test_the_simulators_line_follows_the_slow_rate(board, image):
    simulator = soc.start(board, image)

    def echo_cycles(command):
        simulator.send(command)
        for cycles in range(0, 1000, 10):
            if answer := simulator.receive():
                assert answer == command
                simulator.run(100)
                return cycles
            simulator.run(10)
        raise AssertionError("no echo")

    simulator.run(5000)
    assert simulator.receive() == FRESH
    assert echo_cycles(b"s") < 150
    assert 450 < echo_cycles(b"d") < 550


def test_a_restart_restores_the_data_each_time(bench, image):
    bench.start(image, b"dm")
    assert not loader.attention(bench.port).was_reset
    for _ in range(2):
        bench.emulator.press_reset()
        bench.expect(RESTARTED, FRESH)
        bench.port.write(b"d")
        bench.expect(b"d")


def test_the_host_learns_of_a_reset_during_a_load(bench, image, monkeypatch):
    bench.start(image)
    write = bench.port.write

    def interrupted(data):
        write(data[:99])
        if len(data) > 99:
            bench.emulator.press_reset()

    monkeypatch.setattr(bench.port, "write", interrupted)
    with pytest.raises(loader.LoadError, match="reset by its reset button while it loaded"):
        loader.load(bench.port, image)


def test_a_quiet_restart_sends_nothing_but_is_remembered(bench, image):
    bench.start(image, b"d", quiet=True)
    bench.emulator.press_reset()
    bench.expect(FRESH)
    assert loader.attention(bench.port).was_reset


def test_a_damaged_image_is_not_restarted(bench, image):
    bench.start(image, b"c", quiet=True)
    bench.emulator.press_reset()
    bench.expect(WAITING)
    bench.still_loads(image)


def test_a_program_cannot_write_the_record_of_its_image(bench, image):
    bench.start(image)
    bench.port.write(b"w")
    bench.expect(b"\ntrap: store to an unmapped address")


def test_large_data_is_restored_unless_the_heap_has_reached_its_copy(bench, board):
    bench.start(with_data(board, 5001), b"d")
    bench.emulator.press_reset()
    bench.expect(RESTARTED, FRESH)
    bench.port.write(b"m")
    bench.expect(b"m")
    bench.emulator.press_reset()
    bench.expect(WAITING)


@pytest.mark.parametrize("size", [5, pytest.param(100_000, marks=pytest.mark.slow)])
def test_data_without_a_copy_restarts_only_while_unchanged(bench, board, image, size):
    if size == 5:
        # All of it writable, too large for the ROM's store, and stripped of the heap's symbols
        memory = image.memory.ljust(4100, b"\0")
        uncopied = replace(image, memory=memory, symbols={}, writable=range(len(memory)))
    else:
        uncopied = with_data(board, size)
    bench.start(uncopied)
    bench.emulator.press_reset()
    bench.expect(RESTARTED, FRESH)
    bench.port.write(b"d")
    bench.expect(b"d")
    bench.emulator.press_reset()
    bench.expect(WAITING)


@pytest.mark.parametrize("size", [6000, pytest.param(RAM_BYTES, marks=pytest.mark.slow)])
def test_an_image_may_hold_any_bytes(bench, image, size):
    awkward = image.memory + (loader.ATTENTION + b"\0") * 3 + b"\xa7" * 99
    memory = awkward + random.Random(1).randbytes(size - len(awkward) - 1) + b"\xa7"
    bench.start(replace(image, memory=memory))


@pytest.mark.slow
def test_power_on_and_a_debuggers_reset_start_nothing(image, tmp_path):
    (tmp_path / "request.bin").write_bytes(loader.request(image))
    log = Make("tests/serial/boot_debugger.mk", tmp_path).run("Running the test bench")
    sent = bytes.fromhex("".join(re.findall(r"^byte (..)$", log, re.MULTILINE)))
    assert Scanner().feed(sent) == [
        Reset("power-on", restarted=False),
        Started(),
        FRESH,
        Reset("a debugger", restarted=False),
    ]
    state = sent[-24:][6]
    assert not state & 1, "the button would restore the old image's data into the debugger's"


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :]


def header(*words):
    fields = struct.pack("<6I", *words)
    return b"L" + (fields + struct.pack("<I", zlib.crc32(fields))).replace(b"\xa7", b"\xa7\xff")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda good: good[:-1], "cut off"),
        (lambda _: header(RAM_BYTES + 1, 0, 0, 0, 0, 0) + b"abcd", "larger than RAM"),
        (lambda _: header(0, 0, 0, 0, 0, 0), "empty"),
        (lambda _: header(4, 0, 0x4000_0000, 4, 0x1_2020, 0) + b"abcd", "header"),
        (lambda _: header(4, 0, 0x1_1004, 4, 0x8000_0000, 0) + b"abcd", "header"),
    ],
    ids=["cut off", "oversized", "empty", "bad address", "the ROM's registers"],
)
def test_a_bad_load_is_refused_and_can_be_repeated(bench, image, spoil, reason):
    assert reason in bench.refusal(spoil(loader.request(image)))
    bench.still_loads(image)


@pytest.mark.parametrize(
    ("place", "reason", "then"), [(2, "header", RESTARTED), (500, "checksum", WAITING)]
)
def test_only_a_good_header_ends_the_old_image(bench, image, place, reason, then):
    bench.start(image)
    loader.attention(bench.port)
    assert reason in bench.refusal(flipped(loader.request(image), place))
    bench.emulator.press_reset()
    bench.expect(then)


@pytest.mark.parametrize(("seed", "lead"), [(1, loader.ATTENTION[:-1]), (2, b"L")])
def test_the_rom_survives_garbage(bench, image, seed, lead):
    bench.refusal(lead + random.Random(seed).randbytes(2000))
    bench.still_loads(image)


def test_a_cut_off_load_needs_no_time_out_before_the_next(bench, image):
    bench.port.write(loader.request(image)[:100] + loader.ATTENTION[:5])
    bench.start(image)


def test_the_host_names_a_load_that_was_damaged_or_is_too_large(bench, image, monkeypatch):
    with pytest.raises(loader.LoadError, match="does not fit"):
        loader.load(bench.port, replace(image, memory=bytes(RAM_BYTES + 1)))
    write = bench.port.write
    with monkeypatch.context() as patch:
        patch.setattr(bench.port, "write", lambda d: write(flipped(d, 99) if len(d) > 99 else d))
        with pytest.raises(loader.LoadError, match=r"refused .* checksum"):
            loader.load(bench.port, image)
    bench.start(image)


def record(kind, detail):
    fields = bytes.fromhex("f5b007fe") + struct.pack("<BBBxIII", kind, detail, 0x10, 0, 1, 2)
    return fields + struct.pack("<I", zlib.crc32(fields))


class Line:
    """A port whose far end is a function of the baud rate and the tag."""

    patience = 1.0

    def __init__(self, baud, answer):
        self.baud, self.answer, self.pending = baud, answer, b""

    def write(self, data):
        self.pending += self.answer(self.baud, data[-1])

    def read(self, size, _timeout):
        data, self.pending = self.pending[:size], self.pending[size:]
        return data


def answering_at(rate):
    return lambda baud, tag: record(0, tag) if baud == rate else b""


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (lambda *_: b"", loader.SilenceError, "silent"),
        (lambda *_: b"\xf5\x81", loader.NoiseError, r"noise \(f5 81"),
        (lambda _, tag: flipped(record(0, tag), 9), loader.NoiseError, "noise"),
        (lambda _, tag: record(0, tag ^ 0x80), loader.SilenceError, "no answer"),
        (answering_at(115_200), loader.WrongBaudError, "answers at 115200 baud, not at 230400"),
    ],
    ids=["silence", "noise", "damaged greeting", "stale greeting", "wrong rate"],
)
def test_a_failed_call_is_explained(answer, error, words):
    line = Line(230_400, answer)
    with pytest.raises(error, match=words):
        loader.attention(line)
    assert line.baud == 230_400


def test_a_port_left_at_the_slow_rate_goes_back():
    line = Line(38_400, answering_at(230_400))
    hello = loader.attention(line)
    assert hello.entropy_ok
    assert not hello.wipes
    assert line.baud == 230_400


OUTPUT = st.lists(st.binary(max_size=8) | st.integers(1, 23).map(lambda n: record(3, 1)[:n]))


@given(OUTPUT, OUTPUT, st.integers(1, 40))
def test_records_are_found_however_the_stream_is_cut(before, after, step):
    before, after = (b"-".join(parts) + b"-" for parts in (before, after))
    stream, scanner = before + record(3, 7) + after, Scanner()
    items = [i for at in range(0, len(stream), step) for i in scanner.feed(stream[at : at + step])]
    at = items.index(Exited(7))
    assert b"".join(items[:at]) == before
    assert b"".join(items[at + 1 :]) + scanner.flush() == after
