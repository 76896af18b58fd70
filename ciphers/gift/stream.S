/* GIFT-COFB in pieces, for every variant.
 *
 * STREAM is the cipher's output Y, and the offset L waits where other modes have their input, as
 * two numbers. STAGE is how often the block in BUFFER triples L, or 0 if it doubles it. The last
 * block of associated data waits there, since it depends on whether any text follows. */
#include "layout.inc"
#include "mode_aead.inc"

mode_cipher GIFT_SHARES, block=16, key=16, schedule=(SCHEDULE_SHARE * GIFT_SHARES)

/* For each share: L, which gift_encrypt leaves alone, and two temporaries */
#define L_0 s8, s10
#define L_1 s9, s11
#define SPARE_0 a0, s4
#define SPARE_1 a1, t0
#if GIFT_SHARES == 1
#define SAVED s4, L_0
#define EACH_SHARE(step) step 0, L_0, SPARE_0, SHARE_0
#else
#define SAVED s4, s5, L_0, L_1
#define EACH_SHARE(step) step 0, L_0, SPARE_0, SHARE_0; step 1, L_1, SPARE_1, SHARE_1
#endif
#define SHARE share, high, low, u, v, y0, y1, y2, y3

.macro load_offset SHARE
        lw      \high, .Linput + 16 * \share(CONTEXT)
        lw      \low, .Linput + 16 * \share + 4(CONTEXT)
.endm

.macro store_offset SHARE
        sw      \high, .Linput + 16 * \share(CONTEXT)
        sw      \low, .Linput + 16 * \share + 4(CONTEXT)
.endm

.macro load_stream SHARE
        block_words lw, (STREAM + 16 * \share), CONTEXT, \y0, \y1, \y2, \y3
.endm

/* Multiplies L by x in GF(2^64). */
.macro double SHARE
        srai    \u, \high, 31
        andi    \u, \u, 0x1b
        srli    \v, \low, 31
        slli    \high, \high, 1
        xor     \high, \high, \v
        slli    \low, \low, 1
        xor     \low, \low, \u
.endm

/* This needs Y's registers, so it comes before they are loaded. */
.macro triple SHARE
        mv      \y0, \high
        mv      \y1, \low
        double  \share, \y0, \y1, \u, \v
        xor     \high, \high, \y0
        xor     \low, \low, \y1
.endm

/* STREAM = G(Y) ^ L ^ the message. G exchanges the big-endian halves of Y, and rotates the first. */
.macro feed_back SHARE
        rev8    \u, \high
        xor     \y2, \y2, \u
        rev8    \u, \low
        xor     \y3, \y3, \u
        rev8    \y0, \y0
        rev8    \y1, \y1
        slli    \u, \y0, 1
        srli    \v, \y1, 31
        or      \u, \u, \v
        slli    \y1, \y1, 1
        srli    \y0, \y0, 31
        or      \y1, \y1, \y0
        rev8    \y0, \u
        rev8    \y1, \y1
        store_input \share, \high, \low, \u, \v, \y0, \y1, \y2, \y3
.endm

.macro store_input SHARE
        .if \share == 0
        combine_words xor, \y2, \y3, \y0, \y1, PLAIN
        .endif
        block_words sw, (STREAM + 16 * \share), CONTEXT, \y2, \y3, \y0, \y1
.endm

#ifdef XMASK
/* The same on both shares at once, with the pairs a0 and s4 as temporaries */
.macro double_all
        mask.b.srli a0, s8, 31
        mask.b.slli s4, a0, 1
        mask.b.xor a0, a0, s4
        mask.b.slli s4, a0, 3
        mask.b.xor a0, a0, s4           /* 0x1b or 0 */
        mask.b.srli s4, s10, 31
        mask.b.slli s8, s8, 1
        mask.b.slli s10, s10, 1
        mask.b.xor s8, s8, s4
        mask.b.xor s10, s10, a0
.endm

.macro reverse z0, z1, y0, y1, a0, a1, b0, b1
        rev8    \z0, \a0
        rev8    \y0, \b0
        rev8    \z1, \a1
        rev8    \y1, \b1
.endm

.macro feed_back_all
        reverse a0, a1, s4, s5, s8, s9, s10, s11
        mask.b.xor a6, a6, a0
        mask.b.xor t1, t1, s4
        reverse a2, a3, a4, a5, a2, a3, a4, a5
        mask.b.srli a0, a4, 31
        mask.b.srli s4, a2, 31
        mask.b.slli a2, a2, 1
        mask.b.slli a4, a4, 1
        mask.b.xor a2, a2, a0
        mask.b.xor a4, a4, s4
        reverse a2, a3, a4, a5, a2, a3, a4, a5
        EACH_SHARE(store_input)
.endm
#else
.macro double_all
        EACH_SHARE(double)
.endm

.macro feed_back_all
        EACH_SHARE(feed_back)
.endm
#endif

.macro crypt_word opening, offset, text, y, y_1
        .if GIFT_SHARES > 1
        b_publish t0, \y, \y_1
        crypt_with \opening, \offset, \text, t0
        .else
        crypt_with \opening, \offset, \text, \y
        .endif
.endm

/* Leaves the message in `text`. */
.macro crypt_with opening, offset, text, stream
        .if \opening
        xor     \text, \text, \stream
        sw      \text, \offset(OUT)
        .else
        xor     t0, \text, \stream
        sw      t0, \offset(OUT)
        .endif
.endm

/* L is already that of the block. */
.macro take_block opening
        EACH_SHARE(load_stream)
        block_words lw, 0, IN, PLAIN
        addi    IN, IN, 16
        .ifnb \opening
        crypt_word \opening, 0, t3, a2, a3
        crypt_word \opening, 4, t4, a4, a5
        crypt_word \opening, 8, t5, a6, a7
        crypt_word \opening, 12, t6, t1, t2
        addi    OUT, OUT, 16
        .endif
        feed_back_all
        encrypt_within gift, STREAM, STREAM
.endm

.macro each_block opening
1:      double_all
2:      take_block \opening
        bne     IN, END, 1b
.endm

        begin_blocks gift_aead, SAVED
        EACH_SHARE(load_offset)
        lw      t3, STAGE(CONTEXT)
        lw      t4, OPENING(CONTEXT)
        beqz    OUT, 4f
        bnez    t4, 3f
        each_block 0
        j       6f
3:      each_block 1
        j       6f
4:      beqz    t3, 1f
        sw      zero, STAGE(CONTEXT)
5:      EACH_SHARE(triple)
        addi    t3, t3, -1
        bnez    t3, 5b
        j       2f
        each_block
6:      EACH_SHARE(store_offset)
        forget  SHARE_0, SHARE_1, PLAIN
        end_blocks SAVED

define_rekey gift_aead, gift

/* Pads BUFFER, and notes that it is a last block. */
.macro end_text
        lw      t0, USED(CONTEXT)
        sltiu   t0, t0, 16
        addi    t0, t0, 1
        sw      t0, STAGE(CONTEXT)
        pad_buffer 0x80
        li      t0, 16
        sw      t0, USED(CONTEXT)
.endm

.macro first_offset SHARE
        lw      \y0, STREAM + 16 * \share(CONTEXT)
        lw      \y1, STREAM + 16 * \share + 4(CONTEXT)
        rev8    \y0, \y0
        rev8    \y1, \y1
        store_offset \share, \y0, \y1
        forget  \y0, \y1
.endm

helper gift_aead_start
        enter   16, ra, s1, s2
        mv      s1, a1
        mv      s2, a2
        jal     gift_aead_rekey
        share_words STREAM, 4, 16, BUFFER
        forget  t1
        encrypt_within gift, STREAM, STREAM
        EACH_SHARE(first_offset)
        li      a1, 0
        mv      a2, s1
        mv      a3, s2
        jal     gift_aead_pieces
        end_text
        leave   16, ra, s1, s2

/* An empty text triples L twice more. */
helper gift_aead_finish
        enter   16, ra
        lw      t0, STAGE(CONTEXT)
        beqz    t0, 1f
        addi    t0, t0, 2
        sw      t0, STAGE(CONTEXT)
        j       2f
1:      end_text
2:      absorb_buffer gift_aead
        leave   16, ra

define_aead gift, keyed=1
