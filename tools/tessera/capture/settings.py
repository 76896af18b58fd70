"""What a capture is asked for, and which boards each option applies to."""

from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

from tessera.boards import Board
from tessera.spec import Input, Operation
from tessera.support import patterns
from tessera.support.errors import TesseraError
from tessera.support.options import refuse, require_among, require_within

KEY = "key"
_MOST_TRACES, _MOST_SAMPLES, _MOST_QUEUED = 10**9, 10**8, 2**16 - 1
# Noise is in toggles. The gain, in decibels, has the range of a Husky, which is the widest.
_NOISES, _GAINS = (0, 10**6), (-15, 65)


class InputPlan(StrEnum):
    """How the secret inputs other than the key vary."""

    RANDOM = "random"
    FIXED_VS_RANDOM = "fixed-vs-random"


class Protocol(StrEnum):
    """A version of SimpleSerial."""

    V2_1 = "2.1"
    V1_1 = "1.1"


@dataclass(frozen=True)
class CaptureSettings:
    """What to record. `noise` is a standard deviation in toggles, `window` is FIRST:END, and
    `gain` is in decibels. None leaves the choice to the board."""

    traces: int
    operation: str = "encrypt"
    noise: float = 0
    masks: bool = True
    window: str | None = None
    campaign: str = InputPlan.RANDOM
    samples: int | None = None
    gain: float | None = None
    batch: int | None = None
    protocol: str | None = None
    part: str | None = None

    @property
    def interleaved(self) -> bool:
        """Whether some traces are of the fixed class."""
        return self.campaign == InputPlan.FIXED_VS_RANDOM

    def check(self, board: Board) -> None:
        """Refuse what makes no sense, or none on this board."""
        require_within(0, _MOST_TRACES, TRACES=self.traces)
        require_within(1, _MOST_SAMPLES, SAMPLES=self.samples)
        require_within(1, _MOST_QUEUED, BATCH=self.batch)
        _require_amount("NOISE", self.noise, "toggles", *_NOISES)
        if self.gain is not None:
            _require_amount("GAIN", self.gain, "decibels", *_GAINS)
        require_among(list(InputPlan), CAMPAIGN=self.campaign)
        require_among(list(Protocol), PROTOCOL=self.protocol)
        if self.samples and (self.window or "").partition(":")[2]:
            raise TesseraError("SAMPLES= and the end of WINDOW= both set the length: give only one")
        if board.simulated:
            refuse(
                "simulated power passes through no scope, serial line or FPGA",
                GAIN=self.gain,
                BATCH=self.batch,
                PROTOCOL=self.protocol,
                PART=self.part,
                PORT=board.port,
                BAUD=board.baud,
            )
            if not self.traces:
                raise TesseraError("TRACES=0 only loads the firmware, so it needs an FPGA's BOARD=")
            return
        refuse(f"{board.name} has noise of its own", NOISE=self.noise or None)
        if not self.traces:
            refuse(
                "TRACES=0 only loads the firmware",
                GAIN=self.gain,
                BATCH=self.batch,
                SAMPLES=self.samples,
                WINDOW=self.window,
                CAMPAIGN=self.interleaved or None,
            )

    def varied(self, operation: Operation) -> list[Input]:
        """Return the inputs that differ between traces."""
        inputs = [each for each in operation.inputs if each.secret and each.name != KEY]
        if self.interleaved and not inputs:
            raise TesseraError(
                f"{operation.name} has no secret input but the key, so both classes would be alike"
            )
        return inputs

    def cycles(self, length: int) -> range:
        """Return the window within an operation that keeps the trigger high for `length` cycles."""
        return patterns.window(self.window or ":", length)


def _require_amount(name: str, value: float, unit: str, least: int, most: int) -> None:
    if not (isinstance(value, Real) and least <= value <= most):
        raise TesseraError(f"{name}= takes {least:,} to {most:,} {unit}, not {value!r}")
