"""The scope's ADC: which samples it takes after each trigger, and whether they can be trusted."""

import math
from contextlib import suppress

import numpy as np

from tessera.boards import Board
from tessera.capture.settings import CaptureSettings
from tessera.serial.scope import SAMPLES_PER_CLOCK, Connection, explaining
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

# Samples run from -0.5 to one step below 0.5, and the Lite's step is the larger.
_RAIL = 0.5 - 1 / 1024
_FEWEST_SAMPLES, _MOST_SEGMENTS = 7, 2**16 - 1
_REARM_CYCLES = 32


class Digitiser:
    """A scope that is set up for a window. It can record `segments` traces for one arming."""

    def __init__(
        self, connection: Connection, board: Board, settings: CaptureSettings, cycles: int
    ) -> None:
        self._scope = scope = connection.scope
        self.rate = round(SAMPLES_PER_CLOCK * connection.clock_hz)
        self.clock_hz = round(connection.clock_hz) if connection.clocks_the_soc else board.clock_hz
        per_cycle = SAMPLES_PER_CLOCK if connection.clocks_the_soc else self.rate / board.clock_hz
        window = settings.cycles(cycles)
        self.offset = math.floor(window.start * per_cycle)
        self.samples = settings.samples or math.ceil(len(window) * per_cycle)
        end = math.ceil((self.offset + self.samples) / per_cycle)
        self.window, self.quiet_cycles = range(window.start, end), end + _REARM_CYCLES
        self.clipped = 0

        with explaining("setting up its ADC"):
            self._husky = bool(scope._is_husky)
            if self.samples > (memory := scope.adc.oa.hwMaxSamples):
                raise TesseraError(
                    f"the scope holds {memory:,} samples, and {self.samples:,} are needed for "
                    f"cycles {window.start}:{end}. Choose fewer with SAMPLES=, or a window such "
                    f"as WINDOW={window.start}:{window.start + int(memory / per_cycle)}"
                )
            if self.samples < _FEWEST_SAMPLES:
                raise TesseraError(f"a trace has {_FEWEST_SAMPLES} samples or more on a scope")
            if settings.gain is not None:
                try:
                    scope.gain.db = settings.gain
                except ValueError as error:
                    raise TesseraError(
                        f"the scope refuses GAIN={settings.gain:g}: {error}"
                    ) from error
            self.gain = float(scope.gain.db)
            scope.adc.offset, scope.adc.samples = self.offset, self.samples
            fit = scope.adc.oa.hwMaxSegmentSamples // self.samples if self._husky else 1
            self.segments = min(max(fit, 1), _MOST_SEGMENTS)

    def arm(self, count: int) -> None:
        """Expect `count` triggers."""
        scope = self._scope
        with explaining("arming"):
            if self._husky:
                scope.adc.segments = count
                scope.adc.errors = 0
            scope.arm()

    def collect(self, count: int) -> Array | None:
        """Return a row for each trigger, or None if one did not come."""
        scope = self._scope
        with explaining("reading a trace"):
            if scope.capture(poll_done=self._husky):
                return None
            samples = np.array(scope.get_last_trace(), np.float32).reshape(count, self.samples)
            errors = str(scope.adc.errors or "") if self._husky else ""
        # The gain is the user's choice. Any other error means that samples are out of place.
        if broken := set(errors.split(", ")) - {"", "ADC clipped", "gain too low error"}:
            raise TesseraError(f"the scope reports: {', '.join(sorted(broken))}. Try BATCH=1")
        clipped = int((np.abs(samples) >= _RAIL).any(axis=1).sum())
        if clipped and not self.clipped:
            log.warning(f"the ADC clips at {self.gain:.1f} dB: choose a lower GAIN=")
        self.clipped += clipped
        return samples

    def release(self) -> None:
        """Leave a Husky as scripts expect it."""
        if self._husky:
            with suppress(TesseraError), explaining("leaving segmented capture"):
                self._scope.adc.segments = 1
