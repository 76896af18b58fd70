"""The boards under boards/, and the options that say what a program runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self, TypedDict

from tessera.firmware.images import Target
from tessera.firmware.implementation import Implementation
from tessera.results.result import Origin, origin
from tessera.support import options as o
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import cores, executables, make, rtl
from tessera.toolchain.cores import Core

SIMULATOR = "verilator"
DEFAULT_CYCLE_LIMIT = 20_000_000


class BoardOptions(TypedDict, total=False):
    """The options of every command that runs firmware, as keywords."""

    board: str
    build: o.File
    seed: int
    config: str | None
    cycles: int
    port: str | None
    baud: int | None
    cc: str | None
    core: o.File | None


@dataclass(frozen=True)
class Board:
    """A board in one SoC configuration. Without `config`, each program gets the one it needs."""

    name: str = SIMULATOR
    build_root: Path = Path("build")
    seed: int = 0
    config: str | None = None
    cycle_limit: int = DEFAULT_CYCLE_LIMIT
    port: str | None = None
    baud: int | None = None
    cc: str | None = None
    core: Core | None = None

    def __post_init__(self) -> None:
        known = sorted(path.parent.name for path in ROOT.glob("boards/*/board.mk"))
        if self.name not in known:
            raise TesseraError(f"unknown board {self.name!r}; choose from: {', '.join(known)}")

    @classmethod
    def chosen(
        cls,
        *,
        board: o.BoardName = SIMULATOR,
        build: o.Build = "build",
        seed: o.Seed = 0,
        config: o.Config = None,
        cycles: Annotated[int, "Cycles after which a program has hung."] = DEFAULT_CYCLE_LIMIT,
        port: Annotated[str | None, "The board's serial port."] = None,
        baud: o.Baud = None,
        cc: Annotated[str | None, "The compiler for your C: Clang, or a GCC for RISC-V."] = None,
        core: Annotated[o.File | None, "Another core: ibex, picorv32, or a folder."] = None,
    ) -> Self:
        """Return the board that a user's `BoardOptions` name."""
        if board == SIMULATOR:
            why = "the simulator has no serial port; name your board with BOARD= or --board"
            o.refuse(why, PORT=port or None, BAUD=baud)
        if guest := cores.find(str(core)) if core else None:
            o.refuse(
                f"{guest.name} has one SoC, in the simulator",
                CONFIG=config,
                BOARD=None if board == SIMULATOR else board,
            )
        o.require_within(0, SEED=seed)
        o.require_within(1, CYCLES=cycles, BAUD=baud)
        return cls(
            board,
            Path(build),
            int(seed or 0),
            config,
            int(cycles),
            port,
            baud and int(baud),
            executables.compiler(cc) if cc else None,
            guest,
        )

    @property
    def simulated(self) -> bool:
        """Whether it is the simulator, and not an FPGA."""
        return self.name == SIMULATOR

    @property
    def run_options(self) -> dict[str, object]:
        """The options that say how firmware runs, with None for each that is at its default."""
        cycles = None if self.cycle_limit == DEFAULT_CYCLE_LIMIT else self.cycle_limit
        line = {"PORT": self.port, "BAUD": self.baud, "CC": self.cc, "CORE": self.core}
        return {"SEED": self.seed or None, "CONFIG": self.config, "CYCLES": cycles, **line}

    @property
    def target(self) -> Target:
        """What firmware is compiled with, and for."""
        return Target(self.cc, self.core)

    def suits(self, built_in: Implementation) -> bool:
        """Say whether its SoC has what one of our variants needs."""
        name = built_in.folder.name
        if self.core:
            return built_in.config == "default" and not name.startswith("ise")
        return "ise2" not in name or bool(rtl.config(self.config or "default").parameters["Xmask2"])

    def soc(self, usual: str) -> str | Core:
        """Return its core if that is another, and otherwise the name of its configuration."""
        return self.core or self.config or usual

    def require_own_core(self, what: str) -> None:
        """Refuse what works only on our core."""
        o.refuse(f"{what} works only on Tessera's own core", CORE=self.core)

    @property
    def folder(self) -> Path:
        """Its sources."""
        return ROOT / "boards" / self.name

    @cached_property
    def settings(self) -> dict[str, str]:
        """The variables of an FPGA board's board.mk."""
        return {} if self.simulated else make.variables(self.folder / "board.mk", self.folder)

    @property
    def clock_hz(self) -> int:
        """The frequency of an FPGA board's SoC, which its configuration may lower."""
        usual = int(self.settings["CLOCK_HZ"])
        return min(usual, rtl.config(self.config or "default").max_clock_hz or usual)

    @property
    def baud_rate(self) -> int:
        """An FPGA board's baud rate: the user's, or else its usual one."""
        return self.baud or int(self.settings["BAUD"])

    @property
    def build(self) -> Path:
        """Where its builds and results go."""
        return self.build_root / self.name

    def design_variables(self, *, evaluation: bool, debug: bool) -> dict[str, str]:
        """Return what make needs to know of an FPGA board's design."""
        soc = rtl.config(self.config or "default").assignments
        numbers = {"CLOCK_HZ": self.clock_hz, "BAUD": self.baud_rate}
        numbers |= {"EVAL": int(evaluation), "DEBUG": int(debug)}
        return {"BOARD": self.name, "PARAMETERS": soc} | {k: str(v) for k, v in numbers.items()}

    def require_simulator(self, what: str) -> None:
        """Refuse something that looks inside the SoC, unless this is the simulator."""
        if not self.simulated:
            raise TesseraError(
                f"{what} needs the simulator, and cannot look inside {self.name}: "
                "leave out BOARD= or --board"
            )

    def origin(self, config: str, flags: str, compilers: Sequence[str]) -> Origin:
        """Say how a result came about, given its firmware's flags and any unusual compilers."""
        tools = {"gcc": executables.version(executables.GCC)}
        if compilers:
            tools["cc"] = ", ".join(map(executables.version, compilers))
        if self.simulated:
            tools["verilator"] = executables.version("verilator")
        found = origin(tools, flags, config, self.seed, self.name)
        if self.core:
            found["core"] = self.core.name
        return found
