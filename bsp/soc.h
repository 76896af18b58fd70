// Addresses and CSR numbers of the SoC, for C and for assembly.
#ifndef TESSERA_SOC_H
#define TESSERA_SOC_H

#define SOC_RAM 0x80000000
#define SOC_TDMA 0x03000000
#define SOC_ARX 0x04000000
#define SOC_UART_DATA 0x10000000
#define SOC_UART_STATUS 0x10000004
#define SOC_TRIGGER 0x10000008
#define SOC_EXIT 0x1000000c

#define CSR_COMPOSE 0x7c0  // for these three, see docs/hardware/composed-cores.md
#define CSR_MODE 0x7c1
#define CSR_START 0x7c3
#define CSR_COPIES_DIFFERED 0x7c4  // suband's sticky fault flag; any write clears it
#define CSR_STACK_LIMIT 0x7c5      // a sum that would put sp below it traps
#define CSR_STACK_LOWEST 0x7c6     // the lowest sp since it was written
#define CSR_MASKS_OFF 0x7c2        // bit 0 makes every random word zero; evaluation builds only
#define CSR_EXTENSIONS 0xfc0       // the EXTENSION_ bits
#define CSR_RANDOM_WORDS 0xfc1     // random words that instructions have used since reset

#define EXTENSION_XMASK 0x1
#define EXTENSION_XMASK_FIELD 0x2
#define EXTENSION_MASKS_OFF 0x4
#define EXTENSION_XSKIVA 0x8
#define EXTENSION_TDMA 0x10
#define EXTENSION_HARTS_SHIFT 5  // two bits: the logarithm of their number
#define EXTENSION_ARX 0x80
#define EXTENSION_FUSED 0x100
#define EXTENSION_NO_BLINDING 0x200  // the field unit lacks its countermeasure

#define MODE_WIDE 0
#define MODE_SIMD 1
#define MODE_REDUNDANT 2

#ifndef __ASSEMBLER__
#include <stdint.h>

#define SOC_REGISTER(address) (*(volatile uint32_t *)(address))

#define CSR_TEXT(csr) #csr
#define csr_read(csr)                                                     \
  __extension__({                                                         \
    uint32_t value_;                                                      \
    __asm__ volatile("csrr %0, " CSR_TEXT(csr) : "=r"(value_)::"memory"); \
    value_;                                                               \
  })
#define csr_write(csr, value) __asm__ volatile("csrw " CSR_TEXT(csr) ", %0" ::"r"(value) : "memory")
#endif

#endif
