/* int slices_NAME(uint32_t *z, const uint32_t *a, const uint32_t *b) returns the fault flags.
 * Each gadget overwrites an operand, and has related sharings next to it on both sides. */
.include "function.inc"
.include "sliced.inc"

.macro operation name, gadget:vararg
function slices_\name
        lw      a4, 0(a1)
        lw      a5, 0(a2)
        mv      a7, s11
        li      s11, 0
        .if .Lfused
                sl_fused_begin
        .endif
        sl_xor  a6, a5, a4
        \gadget
        sl_xor  a6, a5, a4
        .if .Lfused
                sl_fused_check t6
        .endif
        sw      a4, 0(a0)
        mv      a0, s11
        mv      s11, a7
        ret
end_function slices_\name
.endm

/* Two products back to back, on related operands: (a (a + b)) a + b is a OR b. */
.macro chain
        sl_and  a6, a4, a6
        sl_and  a4, a6, a4
        sl_xor  a4, a4, a5
.endm

.macro operations shares, copies, complementary
        .set .Lfused, 0
        sliced_layout \shares, \copies, \complementary
        operation overhead
        operation and, sl_and a4, a4, a5
        operation refresh, sl_refresh a4, a4
        operation chain, chain
        .if \copies > 1
                operation nina, sl_nina a4, a4, a5
        .endif
.endm

/* The same OR from every kind of dependent operands, some back to back and some after a stall. */
.macro fused_chain
        sl_fused t4, a4, a4
        sl_fused t5, a4, a5
        sl_fused t6, a5, a4, 7          /* a OR b */
        sl_fused a6, t6, a6
        sl_fused a6, a6, t4             /* a and not b */
        sl_xor  a4, a6, a5
.endm

.macro fused_operations shares, copies, complementary
        .set .Lfused, 1
        sliced_layout \shares, \copies, \complementary
        operation overhead
        operation and, sl_fused a4, a4, a5
        operation chain, fused_chain
.endm
