// The environment of riscv-tests. A run exits with 0 for a pass; else `failed_case` says where.
// clang-format off
#pragma once

#include "encoding.h"
#include "environment.h"

#define TESTNUM gp

// There is only machine mode, so no test needs a set-up of its own.
#define RVTEST_RV32U
#define RVTEST_RV32M

#define RVTEST_CODE_BEGIN boot_into test_begin, test_failed; .text; test_begin:
#define RVTEST_CODE_END unimp
#define RVTEST_PASS exit_with zero
#define RVTEST_FAIL j test_failed
#define RVTEST_DATA_BEGIN .balign 16
#define RVTEST_DATA_END

.text
test_failed:
  sw TESTNUM, failed_case, t0
  li t1, 1
  exit_with t1
failed_case:
  .word 0
