"""Finds a call's writes to RAM that is nobody's, which only the simulator can show."""

import numpy as np

from tessera.elf import RAM_BASE
from tessera.firmware.layout import Layout
from tessera.simulator.link import SimulatorLink
from tessera.target.harness import Harness

_BEFORE_ARENA = 1024  # of linker/ram.ld
_HARNESS_STACK = 2048
_PATTERN = np.random.default_rng(0).integers(1, 255, 128 * 1024, np.uint8).tobytes()


class Fence:
    """Surrounds an operation's buffers with a pattern, and notes the free RAM beyond."""

    def __init__(self, link: SimulatorLink, layout: Layout, arena_bytes: int) -> None:
        self._link, self._layout = link, layout
        self._arena = link.image.address("harness_arena") - RAM_BASE
        self._end = self._arena + arena_bytes
        link.write(-_BEFORE_ARENA, _PATTERN[:_BEFORE_ARENA])
        link.write(layout.size, _PATTERN[: arena_bytes - layout.size])
        self._before, self._started = link.simulator.ram(), link.simulator.cycle

    @property
    def cycles(self) -> int:
        """How long it has stood."""
        return self._link.simulator.cycle - self._started

    def check(self, harness: Harness, stack_bytes: int) -> None:
        """Fail if the calls, which took so much stack, wrote there."""
        image, after = self._link.image, self._link.simulator.ram()
        heap = image.address("__heap_start") - RAM_BASE
        stack = image.address("__stack") - RAM_BASE - _HARNESS_STACK - stack_bytes
        free = slice(heap, max(heap, stack))
        if self._before[free] != after[free]:
            free = slice(heap + harness.heap_bytes(), free.stop)
        below = slice(self._arena - _BEFORE_ARENA, self._arena)
        for span in slice(self._arena + self._layout.size, self._end), below, free:
            if self._before[span] != after[span]:
                old, new = (np.frombuffer(each[span], np.uint8) for each in (self._before, after))
                offset = span.start + int((old != new).argmax())
                raise self._layout.stray_write(offset - self._arena)
