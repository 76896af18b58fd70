"""Finding and opening ports. The list of ports is a mock, and only our own ptys are opened."""

import errno
import os
from contextlib import chdir
from dataclasses import replace
from types import SimpleNamespace

import pytest
import serial

from tessera.boards import Board
from tessera.serial import extensions, scope
from tessera.serial import port as ports
from tessera.serial.records import Hello
from tessera.support.errors import LinkError, TesseraError
from tessera.toolchain import rtl
from tests.support.helpers import assert_refused, tessera


@pytest.fixture
def line():
    master, slave = os.openpty()
    with os.fdopen(master, "r+b", buffering=0) as far_end:
        yield SimpleNamespace(far_end=far_end, name=os.ttyname(slave))
    os.close(slave)


def plug_in(monkeypatch, *adapters):
    found = [SimpleNamespace(device=d, vid=v, pid=p, location=at) for d, v, p, at in adapters]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: found)


FT231, OTHER = ("a", 0x0403, 0x6015, "1-1"), ("b", 0x10C4, 0xEA60, "1-2")
BUILT_IN = ("c", None, None, None)


def test_the_one_adapter_of_the_board_is_opened(monkeypatch, line):
    plug_in(monkeypatch, OTHER, BUILT_IN, (line.name, *FT231[1:]))
    with ports.open_port(Board("ulx3s")) as port:
        assert port.baud == 230_400
        port.write(b"\x00\n\x11")
        assert line.far_end.read(3) == b"\x00\n\x11"
        assert port.read(10, 0.01) == b""
        line.far_end.write(b"\r")
        assert port.read(10, 60) == b"\r"
        assert ports.is_emulated(port)


def test_a_chipwhisperer_board_is_reached_through_its_scope(monkeypatch, line):
    uart = ports.SerialPort(line.name, 230_400)
    monkeypatch.setattr(scope, "connect", lambda _: SimpleNamespace(port=uart, close=uart.close))
    with ports.open_port(Board("cw305")) as port:
        port.baud = 38_400
        port.write(b"a")
        line.far_end.write(line.far_end.read(1).upper())
        assert (port.read(1, 60), uart.baud) == (b"A", 38_400)
    with ports.open_port(Board("cw305", port=line.name)) as port:
        assert isinstance(port, ports.SerialPort)


def test_the_uart_is_the_second_channel_of_an_ft2232(monkeypatch):
    plug_in(monkeypatch, ("x", 0x0403, 0x6010, "1-4:1.1"), ("y", 0x0403, 0x6010, "1-4:1.0"))
    assert ports.find_port(Board("arty-a7")) == "x"


@pytest.mark.parametrize(
    ("adapters", "message"),
    [
        ([BUILT_IN], "no serial port for ulx3s, whose adapter is 0403:6015.*ports: none"),
        ([OTHER], r"no serial port for ulx3s.*PORT=.*b \(10c4:ea60\)"),
        ([FT231, ("d", 0x0403, 0x6015, "1-3")], r"2 serial ports could be ulx3s.* a \(.* d \("),
    ],
)
def test_a_port_is_never_guessed(monkeypatch, adapters, message):
    plug_in(monkeypatch, *adapters)
    with pytest.raises(LinkError, match=message):
        ports.find_port(Board("ulx3s"))


def test_a_missing_port_and_a_plain_file_are_told_apart(tmp_path):
    with pytest.raises(LinkError, match="there is no serial port"):
        ports.SerialPort(str(tmp_path / "port"), 9600)
    (tmp_path / "port").write_text("kept")
    with pytest.raises(LinkError, match="not a usable serial port"):
        ports.SerialPort(str(tmp_path / "port"), 9600)
    assert (tmp_path / "port").read_text() == "kept"


def test_a_port_is_busy_until_it_is_closed(line):
    with ports.SerialPort(line.name, 9600), pytest.raises(LinkError, match="is busy"):
        ports.SerialPort(line.name, 9600)
    ports.SerialPort(line.name, 9600).close()


def test_no_permission_names_the_remedy(monkeypatch, line):
    def refuse(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "Serial", refuse)
    with pytest.raises(LinkError, match=r"no permission.*dialout"):
        ports.SerialPort(line.name, 9600)


def test_an_unplugged_port_is_reported(line):
    with ports.SerialPort(line.name, 9600) as port:
        line.far_end.close()
        for use in (lambda: port.read(1, 60), lambda: port.write(b"x")):
            with pytest.raises(LinkError, match="unplugged"):
                use()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bench --port=nowhere", "the simulator has no serial port"),
        ("leakage --board=ulx3s --only=aes/plain", "leakage needs the simulator"),
        ("curve --board=cw305 --only=aes/plain", "curve needs the simulator"),
        ("faults --board=ulx3s --only=aes/plain", "faults needs the simulator"),
        ("run x.c --board=ulx3s --waves=x.vcd", "WAVES= needs the simulator"),
        ("run x.c --board=ulx3s --trace=x.txt", "TRACE= needs the simulator"),
        ("fit --config=quad", "need BOARD="),
        ("emulate", "name the FPGA board"),
        ("emulate --board=cw305 --baud=2000000", "allows 1,843,200 baud"),
    ],
)
def test_options_that_do_not_suit_the_board_are_refused(tmp_path, arguments, message):
    with chdir(tmp_path):
        assert_refused(tessera(*arguments.split()), message)


def test_a_bitstream_s_configuration_sets_the_clock_whether_named_or_not():
    single = Hello(35_000_000, 2**17, 0x1B, True, False)
    quad = Hello(25_000_000, 2**17, 0x5B, True, False)
    for config in (None, "quad"):
        found = extensions.as_flashed(Board("ulx3s", config=config), quad, "default")
        assert (found.config, found.clock_hz) == ("quad", 25_000_000)
    with pytest.raises(LinkError, match="run `make flash` with CONFIG=quad"):
        extensions.as_flashed(Board("ulx3s", config="quad"), single, "quad")
    with pytest.raises(LinkError, match="not cw305's bitstream"):
        extensions.as_flashed(Board("cw305"), quad, "default")


def hidden_parameters(config):
    """Those whose change a board would not report."""

    def with_changed(name):
        value = config.parameters[name]
        other = 2 * value if name == "Harts" else value ^ 1
        return replace(config, parameters={**config.parameters, name: other})

    said = extensions.reported(config)
    return [name for name in config.parameters if extensions.reported(with_changed(name)) == said]


def test_every_parameter_and_configuration_is_told_apart():
    default = rtl.config("default")
    assert hidden_parameters(default) == []
    grown = replace(default, parameters={**default.parameters, "New": 1})
    assert hidden_parameters(grown) == ["New"]
    for name, config in rtl.configs().items():
        assert config.parameters.keys() == default.parameters.keys()
        assert extensions.identify(*extensions.reported(config), None, "default") == name


def test_an_evaluation_build_is_announced_and_an_old_bitstream_refused(remarks):
    hello = Hello(35_000_000, 2**17, 0x1B, True)
    extensions.as_flashed(Board("ulx3s"), hello, "default")
    assert not remarks.text
    extensions.as_flashed(Board("ulx3s"), replace(hello, extensions=0x1F), "default")
    assert "built with EVAL=1" in remarks.text
    with pytest.raises(LinkError, match=r"release 0\.1\.0.*make flash"):
        extensions.as_flashed(Board("ulx3s"), replace(hello, wipes=False), "default")


def test_a_bitstream_is_named_by_its_extensions():
    ram = 128 * 1024
    assert extensions.identify(0x41F, ram, None, "default") == "default"
    assert extensions.identify(0x61B, ram, None, "default") == "no-blinding"
    with pytest.raises(LinkError, match="configuration default, not no-blinding"):
        extensions.identify(0x41B, ram, "no-blinding", "default")
    assert extensions.identify(0x18, ram, None, "default") == "no-xmask"
    for unknown in (0x08, 0x81B):
        with pytest.raises(LinkError, match="has no configuration of"):
            extensions.identify(unknown, ram, None, "default")
    with pytest.raises(LinkError, match="configuration base, not default"):
        extensions.identify(0, ram, "default", "default")
    with pytest.raises(TesseraError, match="unknown SoC configuration"):
        extensions.identify(0, ram, "nonsense", "default")


@pytest.mark.parametrize(
    ("present", "cause", "word", "address", "lacking"),
    [
        (0x18, 2, 0xE000005B, 0, "Xmask"),
        (0x19, 2, 0xE000005B, 0, "Xmask's field instructions"),
        (0x1B, 2, 0x8000505B, 0, "Xmask2"),
        (0x13, 2, 0x0000500B, 0, "Xskiva"),
        (0x0B, 7, 0, 0x0300_0004, "the T-DMA"),
        (0x1B, 2, 0xE000005B, 0, None),
        (0x00, 2, 0, 0, None),
        (0x00, 7, 0, 0x0500_0000, None),
    ],
)
def test_a_trap_is_blamed_on_a_missing_extension_only(present, cause, word, address, lacking):
    assert extensions.lacking(present, cause, word, address) == lacking
