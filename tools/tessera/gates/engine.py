"""Drives sim/gates, which folds a program into a netlist and runs what is left on vectors.

This module travels to Dask's workers with each batch, as `tessera.simulator.loading` does.
"""

import ctypes
import weakref
from collections.abc import Iterator, Mapping
from ctypes import c_bool, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from tessera.simulator.loading import Array, Kept, Prototypes, address, load

# A block has HALF traces of each class, and a row is one bit of them all. Pairs come in GROUPs.
HALF, ROW_WORDS, GROUP = 1024, 32, 8

# The modes of sim/gates/observer.h, and its records
COUNTS, BITS, VALUES, TOGGLES, WEIGHTS = range(5)
TEST = np.dtype([("result", "u4"), ("cycle", "i4")])
SIGHTING = np.dtype([("where", "u4"), ("cycle", "i4"), ("since", "i4")])
STORY = np.dtype([("phase", "u4"), ("steered", "i4"), ("first", SIGHTING), ("best", SIGHTING)])
WITNESS = np.dtype(
    [(name, "i4") for name in ("test", "phase", "cycle", "gate", "wire", "since", "replaced")]
)
PROVED, OPEN, LEAKING = range(3)
LENGTH = np.dtype([("first", "u4"), ("least", "u4"), ("most", "u4")])

_FAILURES = {
    2: "a trace did not finish; note that with MASKS=off every random bit is zero",
    3: "a trace trapped or exited; note that a leakage test repeats the call on the same buffers",
    4: "a trace did not finish in 16 times the cycles of another",
}
_POINTER = c_void_p
_FUNCTIONS: Prototypes = {
    "gates_kernels": (_POINTER, c_size_t),
    "gates_tables_new": (_POINTER,),
    "gates_tables_delete": (None, _POINTER),
    "gates_tables_set": (None, _POINTER, c_char_p, _POINTER, c_size_t),
    "gates_folder_new": (_POINTER, _POINTER),
    "gates_folder_delete": (None, _POINTER),
    "gates_next": (_POINTER, _POINTER),
    "gates_status": (c_int32, _POINTER),
    "gates_drive": (None, _POINTER, c_uint32, c_bool, c_uint32),
    "gates_locate_broken": (c_uint32, _POINTER),
    "gates_locate_strayed": (c_uint32, _POINTER),
    "gates_locate_nets": (None, _POINTER, _POINTER),
    "gates_locate_words": (None, _POINTER, _POINTER, c_size_t, _POINTER),
    "gates_window_delete": (None, _POINTER),
    "gates_window_sizes": (None, _POINTER, _POINTER),
    "gates_spread": (None, _POINTER, _POINTER, c_size_t),
    "gates_run": (None, *[_POINTER] * 5, c_size_t, _POINTER, _POINTER),
    "gates_screen": (None, _POINTER, _POINTER, c_size_t, c_size_t, c_uint32, _POINTER, _POINTER),
    "gates_pair": (None, _POINTER, _POINTER, *[c_size_t] * 4, *[_POINTER] * 3),
    **{
        f"gates_{name}": (_POINTER, _POINTER, _POINTER)
        for name in ("lengths", "watched", "tests", "stories", "verdicts", "witnesses")
    },
}


class Engine:
    """The library, with the vector code so many places `slower` than this machine's fastest."""

    def __init__(self, code: bytes, kept: Kept, slower: int = 0) -> None:
        self.library = load(code, _FUNCTIONS, kept)
        self.kernels = self.library.gates_kernels(slower)

    @property
    def vectors(self) -> str:
        """The instruction set that it uses."""
        return (c_char_p.from_address(self.kernels).value or b"").decode()

    def array(self, name: str, handle: int, kind: Any) -> Array:
        """Copy an array of a folder or a window."""
        size = c_size_t()
        data = getattr(self.library, f"gates_{name}")(handle, ctypes.byref(size))
        return np.frombuffer(ctypes.string_at(data, size.value) if size.value else b"", kind)

    def screen(self, counts: Array, traces: int, tag: int, t: Array, tags: Array) -> None:
        """Keep the larger |t| of each counter, with its tag, and clear the counts."""
        self.library.gates_screen(
            self.kernels, address(counts), len(counts), traces, tag, address(t), address(tags)
        )

    def pair(self, bits: Array, traces: int, new: range, earliest: Array) -> tuple[Array, Array]:
        """Return, for each new bit, the largest t of its XOR with another, and that other.

        A group of bits meets those from its `earliest` to itself. `bits` ends in a spare group.
        """
        t, partners = (np.zeros(GROUP * len(earliest), kind) for kind in (np.float32, np.uint32))
        earliest = earliest.astype(np.uint32)
        self.library.gates_pair(
            *(self.kernels, address(bits), bits.shape[1], traces, new.start, new.stop),
            *map(address, (earliest, t, partners)),
        )
        return t[: len(new)], partners[: len(new)]


class Window:
    """Some cycles of a folded program. Its `size` counts operations, and other data alike."""

    def __init__(self, engine: Engine, handle: int) -> None:
        self.handle, self._engine = handle, engine
        weakref.finalize(self, engine.library.gates_window_delete, handle)
        sizes = (c_uint64 * 3)()
        engine.library.gates_window_sizes(handle, sizes)
        self.rows, self.counters, self.size = map(int, sizes)

    @property
    def tests(self) -> Array:
        """In the order of their cycles."""
        return self._engine.array("tests", self.handle, TEST)

    @property
    def stories(self) -> Array:
        """One for each test, if the observer was asked for them."""
        return self._engine.array("stories", self.handle, STORY)


class Folder:
    """One run of the chip. Iterating folds it, a window at a time."""

    def __init__(self, engine: Engine, tables: Mapping[str, Array]) -> None:
        self._engine, self._library, self._nets = engine, engine.library, len(tables["values"])
        given = self._library.gates_tables_new()
        for name, table in tables.items():
            table = np.ascontiguousarray(table)
            self._library.gates_tables_set(given, name.encode(), address(table), table.nbytes)
        self._handle = self._library.gates_folder_new(given)
        self._library.gates_tables_delete(given)
        weakref.finalize(self, self._library.gates_folder_delete, self._handle)

    def drive(self, net: int, value: int, cycles: int) -> None:
        """Set an input of the chip, and run some cycles."""
        self._library.gates_drive(self._handle, net, value, cycles)

    def __iter__(self) -> Iterator[Window]:
        while handle := self._library.gates_next(self._handle):
            yield Window(self._engine, handle)
        if failure := _FAILURES.get(self._library.gates_status(self._handle)):
            raise ChildProcessError(failure)

    @property
    def lengths(self) -> Array:
        """The cycles of each phase, in the pilot traces."""
        return self._engine.array("lengths", self._handle, LENGTH)

    @property
    def watched(self) -> Array:
        """For each cycle and watched word, its value and the bits in which the pilot differs."""
        return self._engine.array("watched", self._handle, np.uint32).reshape(-1, 2)

    @property
    def verdicts(self) -> Array:
        """For each net, what sim/gates/glitches.h made of it."""
        return self._engine.array("verdicts", self._handle, np.uint8)

    @property
    def witnesses(self) -> Array:
        """The wires of each test that the run was told had failed."""
        return self._engine.array("witnesses", self._handle, WITNESS)

    # These say where bits are in the state after the last window. A constant is its own place.

    def locate_broken(self) -> Array:
        """The bit that is 1 in a trace for which the folding guessed wrong."""
        return np.array([self._library.gates_locate_broken(self._handle)], np.uint32)

    def locate_strayed(self) -> Array:
        """The bit that is 1 in a trace that left the way which the run followed."""
        return np.array([self._library.gates_locate_strayed(self._handle)], np.uint32)

    def locate_nets(self) -> Array:
        """Every net."""
        places = np.zeros(self._nets, np.uint32)
        self._library.gates_locate_nets(self._handle, address(places))
        return places

    def locate_words(self, words: Array) -> Array:
        """The bits of some words of memory."""
        words, places = words.astype(np.uint32), np.zeros(32 * len(words), np.uint32)
        self._library.gates_locate_words(self._handle, address(words), len(words), address(places))
        return places


@dataclass(frozen=True)
class Stimulus:
    """`inputs[class, trace]` are bytes, and `keys[block]` give the random bits of 64 traces each.

    A `frozen` generator gives every trace the bits of the first.
    """

    inputs: Array
    keys: Array
    frozen: bool = False


class Traces:
    """The state of as many traces of each of two classes, from one window to the next."""

    def __init__(self, engine: Engine, stimulus: Stimulus, rows: int = 0) -> None:
        self._engine, self._stimulus = engine, stimulus
        _, self.count, size = stimulus.inputs.shape
        self.blocks = len(stimulus.keys)
        self._state = np.zeros((self.blocks, max(rows, 8 * size, 1), ROW_WORDS), np.uint64)
        inputs = np.ascontiguousarray(stimulus.inputs)
        engine.library.gates_spread(self._handle(), address(inputs), size)

    def _handle(self) -> Any:
        state, stimulus = self._state, self._stimulus
        fields = address(state), address(stimulus.keys), state.shape[1], self.count, stimulus.frozen
        return (c_uint64 * len(fields))(*fields)

    def _run(self, window: Window, powers: int = 0, **output: Array) -> None:
        if (lacking := window.rows - self._state.shape[1]) > 0:
            self._state = np.pad(self._state, [(0, 0), (0, lacking + window.rows // 8), (0, 0)])
        counts, sums, values, bits = map(output.get, ("counts", "sums", "values", "bits"))
        self._engine.library.gates_run(
            *(self._engine.kernels, window.handle, self._handle()),
            *(address(counts), address(sums), powers, address(values), address(bits)),
        )

    def count_ones(self, window: Window, counts: Array) -> None:
        """Run a window, and add to its counters. The second class counts in their high halves."""
        self._run(window, counts=counts)

    def sum_powers(self, window: Window, powers: int) -> Array:
        """Run a window, and return its power sums by test, class and power."""
        sums = np.zeros((len(window.tests), 2, powers))
        self._run(window, powers, sums=sums)
        return sums

    def take_values(self, window: Window) -> Array:
        """Run a window, and return its samples by test, class and trace."""
        values = np.zeros((len(window.tests), self.blocks, 2, HALF), np.uint32)
        self._run(window, values=values)
        return self._by_class(values)

    def take_bits(self, window: Window, bits: Array) -> None:
        """Run a window, and write its bits as rows, by test and block."""
        self._run(window, bits=bits)

    def read(self, places: Array) -> Array:
        """Return bits of the state, by place, class and trace."""
        rows = self._state[:, np.maximum(places >> 1, 1) - 1].swapaxes(0, 1).copy()
        rows[places < 2] = 0
        rows[places & 1 == 1] ^= ~np.uint64(0)
        bits = np.unpackbits(rows.view(np.uint8), axis=-1, bitorder="little")
        return self._by_class(bits.reshape(len(places), self.blocks, 2, HALF))

    def _by_class(self, lanes: Array) -> Array:
        by_class = lanes.swapaxes(1, 2).reshape(len(lanes), 2, self.blocks * HALF)
        return by_class[..., : self.count].copy()
