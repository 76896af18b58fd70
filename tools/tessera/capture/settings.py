"""What a capture is asked for, and which boards each option applies to."""

import math
from dataclasses import dataclass
from enum import StrEnum

from tessera.boards import Board
from tessera.spec import Input, Operation
from tessera.support import patterns
from tessera.support.errors import TesseraError
from tessera.support.options import refuse, require_among, require_within

KEY = "key"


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
        require_within(0, TRACES=self.traces)
        require_within(1, SAMPLES=self.samples, BATCH=self.batch)
        require_among(list(InputPlan), CAMPAIGN=self.campaign)
        require_among(list(Protocol), PROTOCOL=self.protocol)
        if not 0 <= self.noise < math.inf:
            raise TesseraError(f"the noise must be a number of toggles, not {self.noise}")
        if self.gain is not None and not math.isfinite(self.gain):
            raise TesseraError(f"the gain must be a number of decibels, not {self.gain}")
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
