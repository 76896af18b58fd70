"""The values that a program computes in a few thousand traces, and which of them must not meet.

This only guides the search for remedies. Whether the code leaks is for the models to say.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from tessera.elf import RAM_BASE
from tessera.gates import engine
from tessera.gates.engine import HALF, Folder, Traces
from tessera.lab import probes
from tessera.lab.experiment import Experiment
from tessera.lab.stages import Stage
from tessera.lab.stimuli import Comparison, Fill
from tessera.repair import decoding
from tessera.repair.code import FOUND, LEFT, Block, Step, Symbol
from tessera.repair.decoding import RD, RS2, Kind
from tessera.support.arrays import Array

# The traces of each class, the cycles of a call that are recorded, and the bytes for all that
_TRACES, _MOST_CYCLES, _BYTES = range(1024, 8192), 60_000, 400_000_000
# Two values clash if the t of one bit of their XOR passes this, or the sum of squares of all bits.
_ONE_BIT, _ALL_BITS = 5.3, 110
_BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)
# The traces of each class in which sums of bits are compared
SPAN_TRACES = _TRACES.start
_LANES = 256 * np.arange(8).reshape(2, 1, 4)


@dataclass
class Visit:
    """One run of a block. Without a block, code that cannot be changed wrote to registers."""

    block: Block | None
    values: dict[Symbol, int] = field(default_factory=dict)


class Values:
    """Numbers the values, which are words by class and trace. Number 0 is any constant."""

    def __init__(self) -> None:
        self._words: list[Array] = [np.zeros(0)]
        self._numbers: dict[int, int] = {}
        self.clash, self.bits = cache(self._clash), cache(self._bits)

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, words: Array) -> int:
        """Return the number of a value, which may be new."""
        if words.ndim == 0:
            return 0
        number = self._numbers.setdefault(hash(words.tobytes()), len(self._words))
        if number == len(self._words):
            self._words.append(words)
        return number

    def _bits(self, number: int) -> list[int]:
        """Return each bit of a value in some traces, with those of the fixed secret on top."""
        words = self._words[number][:, :SPAN_TRACES].ravel() if number else np.zeros(0, np.uint32)
        rows = np.packbits(words >> np.arange(32, dtype=np.uint32)[:, None] & 1, axis=1)
        return [int.from_bytes(row.tobytes()) for row in rows]

    def _clash(self, *numbers: int) -> bool:
        """Say whether the XOR of some values differs between a fixed secret and random ones."""
        xor = np.bitwise_xor.reduce([self._words[each] for each in numbers])
        count = xor.shape[1]
        counts = np.bincount((xor.view(np.uint8).reshape(2, count, 4) + _LANES).ravel(), None, 2048)
        fixed, random = (counts.reshape(8, 256).astype(np.float32) @ _BITS).reshape(2, 32) / count
        mean = (fixed + random) / 2
        squares = (fixed - random) ** 2 * count / np.maximum(2 * mean * (1 - mean), 1e-9)
        return bool(squares.max() > _ONE_BIT**2 or np.unique(squares).sum() > _ALL_BITS)


def record(
    experiment: Experiment, steps: Mapping[int, tuple[Step, Block]], values: Values
) -> Iterator[Visit]:
    """Follow the calls of a leakage test. `steps` has the first address of each instruction."""
    cycles = experiment.calls * min(experiment.cycles, _MOST_CYCLES)
    count = min(max(_BYTES // (8 * cycles), _TRACES.start), _TRACES.stop) // HALF * HALF
    stimuli = experiment.stimuli
    comparison = Comparison(count, Fill.SEEDED, Fill.SEEDED)
    stimulus = stimuli.draw(comparison, 0, count, stimuli.generator("repair"))
    results = _results(experiment, stimulus)
    memory, delay = _Memory(), 0 if experiment.soc.core else Stage.WRITEBACK
    arena = experiment.image.address("harness_arena")
    for column, offset in enumerate(stimuli.layout.input_bytes.tolist()):
        memory.store(arena + offset, 1, stimulus.inputs[..., column].astype(np.uint32))
    for call in range(experiment.calls):
        timeline = experiment.timeline(call + 1)
        written = [next(results) for _ in range(min(len(timeline), _MOST_CYCLES))]
        registers = [np.zeros((), np.uint32)] * 32
        yield (visit := Visit(None, {(None, number): 0 for number in range(32)}))
        for cycle, pc, completed in timeline.retirements():
            if completed + delay >= len(written):
                break
            word, (step, block) = experiment.image.word(pc), steps.get(pc, (None, None))
            shape, fields = decoding.shape(word), decoding.registers(word)
            if block is not visit.block or (block and step is block.lines[0].step):
                yield (visit := Visit(block))
            banks = written[completed + delay]
            if shape.size:
                address = timeline.address(cycle)
                if step and address < RAM_BASE:  # an access to a device stays where it is
                    step.shape = replace(shape, kind=Kind.FIXED)
                if shape.kind is Kind.LOAD and shape.size == 4 and fields[RD]:
                    memory.store(address, 4, banks[fields[RD] % 2])
                visit.values[step, FOUND] = values.number(memory.word(address))
                if shape.kind is Kind.STORE:
                    memory.store(address, shape.size, registers[fields[RS2]])
                    visit.values[step, LEFT] = values.number(memory.word(address))
            for half in range(shape.widths[RD] * bool(fields[RD])):
                register = fields[RD] + half
                registers[register] = banks[register % 2]
                visit.values[step, half if step else register] = values.number(registers[register])


class _Memory:
    """The words that the run has shown. The others count as constants."""

    def __init__(self) -> None:
        self._words: dict[int, Array] = {}

    def word(self, address: int) -> Array:
        return self._words.get(address // 4, np.zeros((), np.uint32))

    def store(self, address: int, size: int, value: Array) -> None:
        if size < 4:
            shift = np.uint32(8 * (address % 4))
            lanes = np.uint32(256**size - 1) << shift
            value = np.asarray(self.word(address) & ~lanes | value << shift & lanes, np.uint32)
        self._words[address // 4] = value


def _results(experiment: Experiment, stimulus: engine.Stimulus) -> Iterator[list[Array]]:
    """Yield for each cycle what would go to an even and an odd register. A constant has no axes."""
    soc = experiment.soc
    if soc.core:
        groups = [soc.role("result")]
    else:
        groups = [soc.role("in_writeback", bank=b, slot=s) for b in (0, 1) for s in (0, 1)]
    tables = probes.observer(soc, engine.VALUES, groups=groups, every=True)
    recipe = experiment.recipe(tables, range(_MOST_CYCLES), experiment.calls)
    traces = Traces(soc.engine, stimulus, recipe.rows)
    for window in Folder(soc.engine, recipe.tables):
        for words in traces.take_values(window).reshape(-1, len(groups), 2, traces.count):
            both = [words[0]] * 2 if soc.core else [words[0] | words[1], words[2] | words[3]]
            yield [np.array(w[0, 0]) if (w == w[0, 0]).all() else w for w in both]
