"""SimpleSerial frames to and from the harness in the simulator."""

from collections.abc import Callable

from tessera.boards import Board
from tessera.elf import Image
from tessera.simulator import contents, diagnosis, soc
from tessera.simulator.contents import Contents
from tessera.simulator.soc import Stop
from tessera.support.errors import TesseraError


class SimulatorLink:
    """The simulator as a `harness.Link`. Waiting for a frame is what lets its time pass."""

    emulated, evaluation = None, True

    def __init__(self, board: Board, image: Image, config: str) -> None:
        self.image, self.config = image, board.core.name if board.core else board.config or config
        self.simulator = soc.start(board, image, config)
        self.cycle_limit = board.cycle_limit
        self._stops: list[tuple[int, Callable[[], object]]] = []
        # Another core may take any time to start.
        self.simulator.break_at(image.address("ss_serve") if board.core else 0)
        self.simulator.run(board.cycle_limit if board.core else image.boot_cycles)

    def watch(self, number: int) -> list[Contents]:
        """Return a list that will hold the contents before and after a call of the next request."""
        seen: list[Contents] = []

        def read() -> None:
            seen.append(contents.read(self.simulator))

        self._around(number, read, read)
        return seen

    def profile(self, number: int) -> dict[int, list[int]]:
        """Return a dictionary that will hold the profile of such a call."""
        counted: dict[int, list[int]] = {}
        simulator = self.simulator
        self._around(
            number, simulator.start_profile, lambda: counted.update(simulator.take_profile())
        )
        return counted

    def _around(self, number: int, *actions: Callable[[], object]) -> None:
        around = [self.image.address(f"timed_call_{label}") for label in ("prepared", "returned")]
        self._stops = [(pc, lambda: None) for pc in around * number]
        self._stops += zip(around, actions, strict=True)

    def send(self, data: bytes) -> None:
        self.simulator.send(data)

    def receive_frame(self) -> bytes:
        stop, end = Stop.BREAKPOINT, self.simulator.cycle + self.cycle_limit
        while stop is Stop.BREAKPOINT:
            self.simulator.break_at(self._stops[0][0] if self._stops else 0)
            stop = self.simulator.run(end - self.simulator.cycle, until_frame=True)
            if stop is Stop.BREAKPOINT:
                self._stops.pop(0)[1]()
        data = self.simulator.receive()
        if stop is Stop.EXITED:
            ending = diagnosis.explain_exit(self.simulator, data)
            raise TesseraError(f"the firmware {ending}{diagnosis.last_words(data)}")
        if stop is Stop.LIMIT:
            hang = diagnosis.explain_hang(self.simulator, self.cycle_limit)
            raise TesseraError(f"the firmware {hang}{diagnosis.last_words(data)}")
        return data

    def write(self, offset: int, data: bytes) -> None:
        """Write straight to the harness's arena, which spares the cycles of the serial line."""
        self.simulator.poke(self.image.address("harness_arena") + offset, data)

    def read(self, offset: int, size: int) -> bytes:
        """Read straight from the arena."""
        return self.simulator.peek(self.image.address("harness_arena") + offset, size)

    def close(self) -> None:
        """Free the simulator."""
        self.simulator.close()
