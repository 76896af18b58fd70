// Traps, for C and for assembly.
#ifndef TESSERA_TRAP_H
#define TESSERA_TRAP_H

#define CAUSE_ILLEGAL_INSTRUCTION 2
#define CAUSE_MISMATCH 24
#define CAUSE_STACK_OVERFLOW 25

// A driver refuses a request with an illegal instruction that holds the reason. That ends any
// composition, as every trap does, and the handler names the reason.
#define REFUSAL(reason) (0x7e500000 | (reason) << 16)  // a low half of zero is never legal

#define REFUSED_NO_SUCH_HART 1
#define REFUSED_WRONG_HART 2
#define REFUSED_BUSY 3
#define REFUSED_NO_ROOM 4
#define REFUSED_BAD_COMPOSITION 5
#define REFUSED_NO_LOCKSTEP 6
#define REFUSED_CONTEXT 7

#ifdef __ASSEMBLER__
#define refuse(reason) .4byte REFUSAL(reason)
#else
#define refuse(reason) __asm__ volatile(".4byte %0" ::"i"(REFUSAL(reason)) : "memory")

// Zeroes the data, the heap and the stack, and ends the program. After a mismatch they may hold
// faulty or unverified text, so a trap handler of your own should end with this, as ours does.
__attribute__((noreturn)) void wipe_and_exit(int status);
#endif

#endif
