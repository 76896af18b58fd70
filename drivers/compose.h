// Composes harts into one wide, SIMD or redundant machine. See docs/hardware/composed-cores.md.
//
// Hart 0 composes `harts` of them, 2 or 4, itself included. It waits until each of the others is
// idle or in compose_offer. Asking for more than exist traps, and so does asking while composed or
// from another hart.
#ifndef TESSERA_COMPOSE_H
#define TESSERA_COMPOSE_H

#include "../bsp/soc.h"

#define COMPOSE_WIDE MODE_WIDE
#define COMPOSE_SIMD MODE_SIMD
#define COMPOSE_REDUNDANT MODE_REDUNDANT

#ifdef __ASSEMBLER__
// clang-format off

/* The bare CSR writes, for constant operands. Lane 0 keeps hart 0's registers, but for `scratch` if
 * one is named. The other lanes' are unspecified, and all may be changed until compose_release. */
.macro compose_enter mode, harts, scratch
        csrwi   CSR_MODE, \mode
        csrwi   CSR_COMPOSE, \harts
.endm

.macro compose_release
        csrwi   CSR_COMPOSE, 0
.endm

// clang-format on
#else

// Lends this hart, which is not hart 0, to one composition. Returns when that is released, with all
// of the hart's registers as they were.
void compose_offer(void);

// Runs an assembly function in COMPOSE_WIDE or COMPOSE_SIMD mode, and returns lane 0 of its a0.
//
// It starts with `arguments` in a0..a7, and with sp: the same in every lane in SIMD mode, and
// zero-extended in wide mode. ra is the link, and every other register is zero in every lane. It
// may change them all, but sp stays under the stack's guard and must end as it was in lane 0. The
// arguments must be public.
uint32_t compose_call(unsigned mode, unsigned harts, void (*kernel)(void),
                      const uint32_t arguments[8]);

// Copies all of hart 0's registers to every lane, and returns in redundant mode. Ordinary code runs
// on from there, and traps with mcause 24 if the harts ever differ. It must keep no data in CSRs,
// which have one copy.
void compose_lockstep_enter(unsigned harts);

// Hart 0 goes on alone, and the others keep nothing of its registers.
void compose_lockstep_leave(void);

#endif

#endif
