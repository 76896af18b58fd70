"""SimpleSerial frames to and from the harness in the simulator."""

from tessera.boards import Board
from tessera.elf import Image
from tessera.simulator import diagnosis, soc
from tessera.simulator.soc import Stop
from tessera.support.errors import TesseraError


class SimulatorLink:
    """The simulator as a `harness.Link`. Waiting for a frame is what lets its time pass."""

    emulated = None

    def __init__(self, board: Board, image: Image, config: str) -> None:
        self.image, self.config = image, board.config or config
        self.simulator = soc.start(board, image, config)
        self._cycle_limit = board.cycle_limit
        self.simulator.run(image.boot_cycles)

    def send(self, data: bytes) -> None:
        self.simulator.send(data)

    def receive_frame(self) -> bytes:
        stop = self.simulator.run(self._cycle_limit, until_frame=True)
        data = self.simulator.receive()
        if stop is Stop.EXITED:
            raise TesseraError(f"the firmware {diagnosis.explain_exit(self.simulator, data)}")
        if stop is Stop.LIMIT:
            hang = diagnosis.explain_hang(self.simulator, self._cycle_limit)
            raise TesseraError(f"the firmware {hang}")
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
