/* Arithmetic in the AES field while assembling, so that tables and matrices are derived. */
.ifndef .Lfield_included
.set .Lfield_included, 1

/* Sets `symbol` to a * b modulo x^8 + x^4 + x^3 + x + 1. */
.macro field_product symbol, a, b
        .set .Lmultiple, \a
        .set .Lproduct, 0
        .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
                .set .Lproduct, .Lproduct ^ (.Lmultiple * (((\b) >> \bit) & 1))
                .set .Lmultiple, (.Lmultiple << 1) ^ (0x11b * (.Lmultiple >> 7))
        .endr
        .set \symbol, .Lproduct
.endm

/* Sets `symbol` to a^exponent. */
.macro field_power symbol, a, exponent
        .set .Lpower, 1
        .irp bit, 7, 6, 5, 4, 3, 2, 1, 0
                field_product .Lpower, .Lpower, .Lpower
                .if ((\exponent) >> \bit) & 1
                        field_product .Lpower, .Lpower, \a
                .endif
        .endr
        .set \symbol, .Lpower
.endm

/* Emits the mask.f.aff matrix of a linear map. `map symbol, x, arguments` computes an image. */
.macro field_matrix map, arguments:vararg
        .irp basis, 1, 2, 4, 8, 16, 32, 64, 128
                \map .Limage, \basis, \arguments
                .byte .Limage
        .endr
.endm

/* Sets `symbol` to the XOR of x rotated left by each distance whose bit is set in `taps`. */
.macro byte_circulant symbol, x, taps
        .set .Lsum, 0
        .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
                .set .Lsum, .Lsum ^ (((\x) << \bit) * (((\taps) >> \bit) & 1))
        .endr
        .set \symbol, (.Lsum ^ (.Lsum >> 8)) & 0xff
.endm

.endif
