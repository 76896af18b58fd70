"""Drives the fused AND as the pipeline does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor

from tessera.glitch.concrete import in_trace
from tessera.glitch.machine import Machine, Word


@dataclass(frozen=True)
class Layout:
    """How a slice word holds its lanes."""

    shares: int
    copies: int = 1
    complementary: bool = False

    @property
    def name(self) -> str:
        """Its part of a variant's name."""
        direct = self.copies > 1 and not self.complementary
        return f"d{self.shares}r{self.copies}" + ("-direct" if direct else "")

    @property
    def options(self) -> int:
        """Its bits of `fused_op_t`."""
        return (self.shares == 4) | self.copies & 6 | self.complementary << 3

    def word(self, copy: Word) -> Word:
        """Make a slice word of its first copy."""
        other = [~bit for bit in copy] if self.complementary else copy
        return ((copy + other) * 2)[:32]

    def opened(self, word: Word) -> Word:
        """Return the value of each lane in each copy."""
        return [reduce(xor, word[i : i + self.shares]) for i in range(0, 32, self.shares)]


@dataclass
class Executed:
    """The words that an instruction read and wrote."""

    layout: Layout
    inverted: bool
    a: Word
    b: Word
    result: Word

    def is_right(self, trace: int) -> bool:
        """Compare one trace of a concrete run with the model."""
        a, b, z = (in_trace(self.layout.opened(w), trace) for w in (self.a, self.b, self.result))
        return z == (a | b if self.inverted else a & b)


def run(machine: Machine, program: Sequence[str], layout: Layout) -> list[Executed]:
    """Run lines such as `and x y`, `or x z` or `nop`, with idle cycles before and after.

    x and y are secrets, and z is the latest result that can have been forwarded.
    """
    words = {}
    for name in "xy":
        shares = machine.share(32 // layout.shares // layout.copies, layout.shares)
        words[name] = layout.word([bit for lane in zip(*shares, strict=True) for bit in lane])
    done: list[Executed] = []
    in_memory = None
    for line in ["nop", *program, "nop", "nop", "nop"]:
        name, *operands = line.split()
        executing = None
        machine.drive(enable_i=0, op_i=0, a_i=0, b_i=0)
        if name != "nop":
            a, b = (words[each] for each in operands)
            done.append(executing := Executed(layout, name == "or", a, b, []))
            machine.drive(enable_i=1, op_i=layout.options | 0x70 * executing.inverted, a_i=a, b_i=b)
        if in_memory:
            words["z"] = in_memory.result = machine.read("late_result_o")
        machine.tick()
        in_memory = executing
    return done
