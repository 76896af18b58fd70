/* SM4 on two Boolean shares with Xmask, or with Xmask2. The S-box is inversion in the AES field
 * between two changes of basis, on the four bytes of a word at once.
 *
 *   X0..X3  the state       PAIR  a sum that two rounds have in common     U, V, W  temporaries
 *   KEY     the next round key, or CK          TO_AES, FROM_AES, POWER4, POWER16  public matrices
 *   KEYS    points at the round key            CONSTANT  the S-box's constant, after L or L'
 *   END     where the loop ends
 *
 * Share 0 stays in even registers and share 1 in odd ones. Base instructions take share 0 of all
 * words before their share 1, or fill two stalls of an inversion with one share each.
 *
 * The schedule is 34 pairs of shares. Pairs 1 to 32 are the round keys, with the S-box's input
 * constant added. The last round fetches a key too, from the pair at either end. */
#include "constants.inc"
.include "function.inc"
.include "xmask.inc"
.set .Lshares, 2

#define X0 a2
#define X1 a4
#define X2 a6
#define X3 t1
#define X3_1 t2
#define PAIR t3
#define KEY t5
#define KEY_1 t6
#define U s0
#define W s2
#define TO_AES s4
#define FROM_AES a0
#define KEYS t0

#define STATE X0, X1, X2, X3, a3, a5, a7, X3_1
#define REVERSED_STATE X3, X2, X1, X0, X3_1, a7, a5, a3

#ifdef XMASK2
#define CONSTANT s6
#define END ra
#define MATRICES s4, s5, a0, a1
#define SAVED s0, s1, s2, s3, s4, s5, s6, ra
#define OUT_SLOT 32(sp)

define_matrix .Lsquare, field_power, 2
define_matrix .Lfrom_root, compose, .Lsquare, .Lfrom_aes
table matrices
        .quad   .Lto_aes, .Lfrom_root

/* The S-box on W without its constants. It computes x^127, and FROM_AES squares that. Its three
 * stalls are filled by an access to a pair of the schedule, and by adding the constant to x0. */
.macro substitute access, share0, share1, offset, x0
        mask.f.aff W, W, TO_AES
        mask.f.sqrmul U, W, W, 1        /* x^3 */
        \access \share0, \offset(KEYS)
        mask.f.sqrmul W, U, W, 1        /* x^7 */
        mask.f.sqrmul U, U, U, 2        /* x^15 */
        \access \share1, \offset + 4(KEYS)
        mask.f.sqrmul W, U, W, 3
        xor     \x0, \x0, CONSTANT
        mask.f.aff W, W, FROM_AES
.endm

.macro add_rotated sum, word, addend, distance
        mask.b.rorxor \sum, \word, \addend, 32 - \distance
.endm

#else
#define V s6
#define POWER4 s8
#define POWER16 s10
#define CONSTANT gp
#define END ra
#define MATRICES s4, s5, s8, s9, s10, s11, a0, a1
#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, gp, ra
#define OUT_SLOT 56(sp)

table matrices
        .quad   .Lto_aes
        field_matrix field_power, 4
        field_matrix field_power, 16
        .quad   .Lfrom_aes

/* The same with x^254 as x^240 x^14, which has two stalls */
.macro substitute access, share0, share1, offset, x0
        mask.f.aff W, W, TO_AES
        mask.f.sqr U, W
        mask.f.mul W, W, U              /* x^3 */
        \access \share0, \offset(KEYS)
        mask.f.aff V, W, POWER4         /* x^12 */
        mask.f.mul W, W, V              /* x^15 */
        mask.f.mul U, U, V              /* x^14 */
        mask.f.aff W, W, POWER16
        mask.f.mul W, W, U
        \access \share1, \offset + 4(KEYS)
        mask.f.aff W, W, FROM_AES
        xor     \x0, \x0, CONSTANT
.endm

.macro add_rotated sum, word, addend, distance
        mask.b.rori V, \word, 32 - \distance
        mask.b.xor \sum, \addend, V
.endm
#endif

table key_constants
        offset_system_parameters
        round_constants
#define CK 16

.macro words access, base, registers:vararg
        .set .Loffset, 0
        .irp register, \registers
        \access \register, .Loffset(\base)
        .set .Loffset, .Loffset + 4
        .endr
.endm

.macro swap_bytes
        .irp word, STATE
        rev8    \word, \word
        .endr
.endm

/* Reads the block at a1. It overwrites a0 to a2. */
.macro begin layer:vararg
        words   lw, a1, STATE
        swap_bytes
        la      a1, matrices
        words   lw, a1, MATRICES
        rotations .Lconstant, (SBOX_CONSTANT * 0x01010101), \layer
        li      CONSTANT, .Lconstant
.endm

/* W = x1 + x2 + x3, in the round that is `index` of four */
.macro sum index, x1, x2, x3
        .if \index % 2 == 0
        mask.b.xor PAIR, \x2, \x3
        mask.b.xor W, PAIR, \x1
        .else
        mask.b.xor W, PAIR, \x3
        .endif
.endm

/* L(w) = (u <<< 24) + (u <<< 10) + (w <<< 2), where u = w + (w <<< 8) */
.macro data_round index, x0, x1, x2, x3, step
        sum     \index, \x1, \x2, \x3
        mask.b.xor W, W, KEY
        .set .Lnext, \step * (\index + 1)
        substitute lw, KEY, KEY_1, .Lnext, \x0
        add_rotated U, W, W, 8
        add_rotated \x0, U, \x0, 24
        add_rotated \x0, U, \x0, 10
        add_rotated \x0, W, \x0, 2
.endm

.macro block_function name, first_key, step
function \name
        enter   64, SAVED, a0
        addi    KEYS, a2, \first_key
        lw      KEY, 0(KEYS)
        addi    END, KEYS, 32 * \step
        lw      KEY_1, 4(KEYS)
        begin   DATA_LAYER
1:      data_round 0, X0, X1, X2, X3, \step
        data_round 1, X1, X2, X3, X0, \step
        data_round 2, X2, X3, X0, X1, \step
        data_round 3, X3, X0, X1, X2, \step
        addi    KEYS, KEYS, 4 * \step
        bne     KEYS, END, 1b

        lw      a0, OUT_SLOT
        swap_bytes
        words   sw, a0, REVERSED_STATE
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6
        leave   64, SAVED
end_function \name
.endm

block_function sm4_encrypt, 8, 8
block_function sm4_decrypt, 256, -8

/* Stores the result of the round before. KEY_1 points at the round constants. */
.macro key_round index, x0, x1, x2, x3, x3_1
        lw      KEY, CK + 4 * \index(KEY_1)
        sum     \index, \x1, \x2, \x3
        xor     W, W, KEY
        substitute sw, \x3, \x3_1, 8 * \index, \x0
        mask.b.xor \x0, \x0, W
        add_rotated \x0, W, \x0, 13
        add_rotated \x0, W, \x0, 23
.endm

function sm4_expand
        enter   64, SAVED
        mv      KEYS, a0
        addi    END, a0, 32 * 8
        begin   KEY_LAYER
        la      KEY_1, key_constants
        words   lw, KEY_1, U, PAIR, W, KEY
        xor     X0, X0, U
        xor     X1, X1, PAIR
        xor     X2, X2, W
        xor     X3, X3, KEY
1:      key_round 0, X0, X1, X2, X3, X3_1
        key_round 1, X1, X2, X3, X0, a3
        key_round 2, X2, X3, X0, X1, a5
        key_round 3, X3, X0, X1, X2, a7
        addi    KEY_1, KEY_1, 4 * 4
        addi    KEYS, KEYS, 4 * 8
        bne     KEYS, END, 1b

        sw      X3, 0(KEYS)
        sw      zero, 8(KEYS)
        sw      X3_1, 4(KEYS)
        sw      zero, 12(KEYS)
        forget  t1, t2, a2, a3, a4, a5, a6, a7, t3, t4
        leave   64, SAVED
end_function sm4_expand
