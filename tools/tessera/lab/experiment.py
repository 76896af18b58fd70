"""One operation on the probed SoC: its inputs by class, and the check of its outputs."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tessera.boards import Board
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import Layout
from tessera.lab.recorder import Columns, Recorder, Stimulus
from tessera.lab.stages import Stage
from tessera.simulator.paused import KEPT
from tessera.simulator.soc import SEED_BYTES
from tessera.spec import Operation
from tessera.support import patterns
from tessera.support.arrays import Array
from tessera.target.campaign_inputs import CampaignInputs
from tessera.target.session import Session
from tessera.toolchain import rtl

# The classes of a campaign: all secrets random, all zero, and all fixed at seeded values.
# Slice words have the same item in every lane, except in the random class.
CLASSES = RANDOM, ZEROS, FIXED = range(3)


@dataclass(frozen=True)
class Batch:
    """Traces to record. `inputs` has a row of plain bytes for each."""

    classes: Array
    inputs: Mapping[str, Array]
    stimulus: Stimulus


class Experiment:
    """An operation whose answer has been checked once, with a reference trace of it."""

    def __init__(
        self,
        board: Board,
        implementation: Implementation,
        operation: Operation,
        *,
        masks: bool = True,
        power: str = "toggles",
    ) -> None:
        self.board, self.implementation, self.operation = board, implementation, operation
        self.masks, self.power, self.weights = masks, power, power == "weight"
        checked = Session(board, implementation)
        self.image = checked.image
        self._inputs = CampaignInputs(implementation, operation, board.seed)
        checked.check(operation, self._inputs.fixed)
        self.layout = Layout(operation, implementation.shares, self._inputs.fixed)
        self.session = checked
        self._start()

    def unmasked(self) -> "Experiment":
        """Return the same experiment with the masks off."""
        other = copy.copy(self)
        other.masks = False
        other._start()
        return other

    def _start(self) -> None:
        self.workload = self.session.workload(self.layout, "lab", masks=self.masks)
        self.recorder = Recorder(self.workload, KEPT, weights=self.weights)
        self.names = self.recorder.names()
        self.reference = self.draw(np.array([FIXED]), self.generator("reference")).stimulus
        self.cycles = self.recorder.run(self.reference, 0, range(0), pulses_to_end=1)

    def probes(self, *roles: str) -> list[int]:
        """Return the probes that have some roles in hart 0."""
        return [self.names.index(rtl.scope("hart") + rtl.signal(role)) for role in roles]

    def generator(self, purpose: str, *numbers: int) -> np.random.Generator:
        """Return random numbers that depend on the seed and the arguments alone."""
        return np.random.default_rng([self.board.seed, *purpose.encode(), *numbers])

    def draw(self, classes: Array, rng: np.random.Generator, held: Sequence[str] = ()) -> Batch:
        """Choose inputs for traces of the given classes. Public and `held` inputs never vary."""
        inputs = self._inputs.all_fixed(len(classes))
        for each in self.operation.inputs:
            if each.secret and each.name not in held:
                rows = inputs[each.name]
                noise = rng.integers(0, 256, rows.shape, np.uint8)
                rows[classes == RANDOM] = noise[classes == RANDOM]
                rows[classes == ZEROS] = 0
        self._inputs.prepare(inputs, len(classes))
        # Outputs start as zeros: a store over noise would hide what it stored.
        arenas = np.zeros((len(classes), self.layout.size), np.uint8)
        self.layout.fill(arenas, inputs, rng if self.masks else None)
        seeds = rng.integers(0, 256, (len(classes), SEED_BYTES), np.uint8)
        return Batch(classes, inputs, Stimulus(arenas, seeds))

    def verify(self, batch: Batch, trace: int, arena: Array) -> dict[str, bytes]:
        """Return the outputs of a trace, after comparing them with the host model."""
        outputs = self.layout.outputs(batch.stimulus.arenas[trace], arena)
        self._inputs.verify(batch.inputs, trace, outputs)
        return outputs

    def window(self, text: str | None) -> range:
        """Read FIRST:END, in cycles from the rise of the trigger. Either may be left out.

        Without a text it is the whole call, or for a sliced variant all up to the end of a round.
        """
        if not text and self.implementation.protection:
            return range(self._round_end())
        return patterns.window(text or ":", self.cycles)

    def _round_end(self) -> int:
        """Return the cycle by which the instructions of one round have left the pipeline."""
        address = self.image.symbols.get(f"{self.operation.call.function}_round_end")
        probes = self.probes("execute_pc", "retire")
        values = np.zeros((self.cycles, len(probes)), np.uint32)
        self.recorder.choose(Columns(probes))
        self.recorder.run(self.reference, 0, range(self.cycles), values=values)
        reached = np.flatnonzero((values[:, 0] == address) & (values[:, 1] != 0))
        return min(int(reached[0]) + max(Stage), self.cycles) if len(reached) else self.cycles
