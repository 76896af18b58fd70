/* The functions of lanes.h that C cannot be trusted with: every `<name>_shares`, and `<name>_bytes`
 * for two time copies. A generated file says, for example:
 *
 *      #include "lanes.inc"
 *      lanes_protection shares=2, copies=1, complementary=0, times=2
 *      lanes_port 0, OUTPUT_ITEMS, 128
 *      lanes_port 1, INPUT_ITEMS, 128
 *      lanes_port 2, INPUT_ARRAY, 1408
 *      lanes_function aes_encrypt_bytes, aes_encrypt, 3, parts=1
 *
 * With two time copies they withstand one skipped instruction. In C, one skipped move can give both
 * copies the same wrong pointer. Here, whatever both copies depend on is done twice, by instructions
 * that do not read what they write. The rest touches one copy, or is itself a check.
 *
 * Items may come in several `parts`, whose XOR is their value. The T-DMA masks each part of an input
 * by itself, and the slice words are added up. Random parts are added to an output in the same way,
 * so what the T-DMA then unmasks is only the remaining part.
 *
 * The frame holds ra, up to eight arguments, and a buffer for each port of items: its slice words,
 * then the staged items of each time copy. Last come the slice words of one more part. In a loop, t0
 * and t1 are the pointers and t2 is where t0 ends. a0 holds what a jump to the failure returns. */
#include "lanes.h"
#include "tdma.h"
.include "function.inc"
.include "xmask.inc"

/* The kinds of port. An array has a row for each round, and is passed as slice words. */
#define INPUT_ITEMS 1
#define OUTPUT_ITEMS 2
#define INPUT_ARRAY 4
#define OUTPUT_ARRAY 8
#define ITEMS (INPUT_ITEMS|OUTPUT_ITEMS)
#define OUTPUTS (OUTPUT_ITEMS|OUTPUT_ARRAY)
#define ANY_PORT (ITEMS|INPUT_ARRAY|OUTPUT_ARRAY)

#define FIRST_BUFFER 48

.macro lanes_protection shares, copies, complementary, times
        .set .Lshares, \shares
        .set .Lcopies, \copies
        .set .Ltimes, \times
        .set .Llanes, 32 / (\shares * \copies * \times)
        .set .Linversion, \complementary * (\copies / 2 % 2 * 0xffff0000 + \copies / 4 * 0xff00ff00)
        .set .Lflags, \complementary * TDMA_COMPLEMENTARY
        .set .Lfree, FIRST_BUFFER
        .set .Lwidest, 0
.endm

/* Declares the next function's argument `number`, which has `bits` slice words. */
.macro lanes_port number, kind, bits
        .set .Lkind\number, \kind
        .set .Lbits\number, \bits
        .if \kind & ITEMS
        .set .Lbytes\number, 4 * .Llanes * ((\bits + 31) / 32)
        .set .Lslices\number, .Lfree
        .set .Lfree, .Lfree + 4 * \bits + .Ltimes * .Lbytes\number
        .if \bits > .Lwidest
        .set .Lwidest, \bits
        .endif
        .else
        .set .Lbytes\number, 4 * \bits
        .set .Lslices\number, 0
        .endif
.endm

/* Runs the macro `step` on the number of each port of some kinds. .Lbytes is then the size of one
 * part in the caller's buffer, and .Lslices, .Lfirst and .Lsecond are the places in the frame. */
.macro each_port kinds, step
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
        .if \number < .Lports
        .if .Lkind\number & \kinds
        .set .Lbits, .Lbits\number
        .set .Lbytes, .Lbytes\number
        .set .Lslices, .Lslices\number
        .set .Lfirst, .Lslices + 4 * .Lbits
        .set .Lsecond, .Lfirst + (.Ltimes - 1) * .Lbytes
        \step \number
        .endif
        .endif
        .endr
.endm

.macro twice instruction:vararg
        .rept .Ltimes
        \instruction
        .endr
.endm

.macro add_twice to, base, value
        .if (\value) >= -2048 && (\value) < 2048
        twice addi \to, \base, \value
        .else
        twice lui t5, %hi(\value)
        twice addi t6, t5, %lo(\value)
        twice add \to, \base, t6
        .endif
.endm

.macro move_stack by
        twice mv t0, sp
        add_twice sp, t0, \by
.endm

.macro save_argument number
        twice sw a\number, 4 + 4 * \number(sp)
.endm

.macro load_argument to, number, offset=0
        .if \offset
        twice lw t2, 4 + 4 * \number(sp)
        add_twice \to, t2, \offset
        .else
        twice lw \to, 4 + 4 * \number(sp)
        .endif
.endm

/* A loop ends on its pointer, so no skip makes it write beyond its bytes. */
.macro begin_loop bytes
        add_twice t2, t0, \bytes
1:
.endm

.macro end_loop step=4
        addi    t0, t0, \step
        bltu    t0, t2, 1b
.endm

.macro wipe_bytes bytes
        begin_loop \bytes
        sw      zero, 0(t0)
        end_loop
.endm

/* Copies a port's items from t1 to t0. */
.macro copy_items
        begin_loop .Lbytes
        lw      t3, 0(t1)
        addi    t1, t1, 4
        sw      t3, 0(t0)
        end_loop
.endm

/* Compares the items at t0 with the second time copy. */
.macro compare_items
        add_twice t1, sp, .Lsecond
        twice li a0, LANES_FAULT
        begin_loop .Lbytes
        lw      t3, 0(t0)
        lw      t4, 0(t1)
        addi    t1, t1, 4
        bne     t3, t4, .Lfail
        end_loop
.endm

.macro expect_register offset, value
        lw      t1, \offset(t0)
        bne     t1, \value, .Lfail
.endm

/* Writing the source resets the status, so an earlier job cannot stand for this one. */
.macro transpose destination, source, direction
        .set .Lshape, TDMA_SHAPE_OF(.Lshares, .Lcopies, .Lbits, .Ltimes * .Llanes)
        add_twice a1, sp, \source
        add_twice a4, sp, \destination
        twice lui t0, %hi(.Lshape)
        twice addi a2, t0, %lo(.Lshape)
        twice li a3, \direction | .Lflags
        twice lui t0, %hi(SOC_TDMA)
        twice li a0, TDMA_BUSY
        lw      t1, TDMA_RUNNING(t0)
        bnez    t1, .Lfail
        twice sw a1, TDMA_SOURCE(t0)
        twice sw a2, TDMA_SHAPE(t0)
        twice sw a3, TDMA_FLAGS(t0)
        sw      a4, TDMA_DESTINATION(t0)        /* starts the job */
        .rept 2
1:      lw      t1, TDMA_RUNNING(t0)
        bnez    t1, 1b
        .endr
        lw      a0, TDMA_STATUS(t0)
        bnez    a0, .Lfail
        twice li a0, TDMA_NOT_RUN
        expect_register TDMA_SOURCE, a1
        expect_register TDMA_SHAPE, a2
        expect_register TDMA_FLAGS, a3
        expect_register TDMA_DESTINATION, a4
.endm

.macro check_pointer number
        load_argument t0, \number
        andi    t1, t0, 3
        bnez    t1, .Lreturn
        beqz    t0, .Lreturn
.endm

/* Turns one part of a port's items into slice words at `to`.
 * SEC: each time copy loads them for itself, so a skipped load spoils only one. */
.macro slice_part number, part, to
        .set .Lstaged, .Lfirst
        .rept .Ltimes
        add_twice t0, sp, .Lstaged
        load_argument t1, \number, (\part*.Lbytes)
        copy_items
        .set .Lstaged, .Lstaged + .Lbytes
        .endr
        transpose \to, .Lfirst, TDMA_FORWARD
        /* SEC: the next part must not follow this one in a register or in the frame. */
        .if .Lparts > 1
        forget  t3
        add_twice t0, sp, .Lfirst
        wipe_bytes (.Ltimes*.Lbytes)
        .endif
.endm

/* Adds the slice words of a further part to a port's. Both time copies are in each of them. */
.macro add_part number, part
        slice_part \number, \part, .Lspare
        .if .Linversion
        twice lui t0, %hi(.Linversion)
        twice addi a1, t0, %lo(.Linversion)
        .endif
        add_twice t0, sp, .Lslices
        add_twice t1, sp, .Lspare
        begin_loop (4*.Lbits)
        twice lw t3, 0(t0)
        twice lw t4, 0(t1)
        twice addi a2, t0, 4
        twice addi a3, t1, 4
        .if .Linversion
        twice xor t6, t3, a1
        twice xor t5, t6, t4
        .else
        twice xor t5, t3, t4
        .endif
        twice sw t5, 0(t0)
        twice mv t0, a2
        twice mv t1, a3
        twice bltu t0, t2, 1b
        forget  t3, t4, t5, t6
.endm

/* Fills a part of an output with random items, whose bits beyond the port's are zero. */
.macro draw_part number, part
        load_argument t0, \number, (\part*.Lbytes)
        begin_loop .Lbytes
        rbgsamp t3
        sw      t3, 0(t0)
        end_loop
        .if .Lbits % 32
        .set .Lstride, .Lbytes / .Llanes
        load_argument t0, \number, (\part*.Lbytes)
        twice lui t5, %hi((1<<(.Lbits%32))-1)
        twice addi t4, t5, %lo((1<<(.Lbits%32))-1)
        begin_loop .Lbytes
        lw      t3, .Lstride - 4(t0)
        twice and t3, t3, t4
        twice sw t3, .Lstride-4(t0)
        addi    t0, t0, .Lstride
        twice bltu t0, t2, 1b
        .endif
.endm

/* Runs the macros `steps` on each part of a port but the first. */
.macro further_parts number, steps:vararg
        .irp part, 1, 2, 3
        .if \part < .Lparts
        .irp step, \steps
        \step   \number, \part
        .endr
        .endif
        .endr
.endm

.macro slice_input number
        slice_part \number, 0, .Lslices
        further_parts \number, add_part
.endm

.macro pass_argument number
        .if .Lkind\number & ITEMS
        add_twice a\number, sp, .Lslices
        .else
        load_argument a\number, \number
        .endif
.endm

.macro stage_output number
        further_parts \number, draw_part, add_part
        transpose .Lfirst, .Lslices, TDMA_REVERSE
        .if .Ltimes > 1
        add_twice t0, sp, .Lfirst
        compare_items
        .endif
.endm

.macro release_output number
        load_argument t0, \number
        add_twice t1, sp, .Lfirst
        copy_items
        load_argument t0, \number
        compare_items
.endm

.macro wipe_output number
        load_argument t0, \number
        .if .Lkind\number & ITEMS
        wipe_bytes (.Lparts*.Lbytes)
        .else
        wipe_bytes .Lbytes
        .endif
.endm

/* Defines `name`, which calls `circuit` on the `ports` that were just declared. */
.macro lanes_function name, circuit, ports, parts
        .set .Lparts, \parts
        .set .Lspare, .Lfree
        .if \parts > 1
        .set .Lfree, .Lfree + 4 * .Lwidest
        .endif
        .set .Lports, \ports
        .set .Lframe, (.Lfree + 15) / 16 * 16
        .set .Lfree, FIRST_BUFFER
        .set .Lwidest, 0
        .set .Lfail, .L\name\().fail
        .set .Lreturn, .L\name\().return
function \name
        move_stack -.Lframe
        twice sw ra, 0(sp)
        each_port ANY_PORT, save_argument
        li      a0, TDMA_BAD_ADDRESS
        each_port (ITEMS|OUTPUTS), check_pointer
        each_port INPUT_ITEMS, slice_input
        each_port ANY_PORT, pass_argument
        /* SEC: if the call is skipped, a0 is a pointer, which counts as an error. */
        jal     \circuit
        bnez    a0, .Lfail
        /* SEC: every output is checked in the frame before the first one leaves, and again after. */
        each_port OUTPUT_ITEMS, stage_output
        each_port OUTPUT_ITEMS, release_output
        twice li a0, 0
.L\name\().wipe:
        forget  t3, t4
        wipe_frame FIRST_BUFFER, .Lframe, 4, .Ltimes
.L\name\().return:
        twice lw ra, 0(sp)
        move_stack .Lframe
        twice ret
.L\name\().fail:
        each_port OUTPUTS, wipe_output
        j       .L\name\().wipe
end_function \name
.endm
