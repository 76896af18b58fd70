"""The capture firmware as ChipWhisperer's own target classes see it."""

import random
from dataclasses import replace

import chipwhisperer as cw
import pytest
import serial
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tessera import emulator
from tessera.capture import image
from tessera.capture.settings import Protocol
from tessera.capture.target import Target
from tessera.serial.simpleserial import encode_line, encode_request
from tessera.support.errors import TesseraError
from tests.support.helpers import tessera
from tests.support.implementations import select
from tests.support.stand_in_scope import Soc

CLASSES = {Protocol.V2_1: cw.targets.SimpleSerial2, Protocol.V1_1: cw.targets.SimpleSerial}
USUAL_KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
KEY, TEXT = bytearray(range(16)), bytearray(range(0, 256, 17))


def aes(key, block):
    return Cipher(algorithms.AES(bytes(key)), modes.ECB()).encryptor().update(bytes(block))


class Usart:
    """What the target classes need of a scope: its UART, here on a port of ours."""

    def __init__(self, port):
        self.port, self.held, self._usb = port, b"", self

    def _get_usart(self):
        return self

    def _getNAEUSB(self):  # noqa: N802
        return self

    def check_feature(self, name):
        return False

    def init(self, baud, **_):
        self.port.baud = baud

    def write(self, data):
        self.port.write(data.encode() if isinstance(data, str) else bytes(data))

    def inWaiting(self):  # noqa: N802
        self.held += self.port.read(1000, 0.02)
        return len(self.held)

    def read(self, size, timeout):
        while len(self.held) < size and (more := self.port.read(size - len(self.held), 1)):
            self.held += more
        data, self.held = self.held[:size], self.held[size:]
        return data


def start(board, name, protocol):
    soc = Soc(board)
    soc.load(None, image.build(board.build, *select(name), protocol), quiet=True)
    return soc


def exchange(target, letter, data):
    target.simpleserial_write(letter, data)
    return bytes(target.simpleserial_read("r", 16))


def acknowledgement(target, letter, data):
    target.simpleserial_write(letter, data)
    code = target.simpleserial_wait_ack()
    return code if isinstance(code, int) else code[0]


@pytest.mark.parametrize("protocol", Protocol)
@pytest.mark.parametrize("variant", ["plain", "isa-masked", "ise-masked"])
def test_the_commands_of_simpleserial_aes(board, variant, protocol):
    target = cw.target(Usart(start(board, f"aes/{variant}", protocol)), CLASSES[protocol])
    # Its letter is a hexadecimal digit, and in 1.1 it follows the greeting's run of x.
    chained = TEXT
    for _ in range(10):
        chained = aes(USUAL_KEY, chained)
    assert exchange(target, "f", TEXT) == chained
    target.set_key(KEY)
    assert exchange(target, "p", TEXT) == aes(KEY, TEXT)
    assert acknowledgement(target, "x", bytearray()) == 0
    assert acknowledgement(target, "m", bytearray([18, *range(18)])) == 0
    assert acknowledgement(target, "s", bytearray([0, 2])) == 0
    assert exchange(target, "f", TEXT) == aes(KEY, aes(KEY, TEXT))
    assert {each["cmd"][0] for each in target.get_simpleserial_commands()} >= set(b"vwkpxmsnf")


def test_mask_key_and_block_in_one_request(board):
    target = cw.target(Usart(start(board, "aes/plain", Protocol.V2_1)), CLASSES[Protocol.V2_1])
    target.send_cmd(1, 7, bytearray([2, 9, 9]) + KEY + TEXT)
    assert bytes(target.simpleserial_read("r", 16)) == aes(KEY, TEXT)
    for fields, data in [(1, TEXT[1:]), (3, TEXT), (4, b""), (6, b"\xff" + TEXT), (2, TEXT * 2)]:
        target.send_cmd(1, fields, bytearray(data))
        assert list(target.simpleserial_wait_ack()) == [4]
    assert exchange(target, "p", TEXT) == aes(KEY, TEXT)


def test_malformed_lines_get_silence(board):
    soc = start(board, "aes/plain", Protocol.V1_1)
    for line in [b"p00\n", b"p" + b"0" * 34 + b"\n", b"k" + b"g" * 32 + b"\n", b"?\n", b"W00\n"]:
        soc.write(line)
        assert soc.read(99, 0.1) == b""
    soc.write(b"p" + TEXT.hex().upper().encode() + b"\r\n")
    reply = b"".join(iter(lambda: soc.read(99, 0.1), b""))
    assert reply == b"r" + aes(USUAL_KEY, TEXT).hex().upper().encode() + b"\nz00\n"


@pytest.mark.parametrize("protocol", Protocol)
def test_seeded_garbage_and_then_a_good_request(board, protocol):
    soc, rng = start(board, "aes/ise-masked", protocol), random.Random(protocol.value)
    for _ in range(12):
        letter, data = rng.choice("kpxmvwyWRMPQGT"), rng.randbytes(rng.choice([0, 2, 8, 16, 20]))
        if protocol == Protocol.V2_1:
            request = encode_request(letter, rng.randrange(8), data)
        else:
            request = encode_line(letter, bytes([len(data) + 1, 0]) + data)
        cut = rng.randrange(len(request))
        for garbage in [request, rng.randbytes(rng.randrange(600)), request[:cut]]:
            soc.write(garbage)
            soc.simulator.run(len(garbage) * 250 + 20_000)
        target = cw.target(Usart(soc), CLASSES[protocol])
        key, text = (bytearray(rng.randbytes(16)) for _ in "kp")
        target.set_key(key)
        assert exchange(target, "p", text) == aes(key, text)


@pytest.mark.parametrize("protocol", Protocol)
def test_a_queue_outside_the_arena_is_refused(board, protocol):
    soc = start(board, "aes/plain", protocol)
    target = Target(soc, soc.simulator.image, protocol, 0)
    target.command("Q", 0, bytes.fromhex("0000 f03f 1000 01 01"))
    for request in [("G", 0, bytes(16) + b"\1\0\0\0"), ("T", 0, bytes(8)), ("P", 0, bytes(36))]:
        with pytest.raises(TesseraError, match="bad address"):
            target.command(*request)
    assert target.command("G", 0, bytes(20)) == b""


class Terminal:
    """pyserial, with time for an emulated board to answer."""

    def __init__(self, path):
        self.serial = serial.Serial(path)
        self.write = self.serial.write

    baud = property(None, lambda self, rate: setattr(self.serial, "baudrate", rate))

    def read(self, size, timeout):
        self.serial.timeout = 30 * timeout
        return self.serial.read(size)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", Protocol)
def test_a_script_on_an_emulated_board(board, protocol):
    with emulator.emulate(replace(board, name="cw305")) as emulated:
        options = ["--board=cw305", f"--port={emulated.port}", f"--protocol={protocol}"]
        done = tessera("capture", "--only=aes/ise-masked", "--traces=0", *options)
        assert done.returncode == 0, done.stderr
        terminal = Terminal(emulated.port)
        with terminal.serial:
            target = cw.target(Usart(terminal), CLASSES[protocol])
            target.set_key(KEY)
            assert exchange(target, "p", TEXT) == aes(KEY, TEXT)
        assert emulated.trigger.pulses == 1
