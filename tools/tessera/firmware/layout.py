"""Places an operation's buffers in the harness's arena."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tessera.elf import Image
from tessera.firmware import shares
from tessera.firmware.shares import Bytes
from tessera.spec import Argument, Buffer, Input, Length, Operation, Output, State, Values, Word
from tessera.support.errors import TesseraError

ARENA_BYTES = 16 * 1024  # of bench/harness.c

_GUARD_BYTES = 4


class Layout:
    """Where each buffer lies, with a gap after it that shows a write past its end.

    `skew` moves the buffers that may have any length off their word boundary.
    """

    def __init__(
        self, operation: Operation, share_count: int, values: Values, skew: int = 0
    ) -> None:
        self.operation = operation
        self._shares = share_count
        self._values = values
        self.spans: dict[str, slice] = {}
        free = {a.of for a in operation.arguments if isinstance(a, Length)}
        end = _GUARD_BYTES
        for buffer in operation.arguments:
            if isinstance(buffer, Length | Word):
                continue
            unaligned = buffer.name in free or (isinstance(buffer, Output) and buffer.like in free)
            start = end + skew if unaligned else end
            self.spans[buffer.name] = slice(start, start + self._size(buffer))
            end = (self.spans[buffer.name].stop + _GUARD_BYTES + 3) // 4 * 4
        if end > ARENA_BYTES:
            raise TesseraError(f"the buffers need {end:,} bytes; the harness has {ARENA_BYTES:,}")
        self.size = end

    def calls(self, image: Image) -> list[list[int]]:
        """Return each call as the function's address and its argument words."""
        arena = image.address("harness_arena")
        return [
            [image.address(call.function), *(self._word(a, arena) for a in call.arguments)]
            for call in self.operation.calls
        ]

    def visible(self) -> list[slice]:
        """Return the parts of the arena that the host needs: all but the calls' private state."""
        private = [self.spans[a.name] for a in self.operation.arguments if isinstance(a, State)]
        starts = [0, *(span.stop for span in private)]
        stops = [*(span.start for span in private), self.size]
        return [slice(start, stop) for start, stop in zip(starts, stops, strict=True)]

    def fill(
        self, arena: Bytes, inputs: Mapping[str, Bytes], masks: np.random.Generator | None
    ) -> None:
        """Put fresh shares of the inputs in an arena, or in each row of an array of arenas."""
        arena[..., self.input_bytes] = self.share(inputs, masks)

    @cached_property
    def input_bytes(self) -> NDArray[np.intp]:
        """The offsets of the inputs' shares, in the order of `share`."""
        spans = [self.spans[each.name] for each in self.operation.inputs]
        return np.array([n for span in spans for n in range(span.start, span.stop)], np.intp)

    def share(self, inputs: Mapping[str, Bytes], masks: np.random.Generator | None) -> Bytes:
        """Return fresh shares of all inputs, one after the other."""
        parts = [
            shares.split(inputs[each.name], self.shares_of(each), each.sharing, masks)
            for each in self.operation.inputs
        ]
        return np.concatenate(parts, axis=-1) if parts else np.zeros(0, np.uint8)

    def outputs(self, before: Bytes, after: Bytes) -> dict[str, bytes]:
        """Open the outputs, and check that the calls wrote nowhere else in the arena."""
        changed = before != after
        for buffer in self.operation.arguments:
            if isinstance(buffer, Output | State):
                changed[self.spans[buffer.name]] = False
        if changed.any():
            offset = int(changed.argmax())
            name, span = min(
                self.spans.items(), key=lambda s: max(s[1].start - offset, offset - s[1].stop)
            )
            raise TesseraError(
                f"it wrote outside its outputs, at offset {offset - span.start} of {name}"
            )
        return {each.name: self._open(each, after) for each in self.operation.outputs}

    def _open(self, output: Output, arena: Bytes) -> bytes:
        stored = arena[self.spans[output.name]]
        try:
            return shares.join(stored, self.shares_of(output), output.sharing).tobytes()
        except shares.DisagreementError as error:
            raise shares.DisagreementError(f"in {output.name}, {error}") from error

    def shares_of(self, buffer: Input | Output) -> int:
        """Count the shares of a buffer."""
        return 1 if buffer.sharing == "none" else self._shares

    def _size(self, buffer: Buffer) -> int:
        if isinstance(buffer, State):
            return buffer.size
        if isinstance(buffer, Input):
            size = len(self._values[buffer.name])
        else:
            size = buffer.size + (len(self._values[buffer.like]) if buffer.like else 0)
        return shares.stored_size(size, self.shares_of(buffer), buffer.sharing)

    def _word(self, argument: Argument, arena: int) -> int:
        if isinstance(argument, Length):
            return len(self._values[argument.of]) - argument.minus
        if isinstance(argument, Word):
            return int(self._values[argument.name])
        return arena + int(self.spans[argument.name].start)
