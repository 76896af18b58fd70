"""Runs a few lines of assembly on the core, and reads their trace."""

import struct
from dataclasses import replace
from itertools import pairwise

from tessera.elf import RAM_BASE
from tessera.firmware.disassembly import XMASK as FIRST
from tessera.firmware.disassembly import XMASK2
from tessera.firmware.images import build_program
from tessera.simulator import soc
from tessera.simulator.soc import Stop

TABLE = FIRST | XMASK2
XMASK = {name: kinds for name, (word, kinds) in TABLE.items() if word & 0x7F == 0x5B}
EDGES = (0, 1, 31, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 0x9E37_79B9)
ILLEGAL_INSTRUCTION = 2

# The handler leaves the cause in t0 and goes on after the instruction that trapped.
# The first rbgsamp waits until the generator has warmed up.
PROGRAM = """
.include "xmask.inc"
.global main, begin, end
skip:   csrr t0, mcause
        csrr t1, mepc
        jr 4(t1)
main:   la t0, skip
        csrw mtvec, t0
        rbgsamp zero
begin:
{}
end:    la sp, __stack
        li a0, 0
        tail exit
"""


def batched(items, size):
    return [tuple(items[i : i + size]) for i in range(0, len(items), size)]


def assemble(folder, lines):
    (folder / "directed.S").write_text(PROGRAM.format("\n".join(lines)))
    return build_program(folder, folder / "directed.S")


def whole_trace(board, image, config="default"):
    simulator = soc.start(board, image, config)
    simulator.start_trace()
    assert simulator.run(1_000_000) is Stop.EXITED
    assert simulator.exit_code == 0
    return simulator.take_trace()


def trace(board, image, config="default"):
    """The records of the lines that were assembled, without start-up or the trap handler."""
    body = range(image.address("begin"), image.address("end"))
    return [record for record in whole_trace(board, image, config) if record.pc in body]


def written(records, register):
    return [record.writes()[register] for record in records if register in record.writes()]


def instruction(name):
    """An Xmask instruction, or rbgsamp, that writes a0 and reads a2 and a4."""
    kinds = XMASK.get(name, "R")
    registers = iter(["a0", "a2", "a4"])
    operands = [{"N": "7", "S": "2"}.get(kind) or next(registers) for kind in kinds]
    return f"{name} {', '.join(operands)}"


def costs(records):
    """For each group of three, the cycles that its middle instruction put between the others."""
    return [after.cycle - before.cycle - 1 for before, _, after in batched(records, 3)]


def accepted(board, folder, words, config="default"):
    """Execute every word and return those that did not trap."""
    size = min(len(words), 16384)
    image = assemble(folder, [f".fill {size}, 4, 0x13"])
    begin, legal = image.address("begin"), set()
    for batch in batched(words, size):
        memory = bytearray(image.memory)
        struct.pack_into(f"<{len(batch)}I", memory, begin - RAM_BASE, *batch)
        records = whole_trace(board, replace(image, memory=bytes(memory)), config)
        body = range(begin, begin + 4 * len(batch))
        pairs = [pair for pair in pairwise(records) if pair[0].pc in body]
        assert tuple(record.word for record, _ in pairs) == batch
        for record, following in pairs:
            if record.trapped:
                assert record.destination & 3 == 0
                assert following.writes() == {5: ILLEGAL_INSTRUCTION}
            else:
                legal.add(record.word)
    return legal
