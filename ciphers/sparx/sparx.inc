/* Sparx-64/128. A variant supplies `add32` and `add16` (z, x, y; they may change U, V and W),
 * `sub16` (U -= V), `set_up`, and SCRATCH, the saved registers that these need. With XMASK2 it has
 * its own `round` and `inverse_round`, and needs no `sub16` and no SCRATCH.
 *
 * Both branches run at once. L holds their left words and R their right words, bit by bit in turn,
 * so that a rotation of both is one instruction. They are unzipped only to be added. Round keys
 * have the same form. words.inc has the register map. */
.include "function.inc"
.set .Lshares, SPARX_SHARES

#define KEY a2
#define END t0
#define BRANCH a1 /* the bits of the branch that feeds the other */
#define COUNTER t0
#define KEY_SHARE 200
#define STEP 24

/* (a, b) and (c, d) become U = (a, c) and V = (b, d). */
.macro transpose x0, x1, y0, y1
        on      srli, V, \x0, \x1, PUBLIC(16)
        on      srli, W, \y0, \y1, PUBLIC(16)
        on      pack, U, \x0, \x1, \y0, \y1
        on      pack, V, V, W
.endm

.macro load_block
        access  lw, L, 0, 8, a1
        access  lw, R, 4, 8, a1
        transpose L, R
        on      zip, L, U
        on      zip, R, V
.endm

.macro store_block
        on      unzip, L, L
        on      unzip, R, R
        transpose L, R
        access  sw, U, 0, 8, a0
        access  sw, V, 4, 8, a0
.endm

.macro load_keys offset
        access  lw, U, \offset, KEY_SHARE, KEY
        access  lw, V, \offset+4, KEY_SHARE, KEY
.endm

.macro xor_keys
        w       xor, L, L, U
        w       xor, R, R, V
.endm

.macro add_keys offset
        shares  load_keys \offset
        linear  xor_keys
.endm

#ifndef XMASK2
.macro unzip_words
        on      unzip, U, L
        on      unzip, V, R
.endm

.macro zip_and_rotate distance, x0, x1
        on      zip, L, U
        on      rori, \x0, \x1, \x0, \x1, PUBLIC(\distance)
.endm

.macro round offset
        add_keys \offset
        linear  w rori, L, L, PUBLIC(14)
        shares  unzip_words
        add16   U, U, V
        shares  zip_and_rotate 28, R
        linear  w xor, R, R, L
.endm

.macro undo_right
        w       xor, R, R, L
        w       rori, R, R, PUBLIC(4)
.endm

.macro inverse_round offset
        linear  undo_right
        shares  unzip_words
        sub16
        shares  spaced zip_and_rotate 18, L
        add_keys \offset
.endm
#endif

.macro take_branch
        on      and, U, L, PUBLIC(BRANCH)
        on      and, V, R, PUBLIC(BRANCH)
.endm

/* x holds both branches and f the feeding one, which changes places with the other. */
.macro feed x0, x1, f0, f1, towards, away
        w       xor, \x0, \x1, \x0, \x1, \f0, \f1
        w       \towards, \x0, \x1, \x0, \x1, PUBLIC(1)
        w       xor, \x0, \x1, \x0, \x1, \f0, \f1
        w       xor, \x0, \x1, \x0, \x1, W
        w       \away, \f0, \f1, \f0, \f1, PUBLIC(1)
        w       xor, \x0, \x1, \x0, \x1, \f0, \f1
.endm

.macro feistel towards, away
        w       xor, W, U, V
        w       rori, W, W, PUBLIC(16)
        feed    L, U, \towards, \away
        feed    R, V, \towards, \away
.endm

.macro begin_block branch
#ifdef SCRATCH
        enter   16, SCRATCH
        set_up
#endif
        shares  load_block
        li      BRANCH, \branch
.endm

.macro end_block
        shares  store_block
        forget  t1, a4, a6, t3, t5
        forget_shares t2, a5, a7, t4, t6
#ifdef SCRATCH
        leave   16, SCRATCH
#else
        ret
#endif
.endm

function sparx_encrypt
        begin_block 0x55555555
        addi    END, KEY, 8 * STEP
1:      round   0
        round   8
        round   16
        shares  take_branch
        linear  feistel srli, slli
        addi    KEY, KEY, STEP
        bne     KEY, END, 1b
        add_keys 0
        end_block
end_function sparx_encrypt

function sparx_decrypt
        begin_block 0xaaaaaaaa
        mv      END, KEY
        addi    KEY, KEY, 8 * STEP
        add_keys 0
1:      shares  take_branch
        linear  feistel slli, srli
        addi    KEY, KEY, -STEP
        inverse_round 16
        inverse_round 8
        inverse_round 0
        bne     KEY, END, 1b
        end_block
end_function sparx_decrypt

.macro load_key
        access  lw, A0, 0, 16, a1
        access  lw, A1, 4, 16, a1
        access  lw, A2, 8, 16, a1
        access  lw, B2, 12, 16, a1
.endm

.macro split x0, x1
        on      pack, U, \x0, \x1, \x0, \x1
        on      rori, U, U, PUBLIC(7)
        on      srli, V, \x0, \x1, PUBLIC(16)
.endm

.macro join z0, z1
        on      pack, V, V, V
        on      rori, V, V, PUBLIC(14)
        on      xor, V, V, U
        on      pack, \z0, \z1, U, V
.endm

/* The next subkey (x, y, z) from the words (p, q, -) of the last. z holds the key's fourth word. */
.macro permute_key x0, x1, y0, y1, z0, z1, p0, p1, q0, q1
        lui     t1, 0x10
        add     COUNTER, COUNTER, t1
        mv      t1, COUNTER
        li      t2, 0
        add32   \x0, \x1, \z0, \z1, U
        shares  spaced split \p0, \p1
        add32   U, U, V
        shares  spaced join \y0, \y1
        add16   \z0, \z1, \q0, \q1, \y0, \y1
.endm

.macro store_keys offset, x0, x1, y0, y1
        transpose \x0, \x1, \y0, \y1
        on      zip, U, U
        on      zip, V, V
        access  sw, U, \offset, KEY_SHARE, a0
        access  sw, V, \offset+4, KEY_SHARE, a0
.endm

.macro store_step
        store_keys 0, A0, B0
        store_keys 8, A1, B1
        store_keys 16, A2, B2
.endm

#ifdef SCRATCH
#define SAVED B0, B1, B2, SCRATCH
#else
#define SAVED B0, B1, B2
#endif

function sparx_expand
        enter   48, SAVED
        set_up
        shares  load_key
        li      COUNTER, 0
        addi    a1, a0, 8 * STEP
1:      permute_key B0, B1, B2, A0, A1
        shares  store_step
        permute_key A0, A1, A2, B0, B1
        addi    a0, a0, STEP
        bne     a0, a1, 1b
        shares  store_keys 0, A0, A1
        forget  t1, a2, a4, a6, t3, t5
        forget_shares t2, a3, a5, a7, t4, t6
        leave   48, SAVED
end_function sparx_expand
