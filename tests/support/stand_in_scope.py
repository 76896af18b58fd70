"""A ChipWhisperer scope on a simulated SoC, which allows only what the real classes have.

Its samples are not power: each tells which instruction was executing, so that tests can see where
a trace begins.
"""

import inspect
import re
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
from chipwhisperer.capture.scopes import OpenADC, _OpenADCInterface
from chipwhisperer.capture.scopes.cwhardware.ChipWhispererHuskyClock import ChipWhispererHuskyClock
from chipwhisperer.hardware.naeusb.serial import USART

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.serial import loader
from tessera.simulator import soc
from tessera.simulator.soc import Stop

MEMORY = {"lite": 24_400, "husky": 131_070}
# The package has these on every scope's class, and raises an error for them on a Lite.
HUSKY_ONLY = {"segments", "errors", "hwMaxSegmentSamples"}
# Cycles without output after which a read has timed out, for each second that it was given
CYCLES_PER_SECOND = 500_000


@cache
def assigned(real):
    """The attributes that a class gives its instances."""
    return set(re.findall(r"self\.(\w+) *(?::[^=\n]+)?=[^=]", inspect.getsource(real)))


class Like:
    """Lets the product use `fake` as far as the class `real` would allow it."""

    def __init__(self, real, fake, husky):
        vars(self).update(real=real, fake=fake, husky=husky)

    def _member(self, name):
        if not hasattr(self.real, name) and name not in assigned(self.real):
            raise AttributeError(f"{self.real.__name__} has no {name}")
        if name in HUSKY_ONLY and not self.husky:
            raise ValueError(f"{name} is for the Husky only")
        return getattr(self.real, name, None)

    def __getattr__(self, name):
        member, value = self._member(name), getattr(self.fake, name)
        if not inspect.isfunction(member):
            return value

        def call(*arguments, **keywords):
            inspect.signature(member).bind(None, *arguments, **keywords)
            return value(*arguments, **keywords)

        return call

    def __setattr__(self, name, value):
        if not getattr(self._member(name), "fset", None):
            raise AttributeError(f"{self.real.__name__}.{name} cannot be set")
        setattr(self.fake, name, value)


class Registers:
    """Settings that pass through the checks of the package's own setters."""

    def __init__(self, model):
        self.hwMaxSamples, self.hwMaxSegmentSamples = MEMORY[model], 98_304
        self._is_husky, self.values = model == "husky", {}

    def sendMessage(self, mode, address, payload=None, Validate=False, maxResp=2, readMask=None):  # noqa: N802, N803
        if mode == _OpenADCInterface.CODE_WRITE:
            self.values[address] = bytearray(payload)
        return self.values.get(address, bytearray()).ljust(maxResp, b"\0")

    def setNumSamples(self, samples, segments=1):  # noqa: N802
        self.sendMessage(
            _OpenADCInterface.CODE_WRITE, "SAMPLES_ADDR", samples.to_bytes(4, "little")
        )

    def settings(self):
        return self.values.get("settings", 0)

    def setSettings(self, value):  # noqa: N802
        self.values["settings"] = value

    def __getattr__(self, name):
        """The other methods of the real interface, on these registers."""
        return getattr(_OpenADCInterface.OpenADCInterface, name).__get__(self)


class Soc:
    """The fast simulator as a port, with the two functions of the loader that capture uses."""

    patience = 1.0

    def __init__(self, board, *, flashed=True, evaluation=True):
        self.board, self.flashed, self.evaluation = board, flashed, evaluation
        self.baud, self.simulator, self.was_reset = 230_400, None, False
        self.pending, self.watch, self.requests, self.pulses = b"", None, [], []
        self.clock_hz, self.config = 7_372_800, "default"

    def attention(self, port):
        if not self.flashed:
            raise loader.SilenceError("the board is silent")
        extensions = 0x1B | 0x4 * self.evaluation | 0x40 * (self.config == "quad")
        return loader.Hello(self.clock_hz, RAM_BYTES, extensions, True, self.was_reset)

    def load(self, port, image, *, quiet):
        assert quiet
        self.simulator = soc.start(self.board, image, self.config)
        self.simulator.run(image.boot_cycles)

    def reset(self):
        self.load(None, self.simulator.image, quiet=True)
        self.was_reset = True

    def write(self, data):
        self.requests.append(bytes(data))
        self.simulator.send(bytes(data))

    def waiting(self, cycles=20_000):
        """Let time pass until the SoC has sent something."""
        while not self.pending and cycles > 0:
            if self.watch:
                for _ in range(500):
                    self.simulator.run(1)
                    self.watch(self.simulator)
            elif self.simulator.run(500) is Stop.EXITED:
                cycles = 0
            self.pending += self.simulator.receive()
            cycles -= 500
        return len(self.pending)

    def read(self, size, timeout=0):
        self.waiting(timeout * CYCLES_PER_SECOND)
        data, self.pending = self.pending[:size], self.pending[size:]
        return data


class Usart:
    def __init__(self, port):
        self.port, self.held = port, b""

    def init(self, baud, **_):
        self.port.baud = baud

    def write(self, data):
        self.port.write(bytes(data))

    def in_waiting_tx(self):
        return 0

    def inWaiting(self):  # noqa: N802
        self.held += self.port.read(1000, 0.01 * self.port.patience)
        assert len(self.held) < 128, "the scope's buffer has overflowed"
        return len(self.held)

    def read(self, size):
        data, self.held = self.held[:size], self.held[size:]
        return bytearray(data)


def level(pc):
    return (pc - RAM_BASE) / 2**19


class Clock:
    """A Lite's generator wakes at 96 MHz and makes fractions of that. Its ADC locks later."""

    def __init__(self, scope):
        self.scope, self.hz, self.adc_resets, self.adc_works = scope, 96e6, 0, True

    @property
    def clkgen_freq(self):
        return self.hz

    @clkgen_freq.setter
    def clkgen_freq(self, hz):
        self.hz, self.adc_resets = 96e6 * Fraction(hz / 96e6).limit_denominator(255), 0
        self.scope.check_clock()

    def reset_adc(self):
        self.adc_resets += 1

    @property
    def adc_locked(self):
        return self.adc_works and (self.scope._is_husky or self.adc_resets > 1)


class Scope:
    """`miss_after` triggers the cable falls off. Above 40 dB the samples clip."""

    def __init__(self, model, port, *, miss_after=None):
        self._is_husky = husky = model == "husky"
        self.port, self.miss_after = port, miss_after
        self.opened = self.set_up = False
        self.triggers, self.armings, self.history = 0, [], []
        # The ADC and the amplifier are the real classes.
        self.registers = Registers(model)
        self.real_adc = adc = _OpenADCInterface.TriggerSettings(self.registers)
        gain = _OpenADCInterface.GainSettings(self.registers, adc)
        adc._is_husky = gain._is_husky = husky
        self.adc, self.gain = Like(type(adc), adc, husky), Like(type(gain), gain, husky)
        for name in ("hwMaxSamples", "hwMaxSegmentSamples"):
            assert name in assigned(_OpenADCInterface.OpenADCInterface)
        clock = ChipWhispererHuskyClock if husky else _OpenADCInterface.ClockSettings
        self.generator, self.io = Clock(self), SimpleNamespace(hs2=None, pdid_state=True)
        self.clock, self.locks, self.has_probe = Like(clock, self.generator, husky), True, True
        self._usart = Like(USART, Usart(port), husky)

    def open(self):
        """Stands for chipwhisperer.scope()."""
        if self.opened:
            raise OSError("the USB device is busy")
        self.opened = True
        return Like(OpenADC, self, self._is_husky)

    def dis(self):
        self.opened = False

    def default_setup(self, verbose):
        """The package's own order: HS2 comes on before the frequency is set."""
        self.set_up, self.gain.db, self.adc.samples, self.adc.offset = True, 25, 5000, 0
        self.io.hs2 = "clkgen"
        self.check_clock()
        self.generator.clkgen_freq = OpenADC.DEFAULT_CLOCKGEN_FREQ

    def check_clock(self):
        assert not self.io.hs2 or self.generator.hz < 7.5e6, "HS2 overclocks the target"

    def try_wait_clkgen_locked(self, count, delay):
        return self.locks

    def _get_usart(self):
        assert self.set_up, "the target has no clock yet"
        return self._usart

    def arm(self):
        assert self.generator.adc_locked, "the ADC has no clock"
        self.history = []
        self.armings.append(self.adc.segments if self._is_husky else 1)
        self.port.watch = lambda soc: self.history.append((soc.trigger, soc.pc))

    def _pulses(self):
        """Return the cycle of each rising edge since the arming, and the level in every cycle."""
        high, pcs = np.array(self.history).T
        edges = np.flatnonzero(np.diff(high, prepend=0))
        self.port.pulses += list(edges[1::2] - edges[::2])
        return edges[::2], level(pcs)

    def capture(self, poll_done):
        self.port.watch, adc = None, self.real_adc
        rises, levels = self._pulses()
        assert len(rises) == self.armings[-1], "only the measured call may raise the trigger"
        assert adc.samples * len(rises) <= self.registers.hwMaxSamples
        assert len(rises) == 1 or adc.samples * len(rises) <= self.registers.hwMaxSegmentSamples
        assert (4 * np.diff(rises) >= adc.offset + adc.samples).all(), "a trigger came too soon"
        self.triggers += len(rises)
        if self.miss_after is not None and self.triggers > self.miss_after:
            return True
        wave = np.repeat(levels * self.has_probe, 4) + (self.gain.db > 40)
        parts = [wave[4 * rise + adc.offset :][: adc.samples] for rise in rises]
        self.wave = np.clip(np.concatenate(parts), -0.5, 0.5 - 1 / 1024)
        return False

    def get_last_trace(self):
        return self.wave
