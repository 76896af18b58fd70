// The environment of the architecture tests. One executable runs on the SoC, where the host reads
// the signature from RAM, and on QEMU's virt machine, where it goes out on the UART.
// clang-format off
#pragma once

#include "environment.h"

#define QEMU_UART 0x10000000
#define QEMU_FINISHER 0x100000
#define QEMU_FINISHER_EXIT 0x3333

#define RVMODEL_BOOT boot_into rvtest_entry_point, trapped
#define RVMODEL_HALT li a0, 0; tail halt
#define RVMODEL_DATA_BEGIN .data; .balign 16; signature_begin:
#define RVMODEL_DATA_END signature_end:
#define RVMODEL_IO_ASSERT_GPR_EQ(scratch, actual, expected)
#define RVMODEL_IO_WRITE_STR(scratch, text)

.text
trapped:
  li a0, 1
// Exits with a0. The SoC's marchid is zero and QEMU's is not.
halt:
  csrr t0, marchid
  bnez t0, .Lqemu
  exit_with a0
.Lqemu:
  la t0, signature_begin
  la t1, signature_end
  li t2, QEMU_UART
.Lnext_byte:
  lbu t3, 0(t0)
  sb t3, 0(t2)
  addi t0, t0, 1
  bltu t0, t1, .Lnext_byte
  slli a0, a0, 16
  li t0, QEMU_FINISHER_EXIT
  or a0, a0, t0
  li t0, QEMU_FINISHER
  sw a0, 0(t0)
  j .
