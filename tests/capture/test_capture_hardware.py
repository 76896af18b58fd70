"""Capture on a board, with a stand-in scope and the simulated SoC behind it."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import chipwhisperer
import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tessera import emulator, record_traces
from tessera.capture import hardware
from tessera.capture.settings import CaptureSettings, InputPlan, Protocol
from tessera.cli import app
from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.fpga import flash
from tessera.serial import loader, simpleserial
from tessera.serial.port import open_port
from tessera.simulator.soc import Stop
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.target.session import WrongAnswerError
from tests.support import stand_in_scope
from tests.support.helpers import options_of, write_files
from tests.support.implementations import select
from tests.support.stand_in_scope import Scope, Soc
from tests.support.whole_traces import read_traces

BOTH = InputPlan.FIXED_VS_RANDOM


@pytest.fixture
def desk(board, monkeypatch, tmp_path):
    """Return a function that puts a scope and a CW305 on the desk."""

    def build(model="lite", *, miss_after=None, **state):
        soc, flashes = Soc(board, **state), []
        scope = Scope(model, soc, miss_after=miss_after)
        cw305, out = replace(board, name="cw305"), tmp_path / "traces.npz"

        def flash_it(wanted, *, evaluation, part):
            assert not scope.opened
            flashes.append((evaluation, part))
            soc.flashed, soc.evaluation, soc.config = True, evaluation, wanted.config

        def run(name, traces, folders=(), **settings):
            record_traces(
                name, traces=traces, folder=folders, out=out, **settings, **options_of(cw305)
            )
            assert not scope.opened
            return read_traces(out)

        monkeypatch.setattr(chipwhisperer, "scope", scope.open)
        monkeypatch.setattr(loader, "attention", soc.attention)
        monkeypatch.setattr(loader, "load", soc.load)
        monkeypatch.setattr(flash, "flash", flash_it)
        return SimpleNamespace(soc=soc, scope=scope, flashes=flashes, run=run, out=out, board=cw305)

    return build


def assert_aes(traces):
    (key,) = np.unique(traces.key, axis=0)
    aes = Cipher(algorithms.AES(key.tobytes()), modes.ECB()).encryptor()
    assert aes.update(traces.textin.tobytes()) == traces.textout.tobytes()


@pytest.mark.parametrize(
    ("model", "protocol", "armings"),
    [("lite", Protocol.V1_1, [1] * 12), ("husky", Protocol.V2_1, [5, 5, 2])],
)
def test_a_campaign_in_batches(desk, model, protocol, armings):
    d = desk(model)
    traces = d.run("aes/ise-masked", 12, campaign=BOTH, batch=5, protocol=protocol, gain=30)
    assert_aes(traces)
    assert d.scope.armings == armings
    assert d.scope.generator.hz == pytest.approx(d.board.clock_hz, rel=0.005)
    assert (
        f"at {d.scope.generator.hz:.0f} Hz, {4 * d.scope.generator.hz:.0f} samples" in traces.notes
    )
    assert d.scope.gain.db == pytest.approx(30, abs=0.5)
    assert d.soc.baud == {"1.1": 38_400, "2.1": 230_400}[protocol]
    assert set(traces.fixed) == {False, True}
    assert len(np.unique(traces.textin[traces.fixed], axis=0)) == 1
    assert len(np.unique(traces.textin, axis=0)) == 1 + (~traces.fixed).sum()
    # A trace is the trigger's pulse. Both classes run the same instructions in it.
    assert {4 * each for each in d.soc.pulses} == {traces.samples.shape[1]}
    assert (traces.samples == traces.samples[0]).all()
    entry = stand_in_scope.level(d.soc.simulator.image.address("aes_encrypt"))
    assert entry in traces.samples[0, :32]
    sent = b"".join(d.soc.requests)
    for text in traces.textin[~traces.fixed]:
        assert text[:8].tobytes() not in sent
        assert text.tobytes().hex().encode() not in sent


def test_both_classes_are_derived_by_the_same_instructions(desk):
    d = desk()
    (aes,) = select("aes/ise-masked")
    paths = {}
    with hardware.measurement(d.board, aes, CaptureSettings(1, campaign=BOTH)) as ready:
        d.soc.simulator.start_trace()
        symbols = d.soc.simulator.image.symbols
        for _ in range(6):
            fixed = ready._queue.fill(ready._setup.target, 1).fixed[0]
            pcs = [record.pc for record in d.soc.simulator.take_trace()]
            path = pcs[pcs.index(symbols["derive_inputs"]) :]
            paths.setdefault(fixed, set()).add(tuple(path[: path.index(symbols["ss_reply"])]))
    assert paths[True] == paths[False]
    assert len(paths[True]) == 1


@pytest.mark.parametrize("masks", [True, False])
def test_the_target_masks_the_inputs_unless_masks_are_off(desk, masks):
    d = desk()
    traces = d.run("aes/ise-masked", 2, masks=masks, window="0:8")
    arena = d.soc.simulator.peek(d.soc.simulator.image.address("harness_arena"), 1000)
    assert (traces.textin[-1].tobytes() + bytes(16) in arena) != masks


def masks_work(d):
    """Have the firmware encrypt a block for a script, and see whether it splits it in shares."""
    block, soc = bytes(range(100, 116)), d.soc.simulator
    soc.run(100_000)
    soc.send(simpleserial.encode_request("p", 0, block))
    assert soc.run(100_000, until_frame=True) is Stop.FRAME
    (shares,) = (at for name, at in soc.image.symbols.items() if name.startswith("in."))
    first, second = soc.peek(shares, 16), soc.peek(shares + 16, 16)
    assert bytes(a ^ b for a, b in zip(first, second, strict=True)) == block
    return any(second)


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, SystemExit, TesseraError])
def test_the_masks_are_on_again_however_a_control_ends(desk, monkeypatch, ending):
    d = desk()
    if ending:

        def vanish(**_):
            # Like a killed one, this host can say no more to the board.
            monkeypatch.setattr(d.soc, "write", lambda _: None)
            raise ending

        d.scope.capture = vanish
    with pytest.raises(ending) if ending else nullcontext():
        d.run("aes/ise-masked", 2, masks=False, window="0:8")
    assert masks_work(d)


def test_only_a_script_that_asks_gets_firmware_without_masks(desk, monkeypatch):
    d = desk()
    monkeypatch.setattr(hardware, "open_port", lambda _: nullcontext(d.soc))
    for masks in (False, True):
        loaded = record_traces("aes/ise-masked", traces=0, masks=masks, **options_of(d.board))
        assert masks_work(d) == masks
        assert ("masks are off" in loaded.notes) != masks


def test_a_batch_does_not_trust_the_switch(desk):
    d = desk()
    (aes,) = select("aes/ise-masked")
    with hardware.measurement(d.board, aes, CaptureSettings(1)) as ready:
        ready._setup.target.set_masks(on=False)
        (text,) = ready._queue.fill(ready._setup.target, 1).inputs["plaintext"]
    assert text.tobytes() not in d.soc.simulator.peek(RAM_BASE, RAM_BYTES)


def test_windows_and_samples_are_parts_of_the_whole(desk):
    d = desk("husky")
    whole = d.run("aes/plain", 2)
    assert whole.fixed is None
    assert np.array_equal(d.run("aes/plain", 2, window="9:50").samples, whole.samples[:, 36:200])
    assert np.array_equal(
        d.run("aes/plain", 2, window="9:", samples=11).samples, whole.samples[:, 36:47]
    )
    assert d.run("aes/plain", 3, samples=40_000).samples.shape == (3, 40_000)
    assert d.scope.armings[-2:] == [2, 1]


def test_the_command_needs_only_the_board(desk, tmp_path):
    desk("husky")
    arguments = ["capture", "--board=cw305", f"--build={tmp_path}", "--traces=2"]
    app.app(arguments, standalone_mode=False)
    assert_aes(read_traces(tmp_path / "cw305" / "traces.npz"))
    with pytest.raises(TesseraError, match="leave out WORKERS="):
        app.app([*arguments, "--workers=2"], standalone_mode=False)


@pytest.mark.parametrize(("config", "clock_hz"), [("default", 35_000_000), ("quad", 25_000_000)])
def test_a_board_with_its_own_clock_and_port(desk, monkeypatch, config, clock_hz):
    d = desk()
    d.soc.config, d.soc.clock_hz = config, clock_hz
    arty = replace(d.board, name="arty-a7")
    monkeypatch.setattr(hardware, "open_port", lambda _: nullcontext(d.soc))
    record_traces(traces=2, window="100:300", out=d.out, **options_of(arty))
    per_cycle = 4 * d.scope.generator.hz / clock_hz
    assert 2 <= per_cycle <= 105e6 / clock_hz
    assert f"at {clock_hz} Hz, {4 * d.scope.generator.hz:.0f} samples" in read_traces(d.out).notes
    assert d.scope.adc.offset == pytest.approx(100 * per_cycle, abs=1)
    assert read_traces(d.out).samples.shape[1] == pytest.approx(200 * per_cycle, abs=1)


@pytest.mark.parametrize(
    ("name", "operation", "folders"),
    [
        ("ascon/ise-masked", "open", []),
        ("slices/d2r2", None, []),
        ("xmask/ise-masked", "a2b", []),
        ("simon/ise-masked", "decrypt", [ROOT / "examples" / "simon"]),
    ],
)
def test_other_operations(desk, name, operation, folders):
    (implementation,) = select(name, folders)
    names = [each.name for each in implementation.cipher.operations]
    operation = next(each for each in names if (operation or "") in each)
    traces = desk("husky").run(name, 3, folders, op=operation, samples=8)
    assert len(np.unique(traces.textout, axis=0)) == 3


@pytest.mark.parametrize("sharing", ['"boolean"', "Interleaved(4)"])
def test_a_long_buffer_in_place_with_arguments_on_the_stack(desk, tmp_path, sharing):
    description = f"""
        from tessera.spec import *
        call = Call("f", [*map(Constant, range(8)), InOut("x", 4096, {sharing})])
        model = lambda x: {{"x": bytes([x[0] ^ 7]) + x[1:]}}
        CIPHER = Cipher([Operation("encrypt", call, model, 4, before=[Call("g", call.arguments)])])
    """
    declaration = f"({', '.join(f'int a{n}' for n in range(8))}, char *x)"
    source = f"void f{declaration} {{ *x ^= a3; }}\nvoid g{declaration} {{ *x ^= a4; }}"
    files = {"cipher.py": description, "v/f.c": source, "v/variant.mk": "CFLAGS := -w"}
    traces = desk("husky").run("mine/v", 2, [write_files(tmp_path / "mine", files)], samples=8)
    assert (traces.textin ^ traces.textout).sum(axis=1).tolist() == [7, 7]


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["encrypt", "encrypt-bytes"])
def test_a_sliced_variant(desk, operation):
    traces = desk("husky").run("aes/sliced-d2r1t1", 2, op=operation, window="0:50")
    assert traces.textout.shape == (2, 16 * 16)


def test_a_board_is_flashed_only_when_it_must_be(desk):
    d = desk(flashed=False)
    d.run("aes/plain", 1, part="xc7a35tftg256-2")
    d.run("aes/plain", 1)
    assert d.flashes == [(False, "xc7a35tftg256-2")]
    d.run("aes/plain", 1, masks=False)
    assert d.flashes[1:] == [(True, None)]


def test_a_board_is_flashed_with_the_soc_that_the_implementation_needs(desk):
    traces = desk(flashed=False).run("aes/lockstep2", 2, window="0:8")
    assert_aes(traces)
    assert "configuration quad" in traces.notes


def test_a_missed_trigger_keeps_the_traces_so_far(desk):
    d = desk(miss_after=5)
    with pytest.raises(TesseraError, match=r"missed a trigger after 5 traces.*TIO4"):
        d.run("aes/plain", 9, batch=3)
    kept = read_traces(d.out)
    assert len(kept) == 5
    assert_aes(kept)
    assert not d.scope.opened


@pytest.mark.parametrize("mishap", ["reset", "wrong answer", "segmenting error"])
def test_a_failure_in_the_second_batch_keeps_the_first(desk, monkeypatch, mishap):
    d = desk("husky")
    finish = d.scope.capture

    def capture_and_spoil(poll_done):
        if len(d.scope.armings) == 2:
            if mishap == "reset":
                d.soc.reset()
            elif mishap == "wrong answer":
                monkeypatch.setattr(Cipher, "encryptor", Cipher.decryptor)
            else:
                d.scope.registers.values["FIFO_STAT"] = bytearray([128, 0])
        return finish(poll_done)

    d.scope.capture = capture_and_spoil
    wrong = mishap == "wrong answer"
    with pytest.raises(
        WrongAnswerError if wrong else TesseraError, match=None if wrong else mishap
    ):
        d.run("aes/plain", 6, batch=2)
    assert len(read_traces(d.out)) == 2


def test_clipping_is_reported(desk, remarks):
    d = desk()
    d.run("aes/plain", 2)
    assert "clip" not in remarks.text
    assert len(d.run("aes/plain", 2, gain=50)) == 2
    assert "2 of 2 traces are clipped" in remarks.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"samples": 24_401}, r"holds 24,400 samples.*WINDOW=0:6100"),
        ({"gain": 60}, "GAIN=60.*Valid range"),
        ({"batch": 5000}, r"room for \d+ traces"),
        ({"window": "90000:"}, "has none of"),
        ({"samples": 2}, "7 samples or more"),
    ],
)
def test_what_the_scope_or_the_target_cannot_do(desk, settings, message):
    d = desk()
    with pytest.raises(TesseraError, match=message):
        d.run("aes/plain", 1, **settings)
    assert not d.out.exists()
    assert not d.scope.opened


def test_no_scope_and_no_package(desk, monkeypatch):
    d = desk()
    d.scope.opened = True
    with pytest.raises(TesseraError, match="cannot open a ChipWhisperer scope"):
        d.run("aes/plain", 1)
    monkeypatch.setitem(sys.modules, "chipwhisperer", None)
    with pytest.raises(TesseraError, match="needs the chipwhisperer package"):
        d.run("aes/plain", 1)


def test_the_stand_in_refuses_what_the_real_classes_lack(board):
    scope = Scope("lite", Soc(board)).open()
    with pytest.raises(AttributeError, match="has no triggers"):
        scope.triggers  # noqa: B018
    with pytest.raises(AttributeError, match="cannot be set"):
        scope.adc.trig_count = 1
    with pytest.raises(ValueError, match="Husky only"):
        scope.adc.segments = 2
    with pytest.raises(TypeError):
        scope.capture(done=True)


class PulseCounter(Scope):
    """A scope on an emulated board, which shows its trigger and no more."""

    def arm(self):
        self.before = self.emulated.trigger.pulses

    def capture(self, poll_done):
        pulse = self.emulated.trigger
        assert 4 * pulse.last_cycles == self.adc.samples
        self.wave = np.zeros(self.adc.segments * self.adc.samples)
        return pulse.pulses - self.before != self.adc.segments


@pytest.mark.slow
@pytest.mark.parametrize("protocol", Protocol)
def test_through_the_boot_rom_of_an_emulated_board(board, monkeypatch, tmp_path, protocol):
    cw305, out = replace(board, name="cw305"), tmp_path / "traces.h5"
    (aes,) = select("aes/ise-masked")
    with emulator.emulate(cw305) as emulated, open_port(emulated.board) as port:
        scope = PulseCounter("husky", port)
        scope.emulated = emulated
        monkeypatch.setattr(chipwhisperer, "scope", scope.open)
        monkeypatch.setattr("tessera.serial.scope.Uart.patience", 50)
        record_traces(aes.name, traces=6, batch=4, protocol=protocol, out=out, **options_of(cw305))
    traces = read_traces(out)
    assert len(traces) == 6
    assert_aes(traces)
