/* The start of every source that is built for another core. */
#define TESSERA_GUEST

/* clang-format off */
#ifdef __ASSEMBLER__
.include "guest/guest.inc"
#ifndef __riscv_zbkb
.include "zbkb.inc"
#endif
#else
__asm__(".include \"guest/guest.inc\"");
#endif
