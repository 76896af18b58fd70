// What both suites need: reset, the end of a run, and a default for traps.
// clang-format off
#pragma once

#define EXIT_REGISTER 0x1000000c

// Resets into `entry`. Traps go to the test's mtvec_handler, or to `unexpected` if it has none.
.macro boot_into entry, unexpected
  .pushsection .boot, "ax"
  .weak mtvec_handler
  .globl boot
boot:
  lui t0, %hi(mtvec_handler)
  addi t0, t0, %lo(mtvec_handler)
  bnez t0, .Lhas_handler
  la t0, \unexpected
.Lhas_handler:
  csrw mtvec, t0
  li gp, 0
  j \entry
  .popsection
.endm

.macro exit_with code
  li t0, EXIT_REGISTER
  sw \code, 0(t0)
  j .
.endm
