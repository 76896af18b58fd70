/* transpose_1xK for both software variants. One rotation brings two bits to the ends of a word,
 * where one instruction each extracts them. A tree of tr2l and tr2h would take longer. */
.irp size, 2, 4, 8, 16, 32
function transpose_1x\size
        lw      t0, 0(a1)
        .set .Lbit, 0
        .rept \size / 2
        rori    t1, t0, .Lbit + 1
        srli    t2, t1, 31
        andi    t1, t1, 1
        sw      t2, 4 * .Lbit(a0)
        sw      t1, 4 * .Lbit + 4(a0)
        .set .Lbit, .Lbit + 2
        .endr
        li      a0, 0
        ret
end_function transpose_1x\size
.endr
