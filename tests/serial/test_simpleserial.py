"""The harness's protocol, on the RTL's UART."""

import pytest
from cobs import cobs
from hypothesis import given
from hypothesis import strategies as st

from tessera.firmware.layout import USUAL_ARENA as ARENA_BYTES
from tessera.serial.simpleserial import crc8, decode_reply, encode_request
from tessera.support.errors import TesseraError
from tessera.target.session import Session
from tests.support.implementations import select


@pytest.fixture(scope="module")
def harness(board):
    return Session(board, *select("aes/ise-masked")).harness


def status_of(harness, frame):
    harness.link.send(frame)
    kind, data = decode_reply(harness.link.receive_frame())
    assert kind == "e"
    return data[0]


def framed(body):
    return cobs.encode(body + bytes([crc8(body)])) + b"\0"


def test_the_version_exchange_byte_for_byte(harness):
    assert encode_request("v") == bytes.fromhex("02 76 01 02 79 00")
    harness.link.send(b"\0\0" + encode_request("v"))
    reply = harness.link.receive_frame() + harness.link.receive_frame()
    assert reply == bytes.fromhex("05 72 01 03 4e 00 03 65 01 02 eb 00")


def test_the_list_of_commands(harness):
    assert harness.command("w") == b"vwSWRCMH"


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (encode_request("?"), 1),
        (bytes.fromhex("02 76 01 02 78 00"), 2),
        (framed(b"v\0\5abc"), 4),
        (b"\1" * 400 + b"\0", 4),
        (encode_request("W", 0, b"abcdef")[:6] + b"\0", 5),
        (encode_request("W", 0, b"\1"), 4),
        (encode_request("R", 250, b"\0\0"), 4),
        (encode_request("C", 0, bytes(35)), 4),
        (encode_request("C", 0, bytes(36)), 16),
        (encode_request("W", 0, (ARENA_BYTES - 1).to_bytes(2, "little") + b"ab"), 16),
        (encode_request("R", 1, ARENA_BYTES.to_bytes(2, "little")), 16),
    ],
)
def test_bad_requests_get_their_code_and_do_no_harm(harness, frame, code):
    assert status_of(harness, frame) == code
    assert harness.command("v") == b"\3"


@given(offset=st.integers(0, ARENA_BYTES - 600), data=st.binary(max_size=600))
def test_the_arena_keeps_any_bytes(harness, offset, data):
    harness.write(offset, data)
    assert harness.read(offset, len(data)) == data


@pytest.mark.parametrize("byte", [0, 0xFF])
def test_full_frames(harness, byte):
    harness.write(0, bytes([byte]) * 494)
    assert harness.command("R", 249, b"\0\0") == bytes([byte]) * 249


def test_the_host_reports_refusals_and_damaged_replies(harness):
    with pytest.raises(TesseraError, match="bad command"):
        harness.command("?")
    for frame in ["05 72 01 03 4f 00", "05 72 02 03 4e 00", "09 72 00", "00"]:
        with pytest.raises(TesseraError, match="not a valid frame"):
            decode_reply(bytes.fromhex(frame))
