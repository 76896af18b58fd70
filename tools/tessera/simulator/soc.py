"""The `verilator` board: builds the simulator of sim/soc and drives it."""

import ctypes
import hashlib
import weakref
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from functools import cache, partial
from pathlib import Path
from typing import Any

from tessera.boards import Board
from tessera.elf import RAM_BASE, Image
from tessera.simulator import loading
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import rtl, verilator
from tessera.toolchain.cores import Core

SEED_BYTES = 10

# Python hears of Ctrl-C only between calls, so long runs are made of short ones.
SLICE_CYCLES = 200_000


class Stop(IntEnum):
    """Why a run returned."""

    LIMIT = 0
    EXITED = 1
    FRAME = 2
    BREAKPOINT = 3


class Use(IntEnum):
    """What became of a cycle; see sim/soc/records.h."""

    RETIRING = 0
    BUSY = 1
    OPERAND = 2
    ADDER = 3
    WAITING = 4
    REFILL = 5


class TraceRecord(ctypes.Structure):
    """An instruction that retired or trapped; see sim/soc/records.h."""

    _fields_ = (
        ("cycle", c_uint64),
        *((name, c_uint32) for name in ("pc", "word", "trapped", "destination", "even", "odd")),
    )

    def writes(self) -> dict[int, int]:
        """Return the values that it wrote, by register number."""
        even = 2 * (self.destination >> 2)
        banks = {even: self.even, even + 1: self.odd}
        return {r: value for r, value in banks.items() if self.destination >> (r - even) & 1}


_FUNCTIONS: loading.Prototypes = {
    "sim_signal": (c_size_t, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "sim_break_at": (None, c_void_p, c_uint32),
    "sim_cycle": (c_uint64, c_void_p),
    "sim_pc": (c_uint32, c_void_p),
    "sim_exit_code": (c_int, c_void_p),
    "sim_trigger": (c_bool, c_void_p),
    "sim_waves": (c_bool, c_void_p, c_char_p),
    "sim_start_trace": (None, c_void_p),
    "sim_broken": (c_char_p, c_void_p),
    "sim_receive": (c_size_t, c_void_p, c_void_p, c_size_t),
    "sim_take_trace": (c_size_t, c_void_p, c_void_p, c_size_t),
    "sim_start_profile": (None, c_void_p),
    "sim_take_profile": (c_bool, c_void_p, c_void_p, c_void_p),
    "sim_uart_has_room": (c_bool, c_void_p),
}


def build_simulator(build: Path, config: str | Core = "default", flavour: str = "fast") -> Path:
    """Bring a simulator up to date and return the path of its library."""
    if isinstance(config, Core):
        return _build_guest(build, config, flavour)
    directory = build / "simulators" / f"{config}-{flavour}"
    variables = {"PARAMETERS": rtl.config(config).assignments, "FLAVOUR": flavour}
    what = f"the simulator ({config}, {flavour})"
    verilator.build(what, "sim/soc/soc.mk", directory, directory.parent, **variables)
    return directory / "simulator.so"


def _build_guest(build: Path, core: Core, flavour: str) -> Path:
    directory = build / "simulators" / f"{core.build_name}-{flavour}"
    with files.locked(directory / "copying"):
        options, sources = core.copy(directory)
        # The wrappers in the tree must pass the linter.
        options += [] if core.folder.is_relative_to(ROOT) else ["-Wno-fatal"]
        flags = " ".join([*options, f"-DDIGEST_{core.digest}"])
        variables = {"CORE_FILES": " ".join(sources), "CORE_FLAGS": flags, "FLAVOUR": flavour}
        what = f"the simulator ({core.name}, {flavour})"
        verilator.build(what, "sim/soc/soc.mk", directory, directory.parent, **variables)
    return directory / "simulator.so"


def generator_seed(seed: int) -> bytes:
    """Derive the key of the SoC's random generator from the user's seed."""
    return hashlib.sha256(f"tessera {seed}".encode()).digest()[:SEED_BYTES]


@cache
def _load(path: Path, _built: int) -> Any:
    return loading.load(path.read_bytes(), {**loading.FUNCTIONS, **_FUNCTIONS}, loading.KEPT)


class Simulator:
    """One simulated SoC, just out of reset with an image in its RAM. Time passes only in `run`."""

    def __init__(self, library: Path, image: Image, seed: int, waves: Path | None = None) -> None:
        self.image = image
        self.library = _load(library.resolve(), library.stat().st_mtime_ns)
        self.handle = self.library.sim_new()
        self.close = weakref.finalize(self, self.library.sim_delete, self.handle)
        size = self._ram_bytes = self.library.sim_ram_bytes(self.handle)
        if len(image.memory) > size:
            raise TesseraError(f"{image.path} does not fit in this SoC's {size // 1024} KiB of RAM")
        self.library.sim_write(self.handle, 0, image.memory.ljust(size, b"\0"), size)
        if waves and not self.library.sim_waves(self.handle, bytes(waves)):
            raise TesseraError(f"cannot write waveforms in {waves.parent}")
        self.library.sim_reset(self.handle, generator_seed(seed))

    def run(self, cycles: int, *, until_frame: bool = False) -> Stop:
        """Run until the limit, the program's exit or, if asked, a zero byte from the UART."""
        stop = Stop.LIMIT
        while cycles > 0 and stop is Stop.LIMIT:
            stop = Stop(self.library.sim_run(self.handle, min(cycles, SLICE_CYCLES), until_frame))
            cycles -= SLICE_CYCLES
            if name := self.library.sim_broken(self.handle):
                broken = f"{name.decode()} in cycle {self.cycle:,}"
                raise TesseraError(f"the RTL broke its assertion {broken}")
        return stop

    def send(self, data: bytes) -> None:
        """Queue bytes for the UART; they go out back to back."""
        self.library.sim_send(self.handle, data, len(data))

    def receive(self) -> bytes:
        """Take the bytes that have arrived from the UART."""
        buffer, data = ctypes.create_string_buffer(512), b""
        while count := self.library.sim_receive(self.handle, buffer, len(buffer)):
            data += buffer.raw[:count]
        return data

    def peek(self, address: int, size: int) -> bytes:
        """Read RAM directly, which takes no simulated time."""
        span = range(self._ram_bytes)[address - RAM_BASE :][:size]
        buffer = ctypes.create_string_buffer(len(span))
        self.library.sim_read(self.handle, span.start, buffer, len(span))
        return buffer.raw

    def ram(self) -> bytes:
        """Read all of RAM."""
        return self.peek(RAM_BASE, self._ram_bytes)

    def signal(self, path: str) -> bytes:
        """Read a signal of sim/soc/hooks.vlt. It is empty if this SoC lacks its module."""
        scope, _, name = path.encode().rpartition(b".")
        read = partial(self.library.sim_signal, self.handle, scope, name)
        buffer = ctypes.create_string_buffer(read(None, 0))
        read(buffer, len(buffer))
        return buffer.raw

    def break_at(self, pc: int) -> None:
        """Have `run` stop once, when the instruction at an address retires."""
        self.library.sim_break_at(self.handle, pc)

    def poke(self, address: int, data: bytes) -> None:
        """Write directly to bytes that lie within RAM."""
        self.library.sim_write(self.handle, address - RAM_BASE, data, len(data))

    def start_trace(self) -> None:
        """Record every instruction from now on."""
        self.library.sim_start_trace(self.handle)

    def take_trace(self) -> list[TraceRecord]:
        """Take the instructions recorded so far."""
        records: list[TraceRecord] = []
        while True:
            buffer = (TraceRecord * 16384)()
            count = self.library.sim_take_trace(self.handle, buffer, len(buffer))
            records += buffer[:count]
            if count < len(buffer):
                return records

    def start_profile(self) -> None:
        """Charge every cycle to an instruction from now on."""
        self.library.sim_start_profile(self.handle)

    def take_profile(self) -> dict[int, list[int]]:
        """End that, and return the cycles of each `Use` by address."""
        pc, cycles, taken = c_uint32(), (c_uint64 * len(Use))(), {}
        while self.library.sim_take_profile(self.handle, ctypes.byref(pc), cycles):
            taken[pc.value] = list(cycles)
        return taken

    @property
    def guest(self) -> bool:
        """Whether it has another core, in a wrapper."""
        return bool(self.signal("u_core.pc_o"))

    @property
    def cycle(self) -> int:
        """Cycles since reset."""
        return int(self.library.sim_cycle(self.handle))

    @property
    def pc(self) -> int:
        """The address of the instruction in the execute stage."""
        return int(self.library.sim_pc(self.handle))

    @property
    def exit_code(self) -> int:
        """What the program wrote to the exit register."""
        return int(self.library.sim_exit_code(self.handle))

    @property
    def trigger(self) -> bool:
        """The level of the trigger pin."""
        return bool(self.library.sim_trigger(self.handle))

    @property
    def uart_has_room(self) -> bool:
        """Whether the program has taken every byte that was sent."""
        return bool(self.library.sim_uart_has_room(self.handle))


def start(
    board: Board, image: Image, config: str = "default", waves: Path | None = None
) -> Simulator:
    """Reset the simulator with an image, in the board's SoC configuration or else the given one."""
    board.require_simulator("this command")
    library = build_simulator(board.build, board.soc(config), "waves" if waves else "fast")
    return Simulator(library, image, board.seed, waves)
