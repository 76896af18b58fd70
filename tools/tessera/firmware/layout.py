"""Places an operation's buffers in the harness's arena."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tessera.elf import RAM_BYTES, Image
from tessera.firmware.shares import scheme
from tessera.sharings import Bytes, Masks
from tessera.spec import (
    Address,
    Argument,
    Buffer,
    Constant,
    InOut,
    Input,
    Length,
    Operation,
    Output,
    State,
    Values,
    Word,
    argument_words,
)
from tessera.support.errors import TesseraError

USUAL_ARENA = 16 * 1024  # of bench/harness.c

_GUARD_BYTES = 4


class Layout:
    """Where each buffer lies, with a gap after it that shows a write past its end.

    Without `values`, the inputs have their usual sizes. `skew` moves the buffers that may have any
    length off their word boundary.
    """

    def __init__(
        self, operation: Operation, share_count: int, values: Values | None = None, skew: int = 0
    ) -> None:
        self.operation, self.shares = operation, share_count
        words = {a.name: a.default for a in operation.arguments if isinstance(a, Word)}
        usual = {each.name: bytes(each.size) for each in operation.inputs}
        self._values: Values = values or {**words, **usual}
        self.spans: dict[str, slice] = {}
        free = {a.of for a in operation.arguments if isinstance(a, Length)} | set(words)
        end = _GUARD_BYTES
        for buffer in (each for each in operation.arguments if isinstance(each, Buffer)):
            unaligned = buffer.name in free or (isinstance(buffer, Output) and buffer.like in free)
            start = end + skew if unaligned else end
            with _naming(buffer):
                self.spans[buffer.name] = slice(start, start + self._size(buffer))
            end = (self.spans[buffer.name].stop + _GUARD_BYTES + 3) // 4 * 4
        self.size = end

    def calls(self, image: Image) -> list[list[int]]:
        """Return each call as the function's address and its argument words."""
        return [
            [
                image.address(call.function),
                *argument_words(call.arguments, [self._value(a, image) for a in call.arguments]),
            ]
            for call in self.operation.calls
        ]

    def visible(self) -> list[slice]:
        """Return the parts of the arena that the host needs: all but the calls' private state."""
        private = [self.spans[a.name] for a in self.operation.arguments if isinstance(a, State)]
        starts = [0, *(span.stop for span in private)]
        stops = [*(span.start for span in private), self.size]
        return [slice(start, stop) for start, stop in zip(starts, stops, strict=True)]

    def fill(self, arena: Bytes, inputs: Mapping[str, Bytes], masks: Masks) -> None:
        """Put fresh shares of the inputs in an arena, or in each row of an array of arenas."""
        arena[..., self.input_bytes] = self.share(inputs, masks)

    @cached_property
    def input_bytes(self) -> NDArray[np.intp]:
        """The offsets of the inputs' shares, in the order of `share`."""
        spans = [self.spans[each.name] for each in self.operation.inputs]
        return np.array([n for span in spans for n in range(span.start, span.stop)], np.intp)

    def share(self, inputs: Mapping[str, Bytes], masks: Masks) -> Bytes:
        """Return fresh shares of all inputs, one after the other."""
        parts = []
        for each in self.operation.inputs:
            with _naming(each):
                parts.append(scheme(each.sharing).split(inputs[each.name], self.shares, masks))
        return np.concatenate(parts, axis=-1) if parts else np.zeros(0, np.uint8)

    def outputs(self, before: Bytes, after: Bytes) -> dict[str, bytes]:
        """Open the outputs, and check that the calls wrote nowhere else in the arena."""
        changed = before != after
        for buffer in self.operation.arguments:
            if isinstance(buffer, Output | InOut | State):
                changed[self.spans[buffer.name]] = False
        if changed.any():
            raise self.stray_write(int(changed.argmax()))
        return {each.name: self._open(each, after) for each in self.operation.outputs}

    def stray_write(self, offset: int) -> TesseraError:
        """Build the error for a write at an offset from the arena's start."""
        name, span = min(
            self.spans.items(), key=lambda s: max(s[1].start - offset, offset + 1 - s[1].stop)
        )
        place = f"at offset {offset - span.start:,} of {name}"
        if span.start <= offset < span.stop:
            advice = "If it works in place, declare that argument as InOut"
            return TesseraError(f"it wrote outside its outputs, {place}. {advice}")
        place += f", which has {span.stop - span.start:,} bytes"
        if name not in (names := [each.name for each in self.operation.outputs]):
            place += f", or {offset - self.spans[names[0]].start:,} of {names[0]}"
        return TesseraError(f"it wrote outside its outputs, {place}")

    def _open(self, output: Output, arena: Bytes) -> bytes:
        with _naming(output):
            stored = arena[self.spans[output.name]]
            return scheme(output.sharing).join(stored, self.shares).tobytes()

    def _size(self, buffer: Buffer) -> int:
        if isinstance(buffer, State):
            return buffer.size
        if isinstance(buffer, Input):
            size = len(self._values[buffer.name])
        else:
            like = self._values[buffer.like] if buffer.like else 0
            size = buffer.size + (like if isinstance(like, int) else len(like))
        stored = scheme(buffer.sharing).stored_size(size, self.shares)
        returned = buffer.output.sharing if isinstance(buffer, InOut) else buffer.sharing
        if scheme(returned).stored_size(size, self.shares) != stored:
            raise TesseraError("its two sharings differ in size")
        return stored

    def _value(self, argument: Argument, image: Image) -> int:
        if isinstance(argument, Length):
            return len(self._values[argument.of]) - argument.minus
        if isinstance(argument, Word):
            return int(self._values[argument.name])
        if isinstance(argument, Constant):
            return argument.value
        if isinstance(argument, Address):
            return image.address(argument.function)
        return image.address("harness_arena") + int(self.spans[argument.name].start)


def arena_for(size: int) -> int:
    """Return the size of an arena that holds so many bytes."""
    if size > RAM_BYTES:
        raise TesseraError(f"the buffers need {size:,} bytes, and the RAM has {RAM_BYTES:,}")
    return max(USUAL_ARENA, -(-size // 1024) * 1024)


@contextmanager
def _naming(buffer: Buffer) -> Iterator[None]:
    try:
        yield
    except TesseraError as error:
        raise type(error)(f"in {buffer.name}, {error}") from error
