"""A campaign's inputs, in batches that wait on the target: the host's side of queue.c."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tessera.capture.settings import CaptureSettings
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import Layout, arena_for
from tessera.spec import Input, Operation, Output
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.target.campaign_inputs import CampaignInputs
from tessera.target.harness import Harness, pack_calls

_VARIED, _ARITHMETIC, _OUTPUT = 1, 2, 4
_INTERLEAVED, _UNMASKED = 1, 2
_WORD, _LARGEST_ARENA = 2**32 - 1, 63 * 1024
# Round a measured call, timed_call.S keeps the trigger high for this much longer.
_TRIGGER_MARGIN = 7


def xoshiro128(seed: bytes) -> Iterator[int]:
    """Yield the words of xoshiro128++ (Blackman and Vigna)."""
    a, b, c, d = struct.unpack("<4I", seed)
    while True:
        total = (a + d) & _WORD
        yield ((total << 7 | total >> 25) + a) & _WORD
        c, d = c ^ a, d ^ b
        a, b, c, d = a ^ d, b ^ c, (c ^ b << 9) & _WORD, (d << 11 | d >> 21) & _WORD


@dataclass(frozen=True)
class Batch:
    """For each trace, whether it is of the fixed class, and a row of each plain input."""

    fixed: Array
    inputs: Mapping[str, Array]


class Queue:
    """An operation with its fixed inputs, and the room for `capacity` traces in the arena.

    The target derives and masks the inputs, unless only the host can: other sharings than Boolean
    and arithmetic, parts of words, and inputs such as a valid tag. Then it sends their shares.
    """

    def __init__(
        self,
        implementation: Implementation,
        operation: Operation,
        settings: CaptureSettings,
        seed: int,
    ) -> None:
        self._implementation, self.operation, self._settings = implementation, operation, settings
        self._varied = settings.varied(operation)
        self._masks = 0 if settings.masks else _UNMASKED
        self.inputs = CampaignInputs(implementation, operation, seed)
        self._rng = np.random.default_rng([seed, *b"queue"])
        self._layout = Layout(operation, implementation.shares, self.inputs.fixed)
        self.derived = not operation.prepare and all(
            isinstance(each.sharing, str) and each.size % 4 == 0 for each in operation.inputs
        )
        # Entry 0 is what the target derives the others from.
        self._first = int(self.derived)
        # The target loads them in this order, so an input wins over the output in its place.
        self._buffers: list[Input | Output] = [*operation.outputs, *operation.inputs]
        self._sizes = {name: span.stop - span.start for name, span in self._layout.spans.items()}
        padded = {each: -(-self._sizes[each.name] // 4) * 4 for each in self._buffers}
        entry = max(sum(padded.values()), 1)
        least = self._layout.size + (self._first + 1) * entry
        if least > _LARGEST_ARENA:
            raise TesseraError(
                f"the buffers of {operation.name} and their queue need {least:,} bytes, "
                f"and a capture on a board has {_LARGEST_ARENA:,}"
            )
        self.arena_bytes = arena_for(least)
        entries = (self.arena_bytes - self._layout.size) // entry
        self.capacity = entries - self._first
        ends = np.cumsum([self._layout.size, *padded.values()]) - self._layout.size
        starts = (self._layout.size + entries * ends[:-1]).tolist()
        self._starts = dict(zip(padded, starts, strict=True))

    def install(self, target: Harness) -> None:
        """Tell the target of the calls and their buffers."""
        operation = self.operation
        calls = self._layout.calls(target.link.image)
        target.command("P", len(operation.before), pack_calls(calls))
        target.command("Q", 0, b"".join(map(self._describe, self._buffers)))
        if self.derived:
            self._send(target, self.inputs.all_fixed(1), None)

    def _describe(self, buffer: Input | Output) -> bytes:
        name = buffer.name
        flags = _VARIED * (buffer in self._varied) | _OUTPUT * isinstance(buffer, Output)
        flags |= _ARITHMETIC * (buffer.sharing == "arithmetic")
        shares = 1 if buffer.sharing == "none" else self._implementation.shares
        home = self._layout.spans[name].start
        return struct.pack("<3H2B", home, self._starts[buffer], self._sizes[name], shares, flags)

    def fill(self, target: Harness, count: int) -> Batch:
        """Put the inputs of `count` traces in the queue."""
        seed = self._rng.bytes(16)
        batch = self._mirror(seed, count)
        if self.derived:
            classes = _INTERLEAVED if self._settings.interleaved else 0
            target.command("G", classes | self._masks, seed + struct.pack("<I", count))
            return batch
        self.inputs.prepare(batch.inputs, count)
        self._send(target, batch.inputs, self._rng if self._settings.masks else None)
        return batch

    def _mirror(self, seed: bytes, count: int) -> Batch:
        lengths = [-(-each.size // 4) for each in self._varied]
        words = np.fromiter(xoshiro128(seed), "<u4", count * (1 + sum(lengths))).reshape(count, -1)
        coins, *noises, _ = np.split(words, np.cumsum([1, *lengths]), axis=1)
        fixed = (coins[:, 0] >> 31 == 1) & self._settings.interleaved
        inputs = self.inputs.all_fixed(count)
        for each, noise in zip(self._varied, noises, strict=True):
            inputs[each.name][~fixed] ^= noise.copy().view(np.uint8)[~fixed, : each.size]
        return Batch(fixed, inputs)

    def _send(
        self, target: Harness, inputs: Mapping[str, Array], masks: np.random.Generator | None
    ) -> None:
        count = max(map(len, inputs.values()), default=0)
        arenas = np.zeros((count, self._layout.size), np.uint8)
        self._layout.fill(arenas, inputs, masks)
        for each in self.operation.inputs:
            target.write(self._starts[each], arenas[:, self._layout.spans[each.name]].tobytes())

    def start_request(self, traces: range, quiet_cycles: int) -> tuple[str, int, bytes]:
        """Return the command that runs traces, with `quiet_cycles` or more between triggers."""
        first, end = self._first + traces.start, self._first + traces.stop
        return "T", self._masks, struct.pack("<2HI", first, end, quiet_cycles)

    def rehearse(self, target: Harness) -> int:
        """Run and verify one trace, and return the cycles for which the trigger was high."""
        batch = self.fill(target, 1)
        reply = target.command(*self.start_request(range(1), 0))
        self.verify(target, batch, 1)
        return int.from_bytes(reply, "little") + _TRIGGER_MARGIN

    def verify(self, target: Harness, batch: Batch, count: int) -> Sequence[Mapping[str, bytes]]:
        """Return the outputs of the first traces, after comparing each with the host model."""
        arenas = np.zeros((count, self._layout.size), np.uint8)
        for each in self.operation.outputs:
            name, size = each.name, self._sizes[each.name]
            data = target.read(self._starts[each] + self._first * size, count * size)
            arenas[:, self._layout.spans[name]] = np.frombuffer(data, np.uint8).reshape(count, size)
        outputs = [self._layout.outputs(arena, arena) for arena in arenas]
        for trace, actual in enumerate(outputs):
            self.inputs.verify(batch.inputs, trace, actual)
        return outputs
