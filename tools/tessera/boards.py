"""The boards under boards/, and the serial link to a running image."""

import re
from dataclasses import dataclass
from pathlib import Path

from tessera.elf import Image
from tessera.serial.link import SerialLink
from tessera.simulator import diagnosis
from tessera.simulator.soc import Simulator, Stop, build_simulator
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables

DEFAULT_CYCLE_LIMIT = 20_000_000
_BOOT_CYCLES = 40_000


def boot_cycles(image: Image) -> int:
    """Return how long start-up may take to clear RAM. The UART holds one byte, so hosts wait."""
    return _BOOT_CYCLES + image.address("__bss_end") % 2**20


def _settings(path: Path) -> dict[str, str]:
    line = r"^([\w-]+) *[:?]= *([^#\n]*?) *(?:#.*)?$"
    return dict(re.findall(line, path.read_text(), re.MULTILINE))


class SimulatorLink:
    """The simulator as a `harness.Link`. Waiting for a frame is what lets its time pass."""

    def __init__(self, simulator: Simulator, cycle_limit: int = DEFAULT_CYCLE_LIMIT) -> None:
        self.simulator = simulator
        self.image = simulator.image
        self._cycle_limit = cycle_limit
        simulator.run(boot_cycles(self.image))

    def send(self, data: bytes) -> None:
        """Send bytes."""
        self.simulator.send(data)

    def receive_frame(self) -> bytes:
        """Return the bytes up to the next zero, or explain why none came."""
        stop = self.simulator.run(self._cycle_limit, until_frame=True)
        data = self.simulator.receive()
        if stop is Stop.EXITED:
            raise TesseraError(f"the firmware {diagnosis.explain_exit(self.simulator, data)}")
        if stop is Stop.LIMIT:
            hang = diagnosis.explain_hang(self.simulator, self._cycle_limit)
            raise TesseraError(f"the firmware {hang}")
        return data

    def close(self) -> None:
        """Free the simulator."""
        self.simulator.close()


@dataclass(frozen=True)
class Board:
    """A board, with the options that every job shares."""

    name: str = "verilator"
    build_root: Path = Path("build")
    seed: int = 0
    config: str | None = None
    cycle_limit: int = DEFAULT_CYCLE_LIMIT
    port: str | None = None
    baud: int | None = None

    def __post_init__(self) -> None:
        known = sorted(path.parent.name for path in ROOT.glob("boards/*/board.mk"))
        if self.name not in known:
            raise TesseraError(f"unknown board {self.name!r}; choose from: {', '.join(known)}")

    @property
    def simulated(self) -> bool:
        """Whether it is the simulator, and not an FPGA."""
        return self.name == "verilator"

    @property
    def folder(self) -> Path:
        """Its sources."""
        return ROOT / "boards" / self.name

    @property
    def settings(self) -> dict[str, str]:
        """The `NAME := value` lines of its board.mk."""
        return _settings(self.folder / "board.mk")

    @property
    def clock_hz(self) -> int:
        """The frequency of an FPGA board's SoC, which its configuration may lower."""
        usual = self.settings["CLOCK_HZ"]
        most = _settings(ROOT / "rtl" / "configs.mk").get(f"MAX_CLOCK_HZ_{self.config}", usual)
        return min(int(usual), int(most))

    @property
    def baud_rate(self) -> int:
        """An FPGA board's baud rate: the user's, or else its usual one."""
        return self.baud or int(self.settings["BAUD"])

    @property
    def build(self) -> Path:
        """Where its builds and results go."""
        return self.build_root / self.name

    def require_simulator(self, what: str) -> None:
        """Refuse something that looks inside the SoC, unless this is the simulator."""
        if not self.simulated:
            raise TesseraError(
                f"{what} needs the simulator, and cannot look inside {self.name}: "
                "leave out BOARD= or --board"
            )

    def start(self, image: Image, config: str = "default", waves: Path | None = None) -> Simulator:
        """Reset the board with an image, in the user's SoC configuration or else the given one."""
        self.require_simulator("this command")
        library = build_simulator(self.build, self.config or config, "waves" if waves else "fast")
        return Simulator(library, image, self.seed, waves)

    def connect(self, image: Image, config: str = "default") -> SimulatorLink | SerialLink:
        """Start an image that speaks SimpleSerial. An FPGA's port is held until `close`."""
        if self.simulated:
            return SimulatorLink(self.start(image, config), self.cycle_limit)
        return SerialLink(self, image, config, boot_cycles(image))

    def tool_versions(self) -> dict[str, str]:
        """Name the tools that its results depend on."""
        tools = {"gcc": executables.GCC} | ({"verilator": "verilator"} if self.simulated else {})
        return {name: executables.version(program) for name, program in tools.items()}
