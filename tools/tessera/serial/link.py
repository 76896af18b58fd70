"""SimpleSerial frames to and from the harness on an FPGA board."""

from tessera.boards import Board
from tessera.elf import Image
from tessera.serial import simpleserial
from tessera.serial.loader import Exited
from tessera.serial.program import Program
from tessera.support.errors import TesseraError

_LONGEST_FRAME = simpleserial.MAX_DATA + 6
# The statuses for a bad CRC, a bad length and a stray zero, which no request of ours deserves
_DAMAGED_REQUEST = (b"\2", b"\4", b"\5")
_SETTLE_CYCLES = 100_000


class SerialLink:
    """An FPGA board as a `harness.Link`."""

    def __init__(self, board: Board, image: Image, config: str) -> None:
        self.image = image
        self.program = program = Program(board, image, config)
        self.config, self.emulated = program.config, program.emulated
        self.evaluation = program.evaluation
        self._received = b""
        # The harness skips zeros, so they fill the time in which it cannot listen yet.
        boot_seconds = image.boot_cycles / program.board.clock_hz
        self._lead_in = bytes(int(boot_seconds / program.line_seconds(1)) + 1)
        self._unanswered = 0

    def send(self, data: bytes) -> None:
        data, self._lead_in = self._lead_in + data, b""
        self._unanswered = len(data)
        self.program.port.write(data)

    def receive_frame(self) -> bytes:
        program = self.program
        line = program.line_seconds(self._unanswered + _LONGEST_FRAME)
        deadline = program.deadline(program.board.cycle_limit) + line
        while b"\0" not in self._received and len(self._received) <= 2 * _LONGEST_FRAME:
            if not (data := self._receive(deadline)):
                if self._received:
                    raise self._noise(f"a reply broke off after {len(self._received)} bytes")
                raise TesseraError(f"the firmware {program.explain_timeout()}")
            self._received += data
        frame, zero, self._received = self._received.partition(b"\0")
        try:
            kind, payload = simpleserial.decode_reply(frame + zero)
        except simpleserial.PrintedError:
            raise
        except TesseraError:
            raise self._noise(f"a reply was damaged ({frame[:12].hex(' ')})") from None
        if kind == "e" and payload in _DAMAGED_REQUEST:
            raise self._noise(f"a request arrived with a {simpleserial.STATUS[payload[0]]}")
        return frame + zero

    def close(self) -> None:
        self.program.close()

    def _receive(self, deadline: float) -> bytes | None:
        item = self.program.receive(deadline)
        if isinstance(item, Exited):
            raise TesseraError(f"the firmware {self.program.explain_exit(item.status)}")
        return item if isinstance(item, bytes) else None

    def _noise(self, what: str) -> TesseraError:
        """Blame the line, unless the boot ROM now tells of a reset that cut the frame."""
        program = self.program
        deadline = program.deadline(_SETTLE_CYCLES + 8 * len(self.image.memory))
        deadline += program.line_seconds(_LONGEST_FRAME)
        while self._receive(deadline) and not program.is_past(deadline):
            pass
        return TesseraError(f"noise on the serial line: {what}. Check the cable and its ground")
