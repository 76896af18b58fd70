"""The inputs of many traces of one operation: for each input, a row of plain bytes a trace."""

from collections.abc import Mapping

import numpy as np

from tessera.firmware.implementation import Implementation
from tessera.firmware.shares import scheme
from tessera.spec import Operation, Slices, Values
from tessera.support.arrays import Array
from tessera.target.session import compare, draw_inputs, host_call, prepared


class CampaignInputs:
    """`fixed` are the inputs of the fixed class, which are alike in every lane."""

    def __init__(self, implementation: Implementation, operation: Operation, seed: int) -> None:
        self._implementation, self._operation = implementation, operation
        rng, alike = np.random.default_rng(seed), {}
        for each in operation.inputs:
            sharing = each.sharing
            lanes = sharing.protection.lanes if isinstance(sharing, Slices) else operation.lanes
            if lanes > 1:
                alike[each.name] = rng.bytes(each.size // lanes) * lanes
        self.fixed = draw_inputs(implementation, operation, rng, **alike)

    def all_fixed(self, count: int) -> dict[str, Array]:
        """Return so many traces of the fixed class."""
        return {
            each.name: np.tile(np.frombuffer(self.fixed[each.name], np.uint8), (count, 1)).copy()
            for each in self._operation.inputs
        }

    def prepare(self, inputs: Mapping[str, Array], count: int) -> None:
        """Let the operation make each trace's inputs meaningful."""
        for each in self._operation.inputs:
            inputs[each.name][...] = scheme(each.sharing).legal(inputs[each.name])
        known: dict[tuple[object, ...], Values] = {}
        for trace in range(count if self._operation.prepare else 0):
            values = self.values(inputs, trace)
            key = tuple(values.values())
            if key not in known:
                known[key] = prepared(self._implementation, self._operation, values)
            for name, rows in inputs.items():
                rows[trace] = np.frombuffer(known[key][name], np.uint8)

    def verify(self, inputs: Mapping[str, Array], trace: int, outputs: Values) -> None:
        """Compare the outputs of a trace with the host model's."""
        values = self.values(inputs, trace)
        expected = host_call(self._implementation, self._operation.model, values)
        compare({name: value for name, value in expected.items() if name != "result"}, outputs)

    def values(self, inputs: Mapping[str, Array], trace: int) -> Values:
        """Return the inputs of a trace as the model takes them."""
        return {**self.fixed, **{name: rows[trace].tobytes() for name, rows in inputs.items()}}
