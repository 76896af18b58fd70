/* Gadgets on slice words, which hold the D shares and Rs copies of each lane in one register.
 * See docs/guide/masked-code.md.
 *
 * z may be a or b, which are otherwise preserved. The temporaries are t4 to t6, t3 as well when
 * Rs > 1, and t1 to t6 without Xskiva. s11 collects the fault flags.
 *
 * The order of the instructions and of their operands matters. A masked gadget first writes each
 * temporary with a random or public word, and ends on words that any unrotated sharing may follow.
 * tests/gadgets/test_sliced_gadgets.py checks every transition. */
.ifndef .Lsliced_included
.set .Lsliced_included, 1
.include "xmask.inc"
.include "xskiva.inc"

/* Selects what the other macros emit. With base_isa they give the right values, but may leak. */
.macro sliced_layout shares:req, copies:req, complementary=0, base_isa=0
        .irp count, \shares, \copies
                .if \count != 1 && \count != 2 && \count != 4
                        .error "a slice word has 1, 2 or 4 shares and copies, not \count"
                .endif
        .endr
        .set .Lsl_shares, \shares
        .set .Lsl_copies, \copies
        .set .Lsl_inverted, (\complementary) && .Lsl_copies > 1
        .set .Lsl_base, \base_isa
        .set .Lsl_width, 32 / .Lsl_copies
        .set .Lsl_odd, 0xffffffff / ((1 << .Lsl_width) + 1) << .Lsl_width
.endm

.macro sl_xor z:req, a:req, b:req
        .if !.Lsl_inverted
                xor     \z, \a, \b
        .elseif .Lsl_base
                li      t1, .Lsl_odd
                xor     \z, \a, \b
                xor     \z, \z, t1
        .elseif .Lsl_copies == 2
                xorc16  \z, \a, \b
        .else
                xorc8   \z, \a, \b
        .endif
.endm

/* For D = 1, or for a public operand that has its value in all D bits. */
.macro sl_and_bits z:req, a:req, b:req
        .if !.Lsl_inverted
                and     \z, \a, \b
        .elseif .Lsl_base
                li      t1, .Lsl_odd
                or      t2, \a, \b
                and     t1, t1, t2
                and     \z, \a, \b
                or      \z, \z, t1
        .elseif .Lsl_copies == 2
                andc16  \z, \a, \b
        .else
                andc8   \z, \a, \b
        .endif
.endm

/* Rotates the shares of each lane. z must not be a. */
.macro sl_rotate z, a
        .if .Lsl_base
                li      t1, 0xffffffff / ((1 << .Lsl_shares) - 1)
                srli    t2, \a, .Lsl_shares - 1
                slli    \z, \a, 1
                xor     t2, t2, \z
                and     t2, t2, t1
                xor     \z, \z, t2
        .else
                subrot  \z, \a, .Lsl_shares
        .endif
.endm

/* A random word whose copies are never inverted: a plain XOR with it keeps either layout. */
.macro sl_random z
        rbgsamp \z
        .if .Lsl_copies > 1 && .Lsl_base
                slli    \z, \z, 32 - .Lsl_width
                .irp distance, 8, 16
                        .if \distance >= .Lsl_width
                                srli    t1, \z, \distance
                                or      \z, \z, t1
                        .endif
                .endr
        .elseif .Lsl_copies > 1
                redl    \z, \z, .Lsl_copies
        .endif
.endm

/* Sets z, in every copy, to the bits in which a's copies disagree. */
.macro sl_faults z, a
        .if .Lsl_base
                srli    t1, \a, .Lsl_width
                slli    t2, \a, 32 - .Lsl_width
                or      t1, t1, t2
                xor     \z, \a, t1
                .if .Lsl_inverted
                        not     \z, \z
                .endif
                .if .Lsl_copies == 4
                        srli    t1, \z, 16
                        slli    t2, \z, 16
                        or      \z, \z, t1
                        or      \z, \z, t2
                .endif
        .else
                ftchk   \z, \a, .Lsl_copies + (.Lsl_inverted & 1)
        .endif
.endm

.macro sl_check a:req
        .if .Lsl_copies == 1
                .error "a fault check needs 2 or 4 copies"
        .endif
        sl_faults t6, \a
        or      s11, s11, t6
.endm

.macro sl_refresh z:req, a:req
        .if .Lsl_shares == 1
                mv      \z, \a
        .else
                sl_random t4
                xor     t5, \a, t4
                sl_rotate t6, t4
                xor     \z, t5, t6
        .endif
.endm

/* Puts the value of a in all D bits of each lane. For public data only. */
.macro sl_open z:req, a:req
        .if .Lsl_shares == 1
                mv      \z, \a
        .elseif .Lsl_shares == 2
                sl_rotate t4, \a
                sl_xor  \z, \a, t4
        .else
                sl_rotate t4, \a
                xor     t4, t4, \a
                sl_rotate t5, t4
                sl_rotate t6, t5
                sl_xor  \z, t4, t6
        .endif
.endm

/* The parallel multiplication of Barthe et al., with its refresh for four shares. A digit counts
 * rotations. The terms are in an order in which no word meets its own rotation. */
.macro sl_and z:req, a:req, b:req
        .if .Lsl_shares == 1
                .error "sl_and needs 2 or 4 shares: use sl_and_bits"
        .endif
        sl_random   t4                  /* r */
        sl_rotate   t5, t4
        xor         t6, t4, t5          /* r + r1 */
        sl_rotate   t4, \b
        .if .Lsl_shares == 2
                sl_and_bits t4, \a, t4
                xor         t6, t4, t6  /* + a b1; as rs2 it would precede b */
                sl_and_bits t5, \a, \b
                sl_xor      \z, t6, t5  /* + a b */
        .else
                sl_and_bits t5, \a, t4
                xor         t5, t6, t5  /* + a b1 */
                sl_rotate   t6, t4
                sl_random   t4
                xor         t5, t5, t4  /* + s */
                sl_and_bits t6, \a, t6
                sl_xor      t5, t5, t6  /* + a b2 */
                sl_rotate   t6, t4
                sl_rotate   t4, \a
                sl_and_bits t4, \b, t4
                sl_xor      t4, t5, t4  /* + a1 b */
                sl_and_bits t5, \a, \b
                sl_xor      t4, t4, t5  /* + a b */
                xor         \z, t4, t6  /* + s1 */
        .endif
.endm

/* Multiplies zero in place of a once any fault is flagged, even one in these operands. */
.macro sl_nina z:req, a:req, b:req
        sl_check \a
        sl_check \b
        snez    t3, s11
        addi    t3, t3, -1
        .if .Lsl_inverted
                sl_xor t3, t3, zero     /* inverts the odd copies */
        .endif
        sl_and_bits t3, \a, t3
        .if .Lsl_shares == 1
                sl_and_bits \z, t3, \b
        .else
                sl_and \z, t3, \b
        .endif
        sl_check \z
.endm

/* The AND in one instruction, on a SoC that has it: no temporary, and any operands. */
.macro sl_fused z:req, a:req, b:req, invert=0
        suband  \z, \a, \b, .Lsl_shares, .Lsl_copies, .Lsl_inverted, \invert
.endm

.macro sl_fused_begin
        csrw    copies_differed, zero
.endm

/* Adds the faults that sl_fused has met since sl_fused_begin to s11. */
.macro sl_fused_check scratch:req
        csrr    \scratch, copies_differed
        or      s11, s11, \scratch
.endm

.endif
