"""Runs a few lines of assembly on several harts, and collects what hart 0 shows."""

from dataclasses import dataclass

from tessera.elf import Image
from tests.rtl.core.directed import assemble, whole_trace, written

# `show` hands a register to the test, and `cause` the cause of the last trap since the one before,
# or zero. A hart runs the code between `hart` and `endhart`, which hart 0 jumps over.
MACROS = r"""
#include "soc.h"
.include "xskiva.inc"
.macro show register
        mv t6, \register
.endm
.macro show_csr number
        csrr t6, \number
.endm
.macro show_words label, count
        la t5, \label
.rept \count
        lw t6, 0(t5)
        addi t5, t5, 4
.endr
.endm
.macro cause
        show t0
        li t0, 0
.endm
.macro start number, label
        la t5, \label + \number
        csrw CSR_START, t5
.endm
.macro compose mode, harts
        csrwi CSR_MODE, \mode
        csrwi CSR_COMPOSE, \harts
.endm
.macro release
        csrwi CSR_COMPOSE, 0
.endm
.macro offer
        csrwi CSR_COMPOSE, 1
.endm
.macro hart label
        j 90f
\label:
.endm
.macro endhart
        csrwi CSR_START, 0
90:
.endm
.macro join harts
        li t5, (1 << \harts) - 2
91:     csrr t4, CSR_START
        and t4, t4, t5
        bne t4, t5, 91b
.endm
.macro delay rounds
        li t5, \rounds
92:     addi t5, t5, -1
        bnez t5, 92b
.endm
.data
.balign 16
buffer: .zero 1024
.text
        li t0, 0
"""
SHOWN = 31


@dataclass(frozen=True)
class Outcome:
    """The records of hart 0 in the lines that were assembled."""

    image: Image
    records: list

    @property
    def shown(self):
        return written(self.records, SHOWN)

    def cycles(self, first, last):
        """The cycles that the instructions between two labelled ones took."""
        cycle = {record.pc: record.cycle for record in self.records}
        return cycle[self.image.address(last)] - cycle[self.image.address(first)] - 1


@dataclass(frozen=True)
class Bench:
    board: object
    folder: object

    def assemble(self, *lines):
        return assemble(self.folder, [MACROS, *lines])

    def run(self, *lines, config="quad"):
        return self.run_image(self.assemble(*lines), config)

    def run_image(self, image, config):
        body = range(image.address("begin"), image.address("end"))
        return Outcome(image, [r for r in whole_trace(self.board, image, config) if r.pc in body])
