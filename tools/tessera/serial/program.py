"""An image that runs on an FPGA board, as far as its serial line shows it."""

from collections import deque

from tessera.boards import Board
from tessera.elf import Image
from tessera.serial import extensions, loader
from tessera.serial.framed import Receipt, Splitter
from tessera.serial.port import board_time, is_emulated, open_port
from tessera.simulator import diagnosis
from tessera.support.errors import LinkError, TesseraError
from tessera.support.progress import log

# What USB and a busy host may add to any answer, in the host's own seconds
_LATENCY_SECONDS = 0.5
_KEPT_BYTES = 200


class Program:
    """Loads an image and starts it. The board's port is held until `close`."""

    def __init__(
        self, board: Board, image: Image, config: str = "default", *, framed: bool = False
    ) -> None:
        self.board, self.image = board, image
        self.port = open_port(board)
        self.emulated = is_emulated(self.port)
        self.last_output = b""
        self._scanner = Splitter() if framed else loader.Scanner()
        self._pending: deque[bytes | Receipt | loader.Record] = deque()
        try:
            self._hello = loader.attention(self.port)
            self.board = extensions.as_flashed(board, self._hello, config)
            self.config = self.board.config or config
            self.evaluation = bool(self._hello.extensions & extensions.MASKS_OFF)
            if not self._hello.entropy_ok:
                log.warning(
                    "the board's entropy source failed its health test; "
                    "whatever needs masks will fail"
                )
            loader.load(self.port, image, framed=framed)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Let go of the port. The image runs on."""
        self.port.close()

    def deadline(self, cycles: int) -> float:
        """Return the board's time when so many cycles have passed, and their output has come."""
        latency = _LATENCY_SECONDS / self.port.patience
        return board_time(self.port) + cycles / self.board.clock_hz + latency

    def is_past(self, deadline: float) -> bool:
        """Say whether the board's time has reached a deadline."""
        return board_time(self.port) >= deadline

    @property
    def has_more(self) -> bool:
        """Whether `receive` holds something that has come already."""
        return bool(self._pending)

    def line_seconds(self, count: int) -> float:
        """Return how long the line takes for so many bytes."""
        return 10 * count / self.port.baud

    def receive(self, deadline: float) -> bytes | Receipt | loader.Exited | None:
        """Return the next output, receipt or exit, or None at the deadline. A reset is an error."""
        while not self._pending:
            left = max(0, deadline - board_time(self.port))
            if not (data := self.port.read(4096, left * self.port.patience)):
                return None
            self._pending.extend(self._scanner.feed(data))
        match item := self._pending.popleft():
            case bytes():
                self.last_output = (self.last_output + item)[-_KEPT_BYTES:]
                return item
            case Receipt() | loader.Exited():
                return item
            case loader.Reset(cause):
                raise TesseraError(f"the board was reset in mid-run by {cause}")
        raise TesseraError(
            "the board was reset in mid-run: it was sent the boot ROM's attention sequence"
        )

    def explain_exit(self, status: int) -> str:
        """Describe a trap and what is to blame for it, or else give the exit status."""
        if not (trap := diagnosis.find_trap(status, self.last_output)):
            return f"exited with status {status}"
        text, word = trap.describe(self.image), self.image.word(trap.pc)
        if lacking := extensions.lacking(self._hello.extensions, trap.cause, word, trap.value):
            return f"{text}. The bitstream lacks {lacking}: flash a CONFIG= that has it"
        return text

    def explain_timeout(self, advice: str = "") -> str:
        """Stop the program. It had hung if the boot ROM answers; if not, the link is dead."""
        try:
            hello = loader.attention(self.port)
        except TesseraError as error:
            raise LinkError(f"lost the board in mid-run: {error}") from error
        if hello.was_reset:
            raise TesseraError("the board was reset in mid-run")
        limit = self.board.cycle_limit
        return f"did not finish in {limit:,} cycles. CYCLES= or --cycles raises the limit{advice}"
