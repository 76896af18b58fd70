"""Our SoC on the gate engine: its RAM, its reset and its trigger, from rtl/signals.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tessera.gates import build
from tessera.gates.engine import COUNTS, Engine, Folder
from tessera.gates.netlist import Netlist
from tessera.simulator.loading import KEPT
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.toolchain import rtl
from tessera.toolchain.cores import Core

# The nodes of a window. More find more aliases, and fewer stay in cache.
WINDOW_NODES = 50_000
FOREVER = 2**31 - 1


@dataclass(frozen=True)
class State:
    """The value of each net, and the words of all memories."""

    values: Array
    words: Array


class Soc:
    """The netlist of a configuration, and where its parts are."""

    def __init__(self, netlist: Netlist, config: str | Core) -> None:
        self.netlist = netlist
        self.core = config if isinstance(config, Core) else None
        self.harts = rtl.config(config).parameters["Harts"] if isinstance(config, str) else 1
        self._facts = rtl.table("signals.toml")["netlist"]
        names = (rtl.scope("ram", bank) + rtl.signal("ram_words") for bank in range(self.harts))
        # The banks are interleaved by words.
        self.ram: Array = np.array([self.netlist.memories[name] for name in names]).T.ravel()

    @property
    def trigger(self) -> int:
        """The net that is high during a call."""
        return self._net(self._facts["trigger"])

    def role(self, name: str, hart: int = 0, **indices: int) -> Array:
        """Return the nets of a signal that has a role in rtl/signals.toml."""
        if self.core:
            path = rtl.table("signals.toml")["guest"][name]
            return self.netlist.signals[path] if path else np.zeros(0, np.uint32)
        return self.netlist.signals[rtl.scope("hart", hart) + rtl.signal(name, **indices)]

    @cached_property
    def registers(self) -> dict[str, tuple[int, int]]:
        """The number and the hart of each signal that is a register."""
        if not self.core:
            return {
                rtl.scope("hart", hart) + rtl.signal("register", bank=n % 2, pair=n // 2): (n, hart)
                for hart in range(self.harts)
                for n in range(1, 32)
            }
        pattern = self.core.register
        names = {f"u_core.{pattern}".replace("{number}", str(n)): (n, 0) for n in range(1, 32)}
        if pattern and (missing := next((n for n in names if n not in self.netlist.signals), None)):
            raise TesseraError(
                f"{self.core.name} has no register {missing.removeprefix('u_core.')}"
            )
        return names if pattern else {}

    def _net(self, name: str) -> int:
        return int(self.netlist.signals[name][0])

    def places(self, offsets: Array) -> Array:
        """Turn offsets in RAM into offsets in the bytes of all memories."""
        return np.asarray(4 * self.ram[offsets // 4] + offsets % 4, np.uint32)

    def written(self, state: State, offset: int, data: bytes) -> State:
        """Return a state with other bytes in RAM."""
        words = state.words.copy()
        places = self.places(offset + np.arange(len(data)))
        words.view(np.uint8)[places] = np.frombuffer(data, np.uint8)
        return State(state.values, words)

    def blank(self) -> State:
        """Return the state at power-on."""
        values = np.zeros(len(self.netlist.probes), np.uint32)
        values[1] = 1
        return State(values, np.zeros(sum(map(len, self.netlist.memories.values())), np.uint32))


class GateSoc(Soc):
    """The SoC with the engine that runs many traces of it."""

    def __init__(self, build_folder: Path, config: str | Core) -> None:
        self.library = build.build_engine(build_folder)
        self.engine = Engine(self.library, KEPT)
        super().__init__(build.build_netlist(build_folder, config), config)

    def tables(
        self, state: State, phases: Sequence[tuple[int, int, int]], cycle_limit: int
    ) -> dict[str, Array]:
        """Describe a run that has no inputs, no random bits and no observer.

        Each phase has the first and the end of its observed cycles, and whether the run ends there.
        """
        limits = min(cycle_limit, FOREVER), WINDOW_NODES
        return {
            **self.netlist.tables,
            "values": state.values,
            "words": state.words,
            "phases": np.array(phases, np.uint32),
            "run": np.array([self.trigger, self._net(self._facts["failed"]), *limits], np.uint32),
            "pilot_words": np.array([1], np.uint32),
            "observer": np.array([COUNTS, 0, 0, 0], np.uint32),
        }

    def reset(self, tables: dict[str, Array]) -> Folder:
        """Return a run that has just left reset."""
        folder = Folder(self.engine, tables)
        for name, value, cycles in self._facts["reset"]:
            folder.drive(self._net(name), value, cycles)
        return folder

    def boot(self, state: State, cycle_limit: int) -> State:
        """Run from reset until the trigger rises. The generator gives zeros meanwhile."""
        folder = self.reset(self.tables(state, [(0, 0, 0)], cycle_limit))
        for _ in folder:
            pass
        cells = folder.locate_words(np.arange(len(state.words))).astype(np.uint8)
        return State(folder.locate_nets(), np.packbits(cells, bitorder="little").view(np.uint32))
