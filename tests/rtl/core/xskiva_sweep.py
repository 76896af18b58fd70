"""Runs Xskiva instructions on many operands."""

from itertools import product

from tests.rtl.core.xskiva_model import OPCODE, operations
from tests.support import instructions

INCLUDE = '.include "xskiva.inc"'


def word(operation):
    return operation.match | 10 << 7 | 13 << 15 | (0 if operation.imm else 14 << 20)


def words_of(folder, lines, width):
    return instructions.assemble(folder, [INCLUDE, *lines], width)


def sweep():
    """Every immediate and funct3 of the opcode."""
    fields = product(range(4096), range(8))
    return [top << 20 | 13 << 15 | funct3 << 12 | 10 << 7 | OPCODE for top, funct3 in fields]


def specified(width):
    return {
        word(operation) & ~(31 << 20) | rs2 << 20 if operation.imm is None else word(operation)
        for operation, rs2 in product(operations(width).values(), range(32))
    }
