/* The boot ROM: reports why it runs, starts a valid image again, and loads new ones.
 * A new image finds nothing of the one before.
 * An image may fill RAM, so there is no stack: routines that call others return through `outer`.
 * A received byte takes under 30 cycles, and lasts 40 at four clocks a bit. */
#include "boot.h"
#include "soc.h"
#include "uart.h"

#define boot s0
#define uart s1
#define ram s2
#define store s3
#define patience s4 /* polls of ten cycles: 163,840 bit times in all */
#define state s5
#define size s6 /* these five are an image's header */
#define checksum s7
#define data s8
#define data_size s9
#define copy s10
#define outer s11
#define kind a4 /* of a record */
#define detail a5

#define DATA 0
#define STATUS (SOC_UART_STATUS - SOC_UART_DATA)

/* As in drivers/arx.h */
#define ARX_STATUS 0x000
#define ARX_START 0x004
#define ARX_LOAD 0x00c
#define ARX_DATA 0x400
#define ARX_DATA_BYTES 1024
#define ARX_RING_WORDS 1024

.macro header access
        \access size, 0(store)
        \access checksum, 4(store)
        \access data, 8(store)
        \access data_size, 12(store)
        \access copy, 16(store)
.endm

.macro receive word
        jal     outer, get_word
        mv      \word, a1
.endm

.macro copy_bytes to, from, count
        mv      a0, \to
        mv      a1, \from
        add     t1, \from, \count
        jal     copy_words
.endm

        .global _start
_start:
        li      boot, BOOT_REGISTERS
        li      uart, SOC_UART_DATA
        li      ram, SOC_RAM
        li      store, BOOT_STORE
        la      t0, bad_header          /* only an address from a header can trap */
        csrw    mtvec, t0
        lw      patience, BOOT_BIT_CLOCKS(boot)
        slli    patience, patience, 14
        lw      state, BOOT_STATE(boot)

        lw      t0, BOOT_CAUSE(boot)
        lw      detail, BOOT_DETAIL(boot)
        li      kind, RECORD_HELLO
        li      t1, CAUSE_ATTENTION
        beq     t0, t1, answer
        li      kind, RECORD_EXITED
        li      t1, CAUSE_EXIT
        beq     t0, t1, answer

        ori     state, state, STATE_WAS_RESET
        sw      state, BOOT_STATE(boot)
        li      kind, RECORD_RESET
        mv      detail, t0
        li      t1, CAUSE_BUTTON        /* after a debugger's reset, RAM is the debugger's */
        bne     t0, t1, answer
        andi    t0, state, STATE_VALID
        beqz    t0, answer
        header  lw
        copy_bytes data, copy, data_size
        jal     sum_image
        bne     a0, checksum, answer
        li      kind, RECORD_RESTARTED
        andi    t0, state, STATE_QUIET
        bnez    t0, enter
start:  jal     outer, report

/* Clears what a reset leaves in a hart. Hart 0 then enters the image, and another goes idle. */
enter:
        .irp    csr, mtvec, mscratch, mepc, mtval
        csrw    \csr, zero
        .endr
        .irp    n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        li      x\n, 0
        .endr
        csrr    ra, mhartid
        beqz    ra, 1f
        csrw    CSR_START, zero
1:      li      ra, SOC_RAM
        fence.i
        ret
enter_end:

bad_header:
        li      detail, REFUSED_HEADER
/* The rest of a refused request must not be taken for another, so wait for silence. */
refuse: jal     get_raw
        bgez    a0, refuse
refused:
        li      kind, RECORD_REFUSED
answer: jal     outer, report

listen: lw      t0, STATUS(uart)
        andi    t0, t0, UART_RECEIVED
        beqz    t0, listen
        lw      a0, DATA(uart)
        li      detail, REFUSED_NO_REQUEST
        li      t0, LOAD_REQUEST
        bne     a0, t0, refuse

        sw      zero, BOOT_CRC(boot)
        receive size
        receive checksum
        receive data
        receive data_size
        receive copy
        receive a6                      /* STATE_QUIET and LOAD_FRAMED */
        lw      a7, BOOT_CRC(boot)
        jal     outer, get_word
        bne     a1, a7, bad_header
        li      detail, REFUSED_SIZE
        lw      t0, BOOT_RAM_BYTES(boot)
        beqz    size, refuse
        bgtu    size, t0, refuse

        andi    state, state, STATE_WAS_RESET
        sw      state, BOOT_STATE(boot)
        mv      a2, ram
        add     a3, ram, size
1:      jal     get_byte
        sb      a0, 0(a2)
        addi    a2, a2, 1
        bne     a2, a3, 1b

        /* SEC: the wipe comes before the copy and the CRC, so neither can tell of old memory. No
         * image is valid until a load has got past it. */
        jal     outer, wipe
        beqz    data_size, 1f
        bgez    data, bad_header        /* SEC: outside RAM lies the last exit status */
1:      copy_bytes copy, data, data_size
        jal     sum_image
        li      detail, REFUSED_CHECKSUM
        bne     a0, checksum, refuse
        header  sw
        andi    state, a6, STATE_QUIET
        ori     state, state, STATE_VALID
        sw      state, BOOT_STATE(boot)
        andi    t0, a6, LOAD_FRAMED
        beqz    t0, 1f
        sw      zero, BOOT_FRAMED(boot)
        lw      zero, DATA(uart)        /* a stray byte would pass without a receipt */
1:      li      kind, RECORD_STARTED
        li      detail, 0
        j       start

/* Clears the other harts, the ARX element, the store and RAM beyond the image. A reset has cleared
 * the other devices. */
wipe:
        csrr    a2, CSR_EXTENSIONS
        srli    t0, a2, EXTENSION_HARTS_SHIFT
        andi    t0, t0, 3
        beqz    t0, wipe_arx
        li      a3, 1
        sll     a3, a3, t0

        /* The other harts fetch only from RAM, so the image makes way for a copy of `enter`. */
        la      t2, enter
        la      t3, enter_end
        sub     t3, t3, t2
        copy_bytes store, ram, t3
        copy_bytes ram, t2, t3
        addi    a3, a3, -1
1:      or      t0, ram, a3
        csrw    CSR_START, t0
2:      csrr    t0, CSR_START
        srl     t0, t0, a3
        andi    t0, t0, 1
        beqz    t0, 2b
        addi    a3, a3, -1
        bnez    a3, 1b
        copy_bytes ram, store, t3

wipe_arx:
        andi    t0, a2, EXTENSION_ARX
        beqz    t0, wipe_memory
        li      a2, SOC_ARX
        sw      zero, ARX_STATUS(a2)
        li      t0, ARX_RING_WORDS + 1
1:      sw      zero, ARX_LOAD(a2)
        addi    t0, t0, -1
        bnez    t0, 1b
        sw      zero, ARX_START(a2)     /* it stops at once, and forgets where it last did */
1:      lw      t0, ARX_STATUS(a2)
        andi    t0, t0, 1
        bnez    t0, 1b
        sw      zero, ARX_STATUS(a2)
        addi    a0, a2, ARX_DATA
        addi    a1, a0, ARX_DATA_BYTES
        jal     clear

wipe_memory:
        mv      a0, store
        li      a1, BOOT_STORE + BOOT_STORE_BYTES
        jal     clear
        add     a0, ram, size
        lw      a1, BOOT_RAM_BYTES(boot)
        add     a1, a1, ram
        jal     clear
        jr      outer

/* Zeroes from a0 up to a1, which is a multiple of 64. */
1:      sb      zero, 0(a0)
        addi    a0, a0, 1
clear:  andi    t0, a0, 63
        bnez    t0, 1b
        j       2f
1:      .irp    offset, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60
        sw      zero, \offset(a0)
        .endr
        addi    a0, a0, 64
2:      bltu    a0, a1, 1b
        ret

/* Copies the words from a1 up to t1, to a0. */
copy_words:
        j       2f
1:      lw      t0, 0(a1)
        addi    a1, a1, 4
        sw      t0, 0(a0)
        addi    a0, a0, 4
2:      bltu    a1, t1, 1b
        ret

/* a0 = the CRC of the image as it is in RAM */
sum_image:
        sw      zero, BOOT_CRC(boot)
        mv      a0, ram
        add     t1, ram, size
1:      lbu     t0, 0(a0)
        addi    a0, a0, 1
        sw      t0, BOOT_CRC_BYTE(boot)
        bne     a0, t1, 1b
        lw      a0, BOOT_CRC(boot)
        ret

/* a0 = the next byte on the line, or -1 after silence. The loop is padded because the emulator
 * slows down for a tight one, which would stretch the time-out. */
get_raw:
        mv      t1, patience
1:      lw      t0, STATUS(uart)
        addi    t1, t1, -1
        andi    t0, t0, UART_RECEIVED
        bnez    t0, 2f
        .rept   5
        nop
        .endr
        bnez    t1, 1b
        li      a0, -1
        ret
2:      lw      a0, DATA(uart)
        ret

/* a0 = the next byte of a request. Silence ends the request. */
get_byte:
        mv      t2, ra
        jal     get_raw
        bltz    a0, cut_off
        sw      a0, BOOT_CRC_BYTE(boot)
        li      t3, ATTENTION_FIRST
        beq     a0, t3, 1f
        jr      t2
1:      jal     get_raw
        bltz    a0, cut_off
        mv      a0, t3
        jr      t2
cut_off:
        li      detail, REFUSED_CUT_OFF
        j       refused

/* a1 = the next word of a request */
get_word:
        li      t4, 4
1:      jal     get_byte
        srli    a1, a1, 8
        slli    a0, a0, 24
        or      a1, a1, a0
        addi    t4, t4, -1
        bnez    t4, 1b
        jr      outer

/* Sends a record of `kind` and `detail`, once the entropy source has its verdict. */
report:
        lw      a2, BOOT_ENTROPY(boot)
        beqz    a2, report
        sw      zero, BOOT_CRC(boot)
        li      a0, RECORD_MAGIC
        jal     put_word
        slli    a0, a2, 4
        or      a0, a0, state
        ori     a0, a0, STATE_WIPES
        slli    a0, a0, 8
        or      a0, a0, detail
        slli    a0, a0, 8
        or      a0, a0, kind
        jal     put_word
        csrr    a0, CSR_EXTENSIONS
        jal     put_word
        lw      a0, BOOT_CLOCK_HZ(boot)
        jal     put_word
        lw      a0, BOOT_RAM_BYTES(boot)
        jal     put_word
        lw      a0, BOOT_CRC(boot)
        jal     put_word
        jr      outer

/* Sends a0, and waits until it has left the pin. */
put_word:
        li      t1, 4
1:      sw      a0, DATA(uart)
        sw      a0, BOOT_CRC_BYTE(boot)
        srli    a0, a0, 8
        addi    t1, t1, -1
2:      lw      t0, STATUS(uart)
        andi    t0, t0, UART_SENDING
        bnez    t0, 2b
        bnez    t1, 1b
        ret

        .org    BOOT_ROM_BYTES
