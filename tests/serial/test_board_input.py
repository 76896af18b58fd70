"""INPUT= on a board: any bytes reach a program of any slowness, or else the user is told."""

# ruff: noqa: F811
import random
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessera.serial import framed, loader
from tessera.serial.port import SerialPort
from tessera.serial.records import Exited
from tessera.support.errors import LinkError
from tessera.target import run
from tests.support.emulated import ulx3s, ulx3s_build  # noqa: F401
from tests.support.helpers import write_files

FIELDS = bytes.fromhex("f5b007fe 03071800") + bytes(12)
EXIT_RECORD = FIELDS + zlib.crc32(FIELDS).to_bytes(4, "little")
AWKWARD = loader.ATTENTION + b"\0" + EXIT_RECORD + b"\xa7\xa7\xff" + bytes(range(256))
PAUSE = "for (volatile int n = 0; n < 15000; n++) {}"


@pytest.fixture
def run_with(tmp_path):
    def run_with(board, body, data):
        source = f'#include "uart.h"\nint main(void) {{ {body} }}\n'
        write_files(tmp_path, {"main.c": source})
        (tmp_path / "input").write_bytes(data)
        output = []
        ending = run.run(
            board, tmp_path / "main.c", [], output.append, uart_input=tmp_path / "input"
        )
        return ending, b"".join(output)

    return run_with


def echo(count, between=""):
    return f"for (int i = 0; i < {count}; i++) {{ {between} uart_put(uart_get()); }}"


@pytest.mark.parametrize(
    "between",
    ["", f"if (i % 700 < 2) {PAUSE}", "if (i == 1990) uart_slow(1);"],
    ids=["fast", "pausing", "uart_slow"],
)
def test_any_bytes_arrive_and_come_back(ulx3s, run_with, between):
    data = AWKWARD + random.Random(1).randbytes(2000 - len(AWKWARD))
    ending, output = run_with(ulx3s.board, echo(len(data), between), data)
    assert ending.ok, ending.message
    assert output == data
    assert "read only" not in ending.message


def test_input_that_is_left_unread_is_counted(ulx3s, run_with):
    ending, _ = run_with(ulx3s.board, "uart_get(); uart_get();", AWKWARD * 3)
    assert ending.ok
    assert ending.message.endswith("It read only 2 of the input's 900 bytes")


@pytest.mark.parametrize("instead", [b"", b"!", b"??"], ids=["lost", "damaged", "doubled"])
def test_a_bad_line_is_noticed(ulx3s, run_with, monkeypatch, instead):
    write = SerialPort.write

    def noisy(port, data):
        write(port, data.replace(b"?", instead) if data.startswith(b"abc") else data)

    monkeypatch.setattr(SerialPort, "write", noisy)
    with pytest.raises(LinkError, match=r"input was lost or damaged after [34] bytes"):
        run_with(ulx3s.board, "for (int i = 0; i < 5; i++) uart_get();", b"abc?efg")


def test_a_receipt_for_nothing_and_a_damaged_record_are_noise():
    with pytest.raises(LinkError, match="after 0 bytes"):
        framed.Input(b"").check(framed.Receipt(0))
    with pytest.raises(LinkError, match="record was damaged"):
        framed.Splitter().feed(EXIT_RECORD[:-1] + b"?")


@given(st.integers(1, 40))
def test_the_stream_may_be_cut_anywhere(step):
    stream, splitter = b"a\xf7\xf5\xf6\xf7\xf7\xf6\xf6\nb" + EXIT_RECORD, framed.Splitter()
    items = [i for at in range(0, len(stream), step) for i in splitter.feed(stream[at : at + step])]
    receipts = framed.Receipt(0xF7), framed.Receipt(0x0A)
    assert items == [b"a", b"\xf5", receipts[0], b"\xf6", receipts[1], b"b", Exited(7)]
