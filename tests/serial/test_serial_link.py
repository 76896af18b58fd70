"""What can go wrong between the host and a board, and what the user is then told."""

# ruff: noqa: F811
import os
import re
from dataclasses import replace

import pytest

from tessera import measure_cycles
from tessera.bench import cycles
from tessera.results.cycles import CycleResult
from tessera.results.store import Store
from tessera.serial import loader
from tessera.serial.port import SerialPort
from tessera.support.errors import LinkError, TesseraError
from tessera.target import run
from tessera.target.session import Session
from tests.support.emulated import on, power_on, ulx3s, ulx3s_build  # noqa: F401
from tests.support.helpers import (
    assert_bad_verdict,
    options_of,
    tessera,
    write_files,
)
from tests.support.implementations import select


@pytest.fixture
def store(tmp_path, monkeypatch):
    """A result file of the test's own."""
    own = Store(CycleResult, tmp_path)
    monkeypatch.setattr(cycles, "Store", lambda *_: own)
    return own


def bench(board, only):
    return measure_cycles(only, **options_of(board))


def after_first_result(monkeypatch, action):
    add, actions = Store.add, [action]

    def add_then_act(self, new):
        stored = add(self, new)
        if actions:
            actions.pop()()
        return stored

    monkeypatch.setattr(Store, "add", add_then_act)


def program(folder, body):
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "uart"))
    return write_files(folder, {"main.c": f"{headers}int main(void) {{ {body} }}\n"}) / "main.c"


def test_a_reset_costs_one_implementation_and_no_finished_result(ulx3s, store, monkeypatch):
    after_first_result(monkeypatch, ulx3s.press_reset)
    first, second = select("speck/plain,chacha20/plain")
    with pytest.raises(TesseraError, match=f"^{first.name}.*reset in mid-run by its reset button$"):
        bench(ulx3s.board, "speck/plain,chacha20/plain")
    names = [result.name for result in store.read()]
    assert names == [first.name] + [second.name] * len(second.cipher.operations)


def test_a_lost_board_stops_the_run_and_spares_the_hardwares_results(ulx3s, store, monkeypatch):
    chosen = select("speck/plain,speck/*-masked")
    operation = chosen[0].cipher.operations[0].name
    (earlier, *_) = cycles.measure(replace(ulx3s.board, name="verilator", port=None), chosen[0])
    store.add([earlier.model_copy(update={"emulated": False})])
    after_first_result(monkeypatch, ulx3s.process.kill)
    with pytest.raises(TesseraError, match=r"unplugged.*\nstopped with 3 of 4 not tried$"):
        bench(ulx3s.board, "speck/plain,speck/*-masked")
    assert [(r.op, r.emulated) for r in store.read()] == [
        (operation, False),
        (operation, True),
    ]


def test_silence_is_waited_for_once(ulx3s_build, store, monkeypatch):
    monkeypatch.setattr(loader, "_ANSWER_SECONDS", 0.001)
    master, slave = os.openpty()
    silent = replace(ulx3s_build, port=os.ttyname(slave))
    with pytest.raises(TesseraError, match=r"^the board is silent.*\nstopped with 3 of 4"):
        bench(silent, "speck/plain,speck/*-masked")
    os.close(master)
    os.close(slave)
    assert store.read() == []


def flip(data):
    return data.replace(b"data", b"date")


@pytest.mark.parametrize(
    ("method", "damage", "error", "message"),
    [
        ("write", flip, TesseraError, "noise on the serial line: a request arrived with a bad CRC"),
        ("read", lambda d: d.replace(b"e", b"f"), TesseraError, "noise .* a reply was damaged"),
        ("read", lambda d: d.replace(b"\0", b"?"), TesseraError, "noise .* a reply broke off"),
        ("read", lambda d: d and b"U" * 600, TesseraError, "noise .* a reply was damaged"),
        ("cut", None, LinkError, "lost the board in mid-run: the board is silent"),
    ],
)
def test_a_bad_line_in_mid_run(ulx3s, monkeypatch, method, damage, error, message):
    read, write = SerialPort.read, SerialPort.write
    with Session(replace(ulx3s.board, cycle_limit=200_000), *select("speck/plain")) as s:
        assert s.harness.command("v") == b"\3"
        if method == "read":
            monkeypatch.setattr(SerialPort, "read", lambda *args: damage(read(*args)))
        elif method == "write":
            monkeypatch.setattr(SerialPort, "write", lambda port, data: write(port, damage(data)))
        else:
            monkeypatch.setattr(SerialPort, "write", lambda *_: None)
            monkeypatch.setattr(loader, "_ANSWER_SECONDS", 0.001)
        with pytest.raises(error, match=message):
            s.harness.write(0, b"data")


def test_another_boards_bitstream_or_configuration_is_refused(ulx3s):
    (speck,) = select("speck/plain")
    with pytest.raises(LinkError, match="not cw305's bitstream"):
        Session(replace(ulx3s.board, name="cw305"), speck)
    with pytest.raises(LinkError, match="configuration default, not base"):
        Session(replace(ulx3s.board, config="base"), speck)


def test_a_failed_entropy_source_stops_masked_code_alone(ulx3s_build, store, monkeypatch, remarks):
    monkeypatch.setenv("TESSERA_ENTROPY", "stuck")
    with power_on(ulx3s_build) as emulator, pytest.raises(TesseraError, match="entropy source has"):
        bench(emulator.board, "speck/ise-masked,speck/plain")
    assert {result.name for result in store.read()} == {"speck/plain"}
    assert "the board's entropy source failed" in remarks.text


@pytest.mark.slow
def test_a_bitstream_without_an_extension_says_so(ulx3s_build, store):
    with (
        power_on(replace(ulx3s_build, config="base")) as emulator,
        pytest.raises(TesseraError, match=r"speck/ise-masked .*The bitstream lacks Xmask"),
    ):
        bench(replace(emulator.board, config=None), "speck/ise-masked,speck/plain")
    assert {(r.name, r.config) for r in store.read()} == {("speck/plain", "base")}


@pytest.mark.slow
def test_a_bitstream_without_the_arx_element_runs_the_other_variants(ulx3s, store):
    with pytest.raises(TesseraError, match=r"^speck/arx .*The bitstream lacks the ARX element"):
        bench(ulx3s.board, "speck/arx,speck/plain")
    assert {result.name for result in store.read()} == {"speck/plain"}


def test_known_answers_are_checked_on_the_board(ulx3s, tmp_path):
    zeros, answer = "00" * 16, "66e94bd4ef8a2c3b884cfa59ca342b2e"
    records = "".join(
        f"COUNT = {n}\nKEY = {zeros}\nPLAINTEXT = {zeros}\nCIPHERTEXT = {text}\n\n"
        for n, text in enumerate((answer, zeros))
    )
    (tmp_path / "aes.rsp").write_text(f"[ENCRYPT]\n\n{records}")
    done = tessera("kat", "--only=aes/ise-masked", f"--file={tmp_path}/aes.rsp", *on(ulx3s))
    assert_bad_verdict(done, "wrong answers")
    assert "1 of 2 records passed on an emulated ulx3s" in done.stdout


def test_run_sends_input_and_reports_the_exit_status(ulx3s, tmp_path):
    source = program(tmp_path, "for (int c; (c = uart_get()) != '.';) uart_put(c + 1); return 7;")
    (tmp_path / "input").write_text("HAL.")
    done = tessera("run", source, f"--input={tmp_path / 'input'}", *on(ulx3s))
    assert done.stdout == "IBM"
    assert_bad_verdict(done, "exited with status 7")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return *(volatile int *)0x40000000;", r"trapped: load from an unmapped .* in main"),
        ("for (;;) {}", "did not finish in 100,000 cycles"),
        ("for (;;) uart_put('y');", "did not finish in 100,000 cycles"),
    ],
)
def test_run_explains_a_bad_end(ulx3s, tmp_path, body, message):
    board = replace(ulx3s.board, cycle_limit=100_000)
    ending = run.run(board, program(tmp_path, body), [], lambda _: None)
    assert not ending.ok
    assert re.search(message, ending.message)
